//! The calls that a site documents, put together from all that it publishes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use url::{Position, Url};

use super::{Crawl, Document};
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::facts::operation::{Charge, Operation};
use crate::formats::hosts::{origin, resolve};
use crate::record::Method;

/// Where a site tells agents how to call and pay.
pub const GUIDES: &[LinkRole] = &[
    LinkRole::Home,
    LinkRole::Landing,
    LinkRole::Guide,
    LinkRole::Listing,
    LinkRole::OpenApi,
    LinkRole::Docs,
    LinkRole::Pricing,
    LinkRole::Catalog,
    LinkRole::Service,
];

/// How many of an API description's servers a paid call is tried on.
const MOST_SERVERS: usize = 3;

impl Crawl {
    /// The site's own pages and files that may describe its API.
    pub fn guides(&self) -> impl Iterator<Item = &Document> {
        self.own(GUIDES).unique_by(|document| document.index)
    }

    /// The documented calls on the site's own hosts, those most surely paid first. Account routes are left out.
    pub fn operations(&self) -> Vec<Operation> {
        let mut calls = self.documented_calls(usize::MAX);
        calls.retain(|call| call.cost != Charge::Account);
        calls
    }

    /// Takes at most `most` calls of each kind and method from each document.
    pub(super) fn documented_calls(&self, most: usize) -> Vec<Operation> {
        let documents = self.found(GUIDES).unique_by(|document| document.index);
        let (specs, mut prose): (Vec<_>, Vec<_>) = documents.partition(|document| !servers(document).is_empty());
        // Only the site's own word declares anything, but it may keep its API description elsewhere.
        prose.retain(|document| document.is_own);
        let said = ProseAccount::of(&prose, self.gateway());
        let mut calls: Vec<_> = specs.iter().chain(&prose).flat_map(|document| said.calls_of(document, most)).collect();
        calls.retain(|(_, call)| self.is_own(&call.url));

        // What any document shows to be an account route is one, whatever another says.
        let accounts = specs.iter().chain(&prose).flat_map(|document| &document.operations);
        let accounts = accounts.filter(|call| call.cost == Charge::Account);
        let accounts: HashSet<&str> = accounts.flat_map(|call| [call.path.as_str(), call.url.path()]).collect();
        // A site that says which calls are paid has said that the others are not.
        let names_paid_calls = calls.iter().any(|(_, call)| call.cost == Charge::Paid && call.method.is_some());
        for (_, call) in &mut calls {
            if call.method != Some(Method::Get) && accounts.contains(call.path.as_str()) {
                call.cost = Charge::Account;
            } else if names_paid_calls && call.cost == Charge::Implied {
                call.cost = Charge::Unstated;
            }
        }
        let declared = calls.iter().filter(|(_, call)| call.is_declared);
        let declared: HashSet<_> = declared.map(|(_, call)| (call.method, call.url.clone())).collect();
        calls.sort_by_key(|(turn, call)| (call.cost, call.method.is_none(), *turn, call.method != Some(Method::Post)));
        let distinct = calls.into_iter().map(|(_, call)| call).unique_by(|call| (call.method, call.url.clone()));
        distinct
            .map(|call| Operation { is_declared: declared.contains(&(call.method, call.url.clone())), ..call })
            .collect()
    }

    /// The address through which the site's prose says that paid calls are made.
    pub(super) fn gateway(&self) -> Option<&Url> {
        self.guides().filter(|document| document.payment_claim.is_some()).find_map(|document| document.gateway.as_ref())
    }
}

/// The servers of an API description.
fn servers(document: &Document) -> &[Url] {
    if let Content::Api(api) = &document.content { &api.servers } else { &[] }
}

/// The same call on the next servers, of which perhaps only one charges.
fn mirrors<'a>(call: &'a Url, servers: &'a [Url]) -> impl Iterator<Item = Url> {
    let base = |server: &'a Url| server.as_str().trim_end_matches('/');
    let path = servers.first().and_then(|first| call.as_str().strip_prefix(base(first)));
    let others = servers.iter().take(MOST_SERVERS).skip(1);
    others.filter_map(move |server| {
        resolve(server, &format!("{}{}", base(server), path.filter(|path| path.starts_with('/'))?))
    })
}

/// What a site's prose adds to its API descriptions.
struct ProseAccount<'a> {
    /// The calls that it says are paid or free, by method and path.
    costs: HashMap<(Option<Method>, &'a str), Charge>,
    /// The calls that it declares to be behind a payment challenge.
    declared: HashSet<(Option<Method>, &'a str)>,
    all_paid: bool,
    gateway: Option<&'a Url>,
}

impl<'a> ProseAccount<'a> {
    fn of(documents: &[&'a Document], gateway: Option<&'a Url>) -> Self {
        let calls = || documents.iter().flat_map(|document| &document.operations);
        let stated = calls().filter(|call| matches!(call.cost, Charge::Paid | Charge::Free));
        Self {
            costs: stated.map(|call| ((call.method, call.path.as_str()), call.cost)).into_grouping_map().min(),
            declared: calls().filter(|call| call.is_declared).map(|call| (call.method, call.path.as_str())).collect(),
            all_paid: documents.iter().any(|document| document.all_paid),
            gateway,
        }
    }

    /// A document's calls, each with its turn among those of its cost and method.
    fn calls_of(&self, document: &Document, most: usize) -> Vec<(usize, Operation)> {
        let server = servers(document).first();
        let gateway = self.gateway.filter(|gateway| server.is_some_and(|server| origin(server) != origin(gateway)));
        let stated = |call: &Operation| match call.cost {
            Charge::Unstated => self.costs.get(&(call.method, call.path.as_str())).copied().unwrap_or(Charge::Unstated),
            cost => cost,
        };
        let paid_as_a_whole = server.is_some()
            && (gateway.is_some() || self.all_paid || document.all_paid)
            && document.operations.iter().all(|call| stated(call) != Charge::Paid);
        let mut taken = HashMap::new();
        let mut calls = Vec::new();
        for call in &document.operations {
            let cost = if paid_as_a_whole && stated(call) == Charge::Unstated { Charge::Paid } else { stated(call) };
            // Prose may give a path alone, and leave its server to the API description.
            let is_declared =
                call.is_declared || server.is_some() && self.declared.contains(&(call.method, call.path.as_str()));
            let turn = taken.entry((cost, is_declared, call.method)).or_insert(0);
            *turn += 1;
            if *turn <= most {
                let rerouted = gateway.and_then(|gateway| resolve(gateway, &call.url[Position::BeforePath..]));
                // Behind a gateway, the server itself is called only if its description says that it charges.
                let direct = (rerouted.is_none() || call.cost == Charge::Paid).then(|| call.url.clone());
                let mirrors =
                    direct.iter().filter(|_| cost == Charge::Paid).flat_map(|url| mirrors(url, servers(document)));
                calls.extend(
                    rerouted
                        .into_iter()
                        .chain(direct.clone())
                        .chain(mirrors)
                        .map(|url| (*turn, Operation { url, cost, is_declared, ..call.clone() })),
                );
            }
        }
        calls
    }
}
