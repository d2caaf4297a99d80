//! The controls of one step on two visits: whether they are the same, and which is which.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use url::{Position, Url};

use crate::facts::address;
use crate::facts::prose::fold;
use crate::facts::prose::incidental::without_incidentals;
use crate::facts::prose::lexicon::WORDS;
use crate::record::{Control, Observation, ShopperAction};

/// Content of this many characters may be one part of a longer page, whose end moves with any text above it.
const MAY_BE_CUT: usize = 9000;

/// What a control is known by from one visit to the next.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Identity {
    role: String,
    name: String,
    is_disabled: bool,
    link: Option<String>,
}

impl From<&Control> for Identity {
    fn from(control: &Control) -> Self {
        Self {
            role: control.role.clone(),
            name: without_incidentals(&control.name),
            is_disabled: control.states.iter().any(|state| state == "disabled"),
            link: control.link.as_ref().map(address),
        }
    }
}

/// An address without its ids.
pub(super) fn address(url: &Url) -> String {
    format!("{}{}", &url[..Position::BeforePath], without_incidentals(&url[Position::BeforePath..]))
}

/// Buttons, fields and the links that bear on buying must be the same. Other links may take each other's
/// places, as a banner or a featured product does.
pub(super) fn are_the_same(before: &Observation, now: &Observation) -> bool {
    let (Some(lost), Some(gained)) = (replaceable_links_lost(before, now), replaceable_links_lost(now, before)) else {
        return false;
    };
    lost == gained || may_be_cut(before) || may_be_cut(now)
}

/// How many of one step's links the other lacks. Nothing if it lacks a control that matters.
fn replaceable_links_lost(step: &Observation, other: &Observation) -> Option<usize> {
    let others: BTreeSet<_> = other.controls.iter().map(Identity::from).collect();
    let near_the_cut = if may_be_cut(step) { step.controls.len() / 10 } else { 0 };
    let controls = step.controls.iter().dropping_back(near_the_cut);
    let lost = controls.filter(|control| !others.contains(&Identity::from(*control))).collect_vec();
    lost.iter().all(|control| is_replaceable(control)).then(|| lost.into_iter().map(Identity::from).unique().count())
}

fn may_be_cut(step: &Observation) -> bool {
    step.content.text().chars().count() >= MAY_BE_CUT
}

fn is_replaceable(control: &Control) -> bool {
    let Some(link) = &control.link else { return false };
    let words = format!("{} {}", fold(&control.name), address::words(link.path()));
    let buying = [&WORDS.checkout, &WORDS.purchase_step, &WORDS.cart, &WORDS.signup, &WORDS.start, &WORDS.pricing];
    address::action(link).is_none() && !buying.iter().any(|list| list.occur_in(&words))
}

/// For each control and link that the session was shown, the one that stands in its place now, if any does.
#[derive(Default)]
pub(super) struct Counterparts {
    references: HashMap<u64, Option<u64>>,
    links: HashMap<Url, Option<Url>>,
}

impl Counterparts {
    /// Pairs controls of one identity in the order shown, those with the very same name and link first.
    pub fn pair(&mut self, before: &[Control], now: &[Control]) {
        let mut candidates = now.iter().into_group_map_by(|control| Identity::from(*control));
        for control in before {
            let counterpart =
                candidates.get_mut(&Identity::from(control)).filter(|same| !same.is_empty()).map(|same| {
                    let exact = same.iter().position(|other| other.name == control.name && other.link == control.link);
                    same.remove(exact.unwrap_or(0))
                });
            self.references.insert(control.reference, counterpart.map(|other| other.reference));
            if let Some(link) = &control.link {
                let known = self.links.entry(link.clone()).or_default();
                *known = counterpart.and_then(|other| other.link.clone()).or(known.take());
            }
        }
    }

    /// A recorded step's action for this visit. Nothing if the control or link that it used is gone.
    pub fn translate(&self, step: &Observation) -> Option<ShopperAction> {
        let mut action = step.action.as_deref()?.clone();
        let arguments = action.arguments.as_object_mut();
        let followed = step.visits.first().and_then(|visit| self.links.get(&visit.url));
        match (arguments, &action.target, followed) {
            (Some(arguments), Some(target), _) => {
                let reference = (*self.references.get(&target.reference)?)?;
                arguments.insert("ref".into(), format!("e{reference}").into());
            }
            // A ref with no recorded control could mean anything now.
            (Some(arguments), None, _) if arguments.contains_key("ref") => return None,
            (Some(arguments), None, Some(link)) if arguments.contains_key("url") => {
                arguments.insert("url".into(), link.as_ref()?.as_str().into());
            }
            _ => {}
        }
        Some(action)
    }
}
