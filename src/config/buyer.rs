//! The buyer file: the only personal details that a shopper may type.

use indexmap::IndexMap;
use itertools::Itertools;
use serde_saphyr::Spanned;

use super::{ConfigError, Source};

const MOST_VALUES: usize = 100;
const LONGEST_VALUE: usize = 200;

/// Test values by name, in the file's order. The default has none.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Buyer(IndexMap<String, String>);

impl Buyer {
    /// Reads flat YAML. Each value is taken as it is written, so a postcode keeps its leading zero.
    pub fn parse(source: Source<'_>) -> Result<Self, ConfigError> {
        let shape = |error: ConfigError| ConfigError {
            cause: format!("{}. A buyer file has a name and one value on each line, such as city: Dover", error.cause),
            ..error
        };
        let values: IndexMap<String, Spanned<String>> = source.yaml().map_err(shape)?;
        if values.is_empty() || values.len() > MOST_VALUES {
            return Err(shape(source.error(1, format!("there must be 1 to {MOST_VALUES} values"))));
        }
        for (name, value) in &values {
            if value.value.trim().is_empty() || value.value.chars().count() > LONGEST_VALUE {
                let cause = format!("{name} must have 1 to {LONGEST_VALUE} characters");
                return Err(source.error(value.referenced.line(), cause));
            }
        }
        Ok(Self(values.into_iter().map(|(name, value)| (name, value.value.split_whitespace().join(" "))).collect()))
    }

    /// Whether the text is one of the values, whatever its case and spacing.
    pub(crate) fn has_value(&self, text: &str) -> bool {
        let squeezed = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
        self.0.values().any(|value| squeezed(value) == squeezed(text))
    }

    /// A line for each value, for a model to read.
    pub(crate) fn listing(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name}: {value}")).join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Buyer, ConfigError> {
        Buyer::parse(Source { name: "buyer.yaml", text })
    }

    #[test]
    fn values_that_look_like_numbers_or_booleans_stay_as_written() {
        let buyer =
            parse("zip: 01234\nphone: +442079460000\ncountry: NO\ncard: 4242 4242 4242 4242\nexpiry: 12.30").unwrap();
        for value in ["01234", "+442079460000", "no", "4242424242424242", "12.30"] {
            assert!(buyer.has_value(value), "{value}");
        }
        assert!(!buyer.has_value("1234"));
    }

    #[test]
    fn a_file_that_is_not_flat_is_refused_at_its_line() {
        for (text, line) in [("name: A\naddress: {city: Dover}", 2), ("- Dover", 1), ("", 1), ("name: A\ncity: ''", 2)]
        {
            assert_eq!(parse(text).unwrap_err().line, line, "{text}");
        }
    }
}
