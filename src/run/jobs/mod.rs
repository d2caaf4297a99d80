//! One file for each kind of job.

mod audit;
mod free_tier;
mod probes;
mod recheck;
mod reread;
mod review;
mod session;
mod site_run;
mod source;
mod vote;
mod walk;

pub(super) use audit::audit_site;
pub(super) use free_tier::FreeTierJob;
pub(super) use probes::ProbesJob;
pub(super) use recheck::confirm_falls;
pub(super) use reread::{Recorded, RereadJob};
pub(super) use review::ReviewJob;
pub(super) use session::SessionJob;
pub(super) use site_run::SiteRun;
pub(super) use source::SourceJob;
pub(super) use vote::VoteJob;
pub(super) use walk::WalkJob;
