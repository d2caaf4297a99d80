//! The arithmetic of a budget, which one process and a fleet both use.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// US dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Usd(pub f64);

impl Usd {
    /// No money.
    pub const ZERO: Self = Self(0.0);
}

impl std::ops::Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl std::ops::Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl fmt::Display for Usd {
    /// One call may cost less than a cent, so small sums have four decimals.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 > 0.0 && self.0 < 0.1 { 4 } else { 2 };
        write!(out, "${:.decimals$}", self.0)
    }
}

/// The budget can never fit a call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverBudget {
    /// What has been spent so far.
    pub spent: Usd,
}

/// What has been spent, and what is held for work in flight.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spending {
    spent: Usd,
    held: BTreeMap<u64, Usd>,
}

impl Spending {
    /// Begins with `spent` already gone.
    pub fn new(spent: Usd) -> Self {
        Self { spent, held: BTreeMap::new() }
    }

    /// What settled work has cost.
    pub fn spent(&self) -> Usd {
        self.spent
    }

    /// The total if all the work in flight costs its most.
    pub fn spent_at_most(&self) -> Usd {
        self.held.values().fold(self.spent, |sum, held| sum + *held)
    }

    /// Whether work that may cost `most` fits now. If not, it may once other work has settled.
    pub fn fits(&self, most: Usd, cap: Option<Usd>) -> Result<bool, OverBudget> {
        let passes_cap = |before: Usd| most > Usd::ZERO && cap.is_some_and(|cap| before + most > cap);
        if passes_cap(self.spent) {
            return Err(OverBudget { spent: self.spent });
        }
        Ok(!passes_cap(self.spent_at_most()))
    }

    /// Sets money aside for the work with this id.
    pub fn hold(&mut self, id: u64, most: Usd) {
        self.held.insert(id, most);
    }

    /// Puts the cost in place of what was held. Work whose cost was never learned counts at its most.
    /// Doing so twice changes nothing.
    pub fn settle(&mut self, id: u64, cost: Option<Usd>) {
        if let Some(most) = self.held.remove(&id) {
            self.spent = self.spent + cost.unwrap_or(most);
        }
    }
}
