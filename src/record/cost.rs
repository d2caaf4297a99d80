//! Tokens, prices and dollars.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Tokens used. `input` leaves out those that were read from or written to a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    /// Input that was neither read from a cache nor written to one.
    #[serde(deserialize_with = "read_token_count")]
    pub input: u64,
    /// Input that was read from the provider's cache.
    #[serde(deserialize_with = "read_token_count")]
    pub cache_read: u64,
    /// Input that was written to the provider's cache.
    #[serde(deserialize_with = "read_token_count")]
    pub cache_write: u64,
    /// Output, thinking included.
    #[serde(deserialize_with = "read_token_count")]
    pub output: u64,
}

/// A count of tokens. A data frame saves 12113 as 12113.0, and a spreadsheet as "12113".
pub(crate) fn token_count(value: &serde_json::Value) -> Option<u64> {
    let number = || value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    value.as_u64().or_else(|| number().filter(|count| *count >= 0.0).map(|count| count.round() as u64))
}

fn read_token_count<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    token_count(&value).ok_or_else(|| serde::de::Error::custom(format!("{value} is not a count of tokens")))
}

impl Tokens {
    /// A planning figure for a session of about eight steps, with no help from a cache.
    pub(crate) const LIKELY_SESSION: Self = Self { input: 50_000, cache_read: 0, cache_write: 0, output: 2_000 };
    /// A planning figure for one question, such as the trust question.
    pub(crate) const LIKELY_VOTE: Self = Self { input: 2_500, cache_read: 0, cache_write: 0, output: 400 };

    /// All that the model read, cached or not.
    pub(crate) fn prompt(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// All that the model read and wrote.
    pub(crate) fn total(self) -> u64 {
        self.prompt().saturating_add(self.output)
    }

    /// Dollars for one call that used these tokens.
    pub(crate) fn priced(self, price: Price) -> f64 {
        match price {
            Price::PerCall(usd) => usd,
            Price::PerMillionTokens { input, output, cache_read, cache_write } => {
                let parts = [
                    (self.input, input),
                    (self.output, output),
                    (self.cache_read, cache_read),
                    (self.cache_write, cache_write),
                ];
                parts.iter().map(|(tokens, usd)| *tokens as f64 * usd).sum::<f64>() / 1e6
            }
        }
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
        }
    }
}

/// What a member costs, in US dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Price {
    /// A model's rates.
    PerMillionTokens { input: f64, output: f64, cache_read: f64, cache_write: f64 },
    /// The most that one call of a hosted agent costs.
    PerCall(f64),
}

/// What model calls used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    /// Over all the calls.
    pub tokens: Tokens,
    /// US dollars, or null when a member has no price.
    pub usd: Option<f64>,
}

impl Cost {
    /// No tokens, and a price that is known to be nothing.
    pub(crate) const FREE: Self =
        Self { tokens: Tokens { input: 0, cache_read: 0, cache_write: 0, output: 0 }, usd: Some(0.0) };
}

impl std::iter::Sum for Cost {
    /// One unknown price makes the total unknown, and not too low.
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let add = |(a, b): (f64, f64)| ((a + b) * 1e9).round() / 1e9;
        costs.fold(Self::FREE, |sum, cost| Self {
            tokens: sum.tokens + cost.tokens,
            usd: sum.usd.zip(cost.usd).map(add),
        })
    }
}
