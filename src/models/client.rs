//! Calling one member.

use std::sync::{Arc, Once};
use std::time::Duration;

use super::Notify;
use super::environment::Secrets;
use super::halt::Halt;
use super::meter::{Meter, MeteredCall, Unaffordable};
use super::recovery::{FailedCall, Health, Retries};
use super::transport::{NoAnswer, Transport};
use crate::config::panel::PanelMember;
use crate::formats::model_api::{self, ApiError, ApiErrorKind, Conversation, ModelRequest, Reply, json_objects};
use crate::limits::{CallUsage, Load, Reservation, SharedLimits, Usd, retry_after, timed};
use crate::record::{Cost, Event, Member, Response};
use crate::store::{JobLog, StoreError};

/// How far two sums of the same costs, added in another order, may differ.
const ROUNDING: Usd = Usd(1e-6);

/// Why a member gave no reply.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// A shorter conversation might work.
    #[error("the conversation does not fit the model's context")]
    Overflow,
    /// The cause, in words for the user.
    #[error("{0}")]
    Failed(String),
    /// The call could not be recorded.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A reply, and how long it took.
pub struct Answer {
    /// What the member said.
    pub reply: Reply,
    /// The provider's own time, without waits for limits.
    pub took: Duration,
}

/// What the members of one provider share.
pub(super) struct ProviderConnection {
    pub transport: Box<dyn Transport>,
    pub timeout: Duration,
    pub secrets: Arc<Secrets>,
    pub halt: Halt,
}

/// Calls one member of a panel.
pub struct ModelClient {
    listed: PanelMember,
    pub(super) connection: Arc<ProviderConnection>,
    meter: Meter,
    pub(super) health: Health,
    pub(super) halt: Halt,
    notify: Notify,
    told_of_cut_off: Once,
    told_of_truncation: Once,
}

impl ModelClient {
    pub(super) fn new(listed: PanelMember, connection: Arc<ProviderConnection>, meter: Meter, notify: Notify) -> Self {
        Self {
            halt: Halt::new(format!("member {}", listed.member.id), notify.clone()),
            listed,
            connection,
            meter,
            health: Health::default(),
            notify,
            told_of_cut_off: Once::new(),
            told_of_truncation: Once::new(),
        }
    }

    pub(super) fn share_limits(&mut self, limits: Arc<dyn SharedLimits>) {
        self.meter.shared = Some(limits);
    }

    /// Who this is.
    pub fn member(&self) -> &Member {
        &self.listed.member
    }

    /// The provider's name in the panel file.
    pub fn provider(&self) -> &str {
        &self.listed.provider
    }

    /// Why no call can be made any more, if that is so.
    pub fn halted(&self) -> Option<&str> {
        self.connection.halt.cause().or(self.halt.cause())
    }

