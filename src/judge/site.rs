//! From a site's recording to its report: the one path that a live run and a replay share.

use super::labels::Labels;
use super::recheck::{self, Rechecked};
use super::sessions::SiteSessions;
use super::{Header, OtherTask, Report, audit};
use crate::checks::{panel, site};
use crate::config::Rubric;
use crate::config::rubric::{Known, SITE_RUBRIC};
use crate::facts::profile::SiteProfile;
use crate::facts::{Crawl, FreeCall, FreeTier, ProbeGaps, SiteFacts};
use crate::formats::model_api::Reply;
use crate::record::{Cost, Entry, Job, JobKey, JobState, Member, PanelPlan, Recording, Role, Run, Site};
use crate::score::CheckResult;
use crate::verdict::{Attribution, Session, Step, Vote, read_vote, session_steps};

/// Stands beside the grade of a report that the rule-based shopper helped to make.
pub const BASELINE_NOTICE: &str = "The baseline shopper took part. It follows fixed rules, and is not a model.";

/// The checks and findings that a site rubric may name.
pub fn known() -> Known {
    let statics = site::CHECKS.iter().map(|check| (check.id, check.findings));
    let panels = panel::CHECKS.iter().map(|check| (check.id, check.findings));
    let (checks, findings): (_, Vec<_>) =
        statics.chain(panels).chain([(site::FREE_TIER.id, site::FREE_TIER.findings)]).unzip();
    Known {
        checks,
        findings: findings.into_iter().flatten().map(|finding| finding.slug).collect(),
        built_in: &[SITE_RUBRIC],
    }
}

/// Whether a check needs no panel. A site is scored only if half of these checks' points are known.
pub fn is_static(check_id: &str) -> bool {
    site::CHECKS.iter().any(|check| check.id == check_id)
}

/// All that a report needs of a site's probes. It is small, so the pages can be let go while sessions run.
pub struct StaticResults {
    /// What the static checks are given.
    pub facts: SiteFacts,
    /// What lets fixes suit the site.
    pub profile: SiteProfile,
    /// The probes that got no clear answer.
    pub gaps: ProbeGaps,
    /// Looked for only when a panel takes part.
    pub free_tier: Option<FreeTier>,
}

impl StaticResults {
    pub fn of(crawl: &Crawl, run: &Run) -> Self {
        Self {
            facts: SiteFacts::of(crawl),
            profile: SiteProfile::of(crawl),
            gaps: ProbeGaps::of(crawl),
            free_tier: run.panel.is_some().then(|| FreeTier::of(crawl)),
        }
    }

    /// Whether anything but a session's own steps can bear out that a program can pay, in a run of this panel.
    pub fn can_confirm_payment(&self, run: &Run) -> bool {
        self.facts.shows_payment_protocol()
            || run.panel.iter().any(|plan| plan.with_role(Role::Auditor).next().is_some())
    }

    /// Parses the recorded probes, which a live run has no need to do.
    pub fn recorded(site: &Site, recording: &Recording) -> Self {
        Self::of(&crawl(site, recording), &recording.run)
    }
}

/// The site as its recorded probes saw it.
pub fn crawl(site: &Site, recording: &Recording) -> Crawl {
    recording.latest(&JobKey::Probes).map_or_else(|| Crawl::begin(site, ""), |probes| Crawl::new(site, probes))
}

/// `statics` stand for the exchanges of the recording's probes, which are not read.
pub fn judge(site: &Site, statics: &StaticResults, recording: &Recording, rubric: &Rubric) -> Report {
    judge_labelled(site, statics, recording, rubric, &Labels::default())
}

