use fastrand::Rng;
use itertools::iproduct;
use proptest::{prop_assert, prop_assert_eq, prop_assume, proptest};
use rayon::prelude::*;

use super::*;
use crate::record::Trials;
use crate::score::simulation::*;
use crate::verdict::{Attribution, Decision};

fn statistics(static_share: f64, sessions: &[Session], votes: &[Vote]) -> Statistics {
    Statistics::of(&RUBRIC, &results(static_share, sessions, votes), sessions, votes)
}

fn passing(count: usize) -> [bool; 5] {
    std::array::from_fn(|place| place < count)
}

#[test]
fn a_pass_rate_has_wilsons_interval_and_an_unbiased_pass_k() {
    let sessions = [5, 5, 5, 0].map(|count| session("a", passing(count)));
    let rate = &statistics(1.0, &sessions, &[]).checkpoints[0];
    assert_eq!((rate.rate, rate.interval), (0.75, Interval { low: 0.3562, high: 0.9421 }));
    assert_eq!(rate.pass_k, [0.75, 0.5, 0.25, 0.0]);
}

#[test]
fn members_can_be_steady_and_still_disagree() {
    let sessions = [("a", 5), ("a", 5), ("b", 3), ("b", 2)].map(|(member, count)| session(member, passing(count)));
    let votes = [vote("a", Decision::Proceed), vote("b", Decision::Proceed), vote("c", Decision::Refuse)];
    let agreement = statistics(1.0, &sessions, &votes).agreement;
    let within: Vec<_> = agreement.within_members.iter().map(|member| member.agreement).collect();
    assert_eq!((within, agreement.between_members), (vec![Some(1.0), Some(0.8)], Some(0.5)));
    assert_eq!(agreement.trust_votes, Some(0.3333));
}

#[test]
fn shoppers_contradict_the_probes_in_both_directions() {
    let flagged = |static_share, session: Session| -> Vec<_> {
        statistics(static_share, &[session], &[]).contradictions.into_iter().map(|found| found.check_id).collect()
    };
    assert_eq!(flagged(1.0, session("a", passing(4))), ["self_serve_payg"]);
    assert_eq!(flagged(0.0, session("a", passing(4))), ["x402_probe"]);
    let blocked = Session { attribution: Attribution::SiteBlocked, ..session("a", passing(0)) };
    assert_eq!(flagged(1.0, blocked), ["agent_ua_reachability"]);
}

#[test]
fn two_agreeing_trials_leave_doubt_and_a_static_run_leaves_none() {
    for count in 0..=5 {
        let Interval { low, high } =
            statistics(0.6, &[0, 1].map(|_| session("a", passing(count))), &[]).score_interval.unwrap();
        assert!(high - low > 5.0, "{count}: {low} to {high}");
    }
    let probed = statistics(0.6, &[], &[]);
    assert_eq!((probed.score_interval, probed.enough_trials), (Some(Interval { low: 60.0, high: 60.0 }), true));
    let failed = Session { attribution: Attribution::HarnessFailed, ..session("a", passing(0)) };
    let unheard = statistics(0.6, &[failed], &[]);
    assert_eq!((unheard.score_interval, unheard.settled), (None, false));
}

#[test]
fn untested_points_keep_a_grade_provisional_but_ask_for_no_more_trials() {
    let sessions = vec![session("a", passing(5)); 30];
    let mut results = results(1.0, &sessions, &[]);
    assert!(Statistics::of(&RUBRIC, &results, &sessions, &[]).settled);
    let untested = results.iter_mut().find(|result| result.check_id == "x402_probe").unwrap();
    untested.status = crate::score::Status::CantTest;
    let statistics = Statistics::of(&RUBRIC, &results, &sessions, &[]);
    assert_eq!((statistics.settled, statistics.wants_more_trials()), (false, false));
}

