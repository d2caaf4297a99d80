//! Where in a recording something was seen.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::crawl::{Availability, Document};
use super::document::Content;
use super::links::is_data_file;
use crate::record::{Agent, Exchange};

/// A pointer into the recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Citation {
    /// A request such as `GET https://shop.example/llms.txt`, a session, or a file and line.
    pub source: String,
    /// The exchange's place among those of its job, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exchange: Option<usize>,
    /// The HTTP status, or why there was none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The passage that decided it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
}

impl Citation {
    /// Points at something other than an exchange.
    pub(crate) fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    /// Points at the exchange at `index` of its job.
    pub(crate) fn exchange(index: usize, exchange: &Exchange) -> Self {
        let result = match &exchange.result {
            Ok(response) => response.status.to_string(),
            Err(failure) => failure.to_string(),
        };
        let source = format!("{} {}", exchange.request.method, exchange.request.url);
        Self { source, exchange: Some(index), result: Some(result), quote: None }
    }

    /// Adds the passage that decided the matter.
    pub(crate) fn quoting(self, passage: impl Into<String>) -> Self {
        Self { quote: Some(passage.into()), ..self }
    }
}

impl Document {
    /// Points at an exchange, and says what its status alone would hide.
    pub fn cite(&self) -> Citation {
        let mut citation = Citation::exchange(self.index, &self.exchange);
        let request = &self.exchange.request;
        if request.agent != Agent::Browser {
            citation.source += &format!(" as {}", request.agent);
        }
        let is_soft = self.availability == Availability::Absent
            && self.status().is_some_and(|status| !matches!(status, 404 | 410));
        let is_data = is_data_file(&request.url);
        let is_malformed = is_data && self.is_present() && matches!(self.content, Content::Plain);
        let notes = [
            is_malformed.then(|| "but it is not well-formed".to_owned()),
            (*self.url() != request.url).then(|| format!("from {}", self.url())),
            self.stand_in.map(|page| page.to_string()),
            is_soft.then(|| "the same as for a page that does not exist".to_owned()),
            self.exchange
                .response()
                .and_then(|response| response.cut)
                .filter(|_| self.availability == Availability::Unknown)
                .map(|_| "cut short".to_owned()),
        ];
        citation.result = Some(citation.result.into_iter().chain(notes.into_iter().flatten()).join(", "));
        citation
    }
}
