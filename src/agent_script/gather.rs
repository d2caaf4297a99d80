//! Finds and reads agents' files, and asks members to review them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::bundle::MOST_BYTES;
use super::grade;
use super::questions::Question;
use super::review::Review;
use super::rules::Analysis;
use crate::config::{Prompts, Rubric};
use crate::formats::model_api::{Conversation, Turn};
use crate::gather::Fault;
use crate::models::ModelClient;
use crate::record::{Event, Job, JobKey, JobState};
use crate::store::JobLog;

const METADATA: &str = "bundle-meta.xml";
/// The faults that a member is told of.
const MOST_FACTS: usize = 60;

/// The script that `path` names, or all under it in order of name. Hidden folders and installed
/// packages hold no one's own agents.
pub fn scripts(path: &Path) -> Result<Vec<PathBuf>, walkdir::Error> {
    if let Some(stem) = path.to_str().and_then(|path| path.strip_suffix(METADATA)) {
        return Ok(vec![format!("{stem}agent").into()]);
    }
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    let is_script = |found: &PathBuf| {
        let named = found == path || found.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("agent"));
        named && found.is_file()
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_own);
    entries.map_ok(DirEntry::into_path).filter_ok(is_script).collect()
}

/// Reads a script and the metadata beside it.
pub fn read(script: &Path) -> Job {
    let file = |path: &Path| {
        // One byte past the limit is enough to refuse the file.
        let mut content = Vec::new();
        File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut content)?;
        io::Result::Ok(Event::File { path: path.display().to_string(), content: content.into() })
    };
    let files = script.canonicalize().and_then(|script| {
        let metadata = Some(script.with_extension(METADATA)).filter(|path| path.is_file());
        [script].into_iter().chain(metadata).map(|path| file(&path)).collect()
    });
    let (state, events) = match files {
        Ok(events) => (JobState::Done, events),
        Err(error) => (JobState::Failed, vec![Event::Fault { cause: format!("its files cannot be read: {error}") }]),
    };
    Job { key: JobKey::Source, started_at: jiff::Timestamp::now(), state, events }
}

/// Fails with the cause if the file could not be graded.
pub fn admit(script: &Path) -> Result<(), String> {
    Analysis::recorded(&read(script)).map(drop)
}

/// What every member is asked about one agent.
pub struct ReviewRequest {
    questions: Vec<&'static Question>,
    analysis: Analysis,
}

impl ReviewRequest {
    /// Nothing when there is no agent to review, or the rubric asks no questions.
    pub fn new(source: &Job, rubric: &Rubric) -> Option<Self> {
        let questions = grade::questions(rubric);
        let analysis = Analysis::recorded(source).ok()?;
        (analysis.has_behaviour && !questions.is_empty()).then_some(Self { questions, analysis })
    }

    /// Asks once, and once more about any answers that are absent or unsupported.
    pub async fn put_to(&self, model: &ModelClient, prompts: &Prompts, log: &JobLog) -> Result<(), Fault> {
        let mut review = Review::new(&model.member().id, &self.questions, &self.analysis.text);
        let question = self.prompt(prompts)?;
        let first = model.ask(question.clone(), log).await?;
        if first.safety_stop {
            return Err(Fault::Other("the provider's safety layer stopped its reply".into()));
        }
        let mut readable = review.read(&first);
        let problems = review.flaws().map(|(question, flaw)| format!("- {question}: {flaw}")).join("\n");
        if !problems.is_empty() {
            let mend = prompts.render("agent-mend", &[("problems", &problems)])?;
            log.record(Event::Prompt { text: mend.clone().into() });
            let mut conversation = Conversation::question(question);
            conversation.turns.extend([Turn::Model(first), Turn::User { results: Vec::new(), text: Some(mend) }]);
            readable |= review.read(&model.turn(&conversation, log).await?.reply);
        }
        readable.then_some(()).ok_or_else(|| Fault::Other("no judgments could be read from its reply".into()))
    }

    fn prompt(&self, prompts: &Prompts) -> Result<String, Fault> {
        let Analysis { text, faults, state, .. } = &self.analysis;
        // No line of the file can pass for the harness's own words, because each has a number.
        let file = text.lines().zip(1..).map(|(line, number)| format!("{number}| {line}")).join("\n");
        let faults = faults.iter().map(|fault| (fault.at.line, &fault.message)).take(MOST_FACTS);
        let facts = faults.chain(state.iter().map(|(line, facts)| (*line, facts)));
        let facts = facts.map(|(line, fact)| format!("- Line {line}: {fact}\n")).join("");
        let mut questions = self.questions.iter().map(|question| {
            let mut verdicts = question.verdicts.iter().map(|it| format!("  - {}: {}", it.name, it.meaning));
            format!("- {}: {}\n{}", question.id, question.ask, verdicts.join("\n"))
        });
        let facts = format!("{facts}- {}", self.analysis.escalation());
        Ok(prompts
            .render("agent-review", &[("file", &file), ("facts", &facts), ("questions", &questions.join("\n"))])?)
    }
}
