//! One session of a hosted agent, as it printed it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use super::Unreadable;
use crate::checks::panel::{CHECKS, PanelEvidence};
use crate::config::Rubric;
use crate::formats::model_api::AgentOutput;
use crate::judge::{Header, Report, Scorecard};
use crate::record::Site;
use crate::score::CheckResult;
use crate::verdict::{Attribution, Session, Step, hosted, verdict_in_text};

/// Whose session a transcript is, as far as the user has said.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The site that was visited.
    pub site: Option<Site>,
    /// The agent's id.
    pub member: Option<String>,
    /// The trial, counting from 1.
    pub trial: Option<u32>,
}

impl Origin {
    /// Reads `<site>_<member>_t<trial>`, with any ending.
    pub fn named(path: &Path) -> Option<Self> {
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)^([^_]+)_(.+)_t(\d+)\b").expect("a valid pattern"));
        let name = path.file_name()?.to_string_lossy();
        let (_, [site, member, trial]) = NAME.captures(&name)?.extract();
        Some(Self { site: site.parse().ok(), member: Some(member.to_owned()), trial: trial.parse().ok() })
    }
}

/// A hosted agent's session, judged.
#[derive(Debug)]
pub struct Transcript {
    /// The site, if the user or the file's name gave it.
    pub site: Option<Site>,
    /// The file that it was read from.
    pub file: String,
    /// The verdict and its attribution.
    pub session: Session,
    /// What the agent did.
    pub steps: Vec<Step>,
}

impl Transcript {
    pub(super) fn read(path: &Path, text: &str, given: &Origin) -> Result<Self, Unreadable> {
        static CHECKPOINT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bfound_product").expect("a valid pattern"));
        let output = AgentOutput::read(text);
        let named = Origin::named(path);
        // An agent's own account of its failure is a session. Mere text with no verdict is not.
        if !output.is_structured {
            let unreadable = |cause, meant| if meant { Unreadable::Verdict(cause) } else { Unreadable::Foreign };
            if let several @ 2.. = bare_verdicts(text) {
                return Err(unreadable(format!("there are {several}, and a session has one"), named.is_some()));
            }
            verdict_in_text(text).map_err(|cause| unreadable(cause, named.is_some() || CHECKPOINT.is_match(text)))?;
        }
        let named = named.unwrap_or_default();
        let member = given.member.as_deref().or(named.member.as_deref()).unwrap_or("agent");
        Ok(Self {
            site: given.site.clone().or(named.site),
            file: path.display().to_string(),
            session: hosted::judge(member, given.trial.or(named.trial).unwrap_or(1), &output),
            steps: hosted::steps(&output),
        })
    }
}

/// The verdicts in a text that is all JSON, where one that is printed again counts once. Several are data
/// about many sessions, whereas prose may have a draft before its verdict.
fn bare_verdicts(text: &str) -> usize {
    let values = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    let count = |value: serde_json::Value| value.to_string().matches("\"checkpoints\"").count();
    values.process_results(|values| values.dedup().map(count).sum()).unwrap_or(0)
}

/// The report of one site's transcripts. With no probes it has findings, but no score.
pub fn unscored(transcripts: Vec<Transcript>, rubric: &Arc<Rubric>) -> Scorecard {
    let sessions: Vec<_> = transcripts.iter().map(|transcript| transcript.session.clone()).collect();
    let panel = PanelEvidence { sessions: &sessions, votes: &[] };
    let judged = |spec: &crate::config::rubric::CheckSpec| {
        let check = CHECKS.iter().find(|check| check.id == spec.id)?;
        Some(CheckResult::new(spec, (check.judge)(&panel)))
    };
    let checks = rubric
        .checks
        .iter()
        .map(|spec| judged(spec).unwrap_or_else(|| super::report::not_recorded(spec, "A transcript holds no probes.")))
        .collect();
    let site = transcripts.iter().find_map(|transcript| transcript.site.as_ref());
    let file = transcripts.first().map(|transcript| transcript.file.clone()).unwrap_or_default();
    let label = match &transcripts[..] {
        [Transcript { session, file, .. }] => {
            format!("{} trial {}: {} ({file})", session.model, session.trial, session.attribution)
        }
        _ => sessions
            .iter()
            .map(|session| session.attribution.to_string())
            .sorted()
            .dedup_with_count()
            .map(|(count, end)| format!("{count} {end}"))
            .join(", "),
    };
    let header = Header {
        label: Some(label),
        domain: site.map_or(file, |site| site.domain().to_owned()),
        url: site.map(|site| site.url().to_string()),
        ..super::report::header()
    };
    let mut report = Report::assemble(header, rubric, checks, crate::judge::site::is_static, Vec::new(), sessions);

    report.notices.extend(site.is_none().then(|| "The file's name gives no site. Name one with --site.".into()));
    let failed = transcripts.iter().filter(|transcript| transcript.session.attribution == Attribution::HarnessFailed);
    report
        .harness_failures
        .extend(failed.map(|failed| format!("{}: {}", failed.file, failed.session.attribution_reason)));
    report.cost = transcripts.iter().map(|transcript| transcript.session.cost).sum();
    Scorecard {
        steps: transcripts.into_iter().map(|transcript| transcript.steps).collect(),
        ..Scorecard::new(report, rubric.clone())
    }
}
