//! Whose doing a browser session's end was, from the network's record and never the model's account.

use url::Url;

use super::Attribution;
use crate::facts::bot_challenge;
use crate::formats::same_site;
use crate::record::{Event, FailureKind, Job, Site, VisitEnd};

pub(super) fn attribute(site: &Site, job: &Job) -> (Attribution, String) {
    let (mut own, mut refusal, mut stopped, mut failure) = (vec![site.url().clone()], None, None, None);
    let observations = job.events.iter().filter_map(|event| match event {
        Event::Observation(observation) => Some(observation),
        _ => None,
    });
    for observation in observations {
        let is_own = |own: &[Url], url: &Url| own.iter().any(|known| same_site(known, url));
        // A challenge that gave way to the page does not count, so only a step's last visit does.
        let Some(visit) = observation.visits.last() else { continue };
        if let (None, VisitEnd::Answered { url, .. }) = (&observation.call, &visit.end) {
            // Wherever the homepage leads is the site too.
            own.extend([visit.url.clone(), url.clone()]);
        } else if !is_own(&own, &visit.url) {
            continue;
        }
        match &visit.end {
            VisitEnd::Answered { url, status, headers } => {
                match bot_challenge(*status, headers, &observation.content.text()) {
                    Some(vendor) => {
                        refusal = refusal.or(Some(format!("{url} showed a {vendor} challenge or block page")))
                    }
                    None if *status >= 400 => refusal = refusal.or(Some(format!("{url} answered HTTP {status}"))),
                    None => return (Attribution::Reached, format!("{url} answered HTTP {status} with its content")),
                }
            }
            VisitEnd::Policy { detail } => stopped = Some(format!("the browser's policy refused the site ({detail})")),
            VisitEnd::Failed(cause) => match cause.kind {
                FailureKind::Filtered => stopped = Some(cause.to_string()),
                FailureKind::Certificate | FailureKind::RedirectLoop => {
                    refusal = refusal.or(Some(format!("{} cannot be shown: {cause}", visit.url)))
                }
                _ => failure = failure.or(Some(cause.to_string())),
            },
        }
    }
    let control = job.events.iter().find_map(|event| match event {
        Event::Control(exchange) => exchange.response().filter(|response| response.status < 400),
        _ => None,
    });
    match (refusal, stopped, control) {
        (Some(refusal), ..) => (Attribution::SiteBlocked, format!("{refusal}, and nothing else was seen")),
        (None, Some(stopped), Some(_)) => {
            (Attribution::EnvironmentBlocked, format!("{stopped}, while a control request got through"))
        }
        (None, stopped, control) => {
            let cause = stopped.or(failure).unwrap_or_else(|| "no request for it was recorded".into());
            let control =
                if control.is_some() { "a control request got through" } else { "a control request failed too" };
            (Attribution::HarnessFailed, format!("the browser could not load the site: {cause}; {control}"))
        }
    }
}
