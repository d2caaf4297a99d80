//! A run in the forms that other programs read. Each is written one recording at a time.

mod chat;
mod har;
mod table;

use std::io::Write;

use crate::judge::Report;
use crate::record::{Recording, Run};
use crate::report::safe::printable;
use crate::store::portable;

/// What an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The whole recording as one file, which `replay` reads on any machine
    #[default]
    Run,
    /// One session a line, as chat messages
    Jsonl,
    /// One session a row
    Csv,
    /// The traffic with the site, as HAR 1.2
    Har,
}

/// Writes `recordings` of `run` to `sink`. `judge` is called only by the formats that hold verdicts.
pub fn write(
    format: Format,
    run: &Run,
    recordings: impl Iterator<Item = anyhow::Result<Recording>>,
    judge: impl Fn(&Recording) -> Report,
    mut sink: impl Write,
) -> anyhow::Result<()> {
    let json = |value: serde_json::Value| printable(&value.to_string()).into_owned();
    match format {
        Format::Run => {
            let mut file = portable::Writer::new(&mut sink, run)?;
            for recording in recordings {
                file.add(&recording?)?;
            }
            file.finish()?;
        }
        Format::Jsonl => {
            for recording in recordings {
                let recording = recording?;
                chat::sessions(&recording, &judge(&recording)).try_for_each(|line| writeln!(sink, "{}", json(line)))?;
            }
        }
        Format::Csv => {
            sink.write_all(table::header()?.as_bytes())?;
            for recording in recordings {
                sink.write_all(table::rows(&judge(&recording?))?.as_bytes())?;
            }
        }
        Format::Har => {
            let mut separator = "";
            sink.write_all(har::opening(run).as_bytes())?;
            for recording in recordings {
                for entry in har::entries(&recording?) {
                    write!(sink, "{}\n{}", std::mem::replace(&mut separator, ","), json(entry))?;
                }
            }
            sink.write_all(har::CLOSING.as_bytes())?;
        }
    }
    Ok(sink.flush()?)
}
