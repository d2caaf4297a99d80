//! Reads a response within the limits of size and time.

use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use super::recorded_headers;
use crate::formats::sse;
use crate::limits::{Charge, Deadline};
use crate::record::{Cut, Response};

/// The most decoded bytes that are read of one body.
pub const BODY_LIMIT: usize = 8 << 20;
/// An event stream that has sent this much with no answer in it is left.
const LONGEST_PREAMBLE: usize = 256 << 10;

/// What a request holds while it is in flight.
pub(super) struct Admission {
    pub host_turn: Option<OwnedSemaphorePermit>,
    /// Room for the body, if the client keeps to the memory budget.
    pub charge: Option<Charge>,
}

pub(super) async fn read(mut answer: reqwest::Response, deadline: &mut Deadline, admission: Admission) -> Response {
    let Admission { mut host_turn, mut charge } = admission;
    let headers = recorded_headers(answer.headers());
    let is_stream =
        headers.get("content-type").is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"));
    let mut body = Vec::new();
    let mut scanned = 0;
    let cut = loop {
        match deadline.within(answer.chunk()).await {
            Some(Ok(Some(chunk))) => {
                let room = BODY_LIMIT - body.len();
                body.extend_from_slice(&chunk[..chunk.len().min(room)]);
                if let Some(charge) = &mut charge {
                    // The site that can free the memory may need this very turn.
                    charge.cover(body.len(), || drop(host_turn.take())).await;
                }
                if chunk.len() > room {
                    break Some(Cut::TooLarge);
                }
                // Only what is new is scanned, or a trickle would be read over and over.
                if is_stream && sse::ends_an_event(&body) {
                    if has_answer(&body[scanned..]) || body.len() > LONGEST_PREAMBLE {
                        break Some(Cut::Stream);
                    }
                    scanned = body.len();
                }
            }
            Some(Ok(None)) => break None,
            Some(Err(_)) => break Some(Cut::Broken),
            None => break Some(Cut::Timeout),
        }
    };
    let body = match charge {
        Some(charge) => charge.attach(body),
        None => body.into(),
    };
    Response { status: answer.status().as_u16(), headers, body: body.into(), cut }
}

/// An event stream may stay open for ever, so it is read only as far as its first message that is more than
/// a keep-alive or a JSON-RPC notification.
fn has_answer(events: &[u8]) -> bool {
    let is_notification = |data: &str| serde_json::from_str::<Value>(data).is_ok_and(|json| json["method"].is_string());
    sse::events(&String::from_utf8_lossy(events)).iter().any(|event| !is_notification(&event.data))
}
