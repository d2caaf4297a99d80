//! What a shopper's session proved, where the probes found nothing.

use crate::facts::{Citation, Fact, LiveOffer, SiteFacts};

impl SiteFacts {
    /// Notes that a session saw a checkout or signup page.
    pub fn add_checkout_seen(&mut self, citation: Citation) {
        if self.self_serve.found().is_none() {
            self.self_serve = Fact::by_rules((), citation);
        }
    }

    /// Notes that a session's request was answered with a readable offer.
    pub fn add_live_offer(&mut self, citation: Citation) {
        if self.live_offer.found().is_none() {
            self.live_offer = Fact::by_protocol(LiveOffer { is_test_only: false }, citation);
        }
    }
}
