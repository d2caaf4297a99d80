//! A member's calls against the rate limits and the budget.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::config::panel::{Limits, PanelMember};
use crate::limits::{
    Admission, Budget, CallUsage, Load, OverBudget, Pace, PlannedCall, ProviderGate, Receipt, Reservation,
    SharedLimits, SharedQuota, Usd,
};
use crate::record::{Price, Tokens};

/// For estimates only. What is reserved assumes a token for every byte.
const BYTES_PER_TOKEN: u64 = 4;

/// The gate of an account or a model, with what a fleet needs to know of it.
pub(super) struct NamedGate {
    name: String,
    gate: ProviderGate,
    declared_concurrency: Option<NonZeroU32>,
}

impl NamedGate {
    /// `default_concurrency` guards this machine, so a fleet does not share it.
    pub fn new(name: String, declared: Limits, default_concurrency: Option<NonZeroU32>) -> Self {
        let limits = Limits { max_concurrency: declared.max_concurrency.or(default_concurrency), ..declared };
        Self { name, gate: ProviderGate::new(limits), declared_concurrency: declared.max_concurrency }
    }

    fn quota(&self) -> Option<SharedQuota> {
        let pace = self.gate.pace();
        let is_limited = pace != Pace::default() || self.declared_concurrency.is_some();
        is_limited.then(|| SharedQuota { name: self.name.clone(), pace, max_concurrency: self.declared_concurrency })
    }
}

pub(super) struct Meter {
    price: Option<Price>,
    account: Arc<NamedGate>,
    model: Arc<NamedGate>,
    budget: Arc<Budget>,
    pub shared: Option<Arc<dyn SharedLimits>>,
    /// The member's output limit, or more if the server has passed it.
    most_output: AtomicU64,
    /// The most input tokens that the server has billed beyond a request's bytes, as for a prompt of its own.
    added_input: AtomicU64,
    /// Under a budget, calls go one at a time until a reply shows whether the server keeps to the
    /// output limit. That reply closes this.
    first_call: Semaphore,
}

/// A call that may leave, with money set aside for it.
pub(super) struct MeteredCall<'a> {
    meter: &'a Meter,
    bytes: u64,
    account: Admission<'a>,
    model: Admission<'a>,
    funds: Funds<'a>,
    _first_call: Option<SemaphorePermit<'a>>,
}

struct Funds<'a> {
    most: Usd,
    reservation: Reservation<'a>,
    receipt: Option<Receipt>,
}

/// A call that the budget can never fit.
pub(super) struct Unaffordable {
    pub most: Usd,
    pub spent: Usd,
}

impl Meter {
    pub fn new(listed: &PanelMember, account: Arc<NamedGate>, model: Arc<NamedGate>, budget: Arc<Budget>) -> Self {
        let price = listed.member.price;
        let first_call = Semaphore::new(1);
        let pays_for_output = matches!(price, Some(Price::PerMillionTokens { output, .. }) if output > 0.0);
        if !(budget.is_capped() && pays_for_output) {
            first_call.close();
        }
        let most_output = AtomicU64::new(listed.max_output_tokens.into());
        Self { price, account, model, budget, shared: None, most_output, added_input: AtomicU64::new(0), first_call }
    }

    /// Waits until the budget is likely to have room for a whole session.
    pub async fn make_room(&self) -> Reservation<'_> {
        self.budget.make_room(self.priced(Tokens::LIKELY_SESSION)).await
    }

    pub fn monthly_cap(&self) -> Option<Usd> {
        self.budget.monthly_cap()
    }

    /// Waits until a request of this size may leave.
    pub async fn admit(&self, bytes: u64, timeout: Duration) -> Result<MeteredCall<'_>, Unaffordable> {
        let first_call = self.first_call.acquire().await.ok();
        let estimate = Load { input: bytes / BYTES_PER_TOKEN, output: 0 };
        // The model's gate comes first, so that a scarce model keeps no other from the account's.
        let at_account = self.account.gate.admit_then(estimate, self.set_aside(bytes, estimate, timeout));
        let (model, (account, funds)) = self.model.gate.admit_then(estimate, at_account).await;
        Ok(MeteredCall { meter: self, bytes, account, model, funds: funds?, _first_call: first_call })
    }

    /// Sets aside the most that a request of this size can cost: no token is shorter than a byte.
    async fn set_aside(&self, bytes: u64, estimate: Load, timeout: Duration) -> Result<Funds<'_>, Unaffordable> {
        let output = self.most_output.load(Ordering::Relaxed);
        let input = bytes.saturating_add(self.added_input.load(Ordering::Relaxed));
        let plain = self.priced(Tokens { input, output, ..Tokens::default() });
        let cached = self.priced(Tokens { cache_write: input, output, ..Tokens::default() });
        let most = Usd(plain.0.max(cached.0));
        let unaffordable = |OverBudget { spent }| Unaffordable { most, spent };
        let quotas: Vec<_> = [&self.account, &self.model].into_iter().filter_map(|gate| gate.quota()).collect();
        let receipt = match self.shared.clone().filter(|_| most > Usd::ZERO || !quotas.is_empty()) {
            Some(shared) => {
                Some(shared.book(PlannedCall { most, estimate, quotas, timeout }).await.map_err(unaffordable)?)
            }
            None => None,
        };
        let reservation = self.budget.reserve(most).await.map_err(unaffordable)?;
        Ok(Funds { most, reservation, receipt })
    }

    fn priced(&self, tokens: Tokens) -> Usd {
        self.price.map_or(Usd::ZERO, |price| Usd(tokens.priced(price)))
    }
}

impl<'a> MeteredCall<'a> {
    /// What was set aside.
    pub fn most(&self) -> Usd {
        self.funds.most
    }

    /// Ends a call that got a reply.
    pub fn succeeded(self, usage: CallUsage) {
        let Load { input, output } = usage.load.unwrap_or_default();
        self.meter.added_input.fetch_max(input.saturating_sub(self.bytes), Ordering::Relaxed);
        self.meter.most_output.fetch_max(output, Ordering::Relaxed);
        self.meter.first_call.close();
        self.funds.settle(usage);
        self.account.succeeded(usage.load);
        self.model.succeeded(usage.load);
    }

    /// Ends a call that got none. The model's gate is given back, to be told why.
    pub fn failed(self, cost: Usd) -> Admission<'a> {
        self.funds.settle(CallUsage { cost, load: None });
        self.model
    }

    /// Headers and 429s describe the model that was called, so its gate is the one that learns.
    pub fn model_gate(&self) -> &Admission<'a> {
        &self.model
    }
}

impl Funds<'_> {
    fn settle(self, usage: CallUsage) {
        self.reservation.settle(usage.cost);
        if self.receipt.is_some_and(|receipt| receipt.send(usage).is_err()) {
            tracing::debug!("the shared ledger no longer waits for this call, and counts it at its most");
        }
    }
}
