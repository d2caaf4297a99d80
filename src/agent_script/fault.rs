//! Every rule, and the faults that rules find.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::position::Position;
use crate::judge::Severity;

macro_rules! rules {
    ($($rule:ident $code:literal $severity:ident,)*) => {
        /// A thing that can be wrong with an agent. Rules that the official linter does not tell
        /// apart share its code. An error is something that stops the agent from compiling.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            pub fn code(self) -> &'static str {
                match self {
                    $(Self::$rule => $code,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$rule => Severity::$severity,)*
                }
            }
        }
    };
}

rules! {
    Syntax "syntax-error" Error,
    MissingToken "missing-token" Error,
    NotUtf8 "invalid-encoding" Warning,
    MixedIndentation "mixed-indentation" Warning,
    UnevenIndentation "inconsistent-indentation" Info,

    MissingBlock "missing-required-block" Error,
    MissingSystem "missing-system-block" Warning,
    UnknownBlock "unknown-block" Error,
    UnknownField "unknown-field" Error,
    UnrecognizedField "unrecognized-field" Warning,
    EmptyBlock "empty-block" Error,
    DuplicateKey "duplicate-key" Error,
    MissingField "missing-required-field" Error,
    InvalidValue "invalid-value" Error,
    InvalidName "invalid-name" Error,
    Deprecated "deprecated-field" Warning,
    UnknownType "unknown-type" Error,
    InvalidVariable "invalid-variable" Error,
    SourceNamespace "constraint-allowed-namespaces" Error,
    DefaultMismatch "variable-default-type-mismatch" Warning,

    UndefinedReference "undefined-reference" Error,
    UndefinedInPrompt "undefined-reference" Error,
    UndefinedAction "undefined-reference" Error,
    InputReadBack "input-read-back" Warning,
    UnknownIdentifier "unknown-identifier" Error,
    UnsupportedOperator "unsupported-operator" Error,
    NestedIf "unsupported-nested-if" Error,
    PromptInHook "template-in-deterministic-procedure" Error,
    MisplacedStatement "misplaced-statement" Error,

    EmptyInstructions "empty-instructions" Warning,
    Uninterpolated "instruction-template-syntax" Info,
    StatementInPrompt "statement-in-prompt" Warning,
    ReadBeforeLoad "interpolated-before-load" Warning,
    LateCheck "late-post-action-check" Info,

    UnusedVariable "unused-variable" Info,
    UnusedLink "unused-variable" Info,
    NeverWritten "variable-never-written" Warning,
    NeverRead "variable-never-read" Info,
    PromptOnly "variable-only-in-prompts" Info,
    DuplicateState "duplicate-state" Warning,
    GateNeverReset "gate-never-reset" Info,
    ReadOnlyWritten "read-only-variable-assigned" Warning,

    Unreachable "unreachable-subagent" Warning,
    AfterTransition "unreachable-code" Warning,
    TransitionCycle "transition-cycle" Warning,
    SameDescription "duplicate-description" Warning,
    DelegateLeaves "delegate-transitions-away" Warning,
    LoneStartAgent "single-subagent" Info,

    UnknownInput "action-unknown-input" Error,
    UnknownOutput "action-unknown-output" Error,
    UndefinedOutput "undefined-reference" Error,
    UnboundInput "action-missing-input" Info,
    UnboundAgentInput "action-missing-input" Error,
    InputNeedsBinding "bound-input-required" Error,
    TypeMismatch "type-mismatch" Warning,
    InvalidTarget "invalid-action-target" Error,
    UnrecognizedScheme "unrecognized-target-scheme" Warning,
    PlaceholderTarget "placeholder-action-target" Warning,
    Undescribed "action-missing-description" Info,
    ObjectWithoutSchema "object-type-missing-schema" Warning,
    SchemaOnPrimitive "complex-data-type-on-primitive" Warning,
    UnusedOutput "stored-output-unused" Info,
    UntestedResult "action-result-untested" Info,
    Unguarded "unguarded-sensitive-action" Warning,

    RouterBefore "hyperclassifier-before-reasoning" Error,
    RouterAfter "hyperclassifier-after-reasoning" Error,
    RouterAction "hyperclassifier-non-transition" Error,
    ConnectionField "connection-disallowed-field" Error,
    UnpairedRoute "connection-missing-paired-field" Error,
    MessageVariable "system-message-mutable-variable" Error,

    NoMetadata "bundle-metadata-missing" Warning,
    InvalidMetadata "bundle-metadata-invalid" Warning,
    NameMismatch "bundle-name-mismatch" Warning,
    AgentUserRequired "config-missing-default-agent-user" Error,
    NoAgentUser "agent-user-missing" Warning,
    PlaceholderUser "agent-user-placeholder" Warning,
    EmployeeUser "employee-agent-user" Warning,
    MissingLink "service-variable-missing" Warning,
    EmployeeMessaging "employee-agent-messaging" Warning,
}

/// A rule that is broken at one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptFault {
    pub at: Position,
    pub rule: Rule,
    pub message: String,
}

/// Collects what the parser and the rules find.
#[derive(Debug, Default)]
pub struct Faults {
    found: Vec<ScriptFault>,
    /// The first and last lines of each field that we do not know.
    unrecognized: BTreeMap<u32, u32>,
}

impl Faults {
    pub fn add(&mut self, rule: Rule, at: Position, message: impl Into<String>) {
        self.found.push(ScriptFault { at, rule, message: message.into() });
    }

    /// Marks the lines of a field that we do not know. Only their syntax can be judged.
    pub fn leave_unjudged(&mut self, lines: RangeInclusive<u32>) {
        self.unrecognized.insert(*lines.start(), *lines.end());
    }

    /// In the order of the file.
    pub fn sorted(self) -> Vec<ScriptFault> {
        let Self { mut found, unrecognized } = self;
        let is_unjudged = |line: u32| unrecognized.range(..=line).next_back().is_some_and(|(_, last)| line <= *last);
        found.retain(|fault| {
            matches!(fault.rule, Rule::Syntax | Rule::MissingToken | Rule::UnrecognizedField)
                || !is_unjudged(fault.at.line)
        });
        found.sort();
        found.dedup();
        found
    }
}
