//! The workflow that keeps one run's [`Accounts`]. Workers start it when they need it, and it ends when idle.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{
    ActivityOptions, ContinueAsNewOptions, SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult,
};

use super::accounts::{Accounts, Booking, BookingResult};
use super::exchange::{ArtifactStore, ExchangeFile};
use crate::limits::{CallUsage, Usd};

/// Temporal allows a history 2,000 updates, and a short one is quick to take over from a dead worker.
const UPDATES_PER_HISTORY: u32 = 400;
const IDLE: Duration = Duration::from_secs(60);

/// What a worker sends: the calls that have ended since its last update, and perhaps a new one.
#[derive(Serialize, Deserialize)]
pub struct LedgerUpdate {
    pub ended: Vec<(u64, CallUsage)>,
    pub booking: Option<Booking>,
}

#[workflow]
pub struct Ledger {
    run: String,
    accounts: Accounts,
    updates: u32,
}

#[workflow_methods]
impl Ledger {
    #[init]
    pub fn new(_context: &WorkflowContextView, opening: (String, Accounts)) -> Self {
        Self { run: opening.0, accounts: opening.1, updates: 0 }
    }

    #[run(name = "asrs-ledger")]
    pub async fn run(context: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        let run = context.state(|ledger| ledger.run.clone());
        loop {
            let seen = context.state(|ledger| ledger.updates);
            temporalio_sdk::workflows::select! {
                _ = context.timer(IDLE) => {}
                full = context.wait_condition(|ledger: &Self| ledger.updates >= UPDATES_PER_HISTORY) => {
                    full?;
                    let accounts = context.state(|ledger| ledger.accounts.clone());
                    context.continue_as_new((run.clone(), accounts), ContinueAsNewOptions::default())?;
                }
            }
            let now = since_epoch(context.workflow_time());
            let is_idle = |ledger: &Self| ledger.updates == seen && ledger.accounts.is_quiet(now);
            if context.state(is_idle) {
                let total = (run.clone(), context.state(|ledger| ledger.accounts.spent_at_most()));
                context.execute_activity(Archive::keep, total, ActivityOptions::start_to_close_timeout(IDLE)).await?;
                if context.state(is_idle) {
                    return Ok(());
                }
            }
        }
    }

    #[update]
    pub fn apply(&mut self, context: &mut SyncWorkflowContext<Self>, update: LedgerUpdate) -> Option<BookingResult> {
        let now = since_epoch(context.workflow_time());
        self.updates += 1;
        for (id, usage) in update.ended {
            self.accounts.settle(id, usage, now);
        }
        update.booking.map(|booking| self.accounts.book(booking, now))
    }
}

fn since_epoch(time: Option<SystemTime>) -> Duration {
    time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
}

/// Keeps a closing ledger's total for the next, since Temporal forgets a workflow some days after it ends.
pub struct Archive(pub(super) ArtifactStore);

#[activities]
impl Archive {
    #[activity(name = "asrs-keep-total")]
    pub async fn keep(self: Arc<Self>, _context: ActivityContext, total: (String, Usd)) -> Result<(), ActivityError> {
        Ok(self.0.folder(&total.0).write(ExchangeFile::Spent, &total.1).await?)
    }
}
