//! The rows of a table that was typed by hand or saved from a spreadsheet.

/// What may part the cells, the rarest first.
pub const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// One row, with its cells trimmed.
pub struct Row {
    /// Counts from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

/// The rows that are not empty.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten().filter_map(move |record| {
        // The reader's position is where the last record ended, before any empty lines.
        let start = record.position()?;
        let empty_lines = text.as_bytes()[start.byte() as usize..].iter().take_while(|byte| **byte == b'\n').count();
        Row { line: start.line() + empty_lines as u64, cells: record.iter().map(str::to_owned).collect() }.tidied()
    })
}

/// A cell without the spaces and quotation marks around it.
pub fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

impl Row {
    /// The row with its cells trimmed, unless it is empty or only rules a table.
    pub fn tidied(mut self) -> Option<Self> {
        self.cells.iter_mut().for_each(|cell| *cell = unquoted(cell).to_owned());
        let is_filler = self.cells.iter().all(|cell| cell.chars().all(|c| matches!(c, '-' | ':' | '=')));
        (!is_filler).then_some(self)
    }
}
