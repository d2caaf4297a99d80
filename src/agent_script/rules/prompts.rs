//! Whether the model gets the instructions that the author meant it to get.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{ScopedLine, Script, Section, Usage};
use crate::agent_script::position::Position;
use crate::agent_script::syntax::{Line, Node, Value};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\{!\s*)?@variables\.\w+").expect("a valid pattern"));
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:else )?if (?:not )?@\w+\..*:",
        r"run @actions\.\w+",
        r"set @variables\.\w+\s*=.*",
        r"transition to @\w+\.\w+",
    ];
    Regex::new(&format!(r"^(?:{})\s*$", forms.join("|"))).expect("a valid pattern")
});

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    for scoped in &agent.lines {
        let instructs = scoped.node.key() == Some("instructions");
        if instructs && is_blank(scoped.node) {
            faults.add(Rule::EmptyInstructions, scoped.node.at, "the instructions are empty");
        }
        if instructs || scoped.section == Section::Instructions {
            scoped.node.words().for_each(|(at, words)| check_plain_words(at, words, faults));
        }
    }
    for subagent in agent.subagents.iter().filter(|subagent| subagent.kind != "connected_subagent") {
        let acts = ["reasoning", "before_reasoning", "after_reasoning", "system"];
        if !acts.iter().filter_map(|key| subagent.node.field(key)).any(|section| !section.children.is_empty()) {
            faults.add(Rule::EmptyInstructions, subagent.node.at, format!("`{}` is told nothing", subagent.name));
        }
    }
    for lines in agent.lines.chunk_by(|a, b| a.subagent == b.subagent) {
        check_loads(lines, faults);
        check_late_branches(lines, faults);
    }
}

fn is_blank(node: &Node<'_>) -> bool {
    let holds_words = matches!(node.value(), Some(Value::Block | Value::Procedure)) || node.quoted().is_some();
    let plain = node.text().map_or(holds_words, |text| text.interpolations.is_empty());
    plain && node.words().all(|(_, words)| words.trim().is_empty()) && node.children.iter().all(is_blank)
}

fn check_plain_words(at: Position, words: &str, faults: &mut Faults) {
    if !words.contains('@') {
        return;
    }
    if STATEMENT.is_match(words) {
        faults.add(Rule::StatementInPrompt, at, "this is prompt text and will not run; make it a statement under `->`");
    } else if let Some(bare) = REFERENCE.find_iter(words).find(|found| found.as_str().starts_with('@')) {
        let message = format!("the model sees this name and not its value; write `{{!{}}}`", bare.as_str());
        faults.add(Rule::Uninterpolated, at.after(&words[..bare.start()]), message);
    }
}

/// Instructions are resolved from the top, so text above a `run` shows the value from before it.
fn check_loads(lines: &[ScopedLine<'_>], faults: &mut Faults) {
    let mut loaded: HashSet<_> =
        lines.iter().filter(|scoped| scoped.section == Section::Before).filter_map(ScopedLine::written).collect();
    let mut shown = HashMap::new();
    for scoped in lines.iter().filter(|scoped| scoped.section == Section::Instructions) {
        // Text in a branch may be meant for a later turn, once the value is there.
        for (_, expr) in scoped.expressions().filter(|(usage, _)| *usage == Usage::Prompt && !scoped.in_branch) {
            for name in expr.mentions("variables") {
                shown.entry(name).or_insert(expr.at);
            }
        }
        if let Some(name) = scoped.stored_output().filter(|name| loaded.insert(name))
            && let Some(at) = shown.get(name)
        {
            faults.add(
                Rule::ReadBeforeLoad,
                *at,
                format!("`{name}` is shown before line {} loads it", scoped.node.at.line),
            );
        }
    }
}

/// A branch that acts on a tool's result belongs above the text that asks for the tool.
fn check_late_branches(lines: &[ScopedLine<'_>], faults: &mut Faults) {
    let results: HashSet<_> =
        lines.iter().filter(|scoped| scoped.section == Section::Tool).filter_map(ScopedLine::stored_output).collect();
    let outermost = lines.iter().filter(|scoped| scoped.section == Section::Instructions && !scoped.in_branch);
    for scoped in outermost.skip_while(|scoped| !matches!(scoped.node.line, Line::Prompt(_))) {
        let Line::If(test) = &scoped.node.line else { continue };
        let tested = test.mentions("variables").filter(|name| results.contains(name)).unique().join("`, `");
        if !tested.is_empty()
            && scoped.node.children.iter().any(|body| matches!(body.line, Line::Transition(_) | Line::Run(_)))
        {
            faults.add(Rule::LateCheck, scoped.node.at, format!("move this check of `{tested}` above the prompt text"));
        }
    }
}
