//! Action definitions, their bindings and their guards.

use std::collections::HashSet;

use itertools::Itertools;

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{ScopedLine, Script, Section, Signature, Usage};
use crate::agent_script::syntax::{Line, Node, Reference};

const SCHEMES: &str = "api apex apexRest auraEnabled cdpMlPrediction createCatalogItemRequest decisionTableAction \
    executeIntegrationProcedure expressionSet externalConnector externalService flow generatePromptResponse \
    integrationProcedureAction mcpTool namedQuery placeholder platformMcpTool prompt quickAction retriever \
    runExpressionSet serviceCatalog slack standardInvocableAction";

/// Schemes that authors try, and that the compiler refuses.
const REFUSED_SCHEMES: [&str; 2] = ["http", "https"];

/// Words in an action's name that suggest it moves money or destroys something.
const SENSITIVE: &[&str] = &["refund", "delete", "deletion", "charge", "cancel", "cancellation", "transfer"];
/// First words that mark an action as one that only looks.
const READING: &[&str] =
    &["get", "check", "find", "list", "look", "lookup", "search", "fetch", "calculate", "validate", "verify"];
/// Enough to show the fault, and a bound on the work for each invocation.
const MOST_NAMED: usize = 5;

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    for subagent in &agent.subagents {
        if subagent.kind == "connected_subagent" {
            check_target(subagent.node, "agent agentforce", faults);
            for name in &subagent.signature.required {
                let message = format!("bind `{name}` to a variable, as in `= @variables.name`");
                faults.add(Rule::InputNeedsBinding, subagent.signature.inputs[name].at, message);
            }
        }
        for (name, action) in &subagent.actions {
            check_target(action.node, SCHEMES, faults);
            if action.node.field("description").is_none_or(|it| it.words().all(|(_, words)| words.trim().is_empty())) {
                faults.add(Rule::Undescribed, action.node.at, format!("`{name}` has no description"));
            }
        }
    }
    for scoped in &agent.lines {
        if let Some((callee, signature)) =
            scoped.callee().and_then(|callee| Some((callee, agent.signature(scoped, callee)?)))
        {
            check_inputs(scoped, callee, signature, faults);
            check_guard(agent, scoped, callee, faults);
        }
        check_outputs(agent, scoped, faults);
    }
}

fn check_target(owner: &Node<'_>, schemes: &str, faults: &mut Faults) {
    let Some((at, uri)) = owner.field("target").and_then(|target| Some((target.at, target.quoted()?))) else { return };
    let is_among = |scheme: &str, known: &[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(scheme));
    let known = schemes.split(' ').collect_vec();
    match uri.split_once("://").filter(|(scheme, name)| !scheme.is_empty() && !name.is_empty()) {
        Some(("placeholder", _)) => faults.add(Rule::PlaceholderTarget, at, "the target is a placeholder"),
        Some((scheme, _)) if is_among(scheme, &known) => {}
        Some((scheme, _))
            if scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
                && !is_among(scheme, &REFUSED_SCHEMES) =>
        {
            let message = format!(
                "asrs does not know this target's scheme. Unless it is new to the language, the compiler will refuse \
                 it; the known schemes are {}",
                known.join(", ")
            );
            faults.add(Rule::UnrecognizedScheme, at, message);
        }
        _ => {
            let message = format!("a target is `scheme://name`, where the scheme is one of {}", known.join(", "));
            faults.add(Rule::InvalidTarget, at, message);
        }
    }
}

fn check_inputs(scoped: &ScopedLine<'_>, callee: Reference<'_>, signature: &Signature<'_>, faults: &mut Faults) {
    let mut bound = HashSet::new();
    for clause in &scoped.node.children {
        let Line::With { input, .. } = clause.line else { continue };
        bound.insert(input);
        if !signature.inputs.contains_key(input) {
            faults.add(Rule::UnknownInput, clause.at, format!("`{callee}` declares no input `{input}`"));
        }
    }
    let unbound = signature.required.iter().filter(|name| !bound.contains(*name)).take(MOST_NAMED).join("`, `");
    if !unbound.is_empty() {
        let rule = if callee.namespace == "actions" { Rule::UnboundInput } else { Rule::UnboundAgentInput };
        faults.add(rule, scoped.node.at, format!("no `with` binds `{unbound}`"));
    }
}

fn check_guard(agent: &Script<'_>, scoped: &ScopedLine<'_>, callee: Reference<'_>, faults: &mut Faults) {
    let spaced = callee.name.chars().tuple_windows().flat_map(|(before, letter)| {
        (before.is_lowercase() && letter.is_uppercase()).then_some('_').into_iter().chain([letter])
    });
    let name = callee.name.chars().take(1).chain(spaced).collect::<String>().to_lowercase();
    let reads = name.split('_').next().is_some_and(|verb| READING.contains(&verb));
    if !scoped.guarded && !reads && name.split('_').any(|word| SENSITIVE.contains(&word.trim_end_matches('s'))) {
        let guard = if scoped.section == Section::Tool { "`available when`" } else { "condition" };
        faults.add(
            Rule::Unguarded,
            scoped.node.at,
            format!("`{callee}` sounds consequential, and no {guard} guards it"),
        );
    }
    let stores =
        scoped.node.children.iter().filter_map(|clause| ScopedLine { node: clause, ..*scoped }.stored_output());
    let stored: Vec<_> = stores.filter_map(|name| agent.variables.get(name)).collect();
    if !stored.is_empty() && !stored.iter().any(|variable| variable.is_tested) {
        faults.add(Rule::UntestedResult, scoped.node.at, format!("no condition tests what `{callee}` returns"));
    }
}

fn check_outputs<'a>(agent: &Script<'a>, scoped: &ScopedLine<'a>, faults: &mut Faults) {
    if let (Line::With { input, .. }, Some(name)) = (&scoped.node.line, scoped.written())
        && !agent.variables.contains_key(name)
    {
        faults.add(Rule::UnknownInput, scoped.node.at, format!("`{input}` is not declared under `variables`"));
    }
    if let Some(name) =
        scoped.stored_output().filter(|name| agent.variables.get(name).is_some_and(|it| !it.is_acted_on))
    {
        faults.add(
            Rule::UnusedOutput,
            scoped.node.at,
            format!("no condition or input uses the output kept in `{name}`"),
        );
    }
    let Some((callee, signature)) = scoped.inside.and_then(|callee| Some((callee, agent.signature(scoped, callee)?)))
    else {
        return;
    };
    // The inputs of a follow-up `run` may come from the action before it.
    let read = scoped.expressions().filter(|(usage, _)| *usage != Usage::Input).flat_map(|(_, expr)| &expr.references);
    for output in read.filter(|it| {
        callee.namespace == "actions" && it.namespace == "outputs" && !signature.outputs.contains_key(it.name)
    }) {
        faults.add(Rule::UnknownOutput, output.at, format!("`{callee}` declares no output `{}`", output.name));
        if !signature.outputs.is_empty() {
            faults.add(Rule::UndefinedOutput, output.at, format!("`{output}` is not defined"));
        }
    }
}
