use fastrand::Rng;
use rayon::prelude::*;

use super::*;
use crate::score::simulation::*;
use crate::verdict::Attribution;

#[derive(Clone)]
struct Night {
    checks: Vec<CheckResult>,
    sessions: Vec<Session>,
    votes: Vec<Vote>,
}

impl Night {
    fn new(static_share: f64, sessions: Vec<Session>, votes: Vec<Vote>) -> Self {
        Self { checks: results(static_share, &sessions, &votes), sessions, votes }
    }

    /// Five trials, with votes cast at random and one session in ten lost to each kind of mishap.
    fn of(simulated: &SimulatedSite, rng: &mut Rng) -> Self {
        let mut sessions = simulated.trials(5, rng);
        for session in &mut sessions {
            let mishaps = [Attribution::EnvironmentBlocked, Attribution::HarnessFailed];
            session.attribution = mishaps.get(rng.usize(..10)).copied().unwrap_or(Attribution::Reached);
        }
        let decisions = [Decision::Proceed, Decision::ProceedWithWarning, Decision::Refuse];
        Self::new(
            simulated.static_share,
            sessions,
            MEMBERS.map(|member| vote(member, decisions[rng.usize(..3)])).into(),
        )
    }

    fn after(&self, baseline: &Self) -> Regression {
        let [before, now] = [baseline, self].map(|night| Observed {
            checks: &night.checks,
            sessions: &night.sessions,
            votes: &night.votes,
        });
        compare(before, now, |_, _| false)
    }
}

/// The percentage of nights on which the gate fires, when `change` makes two states of a random site.
fn fired(change: impl Fn(&mut SimulatedSite, &mut SimulatedSite, &mut Rng) + Sync) -> f64 {
    let fires = |seed: &u64| {
        let rng = &mut Rng::with_seed(*seed);
        let mut before = SimulatedSite::random(rng, 0.3);
        let mut now = before;
        change(&mut before, &mut now, rng);
        Night::of(&now, rng).after(&Night::of(&before, rng)).change == Change::Worse
    };
    100.0 * (0..repeats(400)).into_par_iter().filter(fires).count() as f64 / repeats(400) as f64
}

#[test]
fn the_gate_seldom_fires_for_an_unchanged_site() {
    let coin_flips = SimulatedSite { static_share: 0.8, rates: [[10; 5]; 2], linked: 0.0, troubled: 10 };
    let any = fired(|_, _, _| {});
    let noisiest = fired(|before, now, _| (*before, *now) = (coin_flips, coin_flips));
    println!("unchanged: fired on {any:.1}% of nights, and {noisiest:.1}% when every answer is a coin flip");
    assert!(any <= 5.0);
    assert!(noisiest <= 5.0);
}

#[test]
fn the_gate_fires_when_a_checkpoint_or_a_static_check_drops() {
    let checkpoint = fired(|before, now, rng| {
        let broken = rng.usize(..5);
        for member in 0..2 {
            (before.rates[member][broken], now.rates[member][broken]) = (20, 0);
        }
    });
    let probed = fired(|_, now, _| now.static_share -= 0.01);
    println!("fired on {checkpoint:.1}% of checkpoint drops and {probed:.1}% of static drops");
    assert!(checkpoint >= 90.0);
    assert!(probed == 100.0);
}

fn steady(members: &[(&str, bool)], trials: usize) -> Night {
    let sessions = members.iter().flat_map(|(member, passes)| vec![session(member, [*passes; 5]); trials]);
    Night::new(1.0, sessions.collect(), Vec::new())
}

#[test]
fn two_members_with_two_trials_show_a_collapse_and_one_does_not() {
    let collapse = steady(&[("a", false), ("b", false)], 2).after(&steady(&[("a", true), ("b", true)], 2));
    assert_eq!(
        collapse.reasons[0].summary,
        "Sessions that passed went from 4 of 4 to 0 of 4, which is beyond chance (p = 0.028)."
    );
    let alone = steady(&[("a", false)], 2).after(&steady(&[("a", true)], 2));
    assert_eq!((alone.change, alone.reasons.len()), (Change::WithinNoise, 5));
    for trials in [3, 900] {
        assert_eq!(steady(&[("a", false)], trials).after(&steady(&[("a", true)], trials)).change, Change::Worse);
    }
}

#[test]
fn losing_the_stronger_member_is_not_the_sites_doing() {
    let baseline = steady(&[("a", true), ("b", false)], 10);
    assert_eq!(steady(&[("b", false)], 10).after(&baseline).change, Change::WithinNoise);
    assert_eq!(steady(&[("c", false)], 10).after(&baseline).change, Change::Unmeasured);
}

#[test]
fn what_could_not_be_tested_is_not_worse_and_hides_nothing_that_is() {
    let baseline = steady(&[], 0);
    let mut now = baseline.clone();
    (now.checks[0].status, now.checks[0].points) = (Status::CantTest, 0.0);
    assert_eq!(now.after(&baseline).change, Change::Unmeasured);
    now.checks[1].points = 5.0;
    let changes: Vec<_> = now.after(&baseline).reasons.iter().map(|reason| reason.change).collect();
    assert_eq!(changes, [Change::Worse, Change::Unmeasured]);
}
