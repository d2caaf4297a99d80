//! What the language can say but Agentforce's compiler refuses: in routers, connections and system messages.

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{Script, Section};
use crate::agent_script::syntax::{Line, Node};

/// A subagent with this model only classifies the user's message.
const ROUTER_MODEL: &str = "model://sfdc_ai__DefaultEinsteinHyperClassifier";

const ROUTE_FIELDS: [&str; 2] = ["outbound_route_name", "outbound_route_type"];

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    check_routers(agent, faults);
    check_messages(agent, faults);
    for block in &agent.file.children {
        if let Line::Field { key: "connection", name: Some(channel), .. } = block.line {
            check_connection(&channel.to_lowercase(), block, faults);
        }
    }
}

fn check_routers(agent: &Script<'_>, faults: &mut Faults) {
    let is_router =
        |node: &Node<'_>| node.field("model_config").and_then(|it| it.field("model")?.quoted()) == Some(ROUTER_MODEL);
    let routers: Vec<_> = agent.subagents.iter().map(|subagent| is_router(subagent.node)).collect();
    for scoped in agent.lines.iter().filter(|scoped| scoped.subagent.is_some_and(|index| routers[index])) {
        let has_statements = scoped.node.children.iter().any(|child| !matches!(child.line, Line::Empty));
        let is_tool = scoped.section == Section::Tool && scoped.node.key().is_some();
        let acts = scoped.callee().is_some_and(|callee| ["actions", "utils"].contains(&callee.namespace));
        let (rule, what) = match scoped.node.key() {
            _ if is_tool && acts && !scoped.uses("transition") => {
                (Rule::RouterAction, "any action but `@utils.transition`")
            }
            Some("before_reasoning") if has_statements => (Rule::RouterBefore, "`before_reasoning`"),
            Some("after_reasoning") if has_statements => (Rule::RouterAfter, "`after_reasoning`"),
            _ => continue,
        };
        faults.add(rule, scoped.node.at, format!("a subagent with the HyperClassifier model cannot have {what}"));
    }
}

/// These messages are shown before the agent's own variables have values.
fn check_messages(agent: &Script<'_>, faults: &mut Faults) {
    let messages = agent.file.entries("system").filter(|(key, _)| *key == "messages").flat_map(|(_, it)| it.fields());
    for (kind, message) in messages.filter(|(kind, _)| ["welcome", "error"].contains(kind)) {
        let inserted = message.text().into_iter().flat_map(|text| &text.interpolations);
        for reference in inserted.filter_map(|expr| expr.reference()) {
            let variable = reference.within("variables").and_then(|name| agent.variables.get(name));
            if variable.is_some_and(|it| it.modifier() != Some("linked") && !it.is_external()) {
                let message =
                    format!("the {kind} message can show only linked variables, and `{reference}` is not one");
                faults.add(Rule::MessageVariable, reference.at, message);
            }
        }
    }
}

fn check_connection(channel: &str, block: &Node<'_>, faults: &mut Faults) {
    let unsupported: &[&str] = match channel {
        "slack" => &["escalation_message", ROUTE_FIELDS[0], ROUTE_FIELDS[1]],
        "service_email" => &["escalation_message"],
        _ => &[],
    };
    for (key, field) in block.fields().filter(|(key, _)| unsupported.contains(key)) {
        faults.add(Rule::ConnectionField, field.at, format!("a `{channel}` connection cannot have `{key}`"));
    }
    let missing: Vec<_> = ROUTE_FIELDS.into_iter().filter(|key| block.field(key).is_none()).collect();
    if let ("messaging" | "service_email", [key]) = (channel, &missing[..]) {
        faults.add(Rule::UnpairedRoute, block.at, format!("a route needs both a name and a type, so add `{key}`"));
    }
}
