//! Styled lines and columns.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use crate::report::labels::Tone;
use crate::report::safe::plain;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// One long name must not push every row of its column aside.
const WIDEST_COLUMN: usize = 64;
/// Text with less room than this moves to the next line, at [`HANGING_INDENT`].
const LEAST_ROOM: usize = 24;
const HANGING_INDENT: usize = 4;

impl Tone {
    pub(in crate::report) fn style(self) -> Style {
        match self {
            Self::Good => AnsiColor::Green.on_default(),
            Self::Fair => AnsiColor::Yellow.on_default(),
            Self::Poor => AnsiColor::Red.on_default(),
            Self::Neutral => DIM,
        }
    }
}

/// Builds styled lines. All text goes through here, and so is made safe once.
#[derive(Default)]
pub struct TextWriter {
    pub text: String,
    pub width: Option<usize>,
    column: usize,
}

impl TextWriter {
    pub fn new(width: Option<usize>) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds `text` to the line, padded to `width` columns. Text that overflows a column keeps a gap after it.
    pub fn cell(&mut self, style: Style, text: &str, width: usize) -> &mut Self {
        let text = plain(text);
        let shown = display_width(&text);
        let style = if text.is_empty() { PLAIN } else { style };
        let padding = width.saturating_sub(shown).max(usize::from(width > 0));
        self.text += &format!("{style}{text}{style:#}{}", " ".repeat(padding));
        self.column += shown + padding;
        self
    }

    pub fn indent(&mut self, width: usize) -> &mut Self {
        self.cell(PLAIN, "", width)
    }

    /// Ends the line with `text`, which wraps under its own beginning.
    pub fn end(&mut self, style: Style, text: &str) {
        let text = plain(text);
        if self.column > HANGING_INDENT && self.room() < display_width(&text).min(LEAST_ROOM) {
            self.new_line();
            self.indent(HANGING_INDENT);
        }
        let margin = self.column;
        let options = textwrap::Options::new(self.room().max(LEAST_ROOM)).break_words(false);
        let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
            self.indent(if index == 0 { 0 } else { margin }).cell(style, line, 0);
            self.new_line();
        }
    }

    fn room(&self) -> usize {
        self.width.map_or(usize::MAX, |width| width.saturating_sub(self.column))
    }

    fn new_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.column = 0;
    }

    pub fn warning(&mut self, text: &str) {
        self.cell(Tone::Fair.style(), "!", 2).end(PLAIN, text);
    }

    pub fn heading(&mut self, text: &str) {
        self.text.push('\n');
        self.end(BOLD, text);
    }
}

/// The width of a column that holds `texts`, with a gap after it.
pub fn column<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| display_width(&plain(text.as_ref()))).max().unwrap_or(0).min(WIDEST_COLUMN) + 2
}
