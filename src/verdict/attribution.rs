//! Whose doing a browser session's end was, from the network's record and never the model's account.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::bot_challenge;
use crate::formats::same_site;
use crate::record::{Event, FailureKind, Job, Site, VisitEnd};

/// Whose doing a session's end was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Attribution {
    /// The site's content was seen.
    Reached,
    /// The site or its firewall refused, and nothing else was seen.
    SiteBlocked,
    /// The agent's own hosting stack refused the site.
    EnvironmentBlocked,
    /// Our browser, network, provider or budget failed, no verdict could be read, or it is unclear whether a hosted
    /// agent saw the site.
    HarnessFailed,
}

impl Attribution {
    /// Whether the session is evidence about the site.
    pub(crate) fn counts(self) -> bool {
        matches!(self, Self::Reached | Self::SiteBlocked)
    }
}

pub(super) fn attribute(site: &Site, job: &Job) -> (Attribution, String) {
    let mut own = vec![site.url().clone()];
    let mut refusal = None;
    let mut stopped = None;
    let mut failure = None;
    let observations = job.events.iter().filter_map(|event| match event {
        Event::Observation(observation) => Some(observation),
        _ => None,
    });
    for observation in observations {
        let is_own = |own: &[url::Url], url: &url::Url| own.iter().any(|known| same_site(known, url));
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
