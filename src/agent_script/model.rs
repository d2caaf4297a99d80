//! An agent as the rules see it: its declarations, and every line with its surroundings.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::syntax::{Expr, Line, Node, Reference, Value};
use crate::agent_script::position::Position;

/// The kinds of block that a conversation can be in.
pub const SUBAGENT_KINDS: &[&str] = &["start_agent", "subagent", "topic", "connected_subagent"];

pub type Named<'a> = IndexMap<&'a str, &'a Node<'a>>;

/// A parsed file, indexed for the rules.
pub struct Script<'a> {
    pub file: &'a Node<'a>,
    pub variables: IndexMap<&'a str, Variable<'a>>,
    pub subagents: Vec<Subagent<'a>>,
    /// Every line in a known block, in the order of the file.
    pub lines: Vec<ScopedLine<'a>>,
    by_name: HashMap<(&'a str, &'a str), usize>,
}

pub struct Variable<'a> {
    pub node: &'a Node<'a>,
    /// Indexes into [`Script::lines`].
    pub writes: Vec<usize>,
    pub reads: Vec<(Usage, Position)>,
    /// A condition or guard reads it.
    pub is_tested: bool,
    /// Something other than a prompt reads it.
    pub is_acted_on: bool,
}

pub struct Subagent<'a> {
    pub node: &'a Node<'a>,
    pub kind: &'a str,
    pub name: &'a str,
    /// The definitions under `actions`.
    pub actions: IndexMap<&'a str, Signature<'a>>,
    /// The names under `reasoning.actions`.
    pub tools: HashSet<&'a str>,
    /// The keys of its own fields and of those under `reasoning`.
    pub field_names: HashSet<&'a str>,
    /// What a connected subagent takes.
    pub signature: Signature<'a>,
}

pub struct Signature<'a> {
    pub node: &'a Node<'a>,
    pub inputs: Named<'a>,
    pub outputs: Named<'a>,
    /// The inputs that have no default and are not marked optional.
    pub required: Vec<&'a str>,
}

/// Which section of a subagent a line is in. The procedures are in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Before,
    Instructions,
    After,
    /// An entry of `reasoning.actions`, or a line under one.
    Tool,
    Other,
}

/// A line with its surroundings.
#[derive(Clone, Copy)]
pub struct ScopedLine<'a> {
    pub node: &'a Node<'a>,
    pub parent: &'a Node<'a>,
    /// The kind of the top-level block.
    pub block: &'a str,
    /// An index into [`Script::subagents`].
    pub subagent: Option<usize>,
    pub section: Section,
    pub in_branch: bool,
    /// Under a condition or an `available when`.
    pub guarded: bool,
    /// The nearest enclosing invocation, whose inputs and outputs are in scope.
    pub inside: Option<Reference<'a>>,
    /// What this line invokes, if it is a `run` or an entry of `reasoning.actions`.
    pub invokes: Option<&'a Expr<'a>>,
}

/// What an expression is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Condition,
    Input,
    /// The right side of a `set`.
    Stored,
    Written,
    Prompt,
    Invoked,
    Destination,
    /// A field's value.
    Setting,
}

impl Usage {
    /// Whether the runtime acts on the value, whatever the model does.
    pub fn is_deterministic(self) -> bool {
        self != Self::Prompt
    }
}

impl<'a> Script<'a> {
    pub fn new(file: &'a Node<'a>) -> Self {
        let variable = |(name, node)| {
            (name, Variable { node, writes: Vec::new(), reads: Vec::new(), is_tested: false, is_acted_on: false })
        };
        let variables = file.entries("variables").map(variable).collect();
        let mut agent = Self { file, variables, subagents: Vec::new(), lines: Vec::new(), by_name: HashMap::new() };
        for (kind, block) in file.fields() {
            let mut subagent = None;
            if SUBAGENT_KINDS.contains(&kind) {
                let found = Subagent::new(kind, block);
                subagent = Some(agent.subagents.len());
                agent.by_name.entry((kind, found.name)).or_insert(agent.subagents.len());
                agent.subagents.push(found);
            } else if !["system", "variables", "config", "access", "connection"].contains(&kind) {
                continue;
            }
            agent.walk(ScopedLine {
                node: block,
                parent: file,
                block: kind,
                subagent,
                section: Section::Other,
                in_branch: false,
                guarded: false,
                inside: None,
                invokes: None,
            });
        }
        agent.trace_variables();
        agent
    }

