//! The forms that files take, and input that is not Agent Script.

use proptest::prelude::*;

use crate::agent_script::bundle::MOST_BYTES;
use crate::agent_script::fault::Rule;
use crate::agent_script::rules::{ReadError, analyse};
use crate::agent_script::samples::*;

#[test]
fn valid_but_unusual_forms_are_not_faults() {
    for (from, to) in [
        ("description: \"Reports on repairs and refunds deposits\"", "description:\n        \"A \\\"shop\\\" # 1\""),
        ("== True", "in [\n                    True,  # yes\n                    None,\n                ]"),
        ("== True", "is not None \\\n                  and len(@variables.ticket_id[0:2]) >= -1"),
        ("{!@variables.ticket_id}", "{! {\"a\": \"}\"}[\"a\"] if @variables.ticket_id else \"it's\" } costs $5 {x}"),
        ("boolean = False", "boolean = false"),
        ("back: @utils", "transition: @utils"),
        ("@subagent.front_desk", "@start_agent.front_desk"),
        ("                  Offer", "# a comment at the margin\n                  Offer"),
        ("    agent_type", "    additional_parameter__trace: True\n    agent_type"),
        ("access:", "connection messaging:\n    escalation_message: |\n        {!@inputs.notice}\naccess:"),
        ("access:", "connection slack:\n    empty\naccess:"),
        ("access:", "connection slack: empty\naccess:"),
        ("reason: string", "reason: @variables.ticket_id"),
        (
            "reason: string",
            "reason:\n                    type: object\n                        fields:\n                            days: list[id] = []",
        ),
        ("access:", "access:\n    sharing_policy:\n        - \"Account.OwnerId\"\n        - name: \"Case\""),
        ("access:", "modality voice:\n    keywords:\n        - \"spoke\"\naccess:"),
    ] {
        assert_eq!(broken(&shop(from, to)), [], "{to}");
    }
}

#[test]
fn one_bad_line_is_one_fault() {
    for (from, to) in [
        ("subagent repairs:", "subagent repairs"),
        ("ticket_id == \"\":", "ticket_id == :"),
        ("\"Finds out what the customer wants\"", "Finds out what the customer wants"),
        ("mutable string = \"\"", "mutable string = \""),
        ("run @actions.find_ticket", "run @actions.find_ticket)"),
    ] {
        assert_eq!(broken(&shop(from, to)).len(), 1, "{to}: {:?}", broken(&shop(from, to)));
    }
}

#[test]
fn line_ends_and_tabs_change_nothing() {
    let faulty = SHOP.replace("@subagent.repairs", "@subagent.nowhere");
    let faults = |script: String| {
        let faults = analyse(&bundle("Bike_Shop", script)).unwrap().faults;
        faults.into_iter().map(|fault| (fault.at.line, fault.message)).collect::<Vec<_>>()
    };
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), ("    ", "\t"), ("\n", "  \n")] {
        assert_eq!(faults(faulty.replace(from, to)), faults(faulty.clone()), "{to:?}");
    }
}

#[test]
fn an_encoding_is_named_and_the_rest_is_still_read() {
    let wide: Vec<_> = format!("\u{feff}{SHOP}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let faults = analyse(&bundle("Bike_Shop", wide)).unwrap().faults;
    assert!(matches!(&faults[..], [fault] if fault.message.contains("UTF-16LE byte-order mark")), "{faults:?}");
    assert_eq!(broken(&bundle("Bike_Shop", [SHOP.as_bytes(), b"# caf\xe9"].concat())), [Rule::NotUtf8]);
}

#[test]
fn messages_stay_short_however_long_a_name_is() {
    let script = SHOP.replace("find_ticket", &"a".repeat(100_000)).replace("with contact", "with other");
    let faults = analyse(&bundle("Bike_Shop", script)).unwrap().faults;
    assert!(!faults.is_empty());
    assert!(faults.iter().all(|fault| fault.message.len() < 1000));
}

#[test]
fn absurd_files_are_refused() {
    let refusal = |script: String| analyse(&bundle("a", script)).err();
    assert_eq!(refusal(" ".repeat(MOST_BYTES + 1)), Some(ReadError::TooLarge));
    let stairs = (0..1000).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    for deep in [stairs, format!("a: {}", "(".repeat(100_000)), format!("| {{!{}}}", "[".repeat(100_000))] {
        assert!(matches!(refusal(deep), Some(ReadError::TooDeep(_))));
    }
    assert_eq!(refusal(format!("a: {}1{}", "not ".repeat(50_000), " + 1".repeat(50_000))), None);
}

const FRAGMENTS: &str = r#"([ \t\n"|:@.,=#(){}\[\]\\é-]|\{!|->|if |else|with |run |to |[a-z0-9]){0,8}"#;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_bytes_are_read_without_a_panic(bytes in prop::collection::vec(any::<u8>(), 0..400)) {
        prop_assert!(analyse(&bundle("a", bytes)).is_ok());
    }

    #[test]
    fn a_damaged_agent_is_graded_and_its_faults_lie_within_it(
        edits in prop::collection::vec(
            (0..SHOP.len(), 0..30usize, FRAGMENTS),
            1..12,
        ),
    ) {
        let mut script = SHOP.to_owned();
        for (start, length, inserted) in edits {
            let [start, end] = [start, start + length].map(|offset| script.floor_char_boundary(offset));
            script.replace_range(start..end, &inserted);
        }
        let report = report(&rubric(0), &bundle("Bike_Shop", script.as_str()), &[]);
        let lines = 1..=script.lines().count() as u32;
        prop_assert!(report.rollup.scored);
prop_assert!(report.diagnostics.iter().all(|fault| lines.contains(&fault.line)));
    }
}
