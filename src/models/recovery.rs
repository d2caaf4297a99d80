//! What follows a failed call: another try, the end of one conversation, or a stop.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{CallError, ModelClient};
use crate::formats::model_api::{self, ApiError, ApiErrorKind, Conversation};
use crate::limits::{Admission, Retry};

/// After this many calls in a row have used up their retries, new sessions wait for [`COOLING`]
/// before they try, so that a short outage does not fail a whole list.
const FAILURES_BEFORE_COOLING: u32 = 8;
const COOLING: Duration = Duration::from_secs(15);
/// A member that has only failed for this long is stopped.
const DOWN_AFTER: Duration = Duration::from_secs(300);
/// A member that has never replied is stopped once this many different conversations are refused
/// with no explanation. One site's text can explain a few.
const REFUSALS_IF_UNPROVEN: usize = 4;
/// The same for a member that has replied, counting since its last reply.
const REFUSALS_IF_PROVEN: usize = 20;

/// An attempt that got no reply.
pub(super) struct FailedCall<'a> {
    /// The model's gate, which learns from the failure.
    pub gate: Admission<'a>,
    pub kind: ApiErrorKind,
    pub cause: String,
    /// How long the provider asked us to wait.
    pub wait: Option<Duration>,
    /// Absent when no server answered.
    pub error: Option<ApiError>,
}

/// The tries that one turn has left.
pub(super) struct Retries {
    outage: Retry,
    overload: Retry,
    rate_limit: Retry,
}

impl Default for Retries {
    fn default() -> Self {
        Self { outage: Retry::OUTAGE, overload: Retry::OVERLOAD, rate_limit: Retry::RATE_LIMIT }
    }
}

/// What a member's calls have shown so far.
#[derive(Default)]
pub(super) struct Health(Mutex<History>);

#[derive(Default)]
struct History {
    has_replied: bool,
    /// Since the last reply: when a call first used up its retries, and how many have.
    failing_since: Option<Instant>,
    failed_calls: u32,
    /// Since the last reply: the hashes of the first messages of refused conversations.
    refused_conversations: HashSet<blake3::Hash>,
    refused_fields: Vec<&'static str>,
}

impl Health {
    pub fn succeeded(&self) {
        let mut history = self.0.lock();
        let refused_fields = std::mem::take(&mut history.refused_fields);
        *history = History { has_replied: true, refused_fields, ..History::default() };
    }

    pub fn refused_fields(&self) -> Vec<&'static str> {
        self.0.lock().refused_fields.clone()
    }

    pub async fn cool_down(&self) {
        if self.0.lock().failed_calls >= FAILURES_BEFORE_COOLING {
            tokio::time::sleep(COOLING).await;
        }
    }

    /// Notes a call that used up its retries, and says whether the member is down.
    fn note_outage(&self) -> bool {
        let mut history = self.0.lock();
        history.failed_calls += 1;
        history.failing_since.get_or_insert_with(Instant::now).elapsed() >= DOWN_AFTER
    }

    /// Notes an unexplained refusal, and says whether the member seems to refuse everything.
    fn note_refusal(&self, conversation: &Conversation) -> bool {
        let mut history = self.0.lock();
        history
            .refused_conversations
            .extend(conversation.user_texts().next().map(|text| blake3::hash(text.as_bytes())));
        history.refused_conversations.len()
            >= if history.has_replied { REFUSALS_IF_PROVEN } else { REFUSALS_IF_UNPROVEN }
    }
}

impl ModelClient {
    /// If the server refused a field that we can do without, leaves it out from now on, and says so.
    pub(super) fn drop_refused_field(&self, failed: &FailedCall<'_>, left_out: &[&str]) -> bool {
        let Some((api, error)) = model_api::of(self.member().api).zip(failed.error.as_ref()) else { return false };
        let mut optional = api.optional_fields().iter();
        let Some(field) = optional.find(|field| !left_out.contains(field) && error.refuses_field(field)) else {
            return false;
        };
        tracing::info!(member = self.member().id, field, "the server refuses a field, which is now left out");
        self.health.0.lock().refused_fields.push(field);
        true
    }

    /// Returns when it is time to try again. An error ends the turn.
    pub(super) async fn recover(
        &self,
        failed: FailedCall<'_>,
        conversation: &Conversation,
        retries: &mut Retries,
    ) -> Result<(), CallError> {
        let FailedCall { gate, kind, cause, wait, error } = failed;
        tracing::info!(member = self.member().id, ?kind, cause, "model call failed");
        let provider = self.provider();
        let only_this_call = || CallError::Failed(format!("the call to {provider} failed: {cause}"));
        match kind {
            ApiErrorKind::BadKey | ApiErrorKind::Account => {
                Err(self.connection.halt.trigger(&format!("{cause}. Check its key and its quota")))
            }
            ApiErrorKind::Model => Err(self.halt.trigger(&format!("{cause}. Check its model, quota and base_url"))),
            ApiErrorKind::Overflow => Err(CallError::Overflow),
            ApiErrorKind::Blocked => Err(only_this_call()),
            ApiErrorKind::Unexplained => {
                // Refusals come back sooner than replies, so a call in flight may yet prove the member sound.
                if error.is_some() && self.health.note_refusal(conversation) && gate.is_alone() {
                    return Err(self.halt.trigger(&format!("every call is refused ({cause}). Check its settings")));
                }
                Err(only_this_call())
            }
            ApiErrorKind::RateLimit => {
                let does_not_lift = || self.halt.trigger(&format!("its rate limit does not lift ({cause})"));
                gate.rate_limited(retries.rate_limit.next(wait).ok_or_else(does_not_lift)?);
                Ok(())
            }
            ApiErrorKind::Outage | ApiErrorKind::Overload => {
                gate.overloaded();
                let retry = if kind == ApiErrorKind::Overload { &mut retries.overload } else { &mut retries.outage };
                if retry.wait(wait).await {
                    return Ok(());
                }
                if self.health.note_outage() {
                    return Err(self.halt.trigger(&format!("it keeps failing ({cause})")));
                }
                Err(CallError::Failed(format!("provider {provider} is not answering: {cause}")))
            }
        }
    }
}
