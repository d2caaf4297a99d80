//! Whether each reference names something, of the kind that its place needs.

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{SUBAGENT_KINDS, ScopedLine, Script, Section, Usage};
use crate::agent_script::syntax::{Expr, Line, Reference};

const UTILITIES: &[&str] = &["transition", "setVariables", "escalate", "end_session"];

/// Where a linked variable can come from.
pub const SESSION_OBJECTS: &[&str] = &["MessagingSession", "MessagingEndUser", "VoiceCall"];

/// Namespaces whose members the platform defines.
const PLATFORM: &[&str] =
    &["system_variables", "knowledge", "config", "system", "language", "access", "context", "connection", "modality"];

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    for scoped in &agent.lines {
        // A variable's source has a rule of its own.
        for (usage, expr) in scoped.expressions().filter(|_| scoped.node.key() != Some("source")) {
            for reference in &expr.references {
                if let Err(cause) = resolve(agent, scoped, usage, *reference) {
                    let rule = match usage {
                        Usage::Stored if reference.namespace == "inputs" => Rule::InputReadBack,
                        Usage::Prompt => Rule::UndefinedInPrompt,
                        Usage::Invoked if reference.namespace == "actions" => Rule::UndefinedAction,
                        _ => Rule::UndefinedReference,
                    };
                    faults.add(rule, reference.at, format!("`{reference}` {cause}"));
                }
            }
            check_usage(usage, expr, faults);
        }
        if let Line::Item(Some(value)) = &scoped.node.line {
            check_bare_words(value, faults);
        }
    }
}

fn resolve<'a>(
    agent: &Script<'a>,
    scoped: &ScopedLine<'a>,
    usage: Usage,
    reference: Reference<'a>,
) -> Result<(), String> {
    let Reference { namespace, name, .. } = reference;
    let (defined, cause) = match namespace {
        "variables" => (agent.variables.contains_key(name), "is not declared under `variables`"),
        "utils" => (UTILITIES.contains(&name), "is none of transition, setVariables, escalate and end_session"),
        "actions" => {
            let Some(owner) = scoped.subagent.map(|index| &agent.subagents[index]) else {
                return Err("can be named only inside a subagent".into());
            };
            let binds_tool = usage == Usage::Invoked && scoped.section == Section::Tool;
            let defined = owner.actions.contains_key(name) || !binds_tool && owner.tools.contains(name);
            (defined, "is not defined under this subagent's `actions`")
        }
        "inputs" | "response_formats" | "response_actions" if scoped.block == "connection" => return Ok(()),
        "inputs" => (false, "is not available once the action has run; keep the value in a variable"),
        _ if SUBAGENT_KINDS.contains(&namespace) => {
            let as_kind = |namespace| agent.resolve(Reference { namespace, ..reference }).is_some();
            return match SUBAGENT_KINDS.iter().find(|kind| as_kind(kind)) {
                _ if as_kind(namespace) => Ok(()),
                Some(kind) => Err(format!("is declared as a `{kind}`; write `@{kind}.{name}`")),
                None => Err(format!("names no `{namespace}` block")),
            };
        }
        // A field that we do not know may define things of its own.
        _ if scoped.subagent.is_some_and(|index| agent.subagents[index].field_names.contains(namespace)) => {
            return Ok(());
        }
        // Outputs are checked with their actions.
        _ => (
            namespace == "outputs" || PLATFORM.contains(&namespace) || SESSION_OBJECTS.contains(&namespace),
            "is in no known namespace",
        ),
    };
    if defined { Ok(()) } else { Err(cause.into()) }
}

fn check_usage(usage: Usage, expr: &Expr<'_>, faults: &mut Faults) {
    let namespace = expr.reference().map(|reference| reference.namespace);
    match usage {
        Usage::Setting | Usage::Invoked => {}
        Usage::Destination if !namespace.is_some_and(|namespace| SUBAGENT_KINDS.contains(&namespace)) => {
            faults.add(Rule::InvalidValue, expr.at, "a transition goes to a subagent, such as `@subagent.name`");
        }
        Usage::Written if expr.mentions("variables").next().is_none() => {
            faults.add(Rule::InvalidValue, expr.at, "only a variable, such as `@variables.name`, can be given a value");
        }
        _ => check_bare_words(expr, faults),
    }
}

fn check_bare_words(expr: &Expr<'_>, faults: &mut Faults) {
    for (at, name) in &expr.names {
        let hint = match name.to_ascii_lowercase().as_str() {
            "true" => "write `True`",
            "false" => "write `False`",
            "none" | "null" => "write `None`",
            _ => "quote a string, or write `@variables.name`",
        };
        faults.add(Rule::UnknownIdentifier, *at, format!("`{name}` has no meaning here; {hint}"));
    }
}
