//! `hosted_agent_reachability`: did the shoppers' own stacks let them load the site?

use super::{NO_SESSIONS, PanelCheck, PanelEvidence, cite};
use crate::checks::{Basis, Check, Finding, Outcome};
use crate::verdict::Attribution;

const REACHED: Finding =
    Finding { slug: "hosted-agents-reach-site", meaning: "No shopper's own stack refused the site.", fix: "" };
const BLOCKED: Finding = Finding {
    slug: "hosted-agents-blocked",
    meaning: "Some shoppers' own browser policy, URL-safety layer or proxy refused the site.",
    fix: "Check the domain's standing with URL reputation services, get it indexed by search engines, and ask the agent's vendor to review it.",
};

pub const CHECK: PanelCheck = Check {
    id: "hosted_agent_reachability",
    why: "Hosted agents refuse domains that their vendors distrust, however good the site. Credit is the sessions that got to the site, over those and the ones that were `environment_blocked`.",
    findings: &[&REACHED, &BLOCKED, &NO_SESSIONS],
    judge,
};

fn judge(panel: &PanelEvidence<'_>) -> Outcome {
    let reached = panel.sessions.iter().filter(|session| session.attribution.counts()).count();
    let blocked: Vec<_> =
        panel.sessions.iter().filter(|session| session.attribution == Attribution::EnvironmentBlocked).collect();
    let tried = reached + blocked.len();
    if tried == 0 {
        return NO_SESSIONS.cant_test(NO_SESSIONS.meaning);
    }
    let finding = if blocked.is_empty() { &REACHED } else { &BLOCKED };
    let is_self_reported = panel.sessions.iter().any(|session| session.self_reported);
    finding
        .share(reached as f64 / tried as f64, format!("{reached} of {tried} sessions were let through to the site."))
        .resting_on(if is_self_reported { Basis::Heuristic } else { Basis::Protocol })
        .citing(blocked.iter().map(|session| cite(session, "blocked", Some(&session.attribution_reason))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::checks::panel::samples::*;

    #[test]
    fn only_the_agents_own_stack_counts_as_blocking() {
        assert_eq!(result(&CHECK, &each_attribution(), &[]), ("hosted-agents-blocked", Credit::Share(2.0 / 3.0)));
    }
}
