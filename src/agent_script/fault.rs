//! Every rule, and the faults that rules find.

use super::position::Position;
use crate::judge::{Diagnostic, Severity};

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
    PlaceholderTarget "placeholder-action-target" Warning,
    Undescribed "action-missing-description" Info,
    ObjectWithoutSchema "object-type-missing-schema" Warning,
    SchemaOnPrimitive "complex-data-type-on-primitive" Warning,
    UnusedOutput "stored-output-unused" Info,
    UntestedResult "action-result-untested" Info,
    Unguarded "unguarded-sensitive-action" Warning,

    NoMetadata "bundle-metadata-missing" Warning,
    InvalidMetadata "bundle-metadata-invalid" Warning,
    NameMismatch "bundle-name-mismatch" Warning,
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

impl From<&ScriptFault> for Diagnostic {
    fn from(ScriptFault { at, rule, message }: &ScriptFault) -> Self {
        let code = rule.code().to_owned();
        Self { line: at.line, column: at.column, severity: rule.severity(), code, message: message.clone() }
    }
}

/// Collects what the parser and the rules find.
#[derive(Debug, Default)]
pub struct Faults(Vec<ScriptFault>);

impl Faults {
    pub fn add(&mut self, rule: Rule, at: Position, message: impl Into<String>) {
        self.0.push(ScriptFault { at, rule, message: message.into() });
    }

    /// In the order of the file.
    pub fn sorted(mut self) -> Vec<ScriptFault> {
        self.0.sort();
        self.0.dedup();
        self.0
    }
}
