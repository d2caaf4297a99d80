//! Reading what models said, holding it to the evidence, and deciding whose failure a failure is.

mod attribution;
mod ground;
pub mod hosted;
mod read;
mod reply;
mod session;
mod types;

pub use ground::Shown;
pub use read::{json_objects, read_verdict, read_vote, verdict_in_text};
pub use reply::{Reply, ToolCall};
pub use session::{SUBMIT_VERDICT, judge_session, session_steps};
pub use types::*;
