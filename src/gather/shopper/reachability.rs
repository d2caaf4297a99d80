//! Tells a page that the site failed to serve from one that we failed to load.

use url::Url;

use crate::facts::address;
use crate::formats::same_site;
use crate::gather::Fault;
use crate::record::{FailureKind, Response, Site, Visit, VisitEnd};
use crate::web::SiteClient;

pub(super) struct Reachability {
    /// The homepage's address, which becomes the one that answered.
    home: Url,
    home_has_answered: bool,
}

impl Reachability {
    pub fn new(site: &Site) -> Self {
        Self { home: site.url().clone(), home_has_answered: false }
    }

    /// What the shopper cannot see because of us must not count against the site. A page of the
    /// site's that failed is its fault only if a control request fails too, while the homepage is up.
    pub async fn rule_out_our_fault(&mut self, visit: &Visit, client: &SiteClient) -> Result<(), Fault> {
        use FailureKind::{Certificate, Filtered, NoSuchHost, Offline, Reset, Timeout};
        let failure = match &visit.end {
            VisitEnd::Answered { url, .. } if !self.home_has_answered => {
                *self = Self { home: url.clone(), home_has_answered: true };
                return Ok(());
            }
            VisitEnd::Failed(failure) if same_site(&visit.url, &self.home) => failure,
            _ => return Ok(()),
        };
        // Chromium has roots of its own, and so lacks one that was added to this computer's.
        if failure.kind == Certificate && answers(client, &visit.url).await {
            return Err(Fault::Other(
                "Chromium does not accept a certificate that this computer trusts. Name its authority with --ca-cert"
                    .into(),
            ));
        }
        if !self.home_has_answered || !matches!(failure.kind, Filtered | NoSuchHost | Offline | Reset | Timeout) {
            return Ok(());
        }
        if answers(client, &visit.url).await {
            Err(Fault::Unloaded(format!("{}: {failure}", visit.url.path())))
        } else if failure.kind == Filtered || !answers(client, &self.home).await {
            Err(Fault::Other(format!("the site went out of our reach during the session: {failure}")))
        } else {
            Ok(())
        }
    }
}

async fn answers(client: &SiteClient, url: &Url) -> bool {
    // The browser's request may have acted, so an address that names an action is not asked for again.
    address::action(url).is_none() && client.control(url).await.response().is_some_and(Response::is_from_site)
}
