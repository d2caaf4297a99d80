//! How far a run may go on a site.

use serde::{Deserialize, Serialize};

/// The value of `--allow`. Each level includes those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Allow {
    /// Change nothing. For any site.
    #[default]
    Read,
    /// Fill a cart and go as far as checkout. For a site that you run or have leave to test.
    Cart,
    /// Place one test order a session. For your own test shop.
    Order,
}
