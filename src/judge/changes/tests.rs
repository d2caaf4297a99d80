use fastrand::Rng;
use rayon::prelude::*;

use super::*;
use crate::checks::{Citation, Credit, NO_SIGN_FINDINGS};
use crate::facts::{Basis, ProbeGaps};
use crate::judge::Header;
use crate::record::Conditions;
use crate::score::simulation::{MEMBERS, RUBRIC, SimulatedSite, repeats, results, session, vote};
use crate::verdict::{Attribution, Decision, Session, Vote};

const FILE: &str = "GET https://shop.example/llms.txt";
const SIDE_PAGE: &str = "GET https://shop.example/about";

fn report(checks: Vec<CheckResult>, sessions: Vec<Session>, votes: Vec<Vote>) -> Report {
    let conditions = Conditions { prompts: Some("ours".into()), ..Conditions::default() };
    let header =
        Header { url: Some("https://shop.example/".into()), conditions: Some(conditions), ..Header::default() };
    Report::assemble(header, &RUBRIC, checks, crate::judge::site::is_static, votes, sessions)
}

fn night(static_share: f64, sessions: Vec<Session>, votes: Vec<Vote>) -> Report {
    report(results(static_share, &sessions, &votes), sessions, votes)
}

/// A night with no panel. Each check has full marks unless it is listed, and cites [`FILE`].
fn probed(credits: &[(&str, Credit)]) -> Report {
    let specs = RUBRIC.checks.iter().filter(|spec| crate::judge::site::is_static(&spec.id));
    let checks = specs.map(|spec| {
        let credit = credits.iter().find(|(id, _)| *id == spec.id).map_or(Credit::Share(1.0), |(_, credit)| *credit);
        let mut result = CheckResult::priced(spec, credit);
        result.evidence.sources.push(Citation::new(FILE));
        result
    });
    report(checks.collect(), Vec::new(), Vec::new())
}

fn llms_txt(credit: Credit) -> Report {
    probed(&[("llms_txt", credit)])
}

fn with_gaps(report: Report, unanswered: &str, answered: &[&str]) -> Report {
    let answered = answered.iter().map(|request| (*request).to_owned()).collect();
    Report { probe_gaps: Some(ProbeGaps { unanswered: vec![unanswered.into()], answered }), ..report }
}

/// What changed on the last of `nights`, which are oldest first.
fn changes(nights: &[&Report]) -> Changes {
    let (now, earlier) = nights.split_last().unwrap();
    Changes::since(&earlier.iter().rev().copied().cloned().collect_vec(), now, &RUBRIC, |_, _| false)
}

fn steady(members: &[(&str, bool)], trials: usize) -> Report {
    let sessions = members.iter().flat_map(|(member, passes)| vec![session(member, [*passes; 5]); trials]);
    night(1.0, sessions.collect(), Vec::new())
}

#[test]
fn a_bad_night_is_not_worse_and_hides_nothing() {
    let [whole, unknown, gone] = [Credit::Share(1.0), Credit::CantTest, Credit::Share(0.0)].map(llms_txt);
    assert_eq!(changes(&[&whole, &unknown]).result, Change::Unmeasured);
    assert_eq!(changes(&[&whole, &unknown, &unknown, &unknown]).unmeasured_runs, 3);
    assert_eq!(changes(&[&whole, &unknown, &whole]).result, Change::Same);
    assert_eq!(changes(&[&whole, &unknown, &gone]).result, Change::Worse);
    assert_eq!(changes(&[&whole, &unknown, &gone, &gone]).result, Change::Same);
    assert_eq!(changes(&[&gone, &unknown, &whole]).result, Change::Better);
}

#[test]
fn a_fall_is_believed_only_if_the_lost_evidence_could_have_been_seen() {
    let whole = llms_txt(Credit::Share(1.0));
    let gone = llms_txt(Credit::Share(0.0));
    let file_failed = with_gaps(gone.clone(), FILE, &[]);
    let link_unread = with_gaps(gone.clone(), SIDE_PAGE, &[]);
    for unlucky in [&file_failed, &link_unread] {
        assert_eq!(changes(&[&whole, unlucky]).result, Change::Unmeasured);
        assert!(changes(&[&whole, unlucky]).causes[0].wants_recheck);
        assert_eq!(changes(&[&whole, unlucky, &whole]).result, Change::Same);
        assert_eq!(changes(&[unlucky, &whole]).result, Change::Same);
        assert_eq!(changes(&[&whole, unlucky, &gone]).result, Change::Worse);
    }
    assert_eq!(changes(&[&whole, &with_gaps(gone, SIDE_PAGE, &[FILE])]).result, Change::Worse);
    let always_failing = with_gaps(whole, SIDE_PAGE, &[FILE]);
    assert_eq!(changes(&[&always_failing, &link_unread]).result, Change::Worse);
}

