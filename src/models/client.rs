//! Calling one member.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::command::Command;
use super::http::{HttpEndpoint, NoAnswer};
use super::refusal::{self, Refusal};
use super::{Conversation, Notify, baseline};
use crate::config::panel::PanelMember;
use crate::limits::{Budget, Call, ProviderGate, Receipt, Reservation, Retry, SharedLimits, Used, retry_after};
use crate::record::{Api, Body, Event, Headers, Member, Price, Response};
use crate::store::{JobLog, StoreError};
use crate::verdict::{Cost, Reply, Tokens, hosted};

/// While a member's calls use up their retries, new sessions wait this long before they try, so
/// that a short outage does not fail a whole list.
const COOLING: Duration = Duration::from_secs(15);
/// A member that has only failed for this long is stopped.
const DOWN_AFTER: Duration = Duration::from_secs(300);

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("the conversation does not fit the model's context")]
    Overflow,
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Answer {
    pub reply: Reply,
    /// The provider's own time, without waits for limits.
    pub took: Duration,
}

pub(super) enum Transport {
    Http(HttpEndpoint),
    Command(Command),
    Baseline,
}

/// What the members of one provider share.
pub(super) struct Service {
    transport: Transport,
    gate: Arc<ProviderGate>,
    timeout: Duration,
    secrets: Arc<[SecretString]>,
    halt: Halt,
}

/// Stops all further calls, and says why once.
pub(super) struct Halt {
    who: String,
    notify: Notify,
    cause: OnceLock<String>,
    signal: CancellationToken,
}

pub struct ModelClient {
    listed: PanelMember,
    service: Arc<Service>,
    budget: Arc<Budget>,
    pub(super) shared: Option<Arc<dyn SharedLimits>>,
    failing: Mutex<Option<Failing>>,
    halt: Halt,
}

/// Calls in a row that have used up their retries.
#[derive(Clone, Copy)]
struct Failing {
    since: Instant,
    calls: u32,
}

impl Halt {
    pub fn new(who: String, notify: Notify) -> Self {
        Self { who, notify, cause: OnceLock::new(), signal: CancellationToken::new() }
    }

    fn trigger(&self, why: &str) -> CallError {
        let cause = self.cause.get_or_init(|| {
            let cause = format!("{} is stopped: {why}", self.who);
            (self.notify)(&cause);
            cause
        });
        self.signal.cancel();
        CallError::Failed(cause.clone())
    }

    async fn triggered(&self) -> CallError {
        self.signal.cancelled().await;
        self.trigger("")
    }
}

impl Service {
    pub fn new(
        transport: Transport,
        gate: Arc<ProviderGate>,
        timeout: Duration,
        secrets: Arc<[SecretString]>,
        halt: Halt,
    ) -> Self {
        Self { transport, gate, timeout, secrets, halt }
    }

    /// Providers quote a bad key in their errors, and a hosted agent can print its environment.
    fn scrub(&self, text: &str) -> String {
        // A placeholder key such as "none" is no secret, and is a word in real replies.
        let keys = self.secrets.iter().map(ExposeSecret::expose_secret).filter(|key| key.len() >= 8);
        keys.fold(text.to_owned(), |text, key| text.replace(key, "[removed]"))
    }
}

impl ModelClient {
    pub(super) fn new(listed: PanelMember, service: Arc<Service>, budget: Arc<Budget>, halt: Halt) -> Self {
        Self { listed, service, budget, shared: None, failing: Mutex::default(), halt }
    }

    pub fn member(&self) -> &Member {
        &self.listed.member
    }

    /// The provider's name in the panel file.
    pub fn provider(&self) -> &str {
        &self.listed.provider
    }

    /// Why no call can be made any more, if that is so.
    pub fn halted(&self) -> Option<&str> {
        self.service.halt.cause.get().or(self.halt.cause.get()).map(String::as_str)
    }

