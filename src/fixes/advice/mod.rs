//! The jobs that are known, a function each.

mod access;
mod catalog;
mod guides;
mod payment;
mod shoppers;
mod trust;

use itertools::Itertools;

use super::Situation;
use super::remedy::Remedy;
use crate::record::without_marks;
use crate::score::CheckResult;

/// Recognizes one job, and words it for the site.
type Adviser = fn(&Situation<'_>) -> Option<Remedy>;

/// A check belongs to the first job that moves it.
const ADVISERS: &[Adviser] = &[
    access::robots,
    access::firewall,
    access::hosted_agents,
    payment::take_payment,
    payment::point_to_payment,
    payment::mcp_endpoint,
    payment::free_allowance,
    guides::llms_txt,
    guides::sitemap,
    guides::api_docs,
    catalog::offer_markup,
    catalog::readable_prices,
    trust::https,
    trust::identity,
    trust::policies,
    trust::reviews,
    trust::concerns,
    shoppers::human_gate,
    shoppers::way_to_buy,
];

/// The most remarks by models that one fix quotes.
const REMARKS_QUOTED: usize = 3;
/// The most places in a file that one fix lists.
const PLACES_LISTED: usize = 5;

/// A job for each defect that has one.
pub fn remedies(situation: &Situation<'_>) -> Vec<Remedy> {
    let mut remedies: Vec<Remedy> = Vec::new();
    let is_taken = |remedies: &[Remedy], id: &str| {
        remedies.iter().flat_map(|remedy| &remedy.targets).any(|(taken, _)| taken == id)
    };
    for mut remedy in ADVISERS.iter().filter_map(|adviser| adviser(situation)) {
        remedy.targets.retain(|(id, _)| !is_taken(&remedies, id));
        remedies.push(remedy);
    }
    for check in situation.checks.iter().filter(|check| check.is_defect()) {
        if !is_taken(&remedies, &check.check_id) && !payment::CHECKS.contains(&check.check_id.as_str()) {
            remedies.push(general(check));
        }
    }
    remedies
}

/// The finding's own advice, with the places that its evidence cites.
pub fn general(check: &CheckResult) -> Remedy {
    let advice = if check.remediation.is_empty() { &check.evidence.summary } else { &check.remediation };
    let places = check.evidence.sources.iter().take(PLACES_LISTED).map(|citation| {
        let mut step = format!("See {}", citation.source);
        step.extend(citation.result.iter().map(|result| format!(" ({result})")));
        step.extend(citation.quote.iter().map(|quote| format!(": “{quote}”")));
        step
    });
    Remedy::for_check(advice.trim_end_matches('.'), check).steps(places)
}

/// A sentence that quotes a few of what models said, or nothing if they said nothing.
fn quoting<'a>(lead: &str, remarks: impl Iterator<Item = &'a String>) -> Option<String> {
    let quoted = remarks.unique().take(REMARKS_QUOTED).map(|remark| format!("“{}”", without_marks(remark))).join(" ");
    (!quoted.is_empty()).then(|| format!("{lead}: {quoted}"))
}

/// JSON for an example. No value from a site can end the script element that it is pasted into.
fn json_example(value: &serde_json::Value) -> String {
    format!("{value:#}").replace('<', r"\u003c")
}

fn json_ld(value: &serde_json::Value) -> String {
    format!("<script type=\"application/ld+json\">\n{}\n</script>", json_example(value))
}