    /// Waits until the budget has room for a whole session, and gives an outage time to pass.
    pub async fn make_room(&self) -> Reservation<'_> {
        if self.halted().is_none() {
            self.health.cool_down().await;
        }
        self.meter.make_room().await
    }

    /// Asks one question that is to be answered in JSON, with no tools, and records it with the reply.
    pub async fn ask(&self, question: String, log: &JobLog) -> Result<Reply, CallError> {
        log.record(Event::Prompt { text: question.clone().into() });
        let reply = self.turn(&Conversation::question(question), log).await?.reply;
        if reply.cut_off && json_objects(&reply.text).is_empty() {
            return Err(CallError::Failed(self.cut_off_notice()));
        }
        Ok(reply)
    }

    /// Gets and records the member's next reply.
    pub async fn turn(&self, conversation: &Conversation, log: &JobLog) -> Result<Answer, CallError> {
        let mut retries = Retries::default();
        loop {
            let refused_fields = self.health.refused_fields();
            let payload = self.connection.transport.encode(&ModelRequest {
                conversation,
                model: self.model(),
                max_output_tokens: self.listed.max_output_tokens,
                settings: &self.member().settings,
                refused_fields: &refused_fields,
            });
            match self.attempt(&payload, log).await? {
                Ok(answer) => return self.check(conversation, answer),
                Err(failed) if self.drop_refused_field(&failed, &refused_fields) => {}
                Err(failed) => self.recover(failed, conversation, &mut retries).await?,
            }
        }
    }

    fn model(&self) -> &str {
        self.member().model.as_deref().unwrap_or_default()
    }

    /// Makes one call and pays for it. The outer error ends the turn, and the inner one may not.
    async fn attempt(&self, payload: &str, log: &JobLog) -> Result<Result<Answer, FailedCall<'_>>, CallError> {
        let call = self.admit(payload, log).await?;
        let (result, took) = timed(self.send(payload)).await;
        let most = call.most();
        let record_cost = |cost: Usd| {
            if cost > Usd::ZERO || most > Usd::ZERO {
                log.record(Event::Settled { reserved: most.0, usd: cost.0 });
            }
            cost
        };
        // A request that may have been worked on counts at its most.
        let cost_of_failure = |may_be_billed: bool| record_cost(if may_be_billed { most } else { Usd::ZERO });

        let response = match result {
            Ok(response) => response,
            Err(NoAnswer { kind, cause, sent }) => {
                let gate = call.failed(cost_of_failure(sent));
                return Ok(Err(FailedCall { gate, kind, cause: brief(&cause), wait: None, error: None }));
            }
        };
        call.model_gate().read_limits(&response.headers);
        let api = self.member().api;
        let is_success = response.status < 300;
        let Some(reply) = is_success.then(|| Reply::read(api, &response.body)).flatten() else {
            let error = ApiError::read(response.status, &response.headers, &response.body);
            return Ok(Err(FailedCall {
                gate: call.failed(cost_of_failure(is_success)),
                kind: error.kind,
                cause: format!("HTTP {}: {}", response.status, brief(&error.message)),
                wait: retry_after(&response.headers).or(error.retry_delay),
                error: Some(error),
            }));
        };

        let usage = self.usage(&reply, most);
        tracing::debug!(member = self.member().id, tokens = reply.tokens.total(), cost = %usage.cost, ?took, "model reply");
        record_cost(usage.cost);
        call.succeeded(usage);
        self.health.succeeded();
        log.record(Event::Reply { api, body: response.body.clone() });
        match reply.failure.as_deref().map(ApiError::of_agent) {
            Some(error) if error.kind == ApiErrorKind::Account => {
                Err(self.connection.halt.trigger(&brief(&error.message)))
            }
            _ => Ok(Ok(Answer { reply, took })),
        }
    }

    async fn admit(&self, payload: &str, log: &JobLog) -> Result<MeteredCall<'_>, CallError> {
        let admitted = tokio::select! {
            biased;
            error = self.connection.halt.triggered() => return Err(error),
            error = self.halt.triggered() => return Err(error),
            admitted = self.meter.admit(payload.len() as u64, self.connection.timeout) => admitted,
        };
        let call = admitted.map_err(|unaffordable| self.stop_for_budget(unaffordable))?;
        let most = call.most();
        if most == Usd::ZERO {
            return Ok(call);
        }
        // On disk first, so that a kill cannot make a resumed run forget this call.
        log.record(Event::Reserved { usd: most.0 });
        log.commit().await?;
        // Other runs may be spending too, and the store's total has all their calls in flight.
        if let Some(cap) = self.meter.monthly_cap() {
            let total = Usd(log.spent_this_month().await?);
            if total > cap + ROUNDING {
                log.record(Event::Settled { reserved: most.0, usd: 0.0 });
                call.failed(Usd::ZERO);
                return Err(self.stop_for_budget(Unaffordable { most, spent: total - most }));
            }
        }
        Ok(call)
    }

    fn stop_for_budget(&self, Unaffordable { most, spent }: Unaffordable) -> CallError {
        let option = if self.meter.monthly_cap().is_some() { "--budget or --monthly-budget" } else { "--budget" };
        self.halt.trigger(&format!(
            "the budget has no room for another call, which could cost {most}, after {spent} spent. Raise {option}"
        ))
    }

    async fn send(&self, payload: &str) -> Result<Response, NoAnswer> {
        let ProviderConnection { transport, timeout, secrets, .. } = &*self.connection;
        match crate::limits::timeout(*timeout, transport.send(self.model(), payload)).await {
            Some(Ok(response)) => Ok(Response { body: secrets.scrub(&response.body.text()).into(), ..response }),
            Some(Err(failure)) => Err(NoAnswer { cause: secrets.scrub(&failure.cause), ..failure }),
            None => {
                let cause = format!("no answer in {} seconds", timeout.as_secs());
                Err(NoAnswer { kind: transport.timeout_kind(), cause, sent: true })
            }
        }
    }

    fn usage(&self, reply: &Reply, most: Usd) -> CallUsage {
        let Cost { tokens, usd } = Cost::of_reply(self.member(), reply);
        if tokens.total() == 0 {
            // A server that reports no usage may still bill.
            return CallUsage { cost: reply.own_usd.map_or(most, Usd), load: None };
        }
        let input = model_api::of(self.member().api).map_or(tokens.prompt(), |api| api.rate_limited_input(tokens));
        CallUsage { cost: usd.map_or(most, Usd), load: Some(Load { input, output: tokens.output }) }
    }

    /// Looks for the failures that come as a reply, so that a site is not blamed for them.
    fn check(&self, conversation: &Conversation, answer: Answer) -> Result<Answer, CallError> {
        let Answer { reply, .. } = &answer;
        let may_drop_messages = model_api::of(self.member().api).is_some_and(|api| api.may_drop_messages());
        if may_drop_messages && conversation.was_truncated(reply.tokens) {
            let cause = format!(
                "the server of member {} dropped part of the conversation, and read only {} tokens. Give the model a \
                 context of 32768 tokens or more (for Ollama, set OLLAMA_CONTEXT_LENGTH)",
                self.member().id,
                reply.tokens.prompt()
            );
            self.told_of_truncation.call_once(|| (self.notify)(&cause));
            return Err(CallError::Failed(cause));
        }
        if reply.cut_off {
            self.told_of_cut_off.call_once(|| (self.notify)(&self.cut_off_notice()));
        }
        Ok(answer)
    }

    fn cut_off_notice(&self) -> String {
        format!(
            "a reply of member {} was cut off at {} tokens, reasoning included. Raise its max_output_tokens",
            self.member().id,
            self.listed.max_output_tokens
        )
    }
}

/// As much of a provider's message as a notice shows.
fn brief(text: &str) -> String {
    text.trim().trim_end_matches('.').chars().take(300).collect()
}
