//! Which blocks and fields the language has, and what each holds.

use self::FieldKind::*;

/// What a field holds.
#[derive(Clone, Copy)]
pub enum FieldKind {
    Words,
    Flag,
    /// Whatever is written, because the platform defines its contents.
    Anything,
    Statements,
    Fields(Schema),
    /// Entries that the author names.
    Each(&'static FieldKind),
    /// A type, then fields.
    Typed(Schema),
    /// A reference, then fields and clauses.
    Tool,
    /// A field of another block, which the compiler refuses here. The text says where it belongs.
    Misplaced(&'static str),
}

/// Each row names fields, separated by spaces, and what they hold.
pub type Schema = &'static [(&'static str, FieldKind)];

pub const FILE: Schema = &[
    ("system", Fields(SYSTEM)),
    ("config", Fields(CONFIG)),
    ("access", Fields(&[("default_agent_user sharing_policy verified_customer_record_access", Anything)])),
    ("variables", Each(&Typed(VARIABLE))),
    (
        "language",
        Fields(&[
            ("default_locale", Words),
            ("additional_locales", Anything),
            ("all_additional_locales adaptive", Flag),
        ]),
    ),
    ("knowledge", Fields(&[("citations_url rag_feature_config_id", Words), ("citations_enabled", Flag)])),
    ("model_config", MODEL),
    ("context modality", Anything),
    ("connection", Fields(CONNECTION)),
    ("start_agent subagent topic", Fields(SUBAGENT)),
    ("connected_subagent", Fields(CONNECTED)),
];
const SYSTEM: Schema = &[
    ("instructions", Words),
    ("messages", Fields(&[("welcome error", Words)])),
    ("recommended_prompts", Anything),
    ("welcome error", Misplaced("under `messages`")),
];
const CONFIG: Schema = &[
    ("developer_name agent_name agent_label agent_type agent_id agent_description agent_template", Words),
    ("description company role planner_type outbound_flow user_locale", Words),
    ("enable_enhanced_event_logs debug", Flag),
    ("default_agent_user agent_version max_tokens temperature runtime file_upload", Anything),
];
const VARIABLE: Schema = &[
    ("description label visibility", Words),
    ("source type", Anything),
    ("is_required is_displayable is_used_by_planner", Flag),
];
const MODEL: FieldKind = Fields(&[("model", Words), ("params", Anything)]);
const CONNECTION: Schema = &[
    ("label description source escalation_message outbound_route_type outbound_route_name", Words),
    ("adaptive_response_allowed", Flag),
    ("inputs", PARAMETERS),
    ("instructions additional_system_instructions reasoning response_actions response_formats", Anything),
];
const SUBAGENT: Schema = &[
    ("label description source schema", Words),
    ("system", Fields(SYSTEM)),
    ("actions", Each(&Fields(ACTION))),
    ("before_reasoning after_reasoning", Statements),
    ("reasoning", Fields(REASONING)),
    ("model_config", MODEL),
    ("access parameters on_init on_exit", Anything),
    ("instructions", Misplaced("under `reasoning` or `system`")),
    ("variables", Misplaced("at the top level")),
];
const REASONING: Schema = &[
    ("instructions", Statements),
    ("actions", Each(&Tool)),
    ("before_reasoning after_reasoning", Misplaced("beside `reasoning`")),
];
const CONNECTED: Schema = &[
    ("target label description loading_text", Words),
    ("delegate_escalation", Flag),
    ("inputs", PARAMETERS),
    ("after_response", Statements),
];
const ACTION: Schema = &[
    ("description label target source progress_indicator_message", Words),
    ("require_user_confirmation include_in_progress_indicator", Flag),
    ("inputs outputs", PARAMETERS),
];
const PARAMETERS: FieldKind = Each(&Typed(&[
    ("description label complex_data_type_name developer_name schema", Words),
    ("is_required is_user_input is_displayable is_used_by_planner filter_from_agent", Flag),
    ("type", Anything),
]));
pub const TOOL: Schema = &[
    ("description label", Words),
    ("target inputs outputs", Misplaced("in the definition under the subagent's `actions`")),
];
