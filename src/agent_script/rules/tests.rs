//! Each rule is silent on a sound agent, fires at the right line, and lowers the right category.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::*;
use crate::agent_script::fault::Rule::*;
use crate::agent_script::samples::*;

const PROMPT: &str = "| Choose the tool that fits the latest message.";
const LOAD: &str = "    before_reasoning:\n";
const SPARE: &str = "    ticket_id: mutable";
const STORE: &str = "set @variables.ticket_id = @outputs.ticket";
const REPAIRS: &str = "subagent repairs:";
const BRANCH: &str = "if @variables.ticket_id == \"\":";
const ORPHAN: &str = "subagent spare:\n    description: \"Spare\"\n    reasoning:\n        instructions: \"Chat.\"\n";
const ROUTER: &str = "    model_config:\n        model: \"model://sfdc_ai__DefaultEinsteinHyperClassifier\"\n";
const LINKED: &str = "connected_subagent parts:\n    target: \"agent://Parts\"\n    inputs:\n        part: string\n";

/// A rule, the passages to replace, words of the line that it must point at, and the category that
/// must fall under each rubric.
type Seed = (Rule, Vec<(&'static str, String)>, &'static str, &'static str, &'static str);

#[rustfmt::skip]
fn seeds() -> Vec<Seed> {
    let swap = |from, to: &str| vec![(from, to.to_owned())];
    let before = |from: &'static str, text: &str| vec![(from, format!("{text}{from}"))];
    let after = |from: &'static str, text: &str| vec![(from, format!("{from}\n            {text}"))];
    let spare = |and: Vec<_>| [before(SPARE, "    spare: mutable string = \"\"\n"), and].concat();
    let structure = |rule, edits, at| (rule, edits, at, "structure", "structure");
    vec![
        structure(Syntax, swap("else if", "elif"), "elif"),
        structure(Syntax, swap(BRANCH, "if @variables.ticket_id = \"\":"), "if @variables.ticket_id ="),
        structure(Syntax, swap(PROMPT, "Choose a tool."), "Choose a tool"),
        structure(Syntax, swap(PROMPT, "# nothing"), "instructions: ->"),
        structure(Syntax, after(PROMPT, "else:\n                | Or not."), "else:"),
        structure(Syntax, swap("\"Bike_Shop\"", "'Bike_Shop'"), "'Bike_Shop'"),
        structure(Syntax, swap("    agent_type", "      agent_type"), "agent_type"),
        structure(Syntax, before("# A service", "\u{feff}"), "# A service"),
        structure(MissingToken, swap(REPAIRS, "subagent repairs"), "subagent repairs"),
        structure(MissingToken, swap("\"Bike_Shop\"", "\"Bike_Shop"), "developer_name"),
        structure(MissingToken, swap("ticket_id} has", "ticket_id has"), "has not begun"),
        structure(MissingToken, after(STORE, "run @utils.transition to @subagent.repairs"), "run @utils"),
        structure(MixedIndentation, swap("    default_agent_user", "\tdefault_agent_user"), "default_agent_user"),
        structure(UnevenIndentation, swap("    default_agent_user", "  default_agent_user"), "default_agent_user"),
        structure(MissingBlock, swap("start_agent front_desk", "subagent front_desk"), "# A service"),
        structure(MissingSystem, swap("system:", "context:"), "# A service"),
        structure(UnknownBlock, before("access:", "connections:\n    messaging:\n"), "connections:"),
        structure(UnknownField, swap("    description: \"Reports on repairs", "    descriptoin: \"Reports on repairs"), "descriptoin"),
        structure(UnknownField, before(LOAD, "    instructions: \"Help.\"\n"), "Help."),
        (UnrecognizedField, before(LOAD, "    tone: \"dry\"\n"), "tone:", "", ""),
        structure(EmptyBlock, before("        refund_deposit:", "        spare:\n            outputs: # none\n"), "# none"),
        structure(UnknownIdentifier, swap("access:", "access:\n    sharing_policy:\n        - Account.OwnerId"), "Account.OwnerId"),
        structure(ConnectionField, before("access:", "connection slack:\n    escalation_message: \"Wait\"\n"), "Wait"),
        structure(UnpairedRoute, before("access:", "connection messaging:\n    outbound_route_type: \"Flow\"\n"), "connection"),
        structure(MessageVariable, swap("welcome: ", "welcome: | {!@variables.ticket_id} "), "welcome:"),
        structure(RouterBefore, before(LOAD, ROUTER), "before_reasoning"),
        structure(RouterAfter, before(LOAD, &format!("{ROUTER}    after_reasoning:\n        set @variables.ticket_id = \"\"\n")), "after_reasoning"),
        structure(RouterAction, before(LOAD, ROUTER), "refund: @"),
        (InputReadBack, swap("@outputs.ticket", "@inputs.contact"), "@inputs.contact", "actions", "actions"),
        (UnrecognizedScheme, swap("apex://", "agentGraph://"), "agentGraph://", "", ""),
        structure(UnknownField, after(PROMPT, "collect @variables.ticket_id\n                ask: \"Which?\""), "ask:"),
        structure(DuplicateKey, before("    agent_type", "    agent_name: \"Bike_Shop\"\n"), "agent_name"),
        structure(DuplicateKey, before(SPARE, "    ContactId: mutable id\n"), "ContactId: mutable"),
        structure(MissingField, swap("    description: \"Finds out what the customer wants\"\n", ""), "start_agent"),
        structure(InvalidValue, swap("\"AgentforceServiceAgent\"", "AgentforceServiceAgent"), "agent_type"),
        structure(InvalidName, before(SPARE, "    two__bars: mutable string\n"), "two__bars"),
        structure(UnknownType, swap("reason: string", "reason: text"), "reason: text"),
        structure(InvalidVariable, swap("RoutableId: linked string", "RoutableId: linked string = \"\""), "RoutableId"),
        structure(SourceNamespace, swap("@MessagingSession.Id", "@messagingSession.Id"), "@messagingSession"),
        (DefaultMismatch, swap("boolean = False", "boolean = \"no\""), "\"no\"", "structure", "deployment"),
        (Deprecated, swap("\naccess:\n", ""), "default_agent_user", "", "deployment"),
        structure(UndefinedReference, swap("@subagent.repairs", "@topic.repairs"), "@topic.repairs"),
        structure(UndefinedReference, swap("when @variables.refundable", "when @variable.refundable"), "@variable."),
        (UndefinedInPrompt, swap("{!@variables.ticket_id}", "{!@variables.job}"), ".job", "structure", "instruction_resolution"),
        (UndefinedAction, swap("@actions.refund_deposit", "@actions.refund"), "refund: @", "structure", "actions"),
        structure(UnknownIdentifier, swap("== True", "== true"), "== true"),
        structure(UnsupportedOperator, swap("== True", "== 2 * 3"), "2 * 3"),
        structure(NestedIf, before("| Say that no", "if 1 < 2:\n                    "), "if 1 < 2"),
        structure(PromptInHook, swap(LOAD, "    before_reasoning:\n        | Greet them.\n"), "Greet"),
        structure(MisplacedStatement, after(PROMPT, "available when True"), "available when True"),
        (EmptyInstructions, swap(PROMPT, "|"), "instructions: ->", "conversation", "instruction_resolution"),
        (Uninterpolated, swap("{!@variables.ticket_id}", "{@variables.ticket_id}"), "has not begun", "conversation", "instruction_resolution"),
        (StatementInPrompt, after(PROMPT, "  transition to @subagent.repairs"), "  transition to", "conversation", "instruction_resolution"),
        (ReadBeforeLoad, spare(before(BRANCH, "| See {!@variables.spare}.\n            run @actions.find_ticket\n                set @variables.spare = @outputs.ticket\n            ")), "| See", "conversation", "instruction_resolution"),
        (LateCheck, before(BRANCH, "| Help.\n            if not @variables.refundable:\n                transition to @subagent.front_desk\n            "), "if not", "", "instruction_resolution"),
        (UnusedVariable, spare(vec![]), "spare", "state", ""),
        (UnusedLink, before(SPARE, "    call: linked string\n        source: @VoiceCall.Id\n"), "call:", "", ""),
        (NeverWritten, swap(STORE, ""), "ticket_id: mutable", "state", ""),
        (NeverRead, spare(after(STORE, "set @variables.spare = \"x\"")), "spare: mutable", "state", ""),
        (PromptOnly, spare(after(PROMPT, "collect @variables.spare\n            | {!@variables.spare}")), "spare: mutable", "state", ""),
        (DuplicateState, spare(after(STORE, "set @variables.spare = @outputs.ticket")), "ticket_id: mutable", "state", ""),
        (GateNeverReset, [swap("@outputs.untouched", "True"), swap("@outputs.still_open", "True")].concat(), "refundable: mutable", "state", ""),
        (ReadOnlyWritten, after(STORE, "set @variables.ContactId = \"\""), "set @variables.ContactId", "state", "deterministic_logic"),
        (Unreachable, before(REPAIRS, ORPHAN), "subagent spare", "routing", "architecture"),
        (AfterTransition, before(PROMPT, "transition to @subagent.repairs\n            "), "| Choose", "routing", "architecture"),
        (TransitionCycle, [after(PROMPT, "transition to @subagent.repairs"), swap(LOAD, "    before_reasoning:\n        transition to @subagent.front_desk\n")].concat(), "  transition to @subagent.repairs", "routing", "architecture"),
        (SameDescription, swap("Finds out what the customer wants", "reports on a repair and  refunds its deposit"), "Reports on a repair and", "routing", "architecture"),
        (DelegateLeaves, [swap("@utils.transition to @subagent.repairs", "@subagent.repairs"), swap("@subagent.front_desk", "@subagent.spare"), before(REPAIRS, ORPHAN)].concat(), "back:", "routing", "architecture"),
        (LoneStartAgent, swap("@utils.transition to @subagent.repairs", "@utils.end_session"), "start_agent", "", "architecture"),
        (UnknownInput, swap("with reason", "with excuse"), "excuse", "actions", "actions"),
        (UnknownOutput, swap("@outputs.still_open", "@outputs.open"), "@outputs.open", "actions", "actions"),
        (UndefinedOutput, swap("@outputs.untouched", "@outputs.fresh"), "@outputs.fresh", "actions", "actions"),
        (UnboundInput, swap("with reason = ...", ""), "refund: @", "", ""),
        (UnboundAgentInput, [before(REPAIRS, LINKED), swap("@utils.escalate", "@connected_subagent.parts")].concat(), "to_staff", "actions", "actions"),
        (InputNeedsBinding, before(REPAIRS, LINKED), "part: string", "actions", "actions"),
        (TypeMismatch, swap("with reason = ...", "with reason = 3"), "reason = 3", "actions", "actions"),
        (InvalidTarget, swap("apex://", "https://"), "https://", "actions", "actions"),
        (PlaceholderTarget, swap("apex://", "placeholder://"), "placeholder://", "actions", "deployment"),
        (Undescribed, swap("Returns the deposit of a repair", ""), "refund_deposit:", "", "actions"),
        (ObjectWithoutSchema, swap("reason: string", "reason: object"), "reason: object", "actions", "deployment"),
        (SchemaOnPrimitive, after("reason: string", "        complex_data_type_name: \"text\""), "reason: string", "actions", "deployment"),
        (UnusedOutput, spare(after(STORE, "set @variables.spare = @outputs.ticket + \"!\"")), "set @variables.spare", "actions", ""),
        (UntestedResult, spare(swap("refundable = @outputs.still_open", "spare = @outputs.still_open")), "refund: @", "", "deterministic_logic"),
        (Unguarded, swap("available when @variables.refundable == True", ""), "refund: @", "", "deterministic_logic"),
        (NameMismatch, swap("\"Bike_Shop\"", "\"BikeShop\""), "developer_name", "deployment", "deployment"),
        (NoAgentUser, [swap("\"workshop.agent@spokes.example\"", "None"), swap("agent_type:", "description:")].concat(), "config:", "deployment", "deployment"),
        (AgentUserRequired, swap("\"workshop.agent@spokes.example\"", "None"), "config:", "deployment", "deployment"),
        (PlaceholderUser, swap("workshop.agent@spokes.example", "agent@yourorg.com"), "yourorg", "deployment", "deployment"),
        (EmployeeUser, swap("ServiceAgent", "EmployeeAgent"), "default_agent_user", "deployment", "deployment"),
        (EmployeeMessaging, swap("ServiceAgent", "EmployeeAgent"), "@utils.escalate", "deployment", "deployment"),
        (MissingLink, swap("@MessagingSession.Id", "@VoiceCall.Id"), "RoutableId: linked", "deployment", "deployment"),
    ]
}

#[test]
fn sound_agents_break_no_rule() {
    assert_eq!(broken(&bundle("Bike_Shop", SHOP)), []);
    assert_eq!(broken(&bundle("Desk_Booking", DESKS)), [Deprecated]);
}

#[test]
fn each_seeded_fault_is_found_at_its_line_and_lowers_its_category() {
    let rubrics = [rubric(0), rubric(1)];
    for (rule, edits, place, standard, classic) in seeds() {
        let script = edits.iter().fold(SHOP.to_owned(), |script, (from, to)| script.replacen(from, to, 1));
        let seeded = bundle("Bike_Shop", script.as_str());
        let faults = analyse(&seeded).unwrap().faults;
        let points_at = |line: u32| script.lines().nth(line as usize - 1).unwrap().contains(place);
        assert!(
            faults.iter().any(|fault| fault.rule == rule && points_at(fault.at.line)),
            "{rule:?} at {place}: {faults:?}"
        );
        for (rubric, pillar) in rubrics.iter().zip([standard, classic]).filter(|(_, pillar)| !pillar.is_empty()) {
            let score = report(rubric, &seeded, &[]).rollup.pillar_scores[pillar];
            assert!(score.unwrap() < 100.0, "{rule:?} leaves {pillar} whole under {}", rubric.version);
        }
    }
}

#[test]
fn a_field_that_we_do_not_know_costs_nothing_whatever_it_holds() {
    let skills = "    skills:\n        gears: @catalog.gears\n            kinds:\n                - Hub\n";
    let script =
        SHOP.replace(LOAD, &format!("{skills}{LOAD}")).replace("Say that no", "Use {!@skills.gears}. Say that no");
    let bundle = bundle("Bike_Shop", script);
    assert_eq!(broken(&bundle), [UnrecognizedField]);
    for rubric in [rubric(0), rubric(1)] {
        assert_eq!(report(&rubric, &bundle, &[]).rollup.overall_score, Some(100.0));
    }
}

#[test]
fn every_rule_has_a_seed() {
    let outside_the_text = [NotUtf8, NoMetadata, InvalidMetadata];
    let seeded: BTreeSet<_> = seeds().into_iter().map(|seed| seed.0).chain(outside_the_text).collect();
    assert_eq!(seeded, Rule::iter().collect());
}

#[test]
fn a_fault_in_one_category_leaves_the_others_whole() {
    let scores = report(&rubric(0), &shop(REPAIRS, &format!("{ORPHAN}{REPAIRS}")), &[]).rollup.pillar_scores;
    let lowered: Vec<_> = scores.iter().filter(|(_, score)| score.is_some_and(|score| score < 100.0)).collect();
    assert!(matches!(lowered[..], [(pillar, _)] if pillar == "routing"), "{scores:?}");
}

#[test]
fn the_bundle_is_held_to_its_metadata_and_folder() {
    let published = METADATA.replace("</bundleType>", "</bundleType><target>Bike_Shop.v1</target>");
    for (path, metadata, expected) in [
        ("/anywhere/Bike_Shop.agent", None, vec![NoMetadata]),
        ("/anywhere/copy.agent", None, vec![NoMetadata, NameMismatch]),
        ("/aiAuthoringBundles/Other/Bike_Shop.agent", None, vec![NoMetadata, NameMismatch]),
        ("/Bike_Shop/Bike_Shop.agent", Some(METADATA.replace("AGENT", "BOT")), vec![InvalidMetadata]),
        ("/Bike_Shop/Bike_Shop.agent", Some(METADATA.replace("AiAuthoringBundle", "Bundle")), vec![InvalidMetadata]),
        ("/Bike_Shop/Bike_Shop.agent", Some(METADATA.replace("</AiAuthoringBundle>", "")), vec![InvalidMetadata]),
        ("/Bike_Shop/Bike_Shop.agent", Some(format!("\u{feff}{}", METADATA.replace('\n', "\r\n"))), vec![]),
        ("/Bike_Shop_1/Bike_Shop_1.agent", Some(METADATA.to_owned()), vec![NameMismatch]),
        ("/Bike_Shop_1/Bike_Shop_1.agent", Some(published), vec![]),
    ] {
        let bundle = Bundle { path: path.to_owned(), script: SHOP.into(), metadata: metadata.map(Into::into) };
        assert_eq!(broken(&bundle), expected, "{path}");
    }
}

#[test]
fn only_names_of_actions_that_change_things_suggest_a_guard() {
    let unguarded = SHOP.replace("available when @variables.refundable == True", "");
    for (name, flagged) in [
        ("issueRefund", true),
        ("process_cancellation", true),
        ("post_charges", true),
        ("get_refund_status", false),
        ("recharge_battery", false),
    ] {
        let rules = broken(&bundle("Bike_Shop", unguarded.replace("refund_deposit", name)));
        assert_eq!(rules.contains(&Unguarded), flagged, "{name}");
    }
}