    /// Waits until the budget has room for a whole session, and gives an outage time to pass.
    pub async fn make_room(&self) -> Reservation<'_> {
        if self.halted().is_none() && self.failing.lock().is_some_and(|failing| failing.calls >= 8) {
            tokio::time::sleep(COOLING).await;
        }
        self.budget.make_room(self.member().price.map_or(0.0, |price| Tokens::LIKELY_SESSION.priced(price))).await
    }

    /// Asks one question with no tools, and records it with the reply.
    pub async fn ask(&self, question: String, log: &JobLog) -> Result<Reply, CallError> {
        log.record(Event::Prompt { text: question.clone().into() });
        Ok(self.turn(&Conversation::question(question), log).await?.reply)
    }

    /// Gets and records the member's next reply.
    pub async fn turn(&self, conversation: &Conversation, log: &JobLog) -> Result<Answer, CallError> {
        let Member { api, model, .. } = self.member();
        let request = conversation.request(*api, model.as_deref().unwrap_or_default(), self.listed.max_output_tokens);
        let request = serde_json::value::to_raw_value(&request).expect("a value is always JSON");
        let size = request.get().len() as u64;
        let (mut outages, mut overloads, mut rate_limits) = (Retry::OUTAGE, Retry::OVERLOAD, Retry::RATE_LIMIT);
        loop {
            let admitted = self.service.gate.admit_then(size / 4, self.reserve(size, size / 4));
            let (pass, reserved) = tokio::select! {
                biased;
                error = self.service.halt.triggered() => return Err(error),
                error = self.halt.triggered() => return Err(error),
                admitted = admitted => admitted,
            };
            let (reservation, receipt, reserved) = reserved?;
            if reserved > 0.0 {
                // On disk first, so that a kill cannot make a resumed run forget this call.
                log.record(Event::Reserved { usd: reserved });
                log.commit().await?;
            }
            let began = Instant::now();
            let result = self.send(conversation, &request).await;
            let reply = result
                .as_ref()
                .ok()
                .filter(|answer| answer.status < 300)
                .and_then(|answer| Reply::read(*api, &answer.body));
            let usd = match (&result, &reply) {
                (_, Some(reply)) => {
                    // A server that reports no usage may still bill.
                    let Cost { tokens, usd } = Cost::of_reply(self.member(), reply);
                    usd.filter(|_| *api == Api::Command || tokens.total() > 0).unwrap_or(reserved)
                }
                (Ok(Response { status: 300.., .. }) | Err(NoAnswer { sent: false, .. }), _) => 0.0,
                _ => reserved,
            };
            if usd > 0.0 || reserved > 0.0 {
                log.record(Event::Settled { reserved, usd });
            }
            reservation.settle(usd);
            // Anthropic leaves cache reads out of its limit.
            let tokens = reply.as_ref().map_or(0, |reply| {
                reply.tokens.total() - if *api == Api::Anthropic { reply.tokens.cache_read } else { 0 }
            });
            let _ = receipt.map(|receipt| receipt.send(Used { usd, tokens: (tokens > 0).then_some(tokens) }));
            result.iter().for_each(|answer| pass.read_limits(&answer.headers));

            let (kind, cause, told) = match (result, reply) {
                (Ok(answer), Some(reply)) => {
                    pass.succeeded(tokens);
                    *self.failing.lock() = None;
                    log.record(Event::Reply { api: *api, body: answer.body.clone() });
                    if *api == Api::Command && reply.text.is_empty() {
                        let failure = hosted::judge("", 1, &answer.body.text()).attribution_reason;
                        if refusal::of_agent(&failure) == Refusal::Account {
                            return Err(self.service.halt.trigger(&brief(&failure)));
                        }
                    }
                    return Ok(Answer { reply, took: began.elapsed() });
                }
                (Ok(answer), None) => {
                    let (kind, words) = refusal::read(answer.status, &answer.body);
                    (kind, format!("HTTP {}: {}", answer.status, brief(&words)), retry_after(&answer.headers))
                }
                // Another try would cost a hosted agent's whole session again.
                (Err(failure), _) if *api == Api::Command => {
                    (refusal::of_agent(&failure.cause), brief(&failure.cause), None)
                }
                (Err(failure), _) => (Refusal::Outage, brief(&failure.cause), None),
            };
            match kind {
                Refusal::Account => {
                    return Err(self.service.halt.trigger(&format!("{cause}. Check its key and its quota")));
                }
                Refusal::Model => return Err(self.halt.trigger(&format!("{cause}. Check its model and base_url"))),
                Refusal::Overflow => return Err(CallError::Overflow),
                Refusal::Request => {
                    return Err(CallError::Failed(format!("the call to {} failed: {cause}", self.provider())));
                }
                Refusal::RateLimit => match rate_limits.next(told) {
                    Some(pause) => pass.rate_limited(pause),
                    None => return Err(self.service.halt.trigger(&format!("its rate limit does not lift ({cause})"))),
                },
                Refusal::Outage | Refusal::Overload => {
                    pass.overloaded();
                    let retry = if kind == Refusal::Overload { &mut overloads } else { &mut outages };
                    if !retry.wait(told).await {
                        return Err(self.outage(&cause));
                    }
                }
            }
        }
    }

    fn outage(&self, cause: &str) -> CallError {
        let mut failing = self.failing.lock();
        let Failing { since, calls } = failing.get_or_insert_with(|| Failing { since: Instant::now(), calls: 0 });
        *calls += 1;
        if since.elapsed() >= DOWN_AFTER {
            return self.halt.trigger(&format!("it keeps failing ({cause})"));
        }
        CallError::Failed(format!("provider {} is not answering: {cause}", self.provider()))
    }

    /// Sets aside the most that a request of this size can cost: no token is shorter than a byte.
    async fn reserve(&self, bytes: u64, tokens: u64) -> Result<(Reservation<'_>, Option<Receipt>, f64), CallError> {
        let output = self.listed.max_output_tokens.into();
        let most = |price: Price| {
            let (plain, cached) = (
                Tokens { input: bytes, output, ..Tokens::default() },
                Tokens { cache_write: bytes, output, ..Tokens::default() },
            );
            plain.priced(price).max(cached.priced(price))
        };
        let most = self.member().price.map_or(0.0, most);
        let no_room = |spent: f64| {
            self.halt.trigger(&format!(
                "the budget has no room for another call, which could cost ${most:.4}, after ${spent:.4} spent. Raise --budget"
            ))
        };
        let mut receipt = None;
        if let Some(shared) = self.shared.clone() {
            let (seconds_per_request, seconds_per_token) = self.service.gate.pace();
            let call =
                Call { usd: most, tokens, seconds_per_request, seconds_per_token, timeout: self.service.timeout };
            receipt = Some(shared.book(self.provider(), call).await.map_err(no_room)?);
        }
        let reservation = self.budget.reserve(most).await.ok_or_else(|| no_room(self.budget.spent()))?;
        Ok((reservation, receipt, most))
    }

    async fn send(&self, conversation: &Conversation, request: &RawValue) -> Result<Response, NoAnswer> {
        let service = &self.service;
        let printed =
            |body: Vec<u8>| Response { status: 200, headers: Headers::default(), body: body.into(), cut: None };
        let call = async {
            match &service.transport {
                Transport::Http(endpoint) => endpoint.post(self.member().api, request).await,
                Transport::Baseline => Ok(printed(baseline::reply(conversation).to_string().into())),
                Transport::Command(command) => {
                    let prompt = itertools::join(conversation.user_texts(), "\n\n");
                    command
                        .run(&prompt)
                        .await
                        .map(printed)
                        .map_err(|error| NoAnswer { cause: error.to_string(), sent: true })
                }
            }
        };
        let late = || NoAnswer { cause: format!("no answer in {} seconds", service.timeout.as_secs()), sent: true };
        match timeout(service.timeout, call).await.map_err(|_| late())? {
            Ok(answer) => Ok(Response { body: Body::from(service.scrub(&answer.body.text())), ..answer }),
            Err(failure) => Err(NoAnswer { cause: service.scrub(&failure.cause), ..failure }),
        }
    }
}

fn brief(text: &str) -> String {
    text.trim().trim_end_matches('.').chars().take(300).collect()
}
