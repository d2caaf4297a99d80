//! The sound agents under `fixtures/agents`, for tests to seed faults into.

use super::bundle::Bundle;
use super::checks::AgentEvidence;
use super::fault::Rule;
use super::review::Judgment;
use super::rules::analyse;
use super::{RUBRICS, grade, known};
use crate::config::Rubric;
use crate::judge::{Header, Report};

pub const SHOP: &str = include_str!("../../fixtures/agents/aiAuthoringBundles/Bike_Shop/Bike_Shop.agent");
pub const METADATA: &str = include_str!("../../fixtures/agents/aiAuthoringBundles/Bike_Shop/Bike_Shop.bundle-meta.xml");
pub const DESKS: &str = include_str!("../../fixtures/agents/aiAuthoringBundles/Desk_Booking/Desk_Booking.agent");

pub fn bundle(name: &str, script: impl Into<Vec<u8>>) -> Bundle {
    let path = format!("/aiAuthoringBundles/{name}/{name}.agent");
    Bundle { path, script: script.into().into(), metadata: Some(METADATA.into()) }
}

/// The shop with one passage replaced.
pub fn shop(from: &str, to: &str) -> Bundle {
    assert!(SHOP.contains(from), "the shop has no {from:?}");
    bundle("Bike_Shop", SHOP.replacen(from, to, 1))
}

pub fn broken(bundle: &Bundle) -> Vec<Rule> {
    analyse(bundle).unwrap().faults.iter().map(|fault| fault.rule).collect()
}

pub fn rubric(index: usize) -> Rubric {
    Rubric::parse(RUBRICS[index], &known()).unwrap()
}

pub fn report(rubric: &Rubric, bundle: &Bundle, judgments: &[Judgment]) -> Report {
    grade::grade(
        Header::default(),
        rubric,
        &AgentEvidence { path: "a.agent", analysis: &analyse(bundle).unwrap(), judgments },
    )
}