    fn walk(&mut self, scoped: ScopedLine<'a>) {
        self.lines.push(scoped);
        let branches = matches!(scoped.node.line, Line::If(_) | Line::ElseIf(_) | Line::Else);
        let in_reasoning = scoped.parent.key() == Some("reasoning");
        let lists_tools = in_reasoning && scoped.node.key() == Some("actions");
        for node in &scoped.node.children {
            let section = match (scoped.node.key(), node.key()) {
                _ if scoped.section != Section::Other || scoped.subagent.is_none() => scoped.section,
                _ if lists_tools => Section::Tool,
                (_, Some("before_reasoning")) => Section::Before,
                (_, Some("after_reasoning" | "after_response")) => Section::After,
                (Some("reasoning"), Some("instructions")) => Section::Instructions,
                _ => Section::Other,
            };
            let invokes = match &node.line {
                Line::Run(action) => Some(action),
                _ => node.expr().filter(|_| lists_tools),
            };
            let gated = node.children.iter().any(|clause| matches!(clause.line, Line::AvailableWhen(_)));
            self.walk(ScopedLine {
                node,
                parent: scoped.node,
                block: scoped.block,
                subagent: scoped.subagent,
                section,
                in_branch: scoped.in_branch || branches,
                guarded: scoped.guarded || branches || gated,
                inside: scoped.callee().or(scoped.inside),
                invokes,
            });
        }
    }

    fn trace_variables(&mut self) {
        for (index, scoped) in self.lines.iter().enumerate() {
            let written = scoped.written();
            if let Some(variable) = written.and_then(|name| self.variables.get_mut(name)) {
                variable.writes.push(index);
            }
            for (usage, expr) in scoped.expressions().filter(|(usage, _)| *usage != Usage::Written) {
                // A counter that only feeds itself has no reader.
                for name in expr.mentions("variables").filter(|name| Some(*name) != written) {
                    self.variables.entry(name).and_modify(|variable| variable.read(usage, expr.at));
                }
            }
            // The official linter does not look inside quoted text, but its author meant a use.
            for inserted in scoped.node.quoted().into_iter().flat_map(|text| text.split("{!@variables.").skip(1)) {
                let name = inserted.split(['}', '.', ' ']).next().unwrap_or_default();
                self.variables.entry(name).and_modify(|variable| variable.read(Usage::Prompt, scoped.node.at));
            }
        }
    }

    /// The subagent that a reference names. Both `@topic` and `@subagent` can name the `start_agent`.
    pub fn resolve(&self, reference: Reference<'a>) -> Option<usize> {
        let start = || self.by_name.get(&("start_agent", reference.name));
        let fallback = || start().filter(|_| ["topic", "subagent"].contains(&reference.namespace));
        self.by_name.get(&(reference.namespace, reference.name)).or_else(fallback).copied()
    }

    /// The inputs and outputs of what `callee` names, as seen from `scoped`.
    pub fn signature(&self, scoped: &ScopedLine<'a>, callee: Reference<'a>) -> Option<&Signature<'a>> {
        match callee.namespace {
            "actions" => self.subagents[scoped.subagent?].actions.get(callee.name),
            "connected_subagent" => Some(&self.subagents[self.resolve(callee)?].signature),
            _ => None,
        }
    }

    pub fn start(&self) -> Option<usize> {
        self.subagents.iter().position(|subagent| subagent.kind == "start_agent")
    }

    pub fn config(&self, key: &str) -> Option<&'a Node<'a>> {
        self.file.field("config")?.field(key)
    }

    /// An agent that states no type is deployed as a service agent.
    pub fn is_service(&self) -> bool {
        self.config("agent_type").and_then(Node::quoted).is_none_or(|kind| kind.ends_with("ServiceAgent"))
    }

    pub fn is_employee(&self) -> bool {
        self.config("agent_type").and_then(Node::quoted) == Some("AgentforceEmployeeAgent")
    }
}

