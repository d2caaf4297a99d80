//! Standard output, which carries the report and nothing else.

mod pages;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

pub use pages::Pages;

pub use crate::report::safe::{plain, printable};
use crate::report::{Document, Scorecard, json, text};

/// The options of every command that prints a report.
#[derive(Clone, Debug, clap::Args)]
pub struct OutputArgs {
    /// The folder of the store
    #[arg(long, value_name = "DIR", env = "ASRS_OUT", default_value = ".asrs")]
    pub out: PathBuf,
    /// The form of the report on standard output
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// How many reports a command prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    One,
    List,
}

/// The reader has gone, as `head` does. `main` ends quietly on `error.is::<ClosedPipe>()`.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct ClosedPipe;

/// Prints reports in the chosen format, each as it comes.
pub struct Output {
    format: Format,
    document: Box<dyn Document>,
}

impl Output {
    pub fn new(args: &OutputArgs, shape: Shape) -> Self {
        let document: Box<dyn Document> = match (args.format, shape) {
            (Format::Text, Shape::One) => Box::new(text::Card { width: terminal_width() }),
            (Format::Text, Shape::List) => Box::new(text::List::default()),
            (Format::Json, Shape::One) => Box::new(json::Indented),
            (Format::Json, Shape::List) => Box::new(json::Lines),
        };
        Self { format: args.format, document }
    }

    /// Whether the format shows [`Scorecard::steps`].
    pub fn wants_steps(&self) -> bool {
        false
    }

    pub fn report(&mut self, card: &Scorecard) -> anyhow::Result<()> {
        self.format.print(&self.document.add(card)?)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.format.print(&self.document.finish()?)
    }
}

impl Format {
    /// Prints what a renderer of this format made.
    pub fn print(self, rendered: &str) -> anyhow::Result<()> {
        match self {
            // This stream drops the styles under NO_COLOR, or when it is not a terminal.
            Self::Text => send(anstream::stdout().lock(), rendered.as_bytes()),
            _ => print(printable(rendered).as_bytes()),
        }
    }
}

/// Writes to standard output, and fails with [`ClosedPipe`] where `print!` would panic.
pub fn print(bytes: &[u8]) -> anyhow::Result<()> {
    send(std::io::stdout().lock(), bytes)
}

fn send(mut stream: impl Write, bytes: &[u8]) -> anyhow::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => anyhow::Error::new(error).context("cannot write to standard output"),
    })
}

/// Tells the user something on standard error. Work goes on even if no one is listening.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", plain(text));
}

/// The columns of standard output, if it is a terminal.
pub fn terminal_width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into())
}
