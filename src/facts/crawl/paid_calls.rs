//! The calls that a site documents as paid, and how much of each its own words let a visitor try.
//!
//! Only a declaration allows a POST. What prose merely suggests can hold a call back, and never lets one out.

use serde_json::Value;
use url::Url;

use super::{Availability, Crawl};
use crate::facts::address;
use crate::facts::links::LinkRole;
use crate::facts::operation::{Charge, Operation, is_opt_in, opts_in};
use crate::facts::prose::allowance::Allowance;
use crate::formats::hosts::origin;
use crate::record::Method;

/// How many calls of each kind are taken from one document.
const MOST_PER_DOCUMENT: usize = 8;
/// How many operations are tried on the word of their gateway's manifest.
const MOST_BEHIND_GATEWAY: usize = 3;

/// A call that may answer with a payment challenge. Only [`Crawl::paid_calls`] can make one.
#[derive(Clone, Debug)]
pub struct PaidCall {
    operation: Operation,
    restriction: Option<Restriction>,
}

/// Why less than `{}` and the documented example is sent to an operation. The mildest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Restriction {
    /// Only `{}` is posted, and no GET is sent.
    #[strum(to_string = "a well-formed call would use up its free allowance")]
    FreeAllowance,
    /// Only `{}` is posted.
    #[strum(to_string = "only its gateway's manifest declares a payment challenge")]
    BehindGateway,
    /// Only `{}` is posted.
    #[strum(to_string = "it is an order, account or subscription route")]
    AccountRoute,
    /// Nothing is posted.
    #[strum(to_string = "the site does not declare a payment challenge for it")]
    Undeclared,
    /// Nothing is sent.
    #[strum(to_string = "its address cancels, deletes or claims something")]
    Acts,
}

impl PaidCall {
    /// The call's address.
    pub fn url(&self) -> &Url {
        &self.operation.url
    }

    /// The documented method, if one was given.
    pub fn method(&self) -> Option<Method> {
        self.operation.method
    }

    /// Whether the site declares the operation itself to be behind a payment challenge.
    pub fn is_declared(&self) -> bool {
        self.operation.is_declared
    }

    /// Whether it is an entry of an x402 listing, and not an address in prose or an API description.
    pub fn is_listed(&self) -> bool {
        self.operation.at.is_empty()
    }

    /// What holds the call back.
    pub fn restriction(&self) -> Option<Restriction> {
        self.restriction
    }

    /// The documented body, without what would draw on a free allowance.
    pub fn example(&self) -> Option<Value> {
        let mut example = self.operation.example.clone()?;
        if let Some(fields) = example.as_object_mut() {
            fields.retain(|name, value| !is_opt_in(name, value.as_str().unwrap_or_default()));
        }
        Some(example)
    }

    /// Whether a POST with the body `{}` is allowed.
    pub fn takes_empty_post(&self) -> bool {
        self.method() != Some(Method::Get) && self.restriction < Some(Restriction::Undeclared)
    }

    /// Whether a GET is allowed.
    pub fn takes_get(&self) -> bool {
        let is_harmless = self.operation.cost != Charge::Account && address::action(self.url()).is_none();
        let is_held_back = matches!(self.restriction, Some(Restriction::FreeAllowance | Restriction::Acts));
        self.method() != Some(Method::Post) && is_harmless && !is_held_back
    }
}

impl Crawl {
    /// The calls that the site documents as paid, the safest and likeliest first.
    pub fn paid_calls(&self) -> Vec<PaidCall> {
        let mut operations = self.documented_calls(MOST_PER_DOCUMENT);
        let declares_one = operations.iter().any(|call| call.is_declared && call.cost != Charge::Account);
        let gateway = self.declaring_gateway().filter(|_| !declares_one);
        let is_behind_gateway = |call: &Operation| gateway.is_some_and(|gateway| origin(gateway) == origin(&call.url));
        operations.retain(|call| call.is_declared || call.cost <= Charge::Implied);
        let allowance = if operations.is_empty() { None } else { Allowance::find(self) };
        let mut room_behind_gateway = 0..MOST_BEHIND_GATEWAY;
        let restrict = |operation: Operation| {
            let restriction = if address::is_destructive(&operation.url) || opts_in(&operation.url) {
                Some(Restriction::Acts)
            } else if !operation.is_declared
                && operation.method != Some(Method::Get)
                && !(is_behind_gateway(&operation) && room_behind_gateway.next().is_some())
            {
                Some(Restriction::Undeclared)
            } else if operation.cost == Charge::Account {
                Some(Restriction::AccountRoute)
            } else if operation.cost == Charge::Free || allowance.as_ref().is_some_and(|free| covers(free, &operation))
            {
                Some(Restriction::FreeAllowance)
            } else {
                (!operation.is_declared && operation.method != Some(Method::Get)).then_some(Restriction::BehindGateway)
            };
            PaidCall { operation, restriction }
        };
        let mut calls: Vec<_> = operations.into_iter().map(restrict).collect();
        calls.sort_by_key(|call| (call.restriction, !call.is_declared()));
        calls
    }

    /// The addresses that a session may send an empty POST. Once a probe's POST has worked, or may have, the site's
    /// word is not enough, and only those that answered with a challenge are left.
    pub fn post_targets(&self) -> Vec<Url> {
        let posts = || self.answers(&[LinkRole::Endpoint]).filter(|post| post.exchange.request.method == Method::Post);
        let is_in_doubt = posts().any(|post| {
            let is_empty = post.exchange.request.body.as_deref() == Some("{}");
            let is_missing = is_empty && post.availability == Availability::Absent;
            may_have_acted(post.status()) && !is_missing
        });
        let challenged =
            |url: &Url| posts().any(|post| post.exchange.request.url == *url && post.status() == Some(402));
        self.paid_posts().into_iter().filter(|url| !is_in_doubt || challenged(url)).collect()
    }

    /// The addresses that the site's own words would let an empty POST go to.
    pub fn paid_posts(&self) -> Vec<Url> {
        let posts = self.paid_calls().into_iter().filter(|call| call.method().is_some() && call.takes_empty_post());
        posts.map(|call| call.operation.url).collect()
    }

    /// The documented reads whose cost is not stated. One may still be behind a paywall.
    pub fn unpriced_reads(&self) -> impl Iterator<Item = Url> {
        let calls = self.documented_calls(MOST_PER_DOCUMENT).into_iter();
        let reads = calls.filter(|call| call.cost == Charge::Unstated && call.method != Some(Method::Post));
        reads.map(|call| call.url).filter(address::is_safe_to_follow)
    }

    /// The gateway, if a manifest on that very host declares x402 or MPP.
    fn declaring_gateway(&self) -> Option<&Url> {
        let manifests =
            self.own(&[LinkRole::Catalog, LinkRole::Listing, LinkRole::Service]).filter(|file| file.json().is_some());
        let mut declaring = manifests.filter(|file| file.payment_claim.is_some());
        self.gateway().filter(|gateway| declaring.any(|file| origin(file.url()) == origin(gateway)))
    }
}

/// Whether a POST that got this status, or no answer, worked or may have.
pub fn may_have_acted(status: Option<u16>) -> bool {
    matches!(status, None | Some(200..=303 | 500..))
}

/// Whether an ordinary call of the operation could be served out of the allowance.
fn covers(allowance: &Allowance, operation: &Operation) -> bool {
    let is_another_call = allowance.call.as_ref().is_ok_and(|call| call.request.url.path() != operation.url.path());
    allowance.needs_no_opt_in && !is_another_call
}
