//! The way out to models: each call is gated, paid for, retried by kind and recorded.

mod client;
mod command;
mod environment;
mod halt;
mod http;
mod key;
mod meter;
mod recovery;
mod transport;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use client::ProviderConnection;
pub use client::{CallError, ModelClient};
use environment::Secrets;
use halt::Halt;
use itertools::Itertools;
use meter::{Meter, NamedGate};

use crate::config::Panel;
use crate::config::panel::{Endpoint, KeySource, Limits, PanelMember, Provider};
use crate::formats::model_api;
use crate::limits::{Budget, SharedLimits};
use crate::record::Member;

/// Hosted agents are heavy programs, so few run at once unless the panel says otherwise.
const AGENTS_AT_ONCE: Option<NonZeroU32> = NonZeroU32::new(4);

/// Hears what the user should be told at once.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// Why a panel cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PanelError {
    /// Every member lacks a key or a program.
    #[error("no member of panel {panel:?} can run: {needs}. Or use --panel baseline, which needs no model")]
    NobodyLeft {
        /// The panel's name.
        panel: String,
        /// What would let a member run.
        needs: String,
    },
    /// There is a budget, and the member with this id has no price.
    #[error("the budget cannot be kept, because member {0} has no price. Give it one in the panel file")]
    NoPrice(String),
}

/// The members of a panel that can be called from here.
pub struct ModelClients(Vec<ModelClient>);

impl ModelClients {
    /// A member whose key or program is missing is left out, with a notice.
    pub fn new(panel: &Panel, budget: Budget, notify: &Notify) -> Result<Self, PanelError> {
        let secrets = Arc::new(Secrets::of(panel));
        let connect = |name: &String| {
            let provider = &panel.providers[name];
            let transport = transport::connect(provider, &secrets)?;
            let halt = Halt::new(format!("provider {name}"), notify.clone());
            Ok(Arc::new(ProviderConnection { transport, timeout: provider.timeout, secrets: secrets.clone(), halt }))
        };
        let names = || panel.members.iter().map(|listed| &listed.provider).unique();
        let connections: HashMap<_, Result<_, String>> = names().map(|name| (name, connect(name))).collect();
        if connections.values().all(Result::is_err) {
            let needs = names().filter_map(|name| connections[name].as_ref().err()).unique().join(", or ");
            return Err(PanelError::NobodyLeft { panel: panel.name.clone(), needs });
        }

        let budget = Arc::new(budget);
        let mut gates = Gates { panel, by_name: HashMap::new() };
        let mut clients = Vec::new();
        for listed in &panel.members {
            let id = &listed.member.id;
            match &connections[&listed.provider] {
                Err(need) => notify(&format!("member {id} is left out; to include it, {need}")),
                Ok(_) if budget.is_capped() && listed.member.price.is_none() => {
                    return Err(PanelError::NoPrice(id.clone()));
                }
                Ok(connection) => {
                    let meter = Meter::new(listed, gates.of_account(listed), gates.of_model(listed), budget.clone());
                    clients.push(ModelClient::new(listed.clone(), connection.clone(), meter, notify.clone()));
                }
            }
        }
        Ok(Self(clients))
    }

    /// Makes every call keep to these limits too.
    #[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "only a fleet needs it"))]
    pub fn share_limits(&mut self, limits: Arc<dyn SharedLimits>) {
        self.0.iter_mut().for_each(|client| client.share_limits(limits.clone()));
    }

    /// In the panel file's order.
    pub fn iter(&self) -> impl Iterator<Item = &ModelClient> {
        self.0.iter()
    }

    /// The client of the member with this id.
    pub fn get(&self, id: &str) -> Option<&ModelClient> {
        self.iter().find(|client| client.member().id == id)
    }

    /// Who takes part, for the run's plan.
    pub fn members(&self) -> Vec<Member> {
        self.iter().map(|client| client.member().clone()).collect()
    }
}

/// What makes two provider entries one account: an address and a key, sent in the same way.
#[derive(PartialEq)]
pub struct Account<'a> {
    endpoint: &'a Endpoint,
    key: Option<&'a KeySource>,
    usual_key_header: Option<&'static str>,
}

impl Provider {
    /// Entries of one account share its limits.
    pub fn account(&self) -> Account<'_> {
        let usual_key_header = model_api::of(self.api).map(|api| api.key_header());
        Account { endpoint: &self.endpoint, key: self.key.as_ref(), usual_key_header }
    }

    /// What the user must do before this provider can be called, if anything.
    pub fn missing_requirement(&self) -> Option<String> {
        transport::connect(self, &Arc::default()).err()
    }
}

/// One gate for each account, and one for each of its models.
struct Gates<'a> {
    panel: &'a Panel,
    by_name: HashMap<String, Arc<NamedGate>>,
}

impl<'a> Gates<'a> {
    fn of_account(&mut self, listed: &PanelMember) -> Arc<NamedGate> {
        let declared = self.entries_of_account(listed).map(|(_, provider)| provider.limits);
        let declared = declared.fold(Limits::default(), Limits::strictest);
        let default_concurrency = AGENTS_AT_ONCE.filter(|_| listed.member.is_hosted_agent());
        self.gate(self.account_name(listed).to_owned(), declared, default_concurrency)
    }

    fn of_model(&mut self, listed: &PanelMember) -> Arc<NamedGate> {
        let name = self.model_name(listed);
        let sharers = self.panel.members.iter().filter(|other| self.model_name(other) == name);
        let declared = sharers.map(|other| other.limits).fold(Limits::default(), Limits::strictest);
        self.gate(name, declared, None)
    }

    fn gate(&mut self, name: String, declared: Limits, default_concurrency: Option<NonZeroU32>) -> Arc<NamedGate> {
        let new = |name: &String| Arc::new(NamedGate::new(name.clone(), declared, default_concurrency));
        self.by_name.entry(name).or_insert_with_key(new).clone()
    }

    fn entries_of_account(&self, listed: &PanelMember) -> impl Iterator<Item = (&'a String, &'a Provider)> + use<'a> {
        let account = self.panel.providers[&listed.provider].account();
        self.panel.providers.iter().filter(move |(_, other)| other.account() == account)
    }

    /// An account goes by the name of its first entry.
    fn account_name(&self, listed: &PanelMember) -> &'a str {
        self.entries_of_account(listed).next().map_or("", |(name, _)| name)
    }

    fn model_name(&self, listed: &PanelMember) -> String {
        format!("{}/{}", self.account_name(listed), listed.member.model.as_deref().unwrap_or_default())
    }
}
