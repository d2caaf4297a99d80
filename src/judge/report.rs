//! The one `Report` that every format renders.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes::{GateVerdict, Past, Recheck};
use crate::checks::CHECKS_VERSION;
use crate::config::Rubric;
use crate::facts::ProbeGaps;
use crate::facts::SiteFacts;
use crate::facts::profile::SiteProfile;
use crate::fixes::{self, Fix, Situation};
use crate::record::{Conditions, Cost, MemberModel, Recording, Subject};
use crate::score::{self, CheckResult, Rollup, Statistics};
use crate::verdict::{Session, Vote};

/// The grade of one site or agent, with all that it rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// What was scored, when and how.
    #[serde(flatten)]
    pub header: Header,
    /// Scores are comparable only within one version.
    pub rubric_version: String,
    /// The score, the grade and the pillars.
    #[serde(flatten)]
    pub rollup: Rollup,
    /// How sure the grade is.
    pub statistics: Statistics,
    /// What a reader must know beside the grade.
    pub notices: Vec<String>,
    /// Jobs that our own side failed to finish, each with the cause.
    pub harness_failures: Vec<String>,
    /// The checks that looked worse than in an earlier run, and were measured again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rechecks: Vec<Recheck>,
    /// Present when some probe got no clear answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe_gaps: Option<ProbeGaps>,
    /// Each check's result, in the rubric's order.
    pub checks: Vec<CheckResult>,
    /// The jobs that would raise the score, in the order in which to do them.
    pub fixes: Vec<Fix>,
    /// The members' answers to the trust question.
    pub trust_panel: Vec<Vote>,
    /// The sessions of the scored task.
    pub behavioral_runs: Vec<Session>,
    /// The tasks that were run but not scored.
    pub other_tasks: Vec<OtherTask>,
    /// Faults in an Agent Script file. A site has none.
    pub diagnostics: Vec<Diagnostic>,
    /// All model calls, including those of attempts that were redone.
    pub cost: Cost,
}

/// What was scored, when and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    /// The site's host, or the agent file's path.
    pub domain: String,
    /// The page at which the visit began. An agent has none.
    pub url: Option<String>,
    /// The site's label in its list.
    pub label: Option<String>,
    /// The client or other set of sites that the list puts it in.
    #[serde(default)]
    pub group: Option<String>,
    /// The run that made the recording.
    pub run_id: String,
    /// The run whose recording other models were asked about, if this run did that.
    pub parent_run_id: Option<String>,
    /// When the subject was observed.
    pub generated_at: String,
    /// The panel's name, or null for a static run.
    pub panel: Option<String>,
    /// What the shoppers were told to do.
    pub task: Option<String>,
    /// The version of `asrs` that observed the subject.
    #[serde(default)]
    pub asrs_version: Option<String>,
    /// The version of the checks that judged it. It is 0 in a report of `asrs` 0.1.0 or of another tool.
    #[serde(default)]
    pub checks_version: u32,
    /// Two reports are comparable when they share this id of their `conditions`.
    #[serde(default)]
    pub comparison_id: Option<String>,
    /// How it was measured: the rubric, task, models, prompts and bounds.
    #[serde(default)]
    pub conditions: Option<Conditions>,
}

/// A task that is shown beside the scored one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OtherTask {
    /// What the shoppers were told to do.
    pub task: String,
    /// The task's sessions.
    pub behavioral_runs: Vec<Session>,
}

/// A fault at a place in a source file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
    /// How grave it is.
    pub severity: Severity,
    /// The kind of fault, such as `undefined-reference`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// The text of the line, cut to 200 characters. Empty when the fault is about no one line.
    #[serde(default)]
    pub source: String,
    /// The ids of the checks that it costs points.
    #[serde(default)]
    pub checks: Vec<String>,
}

/// How grave a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    /// The agent would not compile or run.
    Error,
    /// It is likely to be a mistake.
    Warning,
    /// It could be better.
    Info,
}

