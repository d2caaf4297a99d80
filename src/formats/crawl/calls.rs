//! The calls that a site documents, put together from all that it publishes.

use std::collections::HashSet;

use itertools::Itertools;
use url::{Position, Url};

use super::{Crawl, Document, Lead};
use crate::formats::document::Content;
use crate::formats::hosts::{origin, resolve};
use crate::formats::operation::{Cost, Operation};
use crate::formats::signposts::Role;
use crate::record::Method;

/// Where a site tells agents how to call and pay.
pub const GUIDES: &[Role] = &[
    Role::Home,
    Role::Landing,
    Role::Guide,
    Role::Listing,
    Role::OpenApi,
    Role::Docs,
    Role::Pricing,
    Role::Catalog,
    Role::Service,
];

impl Crawl {
    /// The site's own pages and files that may describe its API.
    pub fn guides(&self) -> impl Iterator<Item = &Document> {
        self.own(GUIDES).unique_by(|document| document.index)
    }

    /// The documented calls on the site's own hosts, those most surely paid first.
    pub fn operations(&self) -> Vec<Operation> {
        self.operations_among(&self.leads, usize::MAX)
    }

    /// Takes at most `most` calls of each cost from each document.
    pub(super) fn operations_among(&self, leads: &[Lead], most: usize) -> Vec<Operation> {
        let answers =
            self.answered(leads, GUIDES).filter_map(|(_, answer)| answer).filter(|document| document.is_present());
        let is_spec = |document: &&Document| matches!(document.content, Content::Api(_));
        let (specs, mut prose): (Vec<_>, Vec<_>) = answers.unique_by(|document| document.index).partition(is_spec);
        // Docs may be hosted elsewhere, but there only a call's full address can be the site's own.
        prose.sort_by_key(|document| !self.is_own(document.url()));
        let own_prose = || prose.iter().filter(|document| self.is_own(document.url()));
        let said_paid: HashSet<&str> = own_prose()
            .flat_map(|document| &document.operations)
            .filter(|call| call.cost == Cost::Paid && call.method != Some(Method::Get))
            .map(|call| call.path.as_str())
            .collect();
        let all_paid = own_prose().any(|document| document.all_paid);
        let gateway = own_prose()
            .filter(|document| document.payment_claim.is_some())
            .find_map(|document| document.gateway.as_ref());

        let mut calls = Vec::new();
        for document in specs.iter().chain(&prose) {
            let server = if let Content::Api(api) = &document.content { api.server.as_ref() } else { None };
            let gateway = gateway.filter(|gateway| server.is_some_and(|server| origin(server) != origin(gateway)));
            let marks_paid = document.operations.iter().any(|call| call.cost == Cost::Paid);
            let paid_as_a_whole =
                server.is_some() && !marks_paid && (gateway.is_some() || all_paid || document.all_paid);
            let mut taken = [0; Cost::Account as usize + 1];
            for call in &document.operations {
                let cost = match call.cost {
                    Cost::Unstated if server.is_some() && said_paid.contains(call.path.as_str()) => Cost::Paid,
                    Cost::Unstated if paid_as_a_whole => Cost::Implied,
                    cost => cost,
                };
                if taken[cost as usize] < most {
                    taken[cost as usize] += 1;
                    let rerouted = gateway.and_then(|gateway| resolve(gateway, &call.url[Position::BeforePath..]));
                    // Behind a gateway, the server itself is called only if its description says that it charges.
                    let direct = (rerouted.is_none() || call.cost == Cost::Paid).then(|| call.url.clone());
                    calls.extend(rerouted.into_iter().chain(direct).map(|url| Operation { url, cost, ..call.clone() }));
                }
            }
        }
        // What one document shows to be an account route is one, whatever another says.
        let accounts = specs.iter().flat_map(|spec| &spec.operations).filter(|call| call.cost == Cost::Account);
        let accounts: HashSet<&str> = accounts.flat_map(|call| [call.path.as_str(), call.url.path()]).collect();
        calls.retain(|call| {
            call.cost != Cost::Account
                && (call.method == Some(Method::Get) || !accounts.contains(call.path.as_str()))
                && self.is_own(&call.url)
        });
        if calls.iter().any(|call| call.cost == Cost::Paid) && gateway.is_none() {
            // A site that says which calls are paid has said that the others are not.
            calls.iter_mut().filter(|call| call.cost == Cost::Implied).for_each(|call| call.cost = Cost::Unstated);
        }
        calls.sort_by_key(|call| {
            (call.cost, call.cost == Cost::Implied && call.method != Some(Method::Post), call.method.is_none())
        });
        calls.into_iter().unique_by(|call| (call.method, call.url.clone())).collect()
    }

    /// The addresses that the site documents as paid per POST.
    pub fn post_targets(&self) -> Vec<Url> {
        let posts = self
            .operations()
            .into_iter()
            .filter(|call| call.method == Some(Method::Post) && call.cost <= Cost::Implied);
        posts.map(|call| call.url).collect()
    }

    /// Whether a probe may POST to an address. A query is allowed unless it would use an allowance.
    pub fn may_post(&self, url: &Url) -> bool {
        let documented = |target: &Url| target[..Position::AfterPath] == url[..Position::AfterPath];
        self.post_targets().iter().any(documented) && !crate::formats::operation::opts_in(url)
    }
}
