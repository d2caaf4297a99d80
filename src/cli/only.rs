//! `--only`: a run that scores some of the rubric's checks, and does no work for the others.

use anyhow::{bail, ensure};
use itertools::Itertools;

use crate::checks::site::FREE_TIER;
use crate::config::Source;
use crate::judge::site::is_static;
use crate::record::Role;
use crate::run::Options;
use crate::score::significance::VOTES_CHECK;

/// The options with their rubric and their panel cut down to `checks`.
pub fn narrowed(whole: Options, checks: &[String]) -> anyhow::Result<Options> {
    let checks = checks.iter().map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty()).collect_vec();
    let known = whole.rubric().checks.iter().map(|check| &check.id).collect_vec();
    ensure!(!checks.is_empty(), "--only must name a check. The checks are {}", known.iter().join(", "));
    if let Some(unknown) = checks.iter().find(|id| !known.contains(id)) {
        bail!("--only: there is no check {unknown:?}. The checks are {}", known.iter().join(", "));
    }
    let mut options = Options::new(Source { name: "--only", text: &whole.rubric().narrowed_to(&checks) })?;

    let panel_checks = checks.iter().filter(|id| !is_static(id)).collect_vec();
    let Some(first) = panel_checks.first() else { return Ok(options) };
    let Some(mut panel) = whole.panel else { bail!("--only: {first} needs a panel. Add --behavioral or --panel") };
    let needs_votes = panel_checks.iter().any(|id| *id == VOTES_CHECK);
    let needs_sessions = panel_checks.iter().any(|id| *id != VOTES_CHECK && *id != FREE_TIER.id);
    panel.transact &= panel_checks.iter().any(|id| *id == FREE_TIER.id);
    for listed in &mut panel.panel.members {
        listed.member.roles.retain(|role| if *role == Role::Trust { needs_votes } else { needs_sessions });
    }
    options.panel = Some(panel);
    Ok(options)
}
