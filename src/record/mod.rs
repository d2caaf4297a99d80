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

pub use self::{
    allow::Allow,
    cost::{Cost, Tokens},
    credentials::{CredentialError, CredentialSettings},
    job::{JobKey, SessionId},
    plan::{Entry, Subject, Trials},
    site::{NotASite, Site},
};
pub use conditions::{Conditions, MemberModel, SessionBounds};
pub(crate) use cost::*;
pub(crate) use credentials::*;
pub(crate) use event::*;
pub(crate) use fallback::*;
pub(crate) use http::*;
pub(crate) use job::*;
pub(crate) use observation::*;
pub(crate) use plan::*;
pub(crate) use refusal::*;
pub(crate) use site::*;