#[test]
fn a_firm_cap_bounds_the_interval_and_a_human_gate_may_yet_lift() {
    let refused = statistics(1.0, &vec![session("a", passing(5)); 4], &[vote("a", Decision::Refuse)]);
    assert_eq!((refused.score_interval, refused.settled), (Some(Interval { low: 69.0, high: 69.0 }), true));
    let gated = |count| statistics(1.0, &vec![session("a", passing(4)); count], &[]);
    let Interval { low, high } = gated(4).score_interval.unwrap();
    assert!(low == 79.0, "{low} to {high}");
    assert!(high > 96.0, "{low} to {high}");
    assert_eq!((gated(4).wants_more_trials(), gated(8).wants_more_trials()), (true, false));
}

#[test]
fn the_interval_holds_the_true_score_at_every_pass_rate() {
    let runs = repeats(40);
    let coverage = |rate: u8| {
        let rng = &mut Rng::with_seed(rate.into());
        let mut held = Vec::new();
        for (linked, trials) in iproduct!([0.0, 0.6, 1.0], [2, 5, 10]) {
            let simulated = SimulatedSite { static_share: 0.85, rates: [[rate; 5]; 2], linked, troubled: 10 };
            let real = simulated.score();
            let holds = |Interval { low, high }| low <= real && real <= high;
            let count =
                (0..runs).filter(|_| holds(simulated.judge(&simulated.trials(trials, rng)).1.score_interval.unwrap()));
            held.push(100.0 * count.count() as f64 / runs as f64);
        }
        (rate, held.iter().sum::<f64>() / 9.0, held.into_iter().fold(100.0, f64::min))
    };
    for (rate, mean, least) in
        [0, 1, 2, 4, 7, 10, 13, 16, 18, 19, 20].par_iter().copied().map(coverage).collect::<Vec<_>>()
    {
        println!("pass rate {}%: held {mean:.1}%, and {least:.1}% in the worst setting", rate * 5);
        assert!(mean >= 88.0);
    }
}

/// The percentages of sites that `auto` and 10 trials grade rightly, and the mean trials of `auto`.
fn auto_against_ten(least_static_share: f64) -> [f64; 3] {
    let auto = Trials::Auto { max: 10 };
    let site = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let simulated = SimulatedSite::random(rng, least_static_share);
        let sessions = simulated.trials(10, rng);
        let grade = RUBRIC.grade(simulated.score());
        let after = |trials: u32| simulated.judge(&sessions[..2 * trials as usize]);
        let right = |trials| 100 * u32::from(RUBRIC.grade(after(trials).0) == grade);
        let used = (auto.first_round()..auto.most())
            .find(|trials| !after(*trials).1.wants_more_trials())
            .unwrap_or(auto.most());
        [right(used), right(10), used]
    };
    let sites: Vec<_> = (0..repeats(500)).into_par_iter().map(site).collect();
    [0, 1, 2].map(|column| sites.iter().map(|site| f64::from(site[column])).sum::<f64>() / sites.len() as f64)
}

#[test]
fn auto_trials_grade_as_well_as_ten_with_half_the_sessions() {
    for least_static_share in [0.3, 0.55] {
        let [auto, fixed, trials] = auto_against_ten(least_static_share);
        println!(
            "static share from {least_static_share}: auto {auto:.1}% in {trials:.2} trials, ten trials {fixed:.1}%"
        );
        assert!(auto >= fixed - 2.0);
        assert!(trials <= 5.0);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_interval_holds_the_reported_score_whatever_the_order(seed: u64, trials in 1..6usize) {
        let rng = &mut Rng::with_seed(seed);
        let simulated = SimulatedSite::random(rng, 0.0);
        let mut sessions = simulated.trials(trials, rng);
        for session in &mut sessions {
            session.unsupported.extend(Checkpoint::ALL.into_iter().filter(|_| rng.u8(..5) == 0));
            let ends = [Attribution::SiteBlocked, Attribution::EnvironmentBlocked, Attribution::HarnessFailed];
            session.attribution = ends.get(rng.usize(..8)).copied().unwrap_or(Attribution::Reached);
        }
        let (score, statistics) = simulated.judge(&sessions);
        prop_assume!(sessions.iter().any(|session| session.attribution.counts()));
        let Interval { low, high } = statistics.score_interval.unwrap();
        prop_assert!([0.0, low, score, high, 100.0].is_sorted(), "{low} {score} {high}");
        sessions.reverse();
        prop_assert_eq!(simulated.judge(&sessions).1, statistics);
    }
}
