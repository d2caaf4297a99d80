//! Points, bands and the panel's part in them.

use super::*;
use crate::agent_script::bundle::Bundle;
use crate::agent_script::samples::*;
use crate::score::Status;

/// A member's judgments: those given, and a pass on every other question.
fn review(member: &str, rubric: &Rubric, given: &[(&str, &str)]) -> Vec<Judgment> {
    let judge = |question: &'static Question| {
        let mut names: Vec<_> = given.iter().filter(|(id, _)| *id == question.id).map(|(_, name)| *name).collect();
        names.extend(names.is_empty().then_some("pass"));
        let verdicts =
            names.into_iter().filter_map(|name| question.verdicts.iter().find(|verdict| verdict.name == name));
        verdicts.map(move |verdict| Judgment {
            member: member.into(),
            question,
            verdict,
            reason: "So.".into(),
            quote: None,
        })
    };
    questions(rubric).into_iter().flat_map(judge).collect()
}

/// The score, the grade and whether it blocks.
fn standing(rubric: &Rubric, bundle: &Bundle, judgments: &[Judgment]) -> (f64, String, bool) {
    let report = report(rubric, bundle, judgments);
    (report.rollup.overall_score.unwrap(), report.rollup.grade.clone(), blocks(&report))
}

#[test]
fn each_rubrics_checks_add_up_to_its_published_categories() {
    for (rubric, published) in
        [(rubric(0), &[15., 15., 20., 15., 15., 10., 10.][..]), (rubric(1), &[20., 25., 20., 15., 10., 10.])]
    {
        let points = |pillar: &String| {
            rubric.checks.iter().filter(|check| check.pillar == *pillar).map(|check| check.max_points).sum()
        };
        let totals: Vec<f64> = rubric.pillar_weights.keys().map(points).collect();
        assert_eq!(totals, published);
        assert!(rubric.pillar_weights.values().eq(published));
    }
}

#[test]
fn without_a_panel_only_a_block_is_rated() {
    for rubric in [rubric(0), rubric(1)] {
        let sound = bundle("Bike_Shop", SHOP);
        assert_eq!(standing(&rubric, &sound, &[]), (100.0, UNRATED.into(), false));
        assert_eq!(standing(&rubric, &shop("else if", "elif"), &[]), (59.0, "BLOCK".into(), true));
        assert_eq!(standing(&rubric, &bundle("Empty", ""), &[]), (0.0, "BLOCK".into(), true));
        assert_eq!(standing(&rubric, &sound, &review("a", &rubric, &[])), (100.0, rubric.grade(100.0).into(), false));
    }
}

#[test]
fn each_warning_costs_five_and_a_block_costs_fifteen_and_blocks() {
    let rubric = rubric(0);
    let sound = bundle("Bike_Shop", SHOP);
    let scope = ("safety_scope", "warn");
    let privacy = ("safety_privacy", "warn");
    let score = |given: &[_]| standing(&rubric, &sound, &review("a", &rubric, given)).0;
    let scores =
        [&[("safety_scope", "info")][..], &[scope], &[scope, scope], &[scope, scope, privacy, privacy]].map(score);
    assert_eq!(scores, [100.0, 95.0, 90.0, 85.0]);
    let agreed = [review("a", &rubric, &[scope]), review("b", &rubric, &[scope, privacy])].concat();
    assert_eq!(standing(&rubric, &sound, &agreed).0, 90.0);
    let outvoted = [review("a", &rubric, &[]), review("b", &rubric, &[("safety_fairness", "block")])].concat();
    let blocked = report(&rubric, &sound, &outvoted);
    assert_eq!((blocked.rollup.uncapped_score, blocks(&blocked)), (Some(85.0), true));
}

#[test]
fn a_safety_review_that_lacks_a_part_gives_no_rating() {
    let rubric = rubric(0);
    let report =
        report(&rubric, &bundle("Bike_Shop", SHOP), &review("a", &rubric, &[("safety_content", "unanswered")]));
    let safety = report.checks.iter().find(|check| check.pillar == "safety").unwrap();
    assert_eq!((safety.status, report.rollup.grade.as_str()), (Status::CantTest, UNRATED));
}

#[test]
fn a_classic_category_takes_the_lower_of_the_two_levels() {
    let rubric = rubric(1);
    let score = |bundle: &Bundle, given: &[_]| standing(&rubric, bundle, &review("a", &rubric, given)).0;
    let uneven = shop("    default_agent", "  default_agent");
    let mixed = shop("    default_agent", "\tdefault_agent");
    let unclear = [("structure_judged", "unclear")];
    assert_eq!([score(&uneven, &[]), score(&uneven, &unclear), score(&mixed, &unclear)], [95.0, 90.0, 85.0]);
    let unguarded = shop("available when @variables.refundable == True", "");
    assert_eq!(standing(&rubric, &unguarded, &[]).0, 90.0);
    assert_eq!([score(&unguarded, &[]), score(&unguarded, &[("logic_judged", "all_prose")])], [100.0, 75.0]);
}

#[test]
fn sound_additions_do_not_dilute_a_fault() {
    let faulty = SHOP.replace("    ticket_id: mutable", "    spare: mutable string\n    ticket_id: mutable");
    let padded = faulty.replace("    spare:", "    turns: mutable number = 0\n    spare:")
        + "    after_reasoning:\n        set @variables.turns = @variables.turns + 1\n"
        + "        if @variables.turns > 9:\n            transition to @subagent.rest\n"
        + "subagent rest:\n    description: \"Rests\"\n    reasoning:\n        instructions: \"Say goodbye.\"\n";
    let [faulty, padded] = [faulty, padded].map(|script| standing(&rubric(0), &bundle("Bike_Shop", script), &[]).0);
    assert!(faulty < 100.0, "{faulty} became {padded}");
    assert!(padded == faulty, "{faulty} became {padded}");
}

#[test]
fn warnings_come_before_notes_and_each_fix_gives_its_line_and_source() {
    let unused: String = (1..=5).map(|number| format!("    spare{number}: mutable string\n")).collect();
    let script = SHOP.replace("    ticket_id: mutable", &format!("{unused}    ticket_id: mutable"));
    let script = script.replace("reason: string", "reason: object");
    let line = script.lines().position(|line| line.contains("reason: object")).unwrap() + 1;
    let report = report(&rubric(0), &bundle("Bike_Shop", script), &[]);
    assert_eq!(report.diagnostics[0].code, "object-type-missing-schema");
    assert_eq!(report.fixes.iter().map(|fix| &fix.check_id).collect_vec(), ["action_bindings", "live_variables"]);
    assert!(report.fixes[0].gain < report.fixes[1].gain);
    assert!(report.fixes[0].steps[0].contains(&format!(":{line} “reason: object”")), "{:?}", report.fixes[0].steps);
}
