//! Reading what models said, holding it to the evidence, and deciding whose failure a failure is.

mod attribution;
mod audit;
mod checkpoint;
mod ground;
pub mod hosted;
mod payment;
mod read;
mod reason;
mod recorded;
mod reuse;
mod rules;
#[cfg(test)]
pub(crate) mod samples;
mod session;
mod shown;
mod steps;
#[cfg(test)]
mod tests;
mod types;

pub use attribution::Attribution;
pub use audit::{Audit, AuditAnswers, AuditClaim, SUBMIT_AUDIT, audit_answers, read_audit};
pub use checkpoint::Checkpoint;
pub use read::{SUBMIT_VERDICT, read_verdict, read_vote, verdict_in_text};
pub use reason::{Reason, ReasonKind};
pub use recorded::{Corroboration, RecordedSession};
pub use reuse::{PathChange, RecordedPath, was_asked};
pub use session::{Label, Session};
pub use shown::Shown;
pub use steps::{Stage, Step, StepKind, session_steps};
pub use types::{Answer, Decision, Verdict, Vote};
