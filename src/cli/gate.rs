//! The gates that turn reports into an exit code.

use anyhow::Context;
use itertools::Itertools;

use super::output::note;
use super::selection::Selection;
use crate::judge::comparison::{DifferentRubrics, regression, unlike};
use crate::report::Report;
use crate::score::regression::Change;
use crate::store::Store;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct GateArgs {
    /// Exit with 1 if a score is below this
    #[arg(long, value_name = "SCORE", value_parser = score)]
    pub fail_under: Option<f64>,
    /// Exit with 1 if a result is worse than in its last comparable run, by more than noise
    #[arg(long)]
    pub fail_on_regression: bool,
    /// Gate on regressions from this run id or `latest`, or this file from --format json
    #[arg(long, value_name = "RUN|FILE")]
    pub baseline: Option<String>,
}

impl GateArgs {
    /// Whether the exit code is to be a verdict.
    pub fn is_set(&self) -> bool {
        self.fail_under.is_some() || self.fail_on_regression || self.baseline.is_some()
    }
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|score| (0.0..=100.0).contains(score)).ok_or("give a score from 0 to 100")
}

/// Checks each report, and says on standard error what it found.
pub struct Gate {
    floor: Option<f64>,
    baseline: Option<Baseline>,
    failed: bool,
    incomplete: bool,
}

enum Baseline {
    LastComparable(Store),
    Named(Selection),
}

impl Gate {
    /// Refuses a baseline that cannot be read, before any work is done.
    pub fn new(args: &GateArgs, store: &Store) -> anyhow::Result<Self> {
        Self::opening(args, || Ok(store.clone()))
    }

    /// Like [`Self::new`], for a command that needs a store only if the gate does.
    pub fn opening(args: &GateArgs, store: impl FnOnce() -> anyhow::Result<Store>) -> anyhow::Result<Self> {
        let baseline = match &args.baseline {
            Some(name) => Some(Baseline::Named(Selection::named(name, store).context("--baseline")?)),
            None => args.fail_on_regression.then(store).transpose()?.map(Baseline::LastComparable),
        };
        Ok(Self { floor: args.fail_under, baseline, failed: false, incomplete: false })
    }

    /// Refuses a baseline with no report under this version of the rubric, so that no run is paid for in vain.
    pub fn admit(&self, rubric_version: &str) -> anyhow::Result<()> {
        let Some(Baseline::Named(baseline)) = &self.baseline else { return Ok(()) };
        let mut comparable = Ok(());
        for report in baseline.reports() {
            comparable = DifferentRubrics::check_version(&report?, rubric_version);
            if comparable.is_ok() {
                break;
            }
        }
        comparable.context("--baseline")
    }

    pub fn check(&mut self, report: &Report) -> anyhow::Result<()> {
        self.incomplete |= !report.is_complete();
        if crate::agent_script::blocks(report) {
            self.failed = true;
            note(&format!("{}: {}", report.header.name(), report.standing()));
        }
        if let Some((score, floor)) = report.rollup.overall_score.zip(self.floor)
            && score < floor
        {
            self.failed = true;
            note(&format!("{}: {score:.1} is under {floor}", report.header.name()));
        }
        if let Some(baseline) = &self.baseline {
            self.failed |= baseline.judge(report)? == Change::Worse;
        }
        Ok(())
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

impl Baseline {
    fn judge(&self, report: &Report) -> anyhow::Result<Change> {
        let (before, lacking) = match self {
            Self::LastComparable(store) => (store.past(report, 1)?.last, "there is no earlier comparable run"),
            Self::Named(selection) => (selection.counterpart(report)?, "it is not in the baseline"),
        };
        let name = report.header.name();
        let Some(before) = before else {
            note(&format!("{name}: {}: {lacking}", Change::Unmeasured));
            return Ok(Change::Unmeasured);
        };
        DifferentRubrics::check(&before, report).context("--baseline")?;
        let found = regression(&before, report, crate::agent_script::is_opinion);
        let (was, now) = (before.standing(), report.standing());
        note(&format!("{name}: {} ({was} in run {}, now {now})", found.change, before.header.run_id));
        unlike(&before, report).iter().for_each(|notice| note(&format!("  {notice}")));
        for alike in found.reasons.chunk_by(|one, other| (one.change, &one.summary) == (other.change, &other.summary)) {
            let checks = alike.iter().map(|reason| &reason.check_id).join(", ");
            note(&format!("  {checks}: {}. {}", alike[0].change, alike[0].summary));
        }
        Ok(found.change)
    }
}

#[cfg(test)]
mod tests;
