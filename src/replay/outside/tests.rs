use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::score::Status;
use crate::verdict::{Attribution, Checkpoint};

fn rubric() -> Rubric {
    Rubric::parse(crate::config::rubric::SITE_RUBRIC, &crate::judge::site::known()).unwrap()
}

fn from(name: &str, text: &str) -> Result<Outside, Unreadable> {
    read(Path::new(name), text, &Origin::default(), &rubric())
}

fn run(member: &str, passed: bool, blocker: &str) -> Value {
    let claims: Value = Checkpoint::ALL.iter().map(|name| (name.to_string(), passed)).collect();
    json!({"model": member, "trial": 1, "checkpoints": claims, "blockers": [blocker], "trust_events": []})
}

/// A reference report with half the points of each check, out of a maximum that is not ours.
fn reference(runs: &[Value]) -> Value {
    let check = |spec: &crate::config::rubric::CheckSpec| {
        json!({
            "check_id": spec.id, "status": "partial", "points": 10, "max_points": 20, "finding": "half",
            "evidence": {"url": "x"},
        })
    };
    let checks: Vec<_> = rubric().checks.iter().map(check).collect();
    let votes = [json!({"model": "a", "decision": "proceed", "confidence": 1, "concerns": []})];
    json!({"domain": "shop.example", "rubric_version": 0.7, "checks": checks, "trust_panel": votes, "behavioral_runs": runs})
}