impl Variable<'_> {
    pub fn modifier(&self) -> Option<&str> {
        self.node.declaration()?.modifier
    }

    /// Whether the caller of the agent's API writes and reads it.
    pub fn is_external(&self) -> bool {
        self.node.field("visibility").and_then(Node::quoted).is_some_and(|to| to.eq_ignore_ascii_case("external"))
    }

    fn read(&mut self, usage: Usage, at: Position) {
        self.reads.push((usage, at));
        self.is_tested |= usage == Usage::Condition;
        self.is_acted_on |= usage.is_deterministic();
    }
}

impl<'a> Subagent<'a> {
    fn new(kind: &'a str, node: &'a Node<'a>) -> Self {
        let name = if let Line::Field { name: Some(name), .. } = node.line { name } else { "" };
        let actions = node.entries("actions").map(|(name, action)| (name, Signature::new(action))).collect();
        let tools =
            node.entries("reasoning").filter(|(key, _)| *key == "actions").flat_map(|(_, tools)| tools.fields());
        Self {
            node,
            kind,
            name,
            actions,
            tools: tools.map(|(name, _)| name).collect(),
            field_names: node.fields().chain(node.entries("reasoning")).map(|(key, _)| key).collect(),
            signature: Signature::new(node),
        }
    }
}

impl<'a> Signature<'a> {
    fn new(node: &'a Node<'a>) -> Self {
        let needs_value = |input: &Node| {
            let optional = input.field("is_required").and_then(Node::expr).is_some_and(|flag| flag.source == "False");
            !optional && input.declaration().is_some_and(|declaration| declaration.default.is_none())
        };
        let required = node.entries("inputs").filter(|(_, input)| needs_value(input)).map(|(name, _)| name).collect();
        Self { node, inputs: node.entries("inputs").collect(), outputs: node.entries("outputs").collect(), required }
    }
}

impl<'a> ScopedLine<'a> {
    pub fn callee(&self) -> Option<Reference<'a>> {
        self.invokes?.reference()
    }

    /// Whether this line invokes the named member of `@utils`.
    pub fn uses(&self, utility: &str) -> bool {
        self.callee().and_then(|callee| callee.within("utils")) == Some(utility)
    }

    /// The variable that this line gives a value.
    pub fn written(&self) -> Option<&'a str> {
        match &self.node.line {
            Line::Set { target, .. } | Line::Collect(target) => target.references.first()?.within("variables"),
            Line::With { input, .. } => (self.inside?.within("utils")? == "setVariables").then_some(*input),
            _ => None,
        }
    }

    /// The value that a `set` or `with` gives.
    pub fn assigned(&self) -> Option<&'a Expr<'a>> {
        if let Line::Set { value, .. } | Line::With { value, .. } = &self.node.line { Some(value) } else { None }
    }

    /// The variable in which this line stores an action's output.
    pub fn stored_output(&self) -> Option<&'a str> {
        self.assigned()?.mentions("outputs").next().and(self.written())
    }

    /// The expressions on this line.
    pub fn expressions(&self) -> impl Iterator<Item = (Usage, &'a Expr<'a>)> + use<'a> {
        let (first, second) = match &self.node.line {
            _ if self.invokes.is_some() => (self.invokes.map(|callee| (Usage::Invoked, callee)), None),
            Line::If(test) | Line::ElseIf(test) | Line::AvailableWhen(test) => (Some((Usage::Condition, test)), None),
            Line::Set { target, value } => (Some((Usage::Written, target)), Some((Usage::Stored, value))),
            Line::Collect(target) => (Some((Usage::Written, target)), None),
            Line::Transition(to) => (Some((Usage::Destination, to)), None),
            Line::With { value, .. } => (Some((Usage::Input, value)), None),
            Line::Field { value: Value::Expr(value), .. } => (Some((Usage::Setting, value)), None),
            Line::Field { value: Value::Declaration(declared), .. } => {
                (declared.default.as_ref().map(|default| (Usage::Setting, default)), None)
            }
            _ => (None, None),
        };
        let inserted = self.node.text().into_iter().flat_map(|text| &text.interpolations);
        first.into_iter().chain(second).chain(inserted.map(|expr| (Usage::Prompt, expr)))
    }
}
