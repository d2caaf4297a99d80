//! Which blocks and fields exist, and what each holds.

use std::collections::HashMap;

use self::FieldKind::*;
use super::statements;
use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{SUBAGENT_KINDS, Script};
use crate::agent_script::position::Position;
use crate::agent_script::syntax::{Line, Node, Shape, Value};

#[derive(Clone, Copy)]
enum FieldKind {
    Words,
    Flag,
    /// Whatever is written, because the platform defines its contents.
    Anything,
    Statements,
    Fields(Schema),
    /// Entries that the author names.
    Each(&'static FieldKind),
    /// A type, then fields.
    Typed(Schema),
    /// A reference, then fields and clauses.
    Tool,
}

/// Each row names fields, separated by spaces, and what they hold.
type Schema = &'static [(&'static str, FieldKind)];

const FILE: Schema = &[
    ("system", Fields(SYSTEM)),
    ("config", Fields(CONFIG)),
    ("access", Fields(&[("default_agent_user sharing_policy verified_customer_record_access", Anything)])),
    ("variables", Each(&Typed(VARIABLE))),
    (
        "language",
        Fields(&[
            ("default_locale", Words),
            ("additional_locales", Anything),
            ("all_additional_locales adaptive", Flag),
        ]),
    ),
    ("knowledge", Fields(&[("citations_url rag_feature_config_id", Words), ("citations_enabled", Flag)])),
    ("model_config", MODEL),
    ("context modality", Anything),
    ("connection", Fields(CONNECTION)),
    ("start_agent subagent topic", Fields(SUBAGENT)),
    ("connected_subagent", Fields(CONNECTED)),
];
const SYSTEM: Schema =
    &[("instructions", Words), ("messages", Fields(&[("welcome error", Words)])), ("recommended_prompts", Anything)];
const CONFIG: Schema = &[
    ("developer_name agent_name agent_label agent_type agent_id agent_description agent_template", Words),
    ("description company role planner_type outbound_flow user_locale", Words),
    ("enable_enhanced_event_logs debug", Flag),
    ("default_agent_user agent_version max_tokens temperature runtime file_upload", Anything),
];
const VARIABLE: Schema = &[
    ("description label visibility", Words),
    ("source", Anything),
    ("is_required is_displayable is_used_by_planner", Flag),
];
const MODEL: FieldKind = Fields(&[("model", Words), ("params", Anything)]);
const CONNECTION: Schema = &[
    ("label description source escalation_message outbound_route_type outbound_route_name", Words),
    ("adaptive_response_allowed", Flag),
    ("inputs", PARAMETERS),
    ("instructions additional_system_instructions reasoning response_actions response_formats", Anything),
];
const SUBAGENT: Schema = &[
    ("label description source schema", Words),
    ("system", Fields(SYSTEM)),
    ("actions", Each(&Fields(ACTION))),
    ("before_reasoning after_reasoning", Statements),
    ("reasoning", Fields(&[("instructions", Statements), ("actions", Each(&Tool))])),
    ("model_config", MODEL),
    ("access parameters on_init on_exit", Anything),
];
const CONNECTED: Schema = &[
    ("target label description loading_text", Words),
    ("delegate_escalation", Flag),
    ("inputs", PARAMETERS),
    ("after_response", Statements),
];
const ACTION: Schema = &[
    ("description label target source progress_indicator_message", Words),
    ("require_user_confirmation include_in_progress_indicator", Flag),
    ("inputs outputs", PARAMETERS),
];
const PARAMETERS: FieldKind = Each(&Typed(&[
    ("description label complex_data_type_name developer_name schema", Words),
    ("is_required is_user_input is_displayable is_used_by_planner filter_from_agent", Flag),
]));
const TOOL: Schema = &[("description label", Words)];

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    check_fields(agent.file, FILE, faults);
    check_required(agent, faults);
    let topics = agent.subagents.iter().filter(|subagent| subagent.kind == "topic");
    topics.for_each(|topic| faults.add(Rule::Deprecated, topic.node.at, "`topic` is now spelt `subagent`"));
    if let Some(user) = agent.config("default_agent_user") {
        faults.add(Rule::Deprecated, user.at, "`default_agent_user` has moved from `config` to `access`");
    }
}

fn check_required(agent: &Script<'_>, faults: &mut Faults) {
    for (block, rule) in
        [("system", Rule::MissingSystem), ("config", Rule::MissingBlock), ("start_agent", Rule::MissingBlock)]
    {
        if agent.file.field(block).is_none() {
            faults.add(rule, Position::START, format!("the file has no `{block}` block"));
        }
    }
    for extra in agent.subagents.iter().filter(|subagent| subagent.kind == "start_agent").skip(1) {
        faults.add(Rule::DuplicateKey, extra.node.at, "an agent has exactly one `start_agent`");
    }
    match (agent.file.field("config"), agent.config("developer_name"), agent.config("agent_name")) {
        (Some(config), None, None) => faults.add(Rule::MissingField, config.at, "`config` needs a `developer_name`"),
        (_, Some(_), Some(other)) => {
            faults.add(Rule::DuplicateKey, other.at, "give `developer_name` or `agent_name`, not both");
        }
        (_, Some(name), None) | (_, None, Some(name)) => {
            name.quoted().into_iter().for_each(|text| check_name(name.at, text, faults))
        }
        (None, ..) => {}
    }
    let mut need = |node: &Node<'_>, key: &str, owner: &str| {
        if node.field(key).is_none() && !matches!(node.value(), Some(Value::Broken)) {
            faults.add(Rule::MissingField, node.at, format!("`{owner}` needs a `{key}`"));
        }
    };
    for subagent in &agent.subagents {
        need(
            subagent.node,
            if subagent.kind == "connected_subagent" { "target" } else { "description" },
            subagent.name,
        );
        subagent.actions.iter().for_each(|(name, action)| need(action.node, "target", name));
    }
    for (name, variable) in &agent.variables {
        check_name(variable.node.at, name.strip_suffix("__c").unwrap_or(name), faults);
    }
    for subagent in agent.subagents.iter().filter(|subagent| !subagent.name.is_empty()) {
        check_name(subagent.node.at, subagent.name, faults);
        subagent.actions.iter().for_each(|(name, action)| {
            // An action from a managed package has the package's prefix.
            check_name(action.node.at, &name.replacen("__", "_", 1), faults);
        });
    }
}

