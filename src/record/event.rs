//! The things that happen during a job, kept raw so that a better reader applies to old runs.

use serde::{Deserialize, Serialize};

use super::{Api, Body, Exchange, Failure, Limit, Refusal, Request};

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

/// The result of one step. The harness's words are kept apart from the web's, because only the
/// web's can be quoted as evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// The id of the tool call that this answers. The homepage has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What the model put into a field or a query for this step, which a page may merely echo.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub typed: String,
    /// What the harness says: the address shown, an error, a refusal.
    pub note: String,
    /// Text from the web, with refs.
    #[serde(default)]
    pub content: Body,
    /// The network's record of the documents that this step asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visits: Vec<Visit>,
}

impl Observation {
    /// The text exactly as the model gets it.
    pub fn shown(&self) -> String {
        if self.content.is_empty() {
            return self.note.clone();
        }
        format!("{}\n{}", self.note, untrusted(&self.content.text()))
    }
}

/// Marks text as the web's, in a way that the text cannot end.
pub fn untrusted(text: &str) -> String {
    static MARK: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("(?i)untrusted_web_content").expect("a literal"));
    format!("<untrusted_web_content>\n{}\n</untrusted_web_content>", MARK.replace_all(text, "untrusted web content"))
}

/// One document request and how it ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// The URL that was asked for.
    pub url: url::Url,
    pub end: VisitEnd,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisitEnd {
    /// A server answered from `url`, after any redirects.
    Answered {
        url: url::Url,
        status: u16,
        headers: super::Headers,
    },
    /// The browser's own policy refused the URL.
    Policy {
        detail: String,
    },
    Failed(Failure),
}

impl VisitEnd {
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Answered { .. } | Self::Policy { .. } => None,
        }
    }
}
