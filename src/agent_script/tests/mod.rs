//! Faults are seeded into the sound agents under `fixtures/agents`.

mod grading;
mod parsing;
mod seeded;

use super::bundle::Bundle;
use super::checks::Case;
use super::fault::Rule;
use super::review::Judgment;
use super::rules::analyse;
use super::{RUBRICS, grade, known};
use crate::config::Rubric;
use crate::report::{Header, Report};

const SHOP: &str = include_str!("../../../fixtures/agents/aiAuthoringBundles/Bike_Shop/Bike_Shop.agent");
const METADATA: &str = include_str!("../../../fixtures/agents/aiAuthoringBundles/Bike_Shop/Bike_Shop.bundle-meta.xml");
const DESKS: &str = include_str!("../../../fixtures/agents/aiAuthoringBundles/Desk_Booking/Desk_Booking.agent");

fn bundle(name: &str, script: impl Into<Vec<u8>>) -> Bundle {
    let path = format!("/aiAuthoringBundles/{name}/{name}.agent");
    Bundle { path, script: script.into().into(), metadata: Some(METADATA.into()) }
}

/// The shop with one passage replaced.
fn shop(from: &str, to: &str) -> Bundle {
    assert!(SHOP.contains(from), "the shop has no {from:?}");
    bundle("Bike_Shop", SHOP.replacen(from, to, 1))
}

fn broken(bundle: &Bundle) -> Vec<Rule> {
    analyse(bundle).unwrap().faults.iter().map(|fault| fault.rule).collect()
}

fn rubric(index: usize) -> Rubric {
    Rubric::parse(RUBRICS[index], &known()).unwrap()
}

fn report(rubric: &Rubric, bundle: &Bundle, judgments: &[Judgment]) -> Report {
    grade::grade(Header::default(), rubric, &Case { path: "a.agent", analysis: &analyse(bundle).unwrap(), judgments })
}