fn graded(file: &Value) -> Report {
    match from("report.json", &file.to_string()).unwrap() {
        Outside::Reports(mut reports) => reports.remove(0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn sessions_are_judged_afresh_and_other_results_keep_their_share() {
    let crashed = json!({"model": "c", "trial": 1, "checkpoints": {}, "blockers": ["run-failed"]});
    let report =
        graded(&reference(&[run("a", true, ""), run("b", false, "My browser's policy refused the site."), crashed]));
    let attributions: Vec<_> = report.behavioral_runs.iter().map(|session| session.attribution).collect();
    assert_eq!(attributions, [Attribution::Reached, Attribution::EnvironmentBlocked, Attribution::HarnessFailed]);
    let points = |id: &str| report.checks.iter().find(|check| check.check_id == id).unwrap().points;
    let ids = [
        "bhv_found_product",
        "hosted_agent_reachability",
        "trust_panel_willingness",
        "llms_txt",
        "bhv_free_tier_transaction",
    ];
    assert_eq!(ids.map(points), [4.0, 2.5, 4.0, 3.0, 2.5]);
    assert_eq!(report.harness_failures.len(), 1);
}

#[test]
fn our_own_report_reads_back_with_the_same_grade() {
    let first = graded(&reference(&[run("a", true, ""), run("b", false, "Cloudflare answered 403.")]));
    let second = graded(&serde_json::to_value(&first).unwrap());
    assert_eq!(
        (second.rollup, second.checks, second.behavioral_runs),
        (first.rollup, first.checks, first.behavioral_runs)
    );
}

#[test]
fn a_check_that_the_report_lacks_is_not_tested_and_impossible_points_are_refused() {
    let mut file = reference(&[]);
    file["checks"][0]["check_id"] = json!("retired");
    let report = graded(&file);
    assert_eq!(report.checks[0].status, Status::CantTest);
    assert!(report.notices.iter().any(|notice| notice.contains("retired")));
    file["checks"][1]["points"] = json!(21);
    assert!(from("r.json", &file.to_string()).unwrap_err().to_string().contains("21 of 20"));
}

#[test]
fn the_name_gives_site_member_and_trial_unless_options_do() {
    let origin =
        |name: &str, given: &Origin| match read(Path::new(name), &run("x", true, "").to_string(), given, &rubric()) {
            Ok(Outside::Transcript(found)) => {
                (found.site.map(|site| site.name().to_owned()), found.session.model, found.session.trial)
            }
            other => panic!("{other:?}"),
        };
    let name = "night_2/Shop.Example_claude_code-4.5_T12 (1).JSON";
    let shop = Some("shop.example".to_owned());
    assert_eq!(origin(name, &Origin::default()), (shop.clone(), "claude_code-4.5".into(), 12));
    assert_eq!(origin(name, &Origin { member: Some("m".into()), ..Origin::default() }), (shop, "m".into(), 12));
    assert_eq!(origin("out.txt", &Origin::default()), (None, "agent".into(), 1));
}

#[test]
fn each_kind_of_damage_has_its_cause() {
    let name = "shop.example_a_t1.json";
    assert!(matches!(from(name, " \n"), Err(Unreadable::Empty)));
    assert!(matches!(from(name, "I gave up."), Err(Unreadable::Verdict(_))));
    assert!(matches!(from("night.jsonl", r#"{"format": "asrs-run", "version": 1}"#), Err(Unreadable::Unpacked)));
    assert!(matches!(from("health.json", r#"{"checks": ["disk"]}"#), Err(Unreadable::Foreign)));
    assert!(matches!(from("report.md", "| bhv_found_product | pass |"), Err(Unreadable::Foreign)));
    assert!(matches!(from("package.json", "{\"name\": \"x\"}"), Err(Unreadable::Foreign)));
    assert!(matches!(from(name, &format!("[{{\"a\":{}", "[".repeat(100_000))), Err(Unreadable::Json { .. })));
    let labels = json!({"first": run("a", true, ""), "second": run("b", false, "")}).to_string();
    assert!(matches!(from("labels.json", &labels), Err(Unreadable::Foreign)));
    let failed = json!({"type": "result", "subtype": "error_max_turns", "is_error": true}).to_string();
    let Ok(Outside::Transcript(failed)) = from(name, &failed) else { panic!("an agent's own failure is a session") };
    assert!(unscored(vec![*failed], &rubric().into()).report.harness_failures[0].contains("error_max_turns"));
}

#[test]
fn a_verdict_that_is_printed_twice_is_one_session_and_two_that_differ_are_refused() {
    let name = "shop.example_a_t1.json";
    let one = run("a", true, "");
    let other = run("a", false, "");
    assert!(matches!(from(name, &format!("{one}\n{one:#}\n")), Ok(Outside::Transcript(_))));
    let cause = from(name, &format!("{one}\n{other}\n")).unwrap_err().to_string();
    assert!(cause.contains("there are 2"), "{cause}");
}

#[test]
fn reports_are_read_from_among_other_lines_but_a_damaged_one_is_never_passed_over() {
    let report = reference(&[run("a", true, "")]);
    let whole = report.to_string();
    for (text, many) in [
        (format!("Last night:\n```json\n{report:#}\n```\n"), 1),
        (format!("{whole}\r\n[1/2] shop.example: F 50.0\r\n{whole}\r\n[2/2] shop.example: F 50.0\r\n"), 2),
        (format!("// saved\n[\n{report:#},\n{whole}\n]"), 2),
    ] {
        let Ok(Outside::Reports(read)) = from("report.json", &text) else { panic!("{text}") };
        assert_eq!(read, vec![graded(&report); many]);
    }
    for damaged in [&whole[9..], &whole[..whole.len() - 2]] {
        for before in ["A title", &whole] {
            let read = from("report.json", &format!("{before}\n\n{damaged}"));
            assert!(matches!(read, Err(Unreadable::Json { line: 1.., .. })), "{read:?}");
        }
    }
    let cut = from("report.json", &format!("{whole}\n{whole}\n{}", &whole[..99]));
    assert!(matches!(cut, Err(Unreadable::Json { line: 3, .. })), "{cut:?}");
}

#[test]
fn a_transcript_that_quotes_something_like_a_report_is_still_a_transcript() {
    let lookup = json!({"domain": "shop.example", "checks": ["dns"]});
    for (name, fetched) in [("out.txt", lookup), ("shop.example_a_t1.txt", reference(&[]))] {
        let text = format!("I fetched this:\n{fetched}\nMy verdict:\n{}", run("a", true, ""));
        assert!(matches!(from(name, &text), Ok(Outside::Transcript(_))), "{name}");
    }
}

#[test]
fn a_report_keeps_its_label_and_trials_and_a_fault_names_its_check() {
    let mut file = reference(&[run("a", true, ""), run("a", true, "")]);
    file["label"] = json!("Rival");
    (file["behavioral_runs"][0]["trial"], file["behavioral_runs"][1]["trial"]) = (json!(2.0), json!("3"));
    let Report { header, behavioral_runs, .. } = graded(&file);
    assert_eq!((header.label.as_deref(), behavioral_runs[0].trial, behavioral_runs[1].trial), (Some("Rival"), 2, 3));
    file["checks"][0]["points"] = json!("n/a");
    assert!(from("r.json", &file.to_string()).unwrap_err().to_string().contains("robots_ai_crawlers"));
}

#[test]
fn a_site_picks_among_a_files_reports() {
    let shop = reference(&[]).to_string();
    let both = format!("{shop}\n{}", shop.replace("shop.example", "rival.example"));
    let pick = |site: &str| {
        read(Path::new("night.jsonl"), &both, &Origin { site: site.parse().ok(), ..Origin::default() }, &rubric())
    };
    let Ok(Outside::Reports(picked)) = pick("Rival.example") else { panic!("the file has that site") };
    assert_eq!(picked.iter().map(|report| report.header.name()).collect::<Vec<_>>(), ["rival.example"]);
    assert!(matches!(pick("other.example"), Err(Unreadable::OtherSites(_))));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_report_that_is_cut_anywhere_is_never_read_as_something_else(place: prop::sample::Index) {
        let text = reference(&[run("a", true, ""), run("b", true, "")]).to_string();
        prop_assert!(from("shop.example_a_t1.json", &text[..place.index(text.len())]).is_err());
    }
}

#[test]
fn an_imported_report_is_never_named_as_a_run_to_replay() {
    let old = graded(&reference(&[]));
    let new = Report { rubric_version: "next".into(), ..old.clone() };
    let advice = crate::judge::comparison::DifferentRubrics::check(&old, &new).unwrap_err().to_string();
    assert!(advice.contains("asrs replay REPORT_FILE --rubric"), "{advice}");
}
