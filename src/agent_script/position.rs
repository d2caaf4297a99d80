//! Places in a script.

/// A place in the file. Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The place just past `text`, which begins here and stays on this line.
    pub fn after(self, text: &str) -> Self {
        Self { column: self.column + text.chars().count() as u32, ..self }
    }
}
