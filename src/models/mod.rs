//! The way out to models: each call is gated, paid for, retried by kind and recorded.

mod baseline;
mod client;
mod command;
mod conversation;
mod http;
mod refusal;

use std::collections::HashMap;
use std::sync::Arc;

pub use client::{Answer, CallError, ModelClient};
use client::{Halt, Service, Transport};
pub use conversation::{Conversation, Tool, Turn};
use secrecy::{ExposeSecret, SecretString};

use crate::config::Panel;
use crate::config::panel::{Endpoint, Limits, Provider};
use crate::limits::{Budget, ProviderGate, SharedLimits};
use crate::record::{Api, Member};

/// Hosted agents are heavy programs, so few run at once unless the panel says otherwise.
const COMMANDS_AT_ONCE: u32 = 4;

/// Hears what the user should be told at once.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum PanelError {
    #[error("no member of panel {panel:?} can run: {needs}. Or use --panel baseline, which needs no model")]
    NobodyLeft { panel: String, needs: String },
    #[error("--budget cannot be kept, because member {0} has no price. Give it one in the panel file")]
    NoPrice(String),
    #[error("the client for model providers cannot be set up")]
    Client(#[from] reqwest::Error),
}

/// The members of a panel that can be called from here.
pub struct ModelClients(Vec<ModelClient>);

impl ModelClients {
    /// A member whose key or program is missing is left out, with a notice.
    pub fn new(panel: &Panel, budget: Budget, notify: &Notify) -> Result<Self, PanelError> {
        let secrets: Arc<[_]> = panel
            .providers
            .values()
            .filter_map(Provider::key)
            .chain(AGENT_KEYS.into_iter().filter_map(secret))
            .collect();
        let (mut gates, mut services, mut needs) = (HashMap::new(), HashMap::new(), Vec::new());
        for (name, provider) in
            panel.providers.iter().filter(|(name, _)| panel.members.iter().any(|member| member.provider == **name))
        {
            if let Some(need) = provider.need() {
                needs.push((name, need));
                continue;
            }
            let sharers = panel.providers.values().filter(|other| other.account() == provider.account());
            let gate =
                gates.entry(provider.account()).or_insert_with(|| Arc::new(ProviderGate::new(strictest(sharers))));
            let transport = match &provider.endpoint {
                Endpoint::Baseline => Transport::Baseline,
                Endpoint::Http { base_url } => Transport::Http(http::HttpEndpoint {
                    client: client(base_url)?,
                    base_url: base_url.clone(),
                    key: provider.key(),
                }),
                Endpoint::Command { program, arguments } => Transport::Command(command::Command {
                    program: which::which(program).unwrap_or_default(),
                    arguments: arguments.clone(),
                }),
            };
            let halt = Halt::new(format!("provider {name}"), notify.clone());
            services
                .insert(name, Arc::new(Service::new(transport, gate.clone(), provider.timeout, secrets.clone(), halt)));
        }
        if services.is_empty() {
            let needs = needs.into_iter().map(|(_, need)| need).collect::<Vec<_>>().join(", or ");
            return Err(PanelError::NobodyLeft { panel: panel.name.clone(), needs });
        }
        let (mut seats, budget) = (Vec::new(), Arc::new(budget));
        for listed in &panel.members {
            if let Some((_, need)) = needs.iter().find(|(name, _)| **name == listed.provider) {
                notify(&format!("member {} is left out; to include it, {need}", listed.member.id));
                continue;
            }
            if budget.is_capped() && listed.member.price.is_none() {
                return Err(PanelError::NoPrice(listed.member.id.clone()));
            }
            let halt = Halt::new(format!("member {}", listed.member.id), notify.clone());
            seats.push(ModelClient::new(listed.clone(), services[&listed.provider].clone(), budget.clone(), halt));
        }
        Ok(Self(seats))
    }

    /// Makes every call keep to these limits too.
    pub fn share_limits(&mut self, limits: Arc<dyn SharedLimits>) {
        self.0.iter_mut().for_each(|seat| seat.shared = Some(limits.clone()));
    }

    pub fn iter(&self) -> impl Iterator<Item = &ModelClient> {
        self.0.iter()
    }

    pub fn get(&self, id: &str) -> Option<&ModelClient> {
        self.iter().find(|seat| seat.member().id == id)
    }

    /// Who takes part, for the run's plan.
    pub fn members(&self) -> Vec<Member> {
        self.iter().map(|seat| seat.member().clone()).collect()
    }
}

/// Keys that hosted agents inherit and might print.
const AGENT_KEYS: [&str; 7] = [
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "TEMPORAL_API_KEY",
];

fn secret(variable: &str) -> Option<SecretString> {
    std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()).map(Into::into)
}

impl Provider {
    /// Entries with one address, dialect and key are one account, and share its limits.
    pub fn account(&self) -> (&Endpoint, bool, Option<&str>) {
        (&self.endpoint, self.api == Api::Anthropic, self.api_key_env.as_deref())
    }

    fn key(&self) -> Option<SecretString> {
        secret(self.api_key_env.as_ref()?)
    }

    /// What the user must do before this provider can be called, if anything.
    pub fn need(&self) -> Option<String> {
        match (&self.api_key_env, self.key(), &self.endpoint) {
            (Some(name), None, _) => Some(format!("set {name}")),
            (Some(name), Some(key), _) if !key.expose_secret().bytes().all(|byte| byte.is_ascii_graphic()) => {
                Some(format!("remove the spaces and special characters from {name}"))
            }
            (_, _, Endpoint::Command { program, .. }) if which::which(program).is_err() => {
                Some(format!("install {program}"))
            }
            _ => None,
        }
    }
}

fn strictest<'a>(providers: impl Iterator<Item = &'a Provider> + Clone) -> Limits {
    let least = |limit: fn(&Provider) -> _| providers.clone().filter_map(limit).min();
    let for_commands =
        least(|provider| std::num::NonZeroU32::new(COMMANDS_AT_ONCE).filter(|_| provider.api == Api::Command));
    Limits {
        requests_per_minute: least(|provider| provider.limits.requests_per_minute),
        tokens_per_minute: least(|provider| provider.limits.tokens_per_minute),
        max_concurrency: least(|provider| provider.limits.max_concurrency).or(for_commands),
    }
}

fn client(base_url: &str) -> reqwest::Result<reqwest::Client> {
    // A redirect would carry the key to wherever it pointed.
    let builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(crate::record::Agent::Asrs.header());
    let builder = builder.connect_timeout(std::time::Duration::from_secs(20));
    let is_local = base_url.parse::<crate::record::Site>().is_ok_and(|server| server.is_loopback());
    if is_local { builder.no_proxy() } else { builder }.build()
}
