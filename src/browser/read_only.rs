//! Which requests only read.

use graphql_parser::query::{Definition, OperationDefinition, parse_query};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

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

/// `request` is a DevTools `Network.Request`.
pub(super) fn only_reads(request: &Value) -> bool {
    let header = |name: &str| {
        let mut headers = request["headers"].as_object().into_iter().flatten();
        headers.find(|(field, _)| field.eq_ignore_ascii_case(name)).and_then(|(_, value)| value.as_str())
    };
    let overridden =
        ["x-http-method-override", "x-http-method", "x-method-override"].iter().any(|name| header(name).is_some());
    let body = request["postData"].as_str().unwrap_or_default();
    match request["method"].as_str().unwrap_or_default() {
        _ if overridden => false,
        "GET" | "HEAD" => true,
        // Only the browser can set this header. It is asking leave for a request that we have passed.
        "OPTIONS" => header("access-control-request-method").is_some(),
        "POST"
            if header("content-type").is_some_and(|kind| kind.starts_with("application/graphql")) && is_query(body) =>
        {
            true
        }
        "POST" => {
            let batch = serde_json::from_str::<Vec<Operation>>(body)
                .or_else(|_| serde_json::from_str(body).map(|one| vec![one]));
            batch.is_ok_and(|batch| !batch.is_empty() && batch.iter().all(|operation| is_query(&operation.query)))
        }
        _ => false,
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn post(body: &str) -> bool {
        only_reads(&json!({"method": "POST", "postData": body, "headers": {}}))
    }

    #[test]
    fn a_graphql_query_reads() {
        assert!(post(r#"{"query": "{ plans { price } }"}"#));
        assert!(post(
            r#"[{"query": "query P($q: String) { find(text: \"mutation\") }", "variables": {}, "operationName": "P"}]"#
        ));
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
            assert!(!post(body), "{body}");
        }
        assert!(!only_reads(&json!({"method": "DELETE"})));
        assert!(!only_reads(&json!({"method": "GET", "headers": {"X-HTTP-Method-Override": "DELETE"}})));
    }
}
