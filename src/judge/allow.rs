//! What a report says of a run that was allowed more than reading.

use itertools::Itertools;

use crate::formats::order_consent::PATH;
use crate::record::{Allow, Event, Job, Limit, Recording, StepResult};

/// States the level, the orders that were sent, and the hosts that had not agreed to any.
pub(super) fn notices(recording: &Recording) -> Vec<String> {
    let level = match recording.entry.allow.unwrap_or_default() {
        Allow::Read => return Vec::new(),
        Allow::Cart => "Under --allow cart, shoppers could fill a cart and go as far as the checkout.".to_owned(),
        Allow::Order => {
            let orders = recording.jobs.iter().filter(|job| has_ordered(job)).count();
            format!("Under --allow order, each session could place one test order, and {orders} sent one.")
        }
    };
    let hosts = recording.jobs.iter().flat_map(Job::limits).filter_map(|limit| match limit {
        Limit::NoConsent { host } => Some(host),
        _ => None,
    });
    let without_consent = hosts.sorted().dedup().map(|host| {
        format!("{host} does not serve {PATH} with the line \"allow: order\", so it was treated as under --allow cart.")
    });
    [level].into_iter().chain(without_consent).collect()
}

fn has_ordered(job: &Job) -> bool {
    job.events.iter().any(|event| matches!(event, Event::Observation(step) if step.result == StepResult::Ordered))
}
