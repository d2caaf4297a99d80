//! Standard output, which carries the report and nothing else.

mod pages;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
pub use pages::Pages;

use super::files::has_ending;
pub use super::stderr::note;

use crate::judge::Scorecard;
pub use crate::report::safe::{plain, printable};
use crate::report::{Renderer, badge, csv, html, json, junit, markdown, sarif, text};

#[derive(Clone, Debug, clap::Args)]
pub struct StoreArgs {
    /// The folder of the store
    #[arg(long, value_name = "DIR", env = "ASRS_OUT", default_value = ".asrs", value_parser = PathBufValueParser::new().try_map(folder))]
    pub out: PathBuf,
}

/// `--out card.html` is meant as the report's file, and would make a folder of that name.
fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_report = has_ending(&path, &["html", "json", "md", "xml", "sarif", "csv", "svg", "txt"]) && !path.is_dir();
    if is_report {
        Err("this option names the store's folder. To save a report, send it to a file with >")
    } else {
        Ok(path)
    }
}

/// The options of a command that prints no report.
#[derive(Clone, Debug, clap::Args)]
pub struct ListingArgs {
    #[command(flatten)]
    pub store: StoreArgs,
    /// The form of standard output
    #[arg(long, ignore_case = true, default_value = "text", value_parser = PossibleValuesParser::new(["text", "json"]).try_map(|name| Format::from_str(&name, true)))]
    pub format: Format,
}

/// The options of every command that prints a report.
#[derive(Clone, Debug, clap::Args)]
pub struct OutputArgs {
    #[command(flatten)]
    pub store: StoreArgs,
    /// The form of the report on standard output
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
    #[value(alias = "md")]
    Markdown,
    Junit,
    Sarif,
    Csv,
    Badge,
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
    document: Box<dyn Renderer>,
    begun: bool,
    outlives_reader: bool,
}

impl Output {
    pub fn new(args: &OutputArgs, shape: Shape) -> Self {
        let document: Box<dyn Renderer> = match (args.format, shape) {
            (Format::Text, Shape::One) => Box::new(text::Card { width: terminal_width() }),
            (Format::Text, Shape::List) => Box::new(text::List::default()),
            (Format::Json, Shape::One) => Box::new(json::Indented),
            (Format::Json, Shape::List) => Box::new(json::Lines),
            (Format::Html, Shape::One) => Box::new(html::Card),
            (Format::Html, Shape::List) => Box::new(html::Bundle::default()),
            (Format::Markdown, Shape::One) => Box::new(markdown::Card),
            (Format::Markdown, Shape::List) => Box::new(markdown::List::default()),
            (Format::Junit, _) => Box::new(junit::Suites),
            (Format::Sarif, _) => Box::new(sarif::Log::default()),
            (Format::Csv, _) => Box::new(csv::Rows::default()),
            (Format::Badge, _) => Box::new(badge::Badge::default()),
        };
        Self { format: args.format, document, begun: false, outlives_reader: false }
    }

    /// Whether to go on after the pipe has closed, as a command must if its exit code is a gate's verdict.
    pub fn outliving_reader(self, outlives_reader: bool) -> Self {
        Self { outlives_reader, ..self }
    }

    pub fn report(&mut self, card: &Scorecard) -> anyhow::Result<()> {
        self.print(|document| document.add(card))
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.print(|document| document.finish())
    }

    /// The document's opening waits for its first part, so that a command which fails before that prints nothing.
    fn print(&mut self, part: impl FnOnce(&mut dyn Renderer) -> anyhow::Result<String>) -> anyhow::Result<()> {
        let opening = if std::mem::replace(&mut self.begun, true) { String::new() } else { self.document.begin()? };
        match self.format.print(&(opening + &part(&mut *self.document)?)) {
            Err(error) if self.outlives_reader && error.is::<ClosedPipe>() => Ok(()),
            printed => printed,
        }
    }
}

impl Format {
    /// Whether it shows [`Scorecard::steps`].
    pub fn shows_steps(self) -> bool {
        self == Self::Html
    }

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

/// The columns of standard output, if it is a terminal.
pub fn terminal_width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into())
}
