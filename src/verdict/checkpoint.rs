//! The five things that a shopper is asked about.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The steps of a purchase, in order.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Checkpoint {
    /// The thing that the task asks for was seen on offer.
    FoundProduct,
    /// Its own amount and currency, or that it is free, was seen.
    UnderstoodPricing,
    /// The first concrete step of buying was seen.
    FoundPurchasePath,
    /// A program can pay with no page.
    MachinePayablePath,
    /// The path was seen as far as payment, with no step that needs a person.
    NoHumanGate,
}

impl Checkpoint {
    /// All five, in order.
    pub(crate) const ALL: [Self; 5] = [
        Self::FoundProduct,
        Self::UnderstoodPricing,
        Self::FoundPurchasePath,
        Self::MachinePayablePath,
        Self::NoHumanGate,
    ];

    /// The check that this checkpoint feeds.
    pub(crate) const fn check_id(self) -> &'static str {
        match self {
            Self::FoundProduct => "bhv_found_product",
            Self::UnderstoodPricing => "bhv_understood_pricing",
            Self::FoundPurchasePath => "bhv_purchase_path",
            Self::MachinePayablePath => "bhv_machine_payable",
            Self::NoHumanGate => "bhv_no_human_gate",
        }
    }

    /// What it means that a shopper looked and answered false.
    pub(super) fn failure(self) -> &'static str {
        match self {
            Self::FoundProduct => "The shopper did not find what the task asks for.",
            Self::UnderstoodPricing => "The shopper found no price for it.",
            Self::FoundPurchasePath => "The shopper found no first step of buying.",
            Self::MachinePayablePath => "The shopper found no way for a program to pay.",
            Self::NoHumanGate => "The shopper found no path to payment that needs no person.",
        }
    }
}
