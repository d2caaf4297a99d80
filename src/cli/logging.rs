//! The log on standard error, which is off unless `-v` or `ASRS_LOG` asks for it.

use std::io::Write;

use anyhow::Context;
use tracing::Level;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::{FilterExt, Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;

use super::output::note;

#[derive(Debug, clap::Args)]
pub struct LogArgs {
    /// Log each site and job on standard error, or with -vv each request too. ASRS_LOG takes a filter
    #[arg(short, long, action = clap::ArgAction::Count, global = true, display_order = 900)]
    verbose: u8,
}

impl LogArgs {
    pub fn start(&self) -> anyhow::Result<()> {
        let Some(wanted) = self.filter()? else { return Ok(()) };
        // Other crates log whole addresses and headers, which may hold secrets.
        let ours = filter_fn(|metadata| metadata.target().split("::").next() == Some("asrs"));
        let lines = tracing_subscriber::fmt::layer().with_writer(|| SafeLine).with_filter(ours.and(wanted));
        Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines))?)
    }

    fn filter(&self) -> anyhow::Result<Option<Targets>> {
        let level = match (self.verbose, std::env::var("ASRS_LOG")) {
            (0, Ok(filter)) if !filter.trim().is_empty() => {
                let advice = "ASRS_LOG takes a level such as debug, or a list such as info,asrs::web=debug";
                return filter.trim().parse().map(Some).context(advice);
            }
            (0, _) => return Ok(None),
            (1, _) => Level::INFO,
            (2, _) => Level::DEBUG,
            _ => Level::TRACE,
        };
        Ok(Some(Targets::new().with_default(level)))
    }
}

/// Takes one event at each write, and keeps a site's words in it from driving the terminal.
struct SafeLine;

impl Write for SafeLine {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        note(String::from_utf8_lossy(line).trim_end());
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