impl Header {
    /// The run id of a report that was read from elsewhere, and so is in no store.
    pub(crate) const IMPORTED: &str = "imported";

    pub(crate) fn of(recording: &Recording, rubric: &Rubric) -> Self {
        let conditions = Conditions::of(&recording.run, &recording.entry, &rubric.version);
        let (domain, url) = match &recording.entry.subject {
            // A numbered name is the address with a fragment, and history knows the site by it.
            Subject::Site(site) if site.name().contains('#') => {
                (site.domain().to_owned(), Some(format!("{}://{}", site.url().scheme(), site.name())))
            }
            Subject::Site(site) => (site.domain().to_owned(), Some(site.url().to_string())),
            Subject::Agent { path } => (path.clone(), None),
        };
        Self {
            domain,
            url,
            label: recording.entry.label.clone(),
            group: recording.entry.group.clone(),
            run_id: recording.run.id.clone(),
            parent_run_id: recording.run.parent.clone(),
            generated_at: recording.observed_at().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            panel: recording.run.panel.as_ref().map(|panel| panel.name.clone()),
            task: recording.entry.tasks.first().cloned(),
            asrs_version: Some(recording.run.asrs_version.clone()),
            checks_version: CHECKS_VERSION,
            comparison_id: Some(conditions.id()),
            conditions: Some(conditions),
        }
    }

    /// The name that history knows the subject by: the host with any path, or the file.
    pub fn name(&self) -> &str {
        let after_scheme = self.url.as_deref().and_then(|url| url.split_once("://"));
        after_scheme.map_or(&self.domain, |(_, rest)| rest.trim_end_matches('/'))
    }
}

impl Report {
    /// Grades priced checks. See [`score::roll_up`] for `essential`.
    pub(crate) fn assemble(
        header: Header,
        rubric: &Rubric,
        checks: Vec<CheckResult>,
        essential: impl Fn(&str) -> bool,
        trust_panel: Vec<Vote>,
        behavioral_runs: Vec<Session>,
    ) -> Self {
        let rollup = score::roll_up(rubric, &checks, essential);
        let statistics = if rollup.scored {
            Statistics::of(rubric, &checks, &behavioral_runs, &trust_panel)
        } else {
            Statistics::unscored(&checks, &behavioral_runs, &trust_panel)
        };
        let mut report = Self {
            header,
            statistics,
            rubric_version: rubric.version.clone(),
            notices: Vec::new(),
            harness_failures: Vec::new(),
            rechecks: Vec::new(),
            probe_gaps: None,
            fixes: Vec::new(),
            rollup,
            checks,
            trust_panel,
            behavioral_runs,
            other_tasks: Vec::new(),
            diagnostics: Vec::new(),
            cost: Cost::default(),
        };
        report.fixes = report.planned_fixes(rubric, &SiteProfile::default(), None);
        report
    }

    /// Words the fixes for this particular site, and makes each defect's `remediation` agree with them.
    pub(super) fn with_fixes_for(mut self, rubric: &Rubric, profile: &SiteProfile, facts: &SiteFacts) -> Self {
        self.fixes = self.planned_fixes(rubric, profile, Some(facts));
        for check in self.checks.iter_mut().filter(|check| self.rollup.scored && check.is_defect()) {
            let fix = self.fixes.iter().find(|fix| fix.checks.contains(&check.check_id));
            check.remediation = fix.map(|fix| format!("{}.", fix.title)).unwrap_or_default();
        }
        self
    }

    fn planned_fixes(&self, rubric: &Rubric, profile: &SiteProfile, facts: Option<&SiteFacts>) -> Vec<Fix> {
        if !self.rollup.scored {
            return Vec::new();
        }
        // A bare name would be scored over HTTPS.
        let plain_http = self.header.url.as_deref().filter(|url| url.starts_with("http://"));
        fixes::plan(&Situation {
            subject: plain_http.unwrap_or(self.header.name()),
            rubric,
            checks: &self.checks,
            sessions: &self.behavioral_runs,
            votes: &self.trust_panel,
            profile,
            facts,
        })
    }

