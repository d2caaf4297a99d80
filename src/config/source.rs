//! A configuration file's text, and errors that point into it.

use serde::de::DeserializeOwned;
use serde_saphyr::Spanned;

/// Text with the name to show in errors.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The file's name.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a str,
}

/// A fault in a file, at a line.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct ConfigError {
    /// The file's name.
    pub(crate) file: String,
    /// The line, counting from 1.
    pub(crate) line: u64,
    /// What is wrong there.
    pub(crate) cause: String,
}

impl Source<'_> {
    pub(crate) fn error(&self, line: u64, cause: impl Into<String>) -> ConfigError {
        ConfigError { file: self.name.to_owned(), line: line.max(1), cause: cause.into() }
    }

    pub(crate) fn yaml<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        // Text that was copied from a web page has no-break spaces, which YAML takes for letters.
        serde_saphyr::from_str(&self.text.replace('\u{a0}', " ")).map_err(|error| {
            // A snippet would print the neighbouring lines, and a panel's may hold a pasted key.
            let cause = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = match cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause) {
                "invalid u32" | "invalid u64" => "this must be a whole number, without quotation marks",
                "invalid floating point" => "this must be a number such as 2.5, without quotation marks",
                other => other,
            };
            self.error(error.location().map_or(1, |at| at.line()), cause)
        })
    }
}

/// A line, and what is wrong on it.
pub(super) type Fault = (u64, String);

/// Fails at the line of `at` unless the condition holds.
pub(super) fn require<T>(holds: bool, at: &Spanned<T>, cause: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((at.referenced.line(), cause())) }
}

/// Reads a keyword in any letter case.
pub(super) struct Keyword<T>(pub T);

impl<'de, T: DeserializeOwned> serde::Deserialize<'de> for Keyword<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = String::deserialize(deserializer)?.to_lowercase();
        T::deserialize(serde::de::value::StringDeserializer::new(word)).map(Self)
    }
}
