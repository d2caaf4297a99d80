//! Who writes and who reads each variable.

use std::collections::HashMap;

use itertools::Itertools;

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{Script, Variable};
use crate::agent_script::syntax::Shape;

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    let mut histories = HashMap::new();
    for (name, variable) in agent.variables.iter().filter(|(_, variable)| variable.node.declaration().is_some()) {
        let mut report = |rule, cause: &str| faults.add(rule, variable.node.at, format!("`{name}` {cause}"));
        let mutable = variable.modifier() == Some("mutable");
        match (variable.writes.is_empty(), variable.reads.is_empty()) {
            (true, true) if variable.modifier() == Some("linked") => report(Rule::UnusedLink, "is never used"),
            (true, true) => report(Rule::UnusedVariable, "is never used"),
            _ if variable.is_external() || !mutable => {}
            (true, false) => report(Rule::NeverWritten, "is read, but nothing writes it"),
            (false, true) => report(Rule::NeverRead, "is written, but nothing reads it"),
            _ if !variable.is_acted_on => {
                report(Rule::PromptOnly, "is read only by prompts; no condition or action uses it")
            }
            _ if is_one_way_gate(agent, variable) => {
                report(Rule::GateNeverReset, "opens a gate, and nothing closes it again")
            }
            _ => {}
        }
        if let Some(twin) = history(agent, variable).and_then(|history| histories.insert(history, name)) {
            report(Rule::DuplicateState, &format!("is always given the same value as `{twin}`"));
        }
        for write in variable.writes.iter().filter(|_| !mutable) {
            faults.add(Rule::ReadOnlyWritten, agent.lines[*write].node.at, format!("`{name}` is not `mutable`"));
        }
    }
}

fn is_one_way_gate(agent: &Script<'_>, variable: &Variable<'_>) -> bool {
    let constant =
        |write: &usize| Some(agent.lines[*write].assigned().filter(|value| value.shape == Shape::Boolean)?.source);
    variable.is_tested && variable.writes.iter().map(constant).all_equal_value().is_ok_and(|value| value.is_some())
}

/// The default, then the block and the value of each write, if all are fixed by the file.
fn history<'a>(agent: &Script<'a>, variable: &Variable<'a>) -> Option<Vec<(u32, &'a str)>> {
    let default = variable.node.declaration()?.default.as_ref().map_or("", |default| default.source);
    let writes = variable.writes.iter().map(|write| {
        let scoped = &agent.lines[*write];
        Some((scoped.parent.at.line, scoped.assigned().filter(|value| value.shape != Shape::Slot)?.source))
    });
    [Some((0, default))].into_iter().chain(writes).collect::<Option<Vec<_>>>().filter(|history| history.len() > 1)
}

/// A mutable variable's writers and deterministic readers, in words.
pub fn described(agent: &Script<'_>, variable: &Variable<'_>) -> String {
    let listed = |lines: Vec<u32>| match lines.len() {
        0 => "no line".to_owned(),
        1 => format!("line {}", lines[0]),
        _ => format!("lines {}", lines.iter().join(", ")),
    };
    let writers = variable.writes.iter().map(|write| agent.lines[*write].node.at.line);
    let readers = variable.reads.iter().filter(|(usage, _)| usage.is_deterministic()).map(|(_, at)| at.line);
    format!("written at {}, acted on at {}", listed(writers.dedup().collect()), listed(readers.dedup().collect()))
}
