//! What stops a run, and what is said of a panic, which stops only one entry.

use std::any::Any;

use crate::browser::BrowserError;
use crate::models::PanelError;
use crate::store::StoreError;

/// Why a whole run cannot go on. What was finished is in the store.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The store cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The panel cannot be put to work.
    #[error(transparent)]
    Panel(#[from] PanelError),
    /// Chromium cannot be found or started.
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// No site can be reached from here. Holds the sign of that.
    #[error("this computer's network or proxy seems to be down ({0}), so the sites that did not answer are not graded")]
    NetworkDown(String),
    /// A fault of the fleet that the run was sent to.
    #[error("{0}")]
    Remote(Box<dyn std::error::Error + Send + Sync>),
    /// A recording that another panel was to be asked about cannot be read.
    #[error("{0:#}")]
    Parent(anyhow::Error),
}

/// The cause that a report gives for work that panicked.
pub(super) fn panic_cause(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    let message: String = message.unwrap_or("it gave no message").chars().take(200).collect();
    format!("asrs has a bug, which stopped this work: {message}")
}
