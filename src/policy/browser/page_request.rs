//! A request that a page is about to make, and whether it only reads.

use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use url::Url;

use super::route::{Route, is_routing_field};

const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];
/// A larger body is not parsed, and so is a write. This keeps each decision quick.
const LONGEST_PARSED_BODY: usize = 64 << 10;

/// A request that the browser has paused.
#[derive(Clone, Debug)]
pub struct PageRequest {
    /// In upper case.
    pub method: String,
    /// Where it is going.
    pub url: Url,
    /// What the page wants it for.
    pub kind: RequestKind,
    /// It follows a redirect.
    pub is_redirect: bool,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// Empty if it has none, or none that is text.
    pub body: String,
}

/// What a page wants a request for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// The tab's next document.
    Navigation,
    /// A form's submission, in the tab or in a frame.
    Form,
    /// A script, a style, a font or a picture file.
    Asset,
    /// A report that expects no answer.
    Beacon,
    /// A WebSocket's opening, or a message on one.
    Socket,
    /// Anything else, such as a script's call or a frame's document.
    Data,
}

/// A GraphQL request and nothing more: with any other field it could be an order.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Operation {
    query: String,
    #[serde(rename = "variables")]
    _variables: Option<IgnoredAny>,
    #[serde(rename = "operationName")]
    _name: Option<IgnoredAny>,
    #[serde(rename = "extensions")]
    _extensions: Option<IgnoredAny>,
}

impl PageRequest {
    /// A request with no headers and no body.
    pub fn bare(method: &str, url: Url, kind: RequestKind) -> Self {
        Self { method: method.to_owned(), url, kind, is_redirect: false, headers: Vec::new(), body: String::new() }
    }

    /// The first value of a header. `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    /// Whether it is a GET, a HEAD or a GraphQL query.
    pub(super) fn only_reads(&self) -> bool {
        if METHOD_OVERRIDES.iter().any(|name| self.header(name).is_some()) {
            return false;
        }
        match self.method.as_str() {
            "GET" | "HEAD" => true,
            "POST" => self.graphql_documents().is_some_and(|documents| documents.iter().all(|one| is_query(one))),
            _ => false,
        }
    }

    /// Only the browser can set this header. It is asking the server about a request that we have already passed.
    pub(super) fn is_preflight(&self) -> bool {
        self.method == "OPTIONS" && self.header("access-control-request-method").is_some()
    }

    pub(super) fn route(&self) -> Route {
        Route::of_request(&self.url, &self.operations())
    }

    fn parsed_body(&self) -> &str {
        if self.body.len() <= LONGEST_PARSED_BODY { &self.body } else { "" }
    }

    /// At least one, if the body is GraphQL and nothing else.
    fn graphql_documents(&self) -> Option<Vec<String>> {
        let body = self.parsed_body();
        let batch = serde_json::from_str::<Vec<Operation>>(body);
        match batch.or_else(|_| serde_json::from_str(body).map(|one| vec![one])) {
            Ok(batch) if batch.is_empty() => None,
            Ok(batch) => Some(batch.into_iter().map(|operation| operation.query).collect()),
            Err(_) => self.header("content-type")?.starts_with("application/graphql").then(|| vec![body.to_owned()]),
        }
    }

    /// The names of the operations that the body asks for, where one address serves many.
    fn operations(&self) -> Vec<String> {
        let body = self.parsed_body();
        if let Some(documents) = self.graphql_documents() {
            return documents.iter().flat_map(|document| mutations(document)).collect();
        }
        if let Ok(Value::Object(fields)) = serde_json::from_str(body) {
            let routing = fields.iter().filter(|(name, _)| is_routing_field(name));
            let mut names: Vec<_> = routing.filter_map(|(_, value)| value.as_str()).map(str::to_owned).collect();
            names.extend(fields.get("query").and_then(Value::as_str).map(mutations).unwrap_or_default());
            return names;
        }
        let fields = url::form_urlencoded::parse(body.as_bytes());
        fields.filter(|(name, _)| is_routing_field(name)).map(|(_, value)| value.into_owned()).collect()
    }
}

fn is_query(document: &str) -> bool {
    let writes = |definition: &Definition<'_, &str>| {
        matches!(
            definition,
            Definition::Operation(OperationDefinition::Mutation(_) | OperationDefinition::Subscription(_))
        )
    };
    parse_query::<&str>(document).is_ok_and(|document| !document.definitions.iter().any(writes))
}

/// The top fields of a document's mutations, and of the fragments that a mutation could spread.
fn mutations(document: &str) -> Vec<String> {
    let Ok(document) = parse_query::<&str>(document) else { return Vec::new() };
    let mut selections: Vec<_> = (document.definitions.iter())
        .flat_map(|definition| match definition {
            Definition::Operation(OperationDefinition::Mutation(mutation)) => &mutation.selection_set.items[..],
            Definition::Fragment(fragment) if fragment.type_condition.to_string().contains("Mutation") => {
                &fragment.selection_set.items[..]
            }
            _ => &[],
        })
        .collect();
    let mut names = Vec::new();
    while let Some(selection) = selections.pop() {
        match selection {
            Selection::Field(field) => names.push(field.name.to_owned()),
            Selection::InlineFragment(fragment) => selections.extend(&fragment.selection_set.items),
            Selection::FragmentSpread(_) => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(method: &str, body: &str) -> PageRequest {
        let url = "https://shop.example/api".parse().unwrap();
        PageRequest { body: body.to_owned(), ..PageRequest::bare(method, url, RequestKind::Data) }
    }

    #[test]
    fn a_graphql_query_reads() {
        let batch =
            r#"[{"query": "query P($q: String) { find(text: \"mutation\") }", "variables": {}, "operationName": "P"}]"#;
        assert!(request("POST", r#"{"query": "{ plans { price } }"}"#).only_reads());
        assert!(request("POST", batch).only_reads());
    }

    #[test]
    fn whatever_might_be_more_than_a_query_does_not() {
        for body in [
            r##"{"query": "# query\nmutation { buy }"}"##,
            r#"{"query": "query A { a } mutation B { buy }", "operationName": "B"}"#,
            r#"[{"query": "{ a }"}, {"query": "mutation { buy }"}]"#,
            r#"{"query": "{ a }", "query": "mutation { buy }"}"#,
            r#"{"query": "{ a }", "item": 7}"#,
            r#"{"query": "red shoes"}"#,
            r#"{"extensions": {"persistedQuery": {}}}"#,
            "[]",
            "",
        ] {
            assert!(!request("POST", body).only_reads(), "{body}");
        }
        assert!(!request("DELETE", "").only_reads());
        let headers = vec![("x-http-method-override".to_owned(), "DELETE".to_owned())];
        assert!(!PageRequest { headers, ..request("GET", "") }.only_reads());
    }

    #[test]
    fn an_order_is_known_by_the_operation_in_the_body() {
        for body in [
            r#"{"query": "mutation AddToCart { addToCart: placeOrder { id } }"}"#,
            r#"{"query": "mutation { ... on Mutation { placeOrder } }", "id": 1}"#,
            r#"{"query": "mutation { ...F } fragment F on Mutation { placeOrder }"}"#,
            r#"{"operationName": "CompleteCheckout", "extensions": {"persistedQuery": {}}}"#,
            r#"{"jsonrpc": "2.0", "method": "order.submit"}"#,
            "item=7&action=place_order",
        ] {
            assert_eq!(request("POST", body).route(), Route::PlaceOrder, "{body}");
        }
    }
}
