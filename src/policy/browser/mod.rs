//! What a shopper's browser may do. Each decision here is pure: it is given what is about to happen,
//! and answers with a permit or a refusal.

mod control;
mod page_request;
mod route;
mod session;
mod vocabulary;
mod write;

pub use control::ControlFacts;
pub use page_request::{PageRequest, RequestKind};
pub(super) use session::PERSONAL_VALUE;
pub use session::{Input, InputPermit, RequestPermit, SessionPolicy};
pub use write::Trigger;
