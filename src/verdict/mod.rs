//! Reading what models said, holding it to the evidence, and deciding whose failure a failure is.

mod attribution;
mod ground;
pub mod hosted;
mod read;
mod session;
mod types;

pub use crate::formats::model_api::{Reply, ToolCall, json_objects};
pub use crate::record::{Cost, Tokens};
pub use ground::Shown;
pub use read::{read_verdict, read_vote, verdict_in_text};
pub use session::{SUBMIT_VERDICT, judge_session, session_steps};
pub use types::*;