    /// Gives words to the fixes of a report that was stored in format 1, which has only their checks and gains.
    pub(crate) fn with_worded_fixes(mut self) -> Self {
        for fix in self.fixes.iter_mut().filter(|fix| fix.checks.is_empty()) {
            if let Some(check) = self.checks.iter().find(|check| check.check_id == fix.check_id) {
                *fix = Fix { gain: fix.gain, uncapped_gain: fix.uncapped_gain, ..Fix::general(check) };
            }
        }
        self
    }

    /// How it was measured. For a report that does not say, this is as much as its sessions and votes show.
    pub(crate) fn conditions(&self) -> Conditions {
        self.header.conditions.clone().unwrap_or_else(|| {
            let shoppers = self.behavioral_runs.iter().map(|session| &session.model);
            let ids = shoppers.chain(self.trust_panel.iter().map(|vote| &vote.model)).sorted().dedup();
            Conditions {
                rubric: self.rubric_version.clone(),
                task: self.header.task.clone(),
                members: ids
                    .map(|id| MemberModel { id: id.clone(), model: None, roles: Vec::new(), settings: None })
                    .collect(),
                ..Conditions::default()
            }
        })
    }

    /// The models, the prompts' hash and the version of `asrs`, each after its name, as far as they are known.
    pub(crate) fn measured_with(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let values = [
            ("models", self.models()),
            ("prompts", self.conditions().prompts),
            ("asrs", self.header.asrs_version.clone()),
        ];
        values.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?)))
    }

    /// Each member that is a model, such as `small=gpt-mini`.
    pub(crate) fn models(&self) -> Option<String> {
        let members = self.conditions().members;
        let named = members.iter().filter_map(|member| Some(format!("{}={}", member.id, member.model.as_ref()?)));
        Some(named.collect::<Vec<_>>().join(", ")).filter(|models| !models.is_empty())
    }

    /// Every session, with its task's number and text. The scored task is number 0.
    pub(crate) fn sessions(&self) -> impl Iterator<Item = (usize, &str, &Session)> {
        let scored = (self.header.task.as_deref().unwrap_or_default(), &self.behavioral_runs);
        let tasks =
            [scored].into_iter().chain(self.other_tasks.iter().map(|other| (&*other.task, &other.behavioral_runs)));
        tasks
            .enumerate()
            .flat_map(|(number, (task, sessions))| sessions.iter().map(move |session| (number, task, session)))
    }

    /// Scored, with no job left `harness_failed`.
    pub fn is_complete(&self) -> bool {
        self.rollup.scored && self.harness_failures.is_empty()
    }
}

/// A report with what its longer formats also show.
#[derive(Clone, Debug)]
pub struct Scorecard {
    /// The report itself.
    pub report: Report,
    pub(crate) rubric: std::sync::Arc<Rubric>,
    /// The steps of each of `report.behavioral_runs`, in that order. Empty when there is no recording.
    pub(crate) steps: Vec<Vec<crate::verdict::Step>>,
    /// What earlier runs in the store say about it.
    pub(crate) past: Past,
    /// What the gates made of it, if any was set.
    pub(crate) gate: Option<GateVerdict>,
}

impl Scorecard {
    /// The scorecard of a report that was just made from `recording`. `with_steps` adds each session's steps.
    pub(crate) fn of_recording(
        report: Report,
        recording: &Recording,
        rubric: &std::sync::Arc<Rubric>,
        with_steps: bool,
    ) -> Self {
        let steps = if with_steps { super::site::steps(recording, &report) } else { Vec::new() };
        Self { steps, ..Self::new(report, rubric.clone()) }
    }

    /// A scorecard with no steps, no past and no verdict.
    pub(crate) fn new(report: Report, rubric: std::sync::Arc<Rubric>) -> Self {
        Self { report, rubric, steps: Vec::new(), past: Past::default(), gate: None }
    }
}
