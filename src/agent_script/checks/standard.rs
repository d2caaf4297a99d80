//! The checks of the seven-category rubric.

use super::Scoring::{Ask, Deduct, Safety};
use super::{AgentCheck, check};
use crate::agent_script::fault::Rule::*;
use crate::agent_script::questions::{self, Question};

const fn asked(question: &'static Question, slug: &'static str, fix: &'static str) -> AgentCheck {
    check(question.id, slug, "The panel found a fault.", fix, Ask(question))
}

pub static CHECKS: &[AgentCheck] = &[
    check(
        "syntax",
        "untidy-layout",
        "The indentation or encoding is irregular.",
        "Save as UTF-8, and indent in one way throughout.",
        Deduct(&[(1.0, &[Syntax, MissingToken]), (0.25, &[NotUtf8, MixedIndentation]), (0.1, &[UnevenIndentation])]),
    ),
    check(
        "blocks_and_fields",
        "incomplete-structure",
        "A block is missing or a default has the wrong type.",
        "Add a `system` block, and give each default its variable's type.",
        Deduct(&[
            (1.0, &[MissingBlock, MissingSystem, UnknownBlock, UnknownField, DuplicateKey, MissingField, InvalidValue]),
            (
                1.0,
                &[
                    InvalidName,
                    UnknownType,
                    InvalidVariable,
                    SourceNamespace,
                    EmptyBlock,
                    ConnectionField,
                    UnpairedRoute,
                ],
            ),
            (0.25, &[DefaultMismatch]),
        ]),
    ),
    check(
        "references",
        "unresolved-references",
        "A reference names nothing.",
        "Declare what each reference names.",
        Deduct(&[(1.0, &[UndefinedReference, UndefinedInPrompt, UndefinedAction, UnknownIdentifier, MessageVariable])]),
    ),
    check(
        "statements",
        "unsupported-statements",
        "A statement cannot stand where it is.",
        "Flatten nested conditions, and keep prompt text out of hooks.",
        Deduct(&[
            (1.0, &[NestedIf, PromptInHook, MisplacedStatement, UnsupportedOperator]),
            (1.0, &[RouterBefore, RouterAfter, RouterAction]),
        ]),
    ),
    check(
        "safety_review",
        "safety-warnings",
        "The safety review gave warnings.",
        "Address each warning of the safety review.",
        Safety,
    ),
    check(
        "instruction_text",
        "instruction-faults",
        "The model does not get the text that was meant.",
        "Fill in empty instructions, write values as `{!@variables.name}`, and load them before showing them.",
        Deduct(&[(0.5, &[EmptyInstructions, StatementInPrompt, ReadBeforeLoad]), (0.2, &[Uninterpolated])]),
    ),
    asked(&questions::ONE_OUTCOME, "conflicting-outcomes", "Give each branch one next step."),
    asked(&questions::CONSISTENCY, "conflicting-instructions", "Make the global and local instructions agree."),
    asked(&questions::CONCRETENESS, "vague-instructions", "Say what to do, with the facts needed to do it."),
    asked(
        &questions::REPAIR,
        "brittle-conversation",
        "Say what happens on a correction, a cancellation and a failure.",
    ),
    check(
        "live_variables",
        "dead-state",
        "A variable lacks a writer or a deterministic reader.",
        "Remove each variable that no condition or action needs, and give the others a writer.",
        Deduct(&[(0.4, &[NeverWritten, ReadOnlyWritten]), (0.2, &[UnusedVariable, NeverRead]), (0.1, &[PromptOnly])]),
    )
    .noting(|agent, evidence| {
        evidence.sources.extend(agent.analysis.state.iter().map(|(line, facts)| agent.cite(Some(*line), facts)));
    }),
    check(
        "distinct_state",
        "redundant-state",
        "Variables repeat each other, or a gate never closes.",
        "Merge variables that always agree, and reset each gate when its cause ends.",
        Deduct(&[(0.5, &[DuplicateState]), (0.25, &[GateNeverReset])]),
    ),
    asked(
        &questions::JUSTIFIED_CONTROLS,
        "unjustified-state",
        "Remove the state that the conversation's history already holds.",
    ),
    asked(&questions::LIFECYCLE, "stale-state", "Reset or overwrite state when the user corrects or cancels."),
    check(
        "reachability",
        "orphan-subagents",
        "No path leads to a subagent.",
        "Add a transition to each orphan, or remove it.",
        Deduct(&[(0.5, &[Unreachable])]),
    ),
    check(
        "transitions",
        "routing-faults",
        "A transition does not do what was meant.",
        "End each block with its transition, break cycles, and let delegates return.",
        Deduct(&[(1.0, &[TransitionCycle]), (0.5, &[AfterTransition, SameDescription, DelegateLeaves])]),
    ),
    asked(&questions::BOUNDARIES, "idle-boundaries", "Merge subagents that differ only in the stage of a dialogue."),
    asked(&questions::FRESH_INTENT, "trapped-intent", "Give each subagent a way out for a new request."),
    check(
        "action_bindings",
        "binding-faults",
        "An input or output is given the wrong type.",
        "Give each binding the declared type, and each object a schema.",
        Deduct(&[
            (1.0, &[UnknownInput, UnknownOutput, UnboundAgentInput, InputNeedsBinding]),
            (0.5, &[TypeMismatch, InputReadBack]),
            (0.1, &[ObjectWithoutSchema, SchemaOnPrimitive]),
        ]),
    ),
    check(
        "action_targets",
        "placeholder-targets",
        "An action has no real target.",
        "Point each action at a flow, class or other real target.",
        Deduct(&[(1.0, &[InvalidTarget, PlaceholderTarget])]),
    ),
    check(
        "stored_outputs",
        "idle-outputs",
        "An output is stored for no deterministic reader.",
        "Store only the outputs that a condition or a later action needs.",
        Deduct(&[(0.25, &[UnusedOutput])]),
    ),
    asked(&questions::GUARDS, "unguarded-consequences", "Put each consequential action behind `available when`."),
    asked(
        &questions::SLOT_FILLING,
        "misbound-inputs",
        "Use `...` for what the user says, and variables for what must be exact.",
    ),
    asked(&questions::EVIDENCE, "unfounded-claims", "Report success only in a branch that tests the action's output."),
    check(
        "agent_user",
        "wrong-agent-user",
        "The agent user is missing, a placeholder or not wanted.",
        "Give a service agent a real `default_agent_user` under `access`, and an employee agent none.",
        Deduct(&[(1.0, &[AgentUserRequired, NoAgentUser, PlaceholderUser, EmployeeUser])]),
    ),
    check(
        "bundle_name",
        "misnamed-bundle",
        "The agent's name is not its bundle's.",
        "Give the folder, the file and `developer_name` the same name.",
        Deduct(&[(1.0, &[NameMismatch])]),
    ),
    check(
        "bundle_metadata",
        "no-bundle-metadata",
        "The bundle's metadata is missing or wrong.",
        "Put NAME.bundle-meta.xml beside the file, with a `bundleType` of AGENT.",
        Deduct(&[(1.0, &[NoMetadata, InvalidMetadata])]),
    ),
    check(
        "messaging_variables",
        "wrong-messaging-set-up",
        "The messaging set-up does not suit the agent's type.",
        "Link EndUserId, RoutableId and ContactId in a service agent; leave messaging out of an employee agent.",
        Deduct(&[(1.0 / 3.0, &[MissingLink]), (0.5, &[EmployeeMessaging])]),
    )
    .noting(|agent, evidence| {
        evidence
            .summary
            .extend((!agent.analysis.is_service).then_some(" Only a service agent needs messaging variables."));
    }),
];
