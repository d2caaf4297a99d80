//! What a recording holds. Everything in a report is computed from these types.

mod event;
mod http;
mod job;
mod plan;
mod site;

pub use event::*;
pub use http::*;
pub use job::*;
pub use plan::*;
pub use site::*;