/// Like [`judge`], with labels in place of the results that they are for.
pub fn judge_labelled(
    site: &Site,
    statics: &StaticResults,
    recording: &Recording,
    rubric: &Rubric,
    labels: &Labels,
) -> Report {
    let never_run =
        Job { key: JobKey::Probes, started_at: recording.run.started_at, state: JobState::Started, events: Vec::new() };
    let probes = recording.latest(&JobKey::Probes).unwrap_or(&never_run);
    let plan = recording.run.panel.as_ref();
    let mut remarks = Remarks::default();
    remarks.unfinished(probes);
    let votes = plan.map(|plan| remarks.votes(recording, plan)).unwrap_or_default();
    let audit = audit::recorded(recording);
    let mut facts = audit::audited(&statics.facts, &audit);
    let recorded = SiteSessions::read(site, recording);
    let mut by_task = recorded.judge(&facts, &audit);
    remarks.notices.extend(labels.lay_over(site.name(), &mut by_task));
    recorded.correct(&mut facts, &by_task);
    remarks.failed_sessions(&by_task);
    remarks.unfinished_audits(recording);
    let sessions = by_task.first().map_or(&[][..], |task| &task.behavioral_runs);

    let evidence = panel::PanelEvidence { sessions, votes: &votes };
    let checks = rubric.checks.iter().filter_map(|spec| {
        let outcome = match site::CHECKS.iter().find(|check| check.id == spec.id) {
            Some(check) => (check.judge)(&facts),
            None if plan.is_none() => return None,
            None if spec.id == site::FREE_TIER.id => {
                let attempt = recording.latest(&JobKey::FreeTier).and_then(FreeCall::of);
                (site::FREE_TIER.judge)(statics.free_tier.as_ref()?, attempt.as_ref())
            }
            None => (panel::CHECKS.iter().find(|check| check.id == spec.id)?.judge)(&evidence),
        };
        Some(CheckResult::new(spec, outcome))
    });
    let mut checks: Vec<_> = checks.collect();
    let Rechecked { rechecks, probe_gaps } =
        recheck::apply(site, recording, rubric, &mut checks, &statics.gaps, |crawl| {
            let mut facts = audit::audited(&SiteFacts::of(crawl), &audit);
            recorded.correct(&mut facts, &by_task);
            facts
        });
    remarks.notices.extend(accept(&mut checks, &recording.entry));
    if rubric.is_partial() {
        remarks.notices.push("Only the checks that --only named were scored, so this is not the site's grade.".into());
    }
    let members = plan.map_or(&[][..], |plan| &plan.members);
    if members.iter().any(|member| member.is_baseline()) {
        remarks.notices.insert(0, BASELINE_NOTICE.into());
    }
    remarks.notices.extend(super::allow::notices(recording));
    remarks.notices.extend(super::reuse::notices(recording));
    if let Some(parent) = &recording.run.parent {
        remarks.notices.push(format!(
            "These members read the sessions of run {parent}. They did not browse, so their verdicts are not \
             independent trials."
        ));
    }
    if sessions.iter().any(|session| session.self_reported && session.attribution.counts()) {
        remarks.notices.push("Hosted agents' claims are self-reported: what they saw was not recorded.".into());
    }
    let mut by_task = by_task.into_iter();
    let sessions = by_task.next().map(|task| task.behavioral_runs).unwrap_or_default();
    let report = Report {
        notices: remarks.notices,
        harness_failures: remarks.failures,
        rechecks,
        probe_gaps,
        other_tasks: by_task.collect(),
        cost: Cost::of_recording(recording),
        ..Report::assemble(Header::of(recording, rubric), rubric, checks, is_static, votes, sessions)
    };
    report.with_fixes_for(rubric, &statics.profile, &facts)
}

/// Marks the checks that the project file accepts, and gives a notice for each of them that lost points.
fn accept(checks: &mut [CheckResult], entry: &Entry) -> Vec<String> {
    let mut notices = Vec::new();
    for check in checks {
        let Some(reason) = entry.accept.get(&check.check_id) else { continue };
        if check.is_defect() {
            notices.push(format!("{} is accepted as it is, and fails no gate: {reason}", check.check_id));
        }
        check.accepted = Some(reason.clone());
    }
    notices
}

/// The steps of each session of the scored task.
pub fn steps(recording: &Recording, report: &Report) -> Vec<Vec<Step>> {
    let steps = |session: &Session| {
        let job = recording.latest(&JobKey::Session { task: 0, member: session.model.clone(), trial: session.trial });
        job.map(|job| session_steps(job, session)).unwrap_or_default()
    };
    report.behavioral_runs.iter().map(steps).collect()
}

/// What the reader is told of jobs that gave no evidence.
#[derive(Default)]
struct Remarks {
    notices: Vec<String>,
    failures: Vec<String>,
}

impl Remarks {
    fn unfinished(&mut self, job: &Job) -> bool {
        let unfinished = job.state != JobState::Done;
        if unfinished {
            self.failures.push(format!("{}: {}", job.key, job.fault().unwrap_or("not finished")));
        }
        unfinished
    }

    fn votes(&mut self, recording: &Recording, plan: &PanelPlan) -> Vec<Vote> {
        let vote = |Member { id, .. }: &Member| {
            // There is no job when the homepage had no text to judge.
            let job = recording.latest(&JobKey::Trust { member: id.clone() })?;
            if self.unfinished(job) {
                return None;
            }
            let vote = Reply::final_text(job).and_then(|text| read_vote(id, &text));
            if vote.is_none() {
                self.notices.push(format!("{id} gave no readable answer to the trust question, and so no vote."));
            }
            Some(Vote { reused_from: job.reused().map(|origin| origin.run.clone()), ..vote? })
        };
        plan.with_role(Role::Trust).filter_map(vote).collect()
    }

    fn failed_sessions(&mut self, by_task: &[OtherTask]) {
        for (task, OtherTask { behavioral_runs, .. }) in by_task.iter().enumerate() {
            for session in behavioral_runs.iter().filter(|session| session.attribution == Attribution::HarnessFailed) {
                let key = JobKey::Session { task, member: session.model.clone(), trial: session.trial };
                self.failures.push(format!("{key}: {}", session.attribution_reason));
            }
        }
    }

    /// There is no job when an auditor had nothing to check.
    fn unfinished_audits(&mut self, recording: &Recording) {
        for member in recording.run.panel.iter().flat_map(|plan| plan.with_role(Role::Auditor)) {
            if let Some(job) = recording.latest(&JobKey::Audit { member: member.id.clone() }) {
                self.unfinished(job);
            }
        }
    }
}