fn check_name(at: Position, name: &str, faults: &mut Faults) {
    let sound = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !(name.starts_with(char::is_alphabetic) && name.len() <= 80 && name.split('_').all(sound)) {
        let rule = "begin with a letter, use letters, digits and single inner underscores, and fit 80 characters";
        faults.add(Rule::InvalidName, at, format!("the name `{name}` must {rule}"));
    }
}

fn check_fields(block: &Node<'_>, schema: Schema, faults: &mut Faults) {
    let known = || schema.iter().flat_map(|(keys, expected)| keys.split(' ').map(move |key| (key, *expected)));
    let is_file = block.key() == Some("");
    for (key, node) in entries(block, faults) {
        let extra = (block.key() == Some("config") && key.starts_with("additional_parameter__")).then_some(Anything);
        let Some(expected) = known().find(|(known, _)| *known == key).map(|(_, expected)| expected).or(extra) else {
            if !matches!(node.value(), Some(Value::Broken)) {
                let (rule, kind) = if is_file { (Rule::UnknownBlock, "block") } else { (Rule::UnknownField, "field") };
                let expected = itertools::join(known().map(|(key, _)| key), ", ");
                faults.add(rule, node.at, format!("there is no {kind} `{key}` here; expected one of {expected}"));
            }
            continue;
        };
        let takes_name = is_file && (SUBAGENT_KINDS.contains(&key) || ["connection", "modality"].contains(&key));
        match node.line {
            Line::Field { value: Value::Broken, .. } => {}
            Line::Field { name: None, .. } if takes_name => {
                faults.add(Rule::MissingField, node.at, format!("`{key}` needs a name before the colon"));
            }
            Line::Field { name: Some(name), .. } if !takes_name => {
                faults.add(Rule::Syntax, node.at, format!("`{key}` takes no name, so `{name}` cannot follow it"));
            }
            _ => {}
        }
        check_contents(key, node, expected, faults);
    }
}

/// The fields of a block, once the statements and repeats among them are reported.
fn entries<'a>(block: &'a Node<'a>, faults: &mut Faults) -> impl Iterator<Item = (&'a str, &'a Node<'a>)> + use<'a> {
    let mut seen = HashMap::new();
    let is_tool = block.expr().is_some();
    for node in &block.children {
        match node.line {
            Line::Broken | Line::Field { value: Value::Broken, .. } => {}
            Line::Field { key, name, .. } => {
                let identity = name.filter(|_| SUBAGENT_KINDS.contains(&key)).map_or((key, name), |_| ("", name));
                if let Some(line) = seen.insert(identity, node.at.line) {
                    let name = name.unwrap_or(key);
                    faults.add(Rule::DuplicateKey, node.at, format!("`{name}` is already defined at line {line}"));
                }
            }
            _ if is_tool => {}
            _ => faults.add(
                Rule::MisplacedStatement,
                node.at,
                "only `key: value` lines belong here; check the indentation",
            ),
        }
    }
    block.fields()
}

fn check_contents(key: &str, node: &Node<'_>, expected: FieldKind, faults: &mut Faults) {
    let shape = node.expr().map(|expr| expr.shape);
    let value = node.value();
    let is_block = matches!(value, Some(Value::Block));
    let (fits, wanted) = match expected {
        Words => {
            let prompts = node.children.iter().all(|child| child.text().is_some()) && !node.children.is_empty();
            (prompts || node.text().is_some() || matches!(shape, Some(Shape::Quoted(_))), "a quoted string or `|` text")
        }
        Flag => (shape == Some(Shape::Boolean), "`True` or `False`"),
        Statements => (shape.is_none() || node.quoted().is_some(), "`->` and statements, or `|` text"),
        Fields(_) | Each(_) => (is_block, "an indented block"),
        Typed(_) => (node.declaration().is_some(), "a type"),
        Tool => {
            (matches!(shape, Some(Shape::Reference(_))), "a reference such as `@actions.name` or `@utils.transition`")
        }
        Anything => (true, ""),
    };
    if !fits && !matches!(value, Some(Value::Broken)) {
        faults.add(Rule::InvalidValue, node.at, format!("`{key}` takes {wanted}"));
    }
    match expected {
        Words | Flag if shape.is_some() => statements::childless(node, faults),
        Words | Flag | Anything => {}
        Statements => statements::procedure(node, faults),
        Fields(schema) | Typed(schema) => check_fields(node, schema, faults),
        Each(expected) => {
            entries(node, faults).for_each(|(name, entry)| check_contents(name, entry, *expected, faults))
        }
        Tool if fits => {
            check_fields(node, TOOL, faults);
            statements::clauses(node, faults);
        }
        Tool => {}
    }
}
