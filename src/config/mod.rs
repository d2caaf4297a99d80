//! Validated rubrics, panels, prompts and site lists. Callers read the files; this module only reads text.

mod buyer;
mod list;
pub(crate) mod panel;
pub(crate) mod project;
mod prompts;
pub(crate) mod rubric;
mod source;
pub(crate) mod table;
pub(crate) mod values;

pub use buyer::Buyer;
pub use list::{BadRow, SiteList, WorkbookError};
pub use panel::Panel;
pub(crate) use project::Project;
pub use prompts::Prompts;
pub(crate) use rubric::Rubric;
pub use rubric::SITE_RUBRIC;
pub use source::{ConfigError, Source};
