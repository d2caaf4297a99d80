//! What each job is worth, and the order in which to do them.

use super::remedy::Remedy;
use super::{Fix, Situation};
use crate::checks::Credit;
use crate::score::{CheckResult, Rollup, roll_up, round};

/// Fixes that lift a cap come first, the lowest cap before the others. The rest go by gain.
pub fn ranked(situation: &Situation<'_>, remedies: Vec<Remedy>) -> Vec<Fix> {
    let now = supposing(situation, &[]);
    let mut fixes: Vec<_> = remedies.into_iter().filter_map(|remedy| priced(situation, &now, remedy)).collect();
    let cap = |fix: &Fix| fix.lifts_cap.as_ref().map_or(f64::INFINITY, |finding| situation.rubric.caps[finding]);
    fixes.sort_by(|a, b| {
        cap(a).total_cmp(&cap(b)).then(b.gain.total_cmp(&a.gain)).then(b.uncapped_gain.total_cmp(&a.uncapped_gain))
    });
    fixes
}

fn priced(situation: &Situation<'_>, now: &Rollup, Remedy { fix, targets }: Remedy) -> Option<Fix> {
    let then = supposing(situation, &targets);
    let checks: Vec<_> = targets.into_iter().map(|(id, _)| id).collect();
    let mut findings = checks.iter().filter_map(|id| situation.defect(id)).map(|check| &check.finding);
    Some(Fix {
        check_id: checks.first()?.clone(),
        gain: round(then.overall_score? - now.overall_score?, 1),
        uncapped_gain: round(then.uncapped_score? - now.uncapped_score?, 1),
        lifts_cap: findings.find(|finding| situation.rubric.caps.contains_key(*finding)).cloned(),
        held_back_by: then.caps_applied.first().cloned(),
        verify: situation.verify_command(&checks),
        checks,
        ..fix
    })
}

/// The grade as it would be if each of `targets` earned its share.
fn supposing(situation: &Situation<'_>, targets: &[(String, f64)]) -> Rollup {
    let results = situation.rubric.checks.iter().filter_map(|spec| {
        if let Some((_, share)) = targets.iter().find(|(id, _)| *id == spec.id) {
            return Some(CheckResult::priced(spec, Credit::Share(*share)));
        }
        // The evidence is large and has no bearing on the grade, so it is not copied.
        let check = situation.check(&spec.id)?;
        let blank = CheckResult::priced(spec, Credit::CantTest);
        Some(CheckResult { status: check.status, points: check.points, finding: check.finding.clone(), ..blank })
    });
    roll_up(situation.rubric, &results.collect::<Vec<_>>(), |_| false)
}
