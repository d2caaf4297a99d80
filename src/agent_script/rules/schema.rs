//! Whether each block has the fields that it should, and each field the right kind of value.

use std::collections::HashMap;

use super::fields::FieldKind::{self, *};
use super::fields::{FILE, Schema, TOOL};
use super::statements;
use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{SUBAGENT_KINDS, Script};
use crate::agent_script::position::Position;
use crate::agent_script::syntax::{Expr, Line, Node, Shape, Value};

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
            let allowed = known().filter(|(_, kind)| !matches!(kind, Misplaced(_))).map(|(key, _)| key);
            report_unknown(key, node, &allowed.collect::<Vec<_>>(), is_file, faults);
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

/// The language grows, so a field that we merely do not know is a warning. A block or a misspelling is an error.
fn report_unknown(key: &str, node: &Node<'_>, allowed: &[&str], is_block: bool, faults: &mut Faults) {
    if matches!(node.value(), Some(Value::Broken)) {
        return;
    }
    let expected = allowed.join(", ");
    if is_block {
        faults.add(Rule::UnknownBlock, node.at, format!("there is no block `{key}` here; expected one of {expected}"));
    } else if let Some(meant) = allowed.iter().find(|known| is_misspelling(key, known)) {
        faults.add(Rule::UnknownField, node.at, format!("there is no field `{key}`; write `{meant}`"));
    } else {
        let message = format!(
            "asrs does not know the field `{key}`, and has not checked it. Unless it is new to the language, the \
             compiler will refuse it; the known fields here are {expected}"
        );
        faults.add(Rule::UnrecognizedField, node.at, message);
        faults.leave_unjudged(node.at.line..=node.last_line());
    }
}

/// Whether a key is one slip of the finger from a known one. Short words are too often near each other to tell.
fn is_misspelling(key: &str, known: &str) -> bool {
    let most_slips = usize::from(known.len() > 5);
    strsim::osa_distance(&key.to_lowercase(), known) <= most_slips
}

/// The fields of a block, once the statements and repeats among them are reported.
fn entries<'a>(block: &'a Node<'a>, faults: &mut Faults) -> impl Iterator<Item = (&'a str, &'a Node<'a>)> + use<'a> {
    let mut seen = HashMap::new();
    let is_tool = block.expr().is_some();
    for node in &block.children {
        match node.line {
            Line::Broken | Line::Empty | Line::Field { value: Value::Broken, .. } => {}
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
        Typed(_) => (has_type(node), "a type"),
        Tool => {
            (matches!(shape, Some(Shape::Reference(_))), "a reference such as `@actions.name` or `@utils.transition`")
        }
        Anything => (true, ""),
        Misplaced(place) => return faults.add(Rule::UnknownField, node.at, format!("`{key}` belongs {place}")),
    };
    if !fits && !matches!(value, Some(Value::Broken)) {
        faults.add(Rule::InvalidValue, node.at, format!("`{key}` takes {wanted}"));
    }
    if is_block && node.children.is_empty() && matches!(expected, Each(_)) && ["inputs", "outputs"].contains(&key) {
        faults.add(Rule::EmptyBlock, node.at, format!("`{key}` has no entries; add one, or remove the line"));
    }
    match expected {
        Words | Flag if shape.is_some() => statements::childless(node, faults),
        Words | Flag | Anything | Misplaced(_) => {}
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

/// A type stands after the colon or under `type`. An input that is bound to a variable has that variable's.
fn has_type(node: &Node<'_>) -> bool {
    let is_bound = node.expr().and_then(Expr::reference).is_some_and(|it| it.within("variables").is_some());
    node.declaration().is_some() || node.field("type").is_some() || is_bound
}
