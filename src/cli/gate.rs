//! The gates that turn reports into an exit code.

use super::output::note;
use crate::report::Report;
use crate::store::Store;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct GateArgs {
    /// Exit with 1 if a score is below this
    #[arg(long, value_name = "SCORE", value_parser = score)]
    pub fail_under: Option<f64>,
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|score| (0.0..=100.0).contains(score)).ok_or("give a score from 0 to 100")
}

/// Checks each report, and says on standard error why one fails.
pub struct Gate {
    floor: Option<f64>,
    failed: bool,
    incomplete: bool,
}

impl Gate {
    pub fn new(args: &GateArgs, _store: &Store) -> anyhow::Result<Self> {
        Ok(Self { floor: args.fail_under, failed: false, incomplete: false })
    }

    pub fn check(&mut self, report: &Report) -> anyhow::Result<()> {
        self.incomplete |= !report.is_complete();
        if let Some((score, floor)) = report.rollup.overall_score.zip(self.floor)
            && score < floor
        {
            self.failed = true;
            note(&format!("{}: {score:.1} is under {floor}", report.header.name()));
        }
        Ok(())
    }

    /// 1 if a gate failed, else 3 if a report is incomplete, else 0.
    pub fn exit_code(&self) -> u8 {
        match (self.failed, self.incomplete) {
            (true, _) => 1,
            (false, true) => 3,
            (false, false) => 0,
        }
    }
}
