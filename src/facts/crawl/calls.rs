//! The calls that a site documents, put together from all that it publishes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use url::{Position, Url};

use super::{Crawl, Document, Lead};
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::facts::operation::{Cost, Operation};
use crate::formats::hosts::{origin, resolve};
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

/// How many of an API description's servers a paid call is tried on.
const MOST_SERVERS: usize = 3;

impl Crawl {
    /// The site's own pages and files that may describe its API.
    pub fn guides(&self) -> impl Iterator<Item = &Document> {
        self.own(GUIDES).unique_by(|document| document.index)
    }

    /// The documented calls on the site's own hosts, those most surely paid first.
    pub fn operations(&self) -> Vec<Operation> {
        self.operations_among(&self.leads, usize::MAX)
    }

    /// Takes at most `most` calls of each cost and method from each document.
    pub(super) fn operations_among(&self, leads: &[Lead], most: usize) -> Vec<Operation> {
        let answers =
            self.answered(leads, GUIDES).filter_map(|(_, answer)| answer).filter(|document| document.is_present());
        let (specs, prose): (Vec<_>, Vec<_>) =
            answers.unique_by(|document| document.index).partition(|document| !servers(document).is_empty());
        let said = Said::in_prose(prose.iter().copied().filter(|document| document.is_own).collect());
        let mut calls: Vec<_> = specs.iter().chain(&prose).flat_map(|document| said.calls_of(document, most)).collect();

        // What an API description shows to be an account route is one, whatever prose says.
        let accounts = specs.iter().flat_map(|spec| &spec.operations).filter(|call| call.cost == Cost::Account);
        let accounts: HashSet<&str> = accounts.flat_map(|call| [call.path.as_str(), call.url.path()]).collect();
        calls.retain(|(_, call)| {
            let is_account =
                call.cost == Cost::Account || call.method != Some(Method::Get) && accounts.contains(call.path.as_str());
            !is_account && self.is_own(&call.url)
        });
        // A site that says which calls are paid has said that the others are not.
        if calls.iter().any(|(_, call)| call.cost == Cost::Paid && call.method.is_some()) {
            calls
                .iter_mut()
                .filter(|(_, call)| call.cost == Cost::Implied)
                .for_each(|(_, call)| call.cost = Cost::Unstated);
        }
        calls.sort_by_key(|(turn, call)| (call.cost, call.method.is_none(), *turn, call.method != Some(Method::Post)));
        calls.into_iter().map(|(_, call)| call).unique_by(|call| (call.method, call.url.clone())).collect()
    }

    /// The addresses that the site documents as paid per POST.
    pub fn post_targets(&self) -> Vec<Url> {
        let posts = self
            .operations()
            .into_iter()
            .filter(|call| call.method == Some(Method::Post) && call.cost <= Cost::Implied);
        posts.map(|call| call.url).collect()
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
struct Said<'a> {
    /// The calls that it says are paid or free, by method and path.
    costs: HashMap<(Option<Method>, &'a str), Cost>,
    all_paid: bool,
    /// The host through which paid calls are to be made.
    gateway: Option<&'a Url>,
}

impl<'a> Said<'a> {
    fn in_prose(documents: Vec<&'a Document>) -> Self {
        let stated = documents
            .iter()
            .flat_map(|document| &document.operations)
            .filter(|call| matches!(call.cost, Cost::Paid | Cost::Free));
        Self {
            costs: stated.map(|call| ((call.method, call.path.as_str()), call.cost)).into_grouping_map().min(),
            all_paid: documents.iter().any(|document| document.all_paid),
            gateway: documents
                .iter()
                .filter(|document| document.payment_claim.is_some())
                .find_map(|document| document.gateway.as_ref()),
        }
    }

    /// A document's calls, each with its turn among those of its cost and method.
    fn calls_of(&self, document: &Document, most: usize) -> Vec<(usize, Operation)> {
        let server = servers(document).first();
        let gateway = self.gateway.filter(|gateway| server.is_some_and(|server| origin(server) != origin(gateway)));
        let stated = |call: &Operation| match call.cost {
            Cost::Unstated => self.costs.get(&(call.method, call.path.as_str())).copied().unwrap_or(Cost::Unstated),
            cost => cost,
        };
        let paid_as_a_whole = server.is_some()
            && (gateway.is_some() || self.all_paid || document.all_paid)
            && document.operations.iter().all(|call| stated(call) != Cost::Paid);
        let (mut taken, mut calls) = ([[0; 2]; Cost::Account as usize + 1], Vec::new());
        for call in &document.operations {
            let cost = if paid_as_a_whole && stated(call) == Cost::Unstated { Cost::Paid } else { stated(call) };
            let turn = &mut taken[cost as usize][usize::from(call.method == Some(Method::Post))];
            *turn += 1;
            if *turn <= most {
                let rerouted = gateway.and_then(|gateway| resolve(gateway, &call.url[Position::BeforePath..]));
                // Behind a gateway, the server itself is called only if its description says that it charges.
                let direct = (rerouted.is_none() || call.cost == Cost::Paid).then(|| call.url.clone());
                let mirrors =
                    direct.iter().filter(|_| cost == Cost::Paid).flat_map(|url| mirrors(url, servers(document)));
                calls.extend(
                    rerouted
                        .into_iter()
                        .chain(direct.clone())
                        .chain(mirrors)
                        .map(|url| (*turn, Operation { url, cost, ..call.clone() })),
                );
            }
        }
        calls
    }
}
