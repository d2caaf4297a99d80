//! Which statements may stand where.

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{Script, Section};
use crate::agent_script::syntax::{Line, Node, Value};

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    for scoped in &agent.lines {
        let at = scoped.node.at;
        match &scoped.node.line {
            Line::If(_) if scoped.in_branch => {
                faults.add(Rule::NestedIf, at, "an `if` cannot stand inside another; join the conditions with `and`");
            }
            _ if matches!(scoped.section, Section::Before | Section::After)
                && scoped.node.text().is_some()
                && scoped.node.key() != Some("message") =>
            {
                faults.add(Rule::PromptInHook, at, "this hook runs without the model, so it cannot hold prompt text");
            }
            Line::With { .. }
                if scoped.inside.is_none()
                    && scoped.section < Section::Tool
                    && !matches!(scoped.parent.line, Line::Broken | Line::Run(_)) =>
            {
                faults.add(Rule::MisplacedStatement, at, "`with` must be indented under the action that it binds");
            }
            Line::AvailableWhen(_) if scoped.section < Section::Tool => {
                faults.add(
                    Rule::MisplacedStatement,
                    at,
                    "`available when` belongs under an entry of `reasoning.actions`",
                );
            }
            _ => {}
        }
        if scoped.uses("transition")
            && !scoped.node.children.iter().any(|clause| matches!(clause.line, Line::Transition(_)))
        {
            faults.add(Rule::MissingField, at, "`@utils.transition` needs `to` and a subagent");
        }
    }
}

/// The body of a hook, of instructions or of a branch.
pub fn procedure(owner: &Node<'_>, faults: &mut Faults) {
    let opens =
        matches!(owner.line, Line::If(_) | Line::ElseIf(_) | Line::Else | Line::Field { value: Value::Procedure, .. });
    if opens && owner.children.is_empty() {
        faults.add(Rule::Syntax, owner.at, "no statement is indented under this line");
    }
    for node in &owner.children {
        if matches!(&node.line, Line::Item(_) | Line::Field { .. }) && !matches!(node.value(), Some(Value::Broken)) {
            faults.add(Rule::Syntax, node.at, "expected a statement; prompt text begins with `|`");
        }
    }
    clauses(owner, faults);
}

/// The statements under a line.
pub fn clauses(owner: &Node<'_>, faults: &mut Faults) {
    let mut may_branch = false;
    for node in &owner.children {
        if matches!(node.line, Line::ElseIf(_) | Line::Else) && !may_branch {
            faults.add(Rule::Syntax, node.at, "`else` must follow an `if` at the same indentation");
        }
        may_branch = matches!(node.line, Line::If(_) | Line::ElseIf(_) | Line::Broken);
        match node.line {
            Line::If(_) | Line::ElseIf(_) | Line::Else | Line::Run(_) => procedure(node, faults),
            Line::Set { .. } | Line::With { .. } | Line::AvailableWhen(_) => childless(node, faults),
            Line::Collect(_) => {
                for (key, field) in node.fields().filter(|(key, _)| *key != "message") {
                    faults.add(Rule::UnknownField, field.at, format!("`collect` takes a `message`, and no `{key}`"));
                }
            }
            _ => {}
        }
    }
}

pub fn childless(node: &Node<'_>, faults: &mut Faults) {
    if let Some(child) = node.children.iter().find(|child| !matches!(child.line, Line::Broken)) {
        faults.add(Rule::Syntax, child.at, format!("nothing can be indented under line {}", node.at.line));
    }
}
