//! What a recording holds. Everything in a report is computed from these types.

mod allow;
mod conditions;
mod cost;
mod credentials;
mod event;
mod fallback;
mod http;
mod job;
mod observation;
mod plan;
mod redactor;
mod refusal;
mod site;

pub use allow::*;
pub use conditions::{ConditionDifference, Conditions, MemberModel, SessionBounds};
pub use cost::*;
pub use credentials::*;
pub use event::*;
pub use fallback::*;
pub use http::*;
pub use job::*;
pub use observation::*;
pub use plan::*;
pub use redactor::*;
pub use refusal::*;
pub use site::*;
