//! Validated rubrics, panels, prompts and site lists. Callers read the files; this module only reads text.

mod buyer;
mod list;
pub mod panel;
pub mod project;
mod prompts;
pub mod rubric;
mod source;
pub(crate) mod table;
pub mod values;

pub use buyer::Buyer;
pub use list::{BadRow, SiteList, WorkbookError};
pub use panel::Panel;
pub use project::Project;
pub use prompts::Prompts;
pub use rubric::Rubric;
pub use source::{ConfigError, Source};
