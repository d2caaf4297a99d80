//! The shopper's tools. Each has a file, in which a struct holds its arguments and gives its schema.

mod call;
mod click;
mod fill;
mod find;
mod list_tools;
mod more;
mod open;
mod request;
pub(super) mod submit_verdict;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::executor::ToolExecutor;
use crate::browser::BrowserError;
use crate::formats::model_api;
use crate::gather::Fault;
use crate::record::{Observation, Refusal};

/// The name of the tool that types.
pub(super) const FILL: &str = fill::Fill::NAME;

/// Every tool that acts, in the order in which the model is told of them.
const TOOLS: &[Registered] = &[
    register::<open::Open>(),
    register::<click::Click>(),
    register::<fill::Fill>(),
    register::<find::Find>(),
    register::<more::More>(),
    register::<request::SendRequest>(),
    register::<list_tools::ListTools>(),
    register::<call::CallTool>(),
];

/// A tool, as the arguments of one call. The doc comments of its fields are shown to the model.
pub(super) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;

    /// The model's own words that this call hands to the site.
    fn typed(&self) -> String {
        String::new()
    }

    fn run(self, executor: &mut ToolExecutor<'_>) -> impl Future<Output = ToolResult> + Send;
}

pub(super) type ToolResult = Result<Observation, ToolError>;

/// Why a call showed nothing.
pub(super) enum ToolError {
    /// A mistake of the model's, which it is told of.
    Mistake(String),
    /// Our policy does not allow the call. The executor records that and tells the model.
    Refused(Refusal),
    /// The session cannot go on.
    Fault(Fault),
}

impl From<Refusal> for ToolError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Fault> for ToolError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<BrowserError> for ToolError {
    fn from(error: BrowserError) -> Self {
        Self::Fault(error.into())
    }
}

struct Registered {
    name: &'static str,
    definition: fn() -> model_api::Tool,
    run: for<'a> fn(&'a Value, &'a mut ToolExecutor<'_>) -> BoxFuture<'a, ToolResult>,
}

const fn register<T: Tool>() -> Registered {
    Registered {
        name: T::NAME,
        definition: || model_api::Tool { name: T::NAME, description: T::DESCRIPTION, parameters: schema::<T>() },
        run: |arguments, executor| run_tool::<T>(arguments, executor).boxed(),
    }
}

async fn run_tool<T: Tool>(arguments: &Value, executor: &mut ToolExecutor<'_>) -> ToolResult {
    let arguments = arguments.as_object().cloned().unwrap_or_default();
    let call: T = serde_json::from_value(arguments.into())
        .map_err(|error| ToolError::Mistake(format!("That call cannot be used: {error}.")))?;
    let typed = call.typed();
    Ok(Observation { typed, ..call.run(executor).await? })
}

/// Runs the tool that has this name.
pub(super) async fn run(name: &str, arguments: &Value, executor: &mut ToolExecutor<'_>) -> ToolResult {
    match TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) => (tool.run)(arguments, executor).await,
        None => Err(ToolError::Mistake("That call cannot be used: there is no such tool.".into())),
    }
}

/// The tools as a model is told of them.
pub fn tools() -> Vec<model_api::Tool> {
    TOOLS.iter().map(|tool| (tool.definition)()).chain([submit_verdict::definition()]).collect()
}

/// The JSON Schema of a tool's arguments, in the small subset that every provider accepts.
pub(super) fn schema<T: JsonSchema>() -> Value {
    let simplify = |schema: &mut schemars::Schema| {
        for keyword in ["format", "minimum", "default"] {
            schema.remove(keyword);
        }
        // An optional argument is left out, and is never null.
        if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
            schema.insert("type".into(), kind);
        }
    };
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(simplify));
    settings.meta_schema = None;
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.ensure_object().entry("properties").or_insert_with(|| serde_json::json!({}));
    schema.to_value()
}

/// The number in a ref, written as `e12` or as its whole mark.
fn ref_number(text: &str) -> Result<u64, ToolError> {
    let digits = text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    let number = digits.and_then(|digits| digits.parse().ok());
    number.ok_or_else(|| ToolError::Mistake("That is not a ref. A ref looks like e12.".into()))
}

/// The model's own words in an address. A plain path has none: "/pricing" must not rule out the heading "Pricing".
fn words_in_address(address: &str) -> String {
    let address = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    match address.split_once('?') {
        Some((_, query)) => query.replace('+', " "),
        None if address.contains(' ') => address.replace('+', " "),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_is_derived_from_the_arguments() {
        let properties = json!({"ref": {"type": "string"}, "text": {"type": "string"}, "enter": {"type": "boolean"}});
        let expected = json!({"type": "object", "properties": properties, "required": ["ref", "text"]});
        assert_eq!(schema::<fill::Fill>(), expected);
        assert_eq!(schema::<more::More>(), json!({"type": "object", "properties": {"part": {"type": "integer"}}}));
    }

    #[test]
    fn a_ref_is_read_however_it_is_written() {
        for text in ["e12", "12", "[e12 link]"] {
            assert_eq!(ref_number(text).ok(), Some(12), "{text}");
        }
        assert!(ref_number("the button").is_err());
    }
}
