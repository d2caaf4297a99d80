//! The things that happen during a job, kept raw so that a better reader applies to old runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Api, Body, Exchange, Limit, Observation, Origin, Refusal, Request, SessionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A request by a probe, the free-tier check or a shopper's `request` tool.
    Http(Exchange),
    /// A first attempt that failed. The `Http` event of the second is the one that counts.
    Retried(Exchange),
    /// A plain request that tells a site that is down from a browser that was stopped.
    Control(Exchange),
    /// Stored before a request that must never be sent twice.
    Intent { request: Request },
    /// The standing instructions of a conversation.
    System {
        #[serde(default)]
        text: Body,
    },
    /// The harness's words to the model. The first of a session includes the homepage's observation.
    Prompt {
        #[serde(default)]
        text: Body,
    },
    /// A call is about to be made and may cost this much. It counts as spent until it is settled.
    Reserved { usd: f64 },
    /// The call cost `usd` in place of what was reserved.
    Settled { reserved: f64, usd: f64 },
    /// A provider's reply, or all that a hosted agent printed.
    Reply {
        api: Api,
        #[serde(default)]
        body: Body,
    },
    /// What the shopper was shown.
    Observation(Observation),
    /// A JPEG of the page after the observation before it.
    Screenshot {
        #[serde(default)]
        image: Body,
    },
    /// A file that was read from disk.
    File {
        path: String,
        #[serde(default)]
        content: Body,
    },
    /// Opens an audit: the ids of the claims that it asks about, and the earlier answers that it reuses.
    Claims { asked: Vec<String>, reused: BTreeMap<String, bool> },
    /// Opens a session that reads another in place of browsing.
    Reread { session: SessionId },
    /// Opens a session or a vote that was found to stand. The rest of the job is a copy, and was not paid for again.
    Reused(Origin),
    /// Our policy did not let something happen.
    Refused(Refusal),
    /// A limit of ours kept something from being seen.
    Limit(Limit),
    /// Our browser, network, provider or budget failed, and the job ended.
    Fault { cause: String },
}

impl Event {
    /// The one large part of an event, which the store keeps compressed and by hash.
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        match self {
            Self::Http(exchange) | Self::Retried(exchange) | Self::Control(exchange) => {
                exchange.result.as_mut().ok().map(|response| &mut response.body)
            }
            Self::System { text: body }
            | Self::Prompt { text: body }
            | Self::Reply { body, .. }
            | Self::Observation(Observation { content: body, .. })
            | Self::Screenshot { image: body }
            | Self::File { content: body, .. } => Some(body),
            Self::Refused(_)
            | Self::Limit(_)
            | Self::Claims { .. }
            | Self::Reread { .. }
            | Self::Reused(_)
            | Self::Intent { .. }
            | Self::Reserved { .. }
            | Self::Settled { .. }
            | Self::Fault { .. } => None,
        }
    }

    /// What this event adds to the run's spending, in dollars.
    pub fn spend(&self) -> f64 {
        match self {
            Self::Reserved { usd } => *usd,
            Self::Settled { reserved, usd } => usd - reserved,
            _ => 0.0,
        }
    }
}
