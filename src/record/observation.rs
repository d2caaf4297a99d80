//! One step of a shopper's session: what it did, and what it was shown.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Body, Failure, Headers};

/// A regular expression for every mark that the harness puts into web content.
pub const MARKS: &str = r"\[(?:e\d+(?: [a-z]+)*|frame|title|dialog|/?struck|raised)\]";

/// Web content as a person would quote it: controls' marks are dropped, and those of prices are spelt out.
pub fn without_marks(text: &str) -> Cow<'_, str> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("({MARKS})( ?)")).expect("a literal"));
    MARK.replace_all(text, |found: &regex::Captures<'_>| match &found[1] {
        "[struck]" => "(struck out: ".to_owned(),
        "[/struck]" => format!("){}", &found[2]),
        "[raised]" => ".".to_owned(),
        _ => String::new(),
    })
}

/// The result of one step. The harness's words are kept apart from the web's, because only the
/// web's can be quoted as evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// The id of the tool call that this answers. The homepage has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What the shopper did. The homepage has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Box<ShopperAction>>,
    /// How far the action got.
    #[serde(default, skip_serializing_if = "StepResult::is_done")]
    pub result: StepResult,
    /// `content` is the answer of a site's tool, which marked it as an error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tool_error: bool,
    /// What the model put into a field or a query for this step, which a page may merely echo.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub typed: String,
    /// What the harness says: the address shown, an error, a refusal.
    pub note: String,
    /// Text from the web, with marks.
    #[serde(default)]
    pub content: Body,
    /// The address of the page or document that `content` is from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<Url>,
    /// The controls in `content`, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<Control>,
    /// The network's record of the documents that this step asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visits: Vec<Visit>,
}

impl Observation {
    /// An observation with only the harness's words.
    pub fn note(text: impl Into<String>) -> Self {
        Self { note: text.into(), ..Self::default() }
    }

    /// The status of the last document that this step asked for, if a server answered.
    pub fn status(&self) -> Option<u16> {
        self.visits.last()?.end.status()
    }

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
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)untrusted_web_content").expect("a literal"));
    format!("<untrusted_web_content>\n{}\n</untrusted_web_content>", MARK.replace_all(text, "untrusted web content"))
}

/// A call of one of the shopper's tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShopperAction {
    /// The tool's name.
    pub tool: String,
    /// The arguments as the model gave them. A `ref` in them holds only within its session.
    pub arguments: serde_json::Value,
    /// The control that was clicked or filled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Control>,
}

/// How far a shopper's action got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    /// It was carried out, whatever the site then answered.
    #[default]
    Done,
    /// Our policy refused it, or a request that it depended on.
    Refused,
    /// It could not be carried out, as when a control is disabled or a call is malformed.
    Impossible,
    /// It was carried out, and sent a request that places an order.
    Ordered,
}

impl StepResult {
    fn is_done(&self) -> bool {
        *self == Self::Done
    }
}

/// Something on a page that can be clicked or filled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    /// The number in its mark, such as 12 in `[e12 link]`.
    pub reference: u64,
    /// Such as `link`, `button`, `field`, `select` or `radio`.
    pub role: String,
    /// Its visible text or its accessible name.
    pub name: String,
    /// Such as `checked`, `selected`, `disabled` or `expanded`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// What a field holds, or the chosen option.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// The options of a list to choose from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Where a link leads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Url>,
}

/// One document request and how it ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// The URL that was asked for.
    pub url: Url,
    /// What came of it.
    pub end: VisitEnd,
}

/// How a request for a document ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisitEnd {
    /// A server answered.
    Answered {
        /// The address that answered, after any redirects.
        url: Url,
        /// The HTTP status.
        status: u16,
        /// The response's headers.
        headers: Headers,
    },
    /// The browser's own policy refused the URL.
    Policy {
        /// The browser's error.
        detail: String,
    },
    /// No answer came.
    Failed(Failure),
}

impl VisitEnd {
    /// Why no answer came, if none did.
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Answered { .. } | Self::Policy { .. } => None,
        }
    }

    /// The HTTP status, if a server answered.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Answered { status, .. } => Some(*status),
            Self::Failed(_) | Self::Policy { .. } => None,
        }
    }
}
