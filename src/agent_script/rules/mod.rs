//! All that the file can settle by itself.

mod actions;
mod deployment;
mod fields;
mod platform;
mod prompts;
mod references;
mod routing;
mod schema;
mod state;
mod statements;
mod types;

use super::bundle::{Bundle, MOST_BYTES};
use super::fault::{Faults, Rule, ScriptFault};
use super::model::Script;
use super::syntax::{self, TooDeep};
use crate::agent_script::position::Position;
use crate::record::Job;

/// Why a file is not read at all.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("the file is larger than {} MB", MOST_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    TooDeep(#[from] TooDeep),
}

/// What the rules make of one agent.
#[derive(Debug)]
pub struct Analysis {
    /// The file's text, with `\n` for every line end.
    pub text: String,
    /// In the order of the file.
    pub faults: Vec<ScriptFault>,
    /// Each mutable variable's line, with its writers and readers in words.
    pub state: Vec<(u32, String)>,
    /// The line of a reachable `@utils.escalate`.
    escalation: Option<u32>,
    pub is_service: bool,
    /// False when the file holds no subagent of any kind.
    pub has_behaviour: bool,
}

impl Analysis {
    /// Of the files in a `Source` job. The error says why they cannot be graded.
    pub fn recorded(job: &Job) -> Result<Self, String> {
        let bundle = Bundle::recorded(job).ok_or_else(|| job.fault().unwrap_or("no file was recorded"))?;
        analyse(&bundle).map_err(|refusal| refusal.to_string())
    }

    /// Whether a conversation can reach a person, in a sentence.
    pub fn escalation(&self) -> String {
        self.escalation
            .map_or("No escalation is reachable.".into(), |line| format!("Escalation is reachable, at line {line}."))
    }
}

pub fn analyse(bundle: &Bundle) -> Result<Analysis, ReadError> {
    if bundle.script.len() > MOST_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut faults = Faults::default();
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bundle.script);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if encoding_rs::Encoding::for_bom(&bundle.script).is_some() {
        let message = format!(
            "the file begins with a {} byte-order mark, which Salesforce's parser rejects; \
             save it as UTF-8 without one",
            encoding.name()
        );
        faults.add(Rule::Syntax, Position::START, message);
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) as u32 + 1;
        faults.add(Rule::NotUtf8, Position { line, column: 1 }, "some bytes are not UTF-8; save the file as UTF-8");
    }
    let file = syntax::parse(&text, &mut faults)?;
    let agent = Script::new(&file);
    let rules = [
        schema::check,
        statements::check,
        references::check,
        types::check,
        prompts::check,
        state::check,
        routing::check,
        actions::check,
        platform::check,
    ];
    rules.into_iter().for_each(|check| check(&agent, &mut faults));
    deployment::check(&agent, bundle, &mut faults);
    let mutable = agent.variables.iter().filter(|(_, variable)| variable.modifier() == Some("mutable"));
    Ok(Analysis {
        faults: faults.sorted(),
        state: mutable
            .map(|(name, it)| (it.node.at.line, format!("`{name}` is {}", state::described(&agent, it))))
            .collect(),
        escalation: routing::escalation(&agent),
        is_service: agent.is_service(),
        has_behaviour: !agent.subagents.is_empty(),
        text,
    })
}

#[cfg(test)]
mod tests;