#[test]
fn a_fall_that_could_not_be_confirmed_is_reported_when_it_is() {
    let whole = llms_txt(Credit::Share(1.0));
    let gone = llms_txt(Credit::Share(0.0));
    let unconfirmed =
        Report { rechecks: vec![Recheck { check_id: "llms_txt".into(), measured: false }], ..gone.clone() };
    assert_eq!(changes(&[&whole, &unconfirmed]).result, Change::Unmeasured);
    assert_eq!(changes(&[&whole, &unconfirmed, &gone]).result, Change::Worse);
}

#[test]
fn evidence_that_is_gone_is_a_fall_once() {
    let selling = probed(&[("self_serve_payg", Credit::Share(0.5))]);
    let mut silent = probed(&[("self_serve_payg", Credit::CantTest)]);
    let check = silent.checks.iter_mut().find(|check| check.check_id == "self_serve_payg").unwrap();
    check.finding = NO_SIGN_FINDINGS[0].slug.into();
    assert_eq!(changes(&[&selling, &silent]).result, Change::Worse);
    assert_eq!(changes(&[&selling, &silent, &silent]).result, Change::Same);
    assert_eq!(changes(&[&selling, &silent, &selling]).result, Change::Better);
}

#[test]
fn a_night_without_the_auditor_is_neither_a_rise_nor_the_start_of_a_fall() {
    let with_basis = |credit, basis| {
        let mut report = llms_txt(credit);
        report.checks.iter_mut().for_each(|check| check.basis = Some(basis));
        report
    };
    let struck = with_basis(Credit::Share(0.0), Basis::Audited);
    let unaudited = with_basis(Credit::Share(1.0), Basis::Heuristic);
    let outage = Report { harness_failures: vec!["the audit".into()], ..unaudited };
    assert_eq!(changes(&[&struck, &outage]).result, Change::Same);
    assert_eq!(changes(&[&outage, &struck]).result, Change::Same);
    assert_eq!(changes(&[&with_basis(Credit::Share(1.0), Basis::Audited), &outage, &struck]).result, Change::Worse);
}

#[test]
fn causes_are_ranked_by_their_effect_on_the_score_and_not_by_points() {
    let lost = ["robots_ai_crawlers", "x402_probe", "sitemap"].map(|id| (id, Credit::Share(0.0)));
    let found = changes(&[&llms_txt(Credit::Share(0.0)), &probed(&lost)]);
    let ranked = found.causes.iter().map(|cause| (cause.check_id.as_str(), cause.effect)).collect_vec();
    assert_eq!(ranked, [("x402_probe", -18.8), ("robots_ai_crawlers", -9.4), ("sitemap", -2.3), ("llms_txt", 6.8)]);
    assert_eq!(found.effect, -23.6);
}

#[test]
fn a_refusal_is_worse_only_when_it_was_asked_again() {
    let voted = |decision| night(1.0, Vec::new(), MEMBERS.map(|member| vote(member, decision)).into());
    let willing = voted(Decision::Proceed);
    let mut refused = voted(Decision::Refuse);
    assert_eq!(changes(&[&willing, &refused]).result, Change::Same);
    assert!(changes(&[&willing, &refused]).causes[0].wants_recheck);
    refused.rechecks.push(Recheck { check_id: "trust_panel_willingness".into(), measured: true });
    let confirmed = changes(&[&willing, &refused]);
    assert_eq!((confirmed.result, confirmed.causes[0].new_cap, confirmed.effect), (Change::Worse, Some(69.0), -31.0));
    assert_eq!(changes(&[&willing, &refused, &refused]).result, Change::Same);
    assert_eq!(changes(&[&refused, &willing]).result, Change::Better);
}

#[test]
fn a_confirmed_refusal_is_worse_even_for_a_site_that_was_under_its_cap() {
    let voted = |decision| night(0.4, Vec::new(), vec![vote("a", decision)]);
    let mut refused = voted(Decision::Refuse);
    refused.rechecks.push(Recheck { check_id: "trust_panel_willingness".into(), measured: true });
    assert!(refused.rollup.caps_applied.is_empty());
    assert_eq!(changes(&[&voted(Decision::Proceed), &refused]).result, Change::Worse);
}

#[test]
fn other_prompts_are_named_and_only_the_probes_are_compared() {
    let before = steady(&[("a", true)], 6);
    let mut now = steady(&[("a", false)], 6);
    now.header.conditions.as_mut().unwrap().prompts = Some("strict".into());
    let found = changes(&[&before, &now]);
    assert_eq!((found.result, found.causes.len()), (Change::Unmeasured, 0));
    assert!(found.notices[0].contains("prompts (then ours; now strict)"), "{:?}", found.notices);
    now.checks[0].points = 0.0;
    assert_eq!(changes(&[&before, &now]).result, Change::Worse);
}

