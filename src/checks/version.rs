//! Which checks have changed between versions, so that a better check is not taken for a change in a site.

/// Raise this whenever a check can give the same recording another result, and list the check below.
pub const CHECKS_VERSION: u32 = 1;

/// Each version, with the checks that it changed. Version 0 is that of `asrs` 0.1.0.
const CHANGED: &[(u32, &[&str])] = &[(
    1,
    &[
        "agent_ua_reachability",
        "offer_catalog",
        "pricing_machine_readable",
        "api_docs_surface",
        "x402_probe",
        "mcp_surface",
        "self_serve_payg",
        "org_identity",
        "policies_present",
        "reputation_signals",
        "hosted_agent_reachability",
        "trust_panel_willingness",
        "trust_live_session",
        "bhv_found_product",
        "bhv_understood_pricing",
        "bhv_purchase_path",
        "bhv_machine_payable",
        "bhv_no_human_gate",
        "bhv_free_tier_transaction",
        // Agent Script
        "syntax",
        "blocks_and_fields",
        "references",
        "statements",
        "action_bindings",
        "action_targets",
        "agent_user",
        "structure_rules",
        "actions_rules",
        "deployment_rules",
    ],
)];

/// Whether a check gives the same results in two versions. Nothing is known of a version newer than this one.
pub fn is_unchanged(check_id: &str, versions: [u32; 2]) -> bool {
    let older = versions[0].min(versions[1]);
    let newer = versions[0].max(versions[1]);
    let mut between = CHANGED.iter().filter(|(version, _)| older < *version && *version <= newer);
    older == newer || newer <= CHECKS_VERSION && between.all(|(_, changed)| !changed.contains(&check_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_is_compared_only_across_versions_that_left_it_alone() {
        assert!(is_unchanged("sitemap", [0, 1]));
        assert!(!is_unchanged("x402_probe", [0, 1]));
        assert!(!is_unchanged("x402_probe", [1, 0]));
        assert!(is_unchanged("x402_probe", [1, 1]));
        assert!(!is_unchanged("sitemap", [CHECKS_VERSION + 1, CHECKS_VERSION]));
    }
}
