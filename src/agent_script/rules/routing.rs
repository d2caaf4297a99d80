//! The graph of transitions and delegations.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::{ScopedLine, Script, Section};
use crate::agent_script::syntax::Line;

struct Edge<'s, 'a> {
    to: usize,
    scoped: &'s ScopedLine<'a>,
}

impl Edge<'_, '_> {
    fn is_delegation(&self) -> bool {
        self.scoped.invokes.is_some()
    }
}

/// The edges that leave each subagent.
fn graph<'s, 'a>(agent: &'s Script<'a>) -> Vec<Vec<Edge<'s, 'a>>> {
    let mut graph: Vec<_> = agent.subagents.iter().map(|_| Vec::new()).collect();
    for scoped in &agent.lines {
        let named = if let Line::Transition(to) = &scoped.node.line { to.reference() } else { scoped.callee() };
        if let Some((from, to)) = scoped.subagent.zip(named.and_then(|reference| agent.resolve(reference))) {
            graph[from].push(Edge { to, scoped });
        }
    }
    graph
}

/// The subagents that a conversation can get to.
fn reachable(agent: &Script<'_>, graph: &[Vec<Edge<'_, '_>>]) -> HashSet<usize> {
    let mut reached = HashSet::new();
    let mut waiting = Vec::from_iter(agent.start());
    while let Some(index) = waiting.pop() {
        if reached.insert(index) {
            waiting.extend(graph[index].iter().map(|edge| edge.to));
        }
    }
    reached
}

/// The first line at which a conversation can be handed to a person.
pub fn escalation(agent: &Script<'_>) -> Option<u32> {
    let reached = reachable(agent, &graph(agent));
    let offers = |scoped: &&ScopedLine<'_>| {
        scoped.uses("escalate") && scoped.subagent.is_some_and(|index| reached.contains(&index))
    };
    agent.lines.iter().find(offers).map(|scoped| scoped.node.at.line)
}

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    let graph = graph(agent);
    let reached = reachable(agent, &graph);
    let mut descriptions = HashMap::new();
    for (index, subagent) in agent.subagents.iter().enumerate() {
        if !reached.is_empty() && !reached.contains(&index) {
            faults.add(
                Rule::Unreachable,
                subagent.node.at,
                format!("no path leads from `start_agent` to `{}`", subagent.name),
            );
        }
        let Some(description) = subagent.node.field("description") else { continue };
        let words = description.words().flat_map(|(_, words)| words.split_whitespace()).join(" ").to_lowercase();
        if let Some(twin) = descriptions.insert(words, subagent.name) {
            faults.add(
                Rule::SameDescription,
                description.at,
                format!("a router cannot tell this description from that of `{twin}`"),
            );
        }
    }
    // A subagent that nothing leads to separates nothing.
    if let Some(start) = agent.start().filter(|_| reached.len() == 1) {
        faults.add(
            Rule::LoneStartAgent,
            agent.subagents[start].node.at,
            "all the work is done in `start_agent`, which suits only a narrow agent",
        );
    }
    for scoped in agent.lines.iter().filter(|scoped| scoped.section < Section::Tool) {
        let mut rest = scoped.node.children.iter().skip_while(|node| !matches!(node.line, Line::Transition(_)));
        if let Some((transition, dead)) = rest.next_tuple() {
            faults.add(
                Rule::AfterTransition,
                dead.at,
                format!("this never runs, because line {} always leaves", transition.at.line),
            );
        }
    }
    check_cycles(agent, &graph, faults);
    check_delegates(agent, &graph, faults);
}

fn check_cycles(agent: &Script<'_>, graph: &[Vec<Edge<'_, '_>>], faults: &mut Faults) {
    let forced =
        |edge: &&Edge<'_, '_>| !edge.is_delegation() && !edge.scoped.in_branch && edge.scoped.section < Section::Tool;
    let mut exits: Vec<_> =
        graph.iter().map(|edges| edges.iter().filter(forced).min_by_key(|edge| edge.scoped.section)).collect();
    for first in 0..exits.len() {
        // Each exit is taken once, so a cycle is reported once.
        let mut path = Vec::new();
        let mut here = first;
        while let Some(exit) = exits[here].take() {
            path.push((here, exit));
            here = exit.to;
        }
        if let Some(entry) = path.iter().position(|(from, _)| *from == here) {
            let names =
                path[entry..].iter().map(|(from, _)| *from).chain([here]).map(|index| agent.subagents[index].name);
            let message = format!("these transitions never stop: {}", itertools::join(names, " → "));
            faults.add(Rule::TransitionCycle, path[entry].1.scoped.node.at, message);
        }
    }
}

fn check_delegates(agent: &Script<'_>, graph: &[Vec<Edge<'_, '_>>], faults: &mut Faults) {
    let delegations = graph.iter().flatten().filter(|edge| edge.is_delegation());
    for (delegate, callers) in
        delegations.map(|edge| (edge.to, edge.scoped.subagent)).into_grouping_map().collect::<HashSet<_>>()
    {
        for edge in graph[delegate].iter().filter(|edge| !edge.is_delegation() && !callers.contains(&Some(edge.to))) {
            let name = agent.subagents[delegate].name;
            faults.add(
                Rule::DelegateLeaves,
                edge.scoped.node.at,
                format!("`{name}` is delegated to, but this transition never returns to its caller"),
            );
        }
    }
}
