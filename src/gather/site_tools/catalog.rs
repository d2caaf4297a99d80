//! Reading a catalogue through a site's tools.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::SiteTools;
use crate::facts::address::words;
use crate::facts::tools::ToolServer;
use crate::formats::mcp_tools::SiteTool;
use crate::policy::ToolRules;
use crate::record::Exchange;
use crate::web::SiteClient;

const MOST_CALLS: usize = 3;
/// How the things for sale are named in a tool's name or description.
const GOODS: [&str; 9] = ["catalog", "product", "item", "plan", "pric", "menu", "offer", "inventory", "shop"];
const QUERY_NAMES: [&str; 9] = ["query", "q", "search", "search query", "keyword", "keywords", "term", "text", "name"];

/// Lists the site's tools for the probes. If `queries` has any, they are searched for until a price is shown.
pub async fn read_catalog(servers: &[ToolServer], queries: &[String], client: &SiteClient) -> Vec<Exchange> {
    client.collect(search(servers, queries, client)).await
}

async fn search(servers: &[ToolServer], queries: &[String], client: &SiteClient) {
    let mut tools = SiteTools::connect(servers, client).await;
    let permits = queries.iter().flat_map(|query| {
        let listed = tools.servers.iter().flat_map(|server| &server.tools);
        listed.filter_map(move |tool| ToolRules::READ.permit(tool, &search_arguments(tool, query)?).ok()).take(2)
    });
    let permits = permits.unique_by(|permit| (permit.tool().name.clone(), permit.arguments().to_string()));
    let permits = permits.take(MOST_CALLS).collect_vec();
    for permit in permits {
        match tools.call(&permit, client).await {
            Ok(output) if output.price().is_none() => {}
            Ok(_) | Err(_) => break,
        }
    }
    tools.close(client).await;
}

/// The arguments with which a tool lists what is for sale, if it is such a tool and needs only a query.
pub fn search_arguments(tool: &SiteTool, query: &str) -> Option<Value> {
    if tool.is_ucp {
        return (tool.name == "search_catalog").then(|| json!({"catalog": {"query": query}}));
    }
    let name = words(&tool.name);
    let about = format!("{name} {}", words(&tool.description));
    let lists = ["search", "list", "browse", "find"].iter().any(|verb| name.contains(verb));
    let names_goods = |text: &str| GOODS.iter().any(|goods| text.contains(goods));
    let is_about_documents = ["doc", "faq", "polic", "help", "article", "order"].iter().any(|word| name.contains(word));
    if is_about_documents || !(names_goods(&name) || lists && names_goods(&about)) {
        return None;
    }
    let properties = tool.input_schema["properties"].as_object().into_iter().flatten();
    let field = properties.map(|(name, _)| name).find(|name| QUERY_NAMES.contains(&words(name).as_str()));
    let required = tool.input_schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut arguments = Map::new();
    for name in required.chain(field.map(String::as_str).filter(|_| !query.is_empty())) {
        // A free-text field beside the query, such as the shopper's context, can do without an answer.
        let schema = &tool.input_schema["properties"][name];
        let is_query = field.is_some_and(|field| field == name);
        let value = schema.get("default").cloned().filter(|_| !is_query);
        arguments.insert(name.to_owned(), value.or((is_query || name == "context").then(|| query.into()))?);
    }
    Some(arguments.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(name: &str, description: &str, input_schema: Value) -> Option<Value> {
        search_arguments(
            &SiteTool { name: name.into(), description: description.into(), input_schema, ..<_>::default() },
            "mug",
        )
    }

    #[test]
    fn only_a_tool_that_lists_goods_and_needs_no_id_is_a_catalogue() {
        let needs = |name: &str| json!({"properties": {name: {"type": "string"}}, "required": [name]});
        assert_eq!(arguments("searchProducts", "", needs("q")), Some(json!({"q": "mug"})));
        assert_eq!(arguments("list_teas", "Our teas and their prices", json!({})), Some(json!({})));
        assert_eq!(arguments("get_product", "", needs("id")), None);
        assert_eq!(arguments("search_docs", "Product documentation", needs("query")), None);
        assert_eq!(arguments("get_weather", "", json!({})), None);
    }
}
