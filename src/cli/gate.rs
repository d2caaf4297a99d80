//! The gates that turn reports into an exit code.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;

use super::output::note;
use super::selection::Selection;
use crate::config::project::Thresholds;
use crate::config::values;
use crate::judge::changes::{Change, Changes, GateVerdict};
use crate::judge::comparison::DifferentRubrics;
use crate::judge::{Report, Scorecard};
use crate::record::Entry;
use crate::run::history::{self, Baseline};
use crate::score::with_accepted_passed;
use crate::store::Store;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct GateArgs {
    /// Exit with 1 if a score is below this
    #[arg(long, value_name = "SCORE", value_parser = values::score)]
    pub fail_under: Option<f64>,
    /// Exit with 1 if a result is worse than in its last comparable run, by more than noise
    #[arg(long)]
    pub fail_on_regression: bool,
    /// Gate on regressions from this run id or `latest`, or this file from --format json
    #[arg(long, value_name = "RUN|FILE")]
    pub baseline: Option<String>,
    /// What a project file sets for single sites, by name and group.
    #[arg(skip)]
    pub by_site: HashMap<(String, Option<String>), Thresholds>,
}

impl GateArgs {
    /// Whether the exit code is to be a verdict.
    pub fn is_set(&self) -> bool {
        self.fail_under.is_some() || self.fail_on_regression || self.baseline.is_some() || !self.by_site.is_empty()
    }

    /// Gives one site thresholds that win over the others.
    pub fn set_for(&mut self, entry: &Entry, own: Thresholds) {
        if own != Thresholds::default() {
            self.by_site.insert((entry.subject.name().to_owned(), entry.group.clone()), own);
        }
    }

    fn own_thresholds(&self, report: &Report) -> Thresholds {
        self.by_site.get(&(report.header.name().to_owned(), report.header.group.clone())).copied().unwrap_or_default()
    }
}

/// Checks each report, and says on standard error what it found.
pub struct Gate {
    args: GateArgs,
    baseline: Option<NamedBaseline>,
    failed: bool,
    incomplete: bool,
}

/// The reports of `--baseline`.
#[derive(Clone)]
struct NamedBaseline {
    reports: Arc<Selection>,
    /// One site is held to a baseline of one site whatever their hosts, as a preview is to production.
    scores_one_site: bool,
}

impl Baseline for NamedBaseline {
    fn counterpart(&self, report: &Report) -> anyhow::Result<Option<Report>> {
        if self.scores_one_site && self.reports.count() == 1 {
            return self.reports.reports().next().transpose();
        }
        self.reports.counterpart(report)
    }
}

impl Gate {
    /// Refuses a baseline that cannot be read, before any work is done. `store` is opened only if that needs it.
    pub fn new(args: &GateArgs, store: impl FnOnce() -> anyhow::Result<Store>) -> anyhow::Result<Self> {
        let reports =
            args.baseline.as_ref().map(|name| Selection::named(name, store)).transpose().context("--baseline")?;
        let baseline = reports.map(|reports| NamedBaseline { reports: Arc::new(reports), scores_one_site: false });
        Ok(Self { args: args.clone(), baseline, failed: false, incomplete: false })
    }

    /// Says whether the command scores one site alone.
    pub fn set_one_site(&mut self, scores_one_site: bool) {
        if let Some(baseline) = &mut self.baseline {
            baseline.scores_one_site = scores_one_site;
        }
    }

    /// The reports of `--baseline`, for a run to confirm its falls against.
    pub fn baseline(&self) -> Option<Arc<dyn Baseline>> {
        Some(Arc::new(self.baseline.clone()?))
    }

    /// Refuses a baseline with no report under this version of the rubric, so that no run is paid for in vain.
    pub fn admit(&self, rubric_version: &str) -> anyhow::Result<()> {
        let mut comparable = Ok(());
        for report in self.baseline.iter().flat_map(|baseline| baseline.reports.reports()) {
            comparable = DifferentRubrics::check_version(&report?, rubric_version);
            if comparable.is_ok() {
                break;
            }
        }
        comparable.context("--baseline")
    }

