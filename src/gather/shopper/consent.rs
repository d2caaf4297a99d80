//! Looks for the file by which a host's owner agrees to test orders.

use std::collections::HashSet;

use url::Url;

use crate::formats::decode;
use crate::formats::order_consent::{OrderConsent, PATH};
use crate::policy::Permit;
use crate::record::{Agent, Event, Limit};
use crate::web::SiteClient;

/// The hosts that one session has asked.
#[derive(Default)]
pub(super) struct ConsentFiles(HashSet<String>);

impl ConsentFiles {
    /// The consent of the address's host, the first time that it is asked. Its lack is recorded.
    pub async fn ask_once(&mut self, url: &Url, client: &SiteClient) -> Option<OrderConsent> {
        if !self.0.insert(url.authority().to_owned()) {
            return None;
        }
        let exchange = client.send(Permit::get(url.join(PATH).ok()?).agent(Agent::Asrs).accept("text/plain")).await;
        // One host cannot agree for another, so a redirect to another host is no consent.
        let is_own_answer = exchange.final_url().authority() == url.authority();
        let file = exchange.response().filter(|response| is_own_answer && response.status == 200);
        let consent = file.and_then(|file| OrderConsent::parse(&decode(file)));
        if consent.is_none() {
            client.log().record(Event::Limit(Limit::NoConsent { host: url.authority().to_owned() }));
        }
        consent
    }
}
