//! Progress on standard error: a live line on a terminal, and plain lines in a log.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::{note, plain};
use crate::gather::Fault;
use crate::judge::Report;
use crate::record::{JobKey, Site};
use crate::run::Watcher;

pub struct Progress {
    bar: ProgressBar,
    sites: usize,
    sessions: AtomicUsize,
}

impl Progress {
    pub fn new(sites: usize) -> Self {
        let bar = if std::io::stderr().is_terminal() { ProgressBar::new(sites as u64) } else { ProgressBar::hidden() };
        let template = if sites > 1 {
            "{spinner} {elapsed} {bar:24} {pos}/{len} {wide_msg}"
        } else {
            "{spinner} {elapsed} {wide_msg}"
        };
        let bar = bar
            .with_style(ProgressStyle::with_template(template).expect("a literal"))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, sites, sessions: 0.into() }
    }

    pub fn reported(&self, report: &Report) {
        self.bar.inc(1);
        // Rules alone grade a folder of agents at once.
        let is_slow = report.header.url.is_some() || report.header.panel.is_some();
        if self.bar.is_hidden() && self.sites > 1 && is_slow {
            note(&format!("[{}/{}] {}: {}", self.bar.position(), self.sites, report.header.name(), report.standing()));
        }
    }

    /// Prints without tearing the live line.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

impl Watcher for Progress {
    fn notice(&self, text: &str) {
        self.aside(|| note(text));
    }

    fn job_ended(&self, site: &Site, job: &JobKey, fault: Option<&Fault>) {
        let is_session = matches!(job, JobKey::Session { .. });
        let sessions = self.sessions.fetch_add(is_session.into(), Ordering::Relaxed) + usize::from(is_session);
        // The causes are in the report, and one that stops a provider is told once, as a notice.
        let line = format!("{}: {job} {}", site.name(), if fault.is_some() { "failed" } else { "ended" });
        if !self.bar.is_hidden() {
            self.bar.set_message(
                plain(&if sessions > 0 { format!("{sessions} sessions · {line}") } else { line }).into_owned(),
            );
        } else if self.sites == 1 && is_session {
            note(&line);
        }
    }
}

/// Prints a run's notices, and no progress.
pub struct Notices;

impl Watcher for Notices {
    fn notice(&self, text: &str) {
        note(text);
    }
}