    /// Gives the card its verdict. `--fail-on-regression` reads `card.past`.
    pub fn check(&mut self, card: &mut Scorecard) -> anyhow::Result<()> {
        let report = &card.report;
        let name = report.header.name();
        let own = self.args.own_thresholds(report);
        let mut failures = Vec::new();
        if crate::agent_script::blocks(report) {
            note(&format!("{name}: {}", report.standing()));
            failures.push(format!("Its grade is {}.", report.rollup.grade));
        }
        if let Some((score, floor)) = report.rollup.overall_score.zip(own.fail_under.or(self.args.fail_under))
            && score < floor
        {
            if with_accepted_passed(&card.rubric, &report.checks).is_some_and(|score| score >= floor) {
                note(&format!("{name}: {score:.1} is under {floor} only by accepted checks"));
            } else {
                note(&format!("{name}: {score:.1} is under {floor}"));
                failures.push(format!("Its score of {score:.1} is under {floor}."));
            }
        }
        let changes = self.changes(card, own.fail_on_regression)?;
        if let Some(changes) = changes.as_ref().filter(|changes| changes.result == Change::Worse) {
            failures.push(format!("It is worse ({}).", standings(changes)));
        }
        self.incomplete |= !report.is_complete();
        self.failed |= !failures.is_empty();
        card.gate = (self.args.is_set() || !failures.is_empty()).then_some(GateVerdict { failures, changes });
        Ok(())
    }

    /// What the regression gate finds, if it is set and has something to compare with.
    fn changes(&self, card: &Scorecard, is_set_for_site: Option<bool>) -> anyhow::Result<Option<Changes>> {
        let report = &card.report;
        let changes = match &self.baseline {
            _ if is_set_for_site == Some(false) => return Ok(None),
            Some(baseline) => match baseline.counterpart(report)? {
                Some(before) => {
                    DifferentRubrics::check(&before, report).context("--baseline")?;
                    Ok(history::changes_since(before, report, &card.rubric))
                }
                None => Err("it is not in the baseline"),
            },
            None if is_set_for_site.unwrap_or(self.args.fail_on_regression) => {
                card.past.changes.clone().ok_or("there is no earlier comparable run")
            }
            None => return Ok(None),
        };
        match &changes {
            Ok(changes) => explain(changes),
            Err(lack) => note(&format!("{}: {}: {lack}", report.header.name(), Change::Unmeasured)),
        }
        Ok(changes.ok())
    }

    /// 1 if a gate failed, else 3 if a report is incomplete, else 0.
    pub fn exit_code(&self) -> u8 {
        match (self.failed, self.incomplete) {
            (true, _) => super::GATE_FAILED,
            (false, true) => super::INCOMPLETE,
            (false, false) => 0,
        }
    }
}

/// Such as `A 93.0 in run 20270102-031500-9f2c1e, now B 86.2`.
fn standings(changes: &Changes) -> String {
    let before = changes.before.as_ref().map(|before| format!("{} in run {}, ", before.standing(), before.run_id));
    format!("{}now {}", before.unwrap_or_default(), changes.now.standing())
}

fn explain(changes: &Changes) {
    let streak = match changes.unmeasured_runs {
        runs @ 2.. if changes.result == Change::Unmeasured => format!(" for {runs} runs in a row"),
        _ => String::new(),
    };
    note(&format!("{}: {}{streak} ({})", changes.site, changes.result, standings(changes)));
    changes.notices.iter().for_each(|notice| note(&format!("  {notice}")));
    for alike in changes.causes.chunk_by(|one, other| one.result == other.result && one.summary == other.summary) {
        let checks = itertools::join(alike.iter().map(|cause| &cause.check_id), ", ");
        note(&format!("  {checks}: {}. {}", alike[0].result, alike[0].summary));
    }
}

#[cfg(test)]
mod tests;
