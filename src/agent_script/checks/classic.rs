//! The checks of the six-category rubric. A level is written as points over the category's points.

use super::Scoring::{PanelLevel, RuleLevel};
use super::{AgentCheck, Levels, check};
use crate::agent_script::fault::Rule::*;
use crate::agent_script::questions;

const STRUCTURE: Levels = Levels {
    rules: &[
        (0.0, &[Syntax, MissingToken, MissingBlock, MissingSystem, UnknownField, DuplicateKey, MissingField]),
        (0.0, &[InvalidValue, InvalidName, UnknownType, InvalidVariable, SourceNamespace, UndefinedReference]),
        (0.0, &[UndefinedInPrompt, UndefinedAction]),
        (0.0, &[UnknownIdentifier, UnsupportedOperator, NestedIf, PromptInHook, MisplacedStatement]),
        (0.0, &[EmptyBlock, ConnectionField, UnpairedRoute, MessageVariable, RouterBefore, RouterAfter, RouterAction]),
        (5.0 / 20.0, &[MixedIndentation, UnknownBlock]),
        (15.0 / 20.0, &[UnevenIndentation, NotUtf8]),
    ],
    uncompiled: 1.0,
    question: Some(&questions::STRUCTURE_LEVEL),
};

const LOGIC: Levels = Levels {
    rules: &[(15.0 / 25.0, &[Unguarded]), (20.0 / 25.0, &[UntestedResult, ReadOnlyWritten])],
    uncompiled: 1.0,
    question: Some(&questions::LOGIC_LEVEL),
};

const RESOLUTION: Levels = Levels {
    rules: &[
        (5.0 / 20.0, &[ReadBeforeLoad]),
        (10.0 / 20.0, &[StatementInPrompt, Uninterpolated, UndefinedInPrompt]),
        (15.0 / 20.0, &[LateCheck, EmptyInstructions]),
    ],
    uncompiled: 1.0,
    question: Some(&questions::RESOLUTION_LEVEL),
};

const ARCHITECTURE: Levels = Levels {
    rules: &[
        (0.0, &[LoneStartAgent]),
        (9.0 / 15.0, &[Unreachable, TransitionCycle, DelegateLeaves]),
        (12.0 / 15.0, &[AfterTransition, SameDescription]),
    ],
    uncompiled: 1.0,
    question: Some(&questions::ARCHITECTURE_LEVEL),
};

const ACTIONS: Levels = Levels {
    rules: &[
        (0.0, &[InvalidTarget, UndefinedAction]),
        (2.0 / 10.0, &[UnknownInput, UnknownOutput, UnboundAgentInput, InputNeedsBinding, TypeMismatch]),
        (8.0 / 10.0, &[Undescribed, InputReadBack]),
    ],
    uncompiled: 1.0,
    question: Some(&questions::ACTION_LEVEL),
};

const DEPLOYMENT: Levels = Levels {
    rules: &[
        (2.0 / 10.0, &[NoMetadata]),
        (5.0 / 10.0, &[InvalidMetadata, NameMismatch, AgentUserRequired, NoAgentUser, PlaceholderUser, EmployeeUser]),
        (8.0 / 10.0, &[MissingLink, EmployeeMessaging, Deprecated, PlaceholderTarget, DefaultMismatch]),
        (8.0 / 10.0, &[ObjectWithoutSchema, SchemaOnPrimitive]),
    ],
    uncompiled: 5.0 / 10.0,
    question: None,
};

const fn judged(levels: &'static Levels, slug: &'static str, fix: &'static str) -> AgentCheck {
    let Some(question) = levels.question else { panic!("the category has no question") };
    check(question.id, slug, "The category is below its top level.", fix, PanelLevel(levels))
}

const fn ruled(id: &'static str, levels: &'static Levels, slug: &'static str, fix: &'static str) -> AgentCheck {
    check(id, slug, "The category is below its top level.", fix, RuleLevel(levels))
}

pub static CHECKS: &[AgentCheck] = &[
    ruled(
        "structure_rules",
        &STRUCTURE,
        "structure-faults",
        "Include every required block, and indent in one way throughout.",
    ),
    judged(&STRUCTURE, "unclear-structure", "Add the optional blocks that would make the agent clear."),
    ruled(
        "logic_rules",
        &LOGIC,
        "logic-gaps",
        "Guard each sensitive action with `available when`, and test the results that are stored.",
    ),
    judged(&LOGIC, "security-in-prose", "Move security from prompt text into guards."),
    ruled(
        "resolution_rules",
        &RESOLUTION,
        "resolution-faults",
        "Put checks and loads above the prompt text, and write values as `{!@variables.name}`.",
    ),
    judged(&RESOLUTION, "logic-in-prose", "Turn conditions in prose into branches under `->`."),
    ruled(
        "architecture_rules",
        &ARCHITECTURE,
        "architecture-faults",
        "Give each concern a subagent of its own, and a transition that leads to it.",
    )
    .noting(|agent, evidence| evidence.summary += &format!(" {}", agent.analysis.escalation())),
    judged(
        &ARCHITECTURE,
        "blurred-subagents",
        "Split broad subagents, merge overlapping ones, and offer escalation where it is needed.",
    ),
    ruled("actions_rules", &ACTIONS, "action-faults", "Describe each action, and give each binding the declared type."),
    judged(&ACTIONS, "unsuitable-actions", "Choose the protocol that suits each action, and handle its failure."),
    ruled(
        "deployment_rules",
        &DEPLOYMENT,
        "not-deployable",
        "Complete the bundle's metadata and user, and clear the errors and warnings.",
    ),
];
