//! What the checks and the caps are called, for a reader who does not know their ids.

const CHECKS: &[(&str, &str)] = &[
    ("robots_ai_crawlers", "robots.txt lets agents in"),
    ("agent_ua_reachability", "The firewall lets agents in"),
    ("hosted_agent_reachability", "Agents' vendors allow the site"),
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
    ("trust_panel_willingness", "Models would go ahead"),
    ("trust_live_session", "No warnings while shopping"),
    ("bhv_found_product", "Shoppers found the product"),
    ("bhv_understood_pricing", "Shoppers understood the price"),
    ("bhv_purchase_path", "Shoppers found how to buy"),
    ("bhv_machine_payable", "Shoppers found how a program pays"),
    ("bhv_no_human_gate", "Shoppers needed no person"),
    ("bhv_free_tier_transaction", "The free allowance works"),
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
