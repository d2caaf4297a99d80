//! What the checks and the caps are called, for a reader who does not know their ids.

/// Each names a topic and makes no claim, since it stands beside failures as well as passes.
const CHECKS: &[(&str, &str)] = &[
    ("robots_ai_crawlers", "Access through robots.txt"),
    ("agent_ua_reachability", "Access through the firewall"),
    ("hosted_agent_reachability", "Reputation with agents' vendors"),
    ("llms_txt", "Guide for agents (llms.txt)"),
    ("sitemap", "Sitemap"),
    ("offer_catalog", "Products as data"),
    ("pricing_machine_readable", "Prices in the page's text"),
    ("api_docs_surface", "API documentation"),
    ("x402_probe", "Payment by a program"),
    ("mcp_surface", "Tools for agents (MCP)"),
    ("self_serve_payg", "Self-serve buying"),
    ("https_hsts", "Secure connection"),
    ("org_identity", "Company name and contact"),
    ("policies_present", "Terms, privacy and refunds"),
    ("reputation_signals", "Reviews"),
    ("trust_panel_willingness", "Models' willingness to buy"),
    ("trust_live_session", "Trust while shopping"),
    ("bhv_found_product", "Finding the product"),
    ("bhv_understood_pricing", "Understanding the price"),
    ("bhv_purchase_path", "Finding how to buy"),
    ("bhv_machine_payable", "Finding how a program pays"),
    ("bhv_no_human_gate", "Buying with no person"),
    ("bhv_free_tier_transaction", "Free allowance"),
];

/// Each completes the sentence "The score is capped because…".
const CAPS: &[(&str, &str)] = &[
    ("agent-ua-hard-blocked", "the firewall blocks AI agents"),
    ("no-https", "the site has no valid HTTPS"),
    ("trust-panel-refusal", "a model refused to buy"),
    ("human-gate-required", "buying needs a person"),
];

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == key).map(|(_, words)| *words)
}

/// A site check's name in a few plain words.
pub fn check_title(check_id: &str) -> Option<&'static str> {
    look_up(CHECKS, check_id)
}

/// Why a finding caps the score, as a clause that follows "because".
pub fn cap_reason(finding: &str) -> String {
    look_up(CAPS, finding).map_or_else(|| format!("the report has the finding {finding}"), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::rubric::SITE_RUBRIC;

    #[test]
    fn every_check_and_cap_of_the_built_in_rubric_has_words() {
        let rubric: serde_json::Value = serde_saphyr::from_str(SITE_RUBRIC.text).unwrap();
        for check in rubric["checks"].as_array().unwrap() {
            assert!(check_title(check["id"].as_str().unwrap()).is_some(), "{check}");
        }
        for finding in rubric["caps"].as_object().unwrap().keys() {
            assert!(look_up(CAPS, finding).is_some(), "{finding}");
        }
    }
}