#[test]
fn a_report_of_older_checks_is_compared_only_on_those_that_have_not_changed() {
    let newer = |id| {
        let mut report = probed(&[(id, Credit::Share(0.0))]);
        report.header.checks_version = crate::checks::CHECKS_VERSION;
        changes(&[&probed(&[]), &report])
    };
    assert_eq!(newer("sitemap").result, Change::Worse);
    assert_eq!(newer("x402_probe").result, Change::Same);
    assert!(newer("x402_probe").notices[0].contains("x402_probe"));
}

#[test]
fn two_members_with_two_trials_show_a_collapse_and_one_trial_does_not() {
    let collapse = changes(&[&steady(&[("a", true), ("b", true)], 2), &steady(&[("a", false), ("b", false)], 2)]);
    let product = collapse.causes.iter().find(|cause| cause.check_id == "bhv_found_product").unwrap();
    assert_eq!(
        product.summary,
        "Sessions that found the product went from 4 of 4 to 0 of 4, which is beyond chance (p = 0.028)."
    );
    let alone = changes(&[&steady(&[("a", true)], 1), &steady(&[("a", false)], 1)]);
    assert_eq!((alone.result, alone.causes.len()), (Change::Same, 5));
    for trials in [3, 900] {
        let [passing, failing] = [true, false].map(|passes| steady(&[("a", passes)], trials));
        assert_eq!(changes(&[&passing, &failing]).result, Change::Worse);
        assert_eq!(changes(&[&failing, &passing]).result, Change::Better);
    }
}

#[test]
fn losing_the_stronger_member_is_not_the_sites_doing() {
    let baseline = steady(&[("a", true), ("b", false)], 10);
    assert_eq!(changes(&[&baseline, &steady(&[("b", false)], 10)]).result, Change::Same);
    assert_eq!(changes(&[&baseline, &steady(&[("c", false)], 10)]).result, Change::Unmeasured);
}

#[test]
fn shoppers_that_fail_while_the_site_is_down_are_not_a_fall() {
    let failing = steady(&[("a", false)], 6);
    let mut down = failing.clone();
    down.rollup.scored = false;
    let passing = steady(&[("a", true)], 6);
    assert_eq!(changes(&[&passing, &down]).result, Change::Unmeasured);
    assert_eq!(changes(&[&passing, &down, &failing]).result, Change::Worse);
}

#[test]
fn a_night_that_lost_most_of_its_sessions_is_not_the_baseline() {
    let outage = Report { harness_failures: vec!["no provider".into()], ..steady(&[("a", false)], 1) };
    assert_eq!(changes(&[&steady(&[("a", true)], 6), &outage, &steady(&[("a", false)], 6)]).result, Change::Worse);
}

/// Five trials, with votes cast at random and one session in ten lost to each kind of mishap.
fn noisy_night(site: &SimulatedSite, rng: &mut Rng) -> Report {
    let mut sessions = site.trials(5, rng);
    for session in &mut sessions {
        let mishaps = [Attribution::EnvironmentBlocked, Attribution::HarnessFailed];
        session.attribution = mishaps.get(rng.usize(..10)).copied().unwrap_or(Attribution::Reached);
    }
    let decisions = [Decision::Proceed, Decision::ProceedWithWarning, Decision::Refuse];
    night(site.static_share, sessions, MEMBERS.map(|member| vote(member, decisions[rng.usize(..3)])).into())
}

/// The percentage of nights on which the gate fires, when `change` makes two states of a random site.
fn fired(change: impl Fn(&mut SimulatedSite, &mut SimulatedSite, &mut Rng) + Sync) -> f64 {
    let fires = |seed: &u64| {
        let rng = &mut Rng::with_seed(*seed);
        let mut before = SimulatedSite::random(rng, 0.3);
        let mut now = before;
        change(&mut before, &mut now, rng);
        changes(&[&noisy_night(&before, rng), &noisy_night(&now, rng)]).result == Change::Worse
    };
    100.0 * (0..repeats(400)).into_par_iter().filter(fires).count() as f64 / repeats(400) as f64
}

#[test]
fn the_gate_seldom_fires_for_an_unchanged_site() {
    let coin_flips = SimulatedSite { static_share: 0.8, rates: [[10; 5]; 2], linked: 0.0, troubled: 10 };
    let any = fired(|_, _, _| {});
    let noisiest = fired(|before, now, _| [*before, *now] = [coin_flips; 2]);
    println!("unchanged: fired on {any:.1}% of nights, and {noisiest:.1}% when every answer is a coin flip");
    assert!(any <= 5.0);
    assert!(noisiest <= 5.0);
}

#[test]
fn the_gate_fires_when_a_checkpoint_or_a_static_check_drops() {
    let checkpoint = fired(|before, now, rng| {
        let broken = rng.usize(..5);
        for member in 0..2 {
            before.rates[member][broken] = 20;
            now.rates[member][broken] = 0;
        }
    });
    let probed = fired(|_, now, _| now.static_share -= 0.01);
    println!("fired on {checkpoint:.1}% of checkpoint drops and {probed:.1}% of static drops");
    assert!(checkpoint >= 90.0);
    assert_eq!(probed, 100.0);
}
