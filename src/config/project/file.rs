//! The project file as it is written. The comments on its fields are those of its JSON Schema.

use std::borrow::Cow;
use std::marker::PhantomData;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::record::Allow;

/// The sites that `asrs run` scores, and their settings. `${NAME}` in a value is read from the environment.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "asrs project file")]
pub(super) struct ProjectFile {
    /// Settings for the whole run. Options on the command line win over these.
    pub defaults: Option<WrittenDefaults>,
    /// Each is a domain or URL, or a site with settings of its own, which win over all others.
    #[schemars(with = "Vec<TextOr<WrittenSite>>")]
    pub sites: WrittenSites,
}

pub(super) type WrittenSites = Vec<Spanned<TextOr<Box<WrittenSite>>>>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Defaults")]
pub(super) struct WrittenDefaults {
    /// Run shoppers and the trust panel too. `panel`, `trials` and `task` imply it.
    pub behavioral: Option<bool>,
    /// A panel file, from this file's folder, or the name of a built-in panel.
    pub panel: Option<Text>,
    /// Sessions for each shopper, or `auto` to add them until the grade is settled.
    pub trials: Option<Text>,
    /// The most trials that `auto` runs.
    pub max_trials: Option<Text>,
    /// What the shoppers are told to do. Of several, the first is scored.
    pub task: Option<Texts>,
    /// What the shoppers may do.
    #[schemars(with = "Option<Allow>")]
    pub allow: Option<Text>,
    /// The file of test values that shoppers type under `allow: order`.
    pub buyer: Option<Text>,
    /// How long the sessions of an unchanged site stand, such as `7d`.
    pub reuse: Option<Text>,
    /// The most that one run may spend on models, in US dollars.
    pub budget: Option<Text>,
    /// The most that all the runs of a calendar month may spend on models, in US dollars.
    pub monthly_budget: Option<Text>,
    /// Skip the free-tier transaction.
    pub no_transact: Option<bool>,
    /// Record a picture at each step, for the HTML report.
    pub screenshots: Option<bool>,
    /// Browser sessions at once.
    pub sessions: Option<Text>,
    /// A folder of `.hbs` files that replace the built-in prompts of their names.
    pub prompts: Option<Text>,
    /// A rubric file to grade by, in place of the built-in one.
    pub rubric: Option<Text>,
    /// An HTTP proxy for the probes and the browser.
    pub proxy: Option<Text>,
    /// A PEM file of certificate authorities to trust too.
    pub ca_cert: Option<Text>,
    /// Exit with 1 if a score is below this, from 0 to 100.
    pub fail_under: Option<Text>,
    /// Exit with 1 if a site is worse than in its last comparable run.
    pub fail_on_regression: Option<bool>,
    /// The group of the sites that name none.
    pub group: Option<Text>,
    /// The checks that are accepted on every site, each with the reason.
    pub accept: Option<IndexMap<String, Text>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Site")]
pub(super) struct WrittenSite {
    /// A domain or URL. Its query string is treated as a secret.
    pub site: Text,
    /// The name to show beside the domain.
    pub label: Option<Text>,
    /// The client or other set of sites that it belongs to.
    pub group: Option<Text>,
    /// What the shoppers are told to do. Of several, the first is scored.
    pub task: Option<Texts>,
    /// What the shoppers may do.
    #[schemars(with = "Option<Allow>")]
    pub allow: Option<Text>,
    /// Exit with 1 if its score is below this, from 0 to 100.
    pub fail_under: Option<Text>,
    /// Whether its getting worse makes the run exit with 1.
    pub fail_on_regression: Option<bool>,
    /// A login for HTTP basic authentication, as `user:${PASSWORD}`.
    pub basic_auth: Option<Text>,
    /// Headers to send to the site, by name.
    pub headers: Option<IndexMap<String, Text>>,
    /// Cookies to send to the site, by name.
    pub cookies: Option<IndexMap<String, Text>>,
    /// Other hosts that are sent the login, headers and cookies.
    pub credential_hosts: Option<Texts>,
    /// Checks that keep their points as earned and fail no gate, each with the reason.
    pub accept: Option<IndexMap<String, Text>>,
}

/// A single value as it was written. Even a number is read as text, since it may be `${NAME}`.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Text(pub Spanned<String>);

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number"]})
    }
}

/// One value, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Texts(#[schemars(with = "TextOr<Vec<String>>")] pub Spanned<TextOr<Vec<String>>>);

/// A plain string, or the longer form of the same thing.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub(super) enum TextOr<T> {
    Text(String),
    Longer(T),
}

/// An untagged enum would lose the line and the cause of a fault in the longer form.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrVisitor(PhantomData))
    }
}

struct TextOrVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrVisitor<T> {
    type Value = TextOr<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("text")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items)).map(TextOr::Longer)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(TextOr::Longer)
    }
}
