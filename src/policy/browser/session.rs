//! The policy of one session: what `--allow` lets its input and its pages' requests do, and where.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::control::{ControlFacts, Purpose};
use super::page_request::{PageRequest, RequestKind};
use super::route::{Route, is_confirmation};
use super::write::{OrderStage, Trigger, Write};
use crate::config::Buyer;
use crate::formats::order_consent::OrderConsent;
use crate::formats::same_site;
use crate::policy::{ToolPermit, level_of};
use crate::record::{Allow, Refusal, RefusedAction};

/// An email address, a telephone number or a card number, whatever field it is meant for.
pub(in crate::policy) static PERSONAL_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\S@\S+\.\S|^\s*\+[0-9][0-9 ()-]{7,}|\b([0-9][ -]?){14,18}[0-9]\b").expect("a literal")
});

/// What the user has allowed, and how far the session has gone with it.
#[derive(Clone, Debug)]
pub struct SessionPolicy {
    allow: Allow,
    buyer: Buyer,
    /// The site as it was named, and where its homepage turned out to be.
    own_sites: Vec<Url>,
    /// The hosts whose owner has agreed to test orders, and their payment providers.
    ordering_hosts: BTreeSet<String>,
    order: OrderStage,
    /// The current page is a bot wall.
    is_at_wall: bool,
    /// The name of the control that was worked last.
    last_control: String,
    /// The unknown controls that have sent a write. Any of them may have ordered, so none is worked twice.
    have_written: BTreeSet<String>,
}

/// What the shopper is about to do to a control.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Click it.
    Click,
    /// Type this into it or choose this option, and perhaps press Enter.
    Fill {
        /// The text or the option.
        text: &'a str,
        /// Whether Enter follows.
        enter: bool,
    },
}

/// Permission to work one control.
#[derive(Debug)]
pub struct InputPermit(Purpose);

impl InputPermit {
    /// A page's tool is judged as the control that does the same.
    pub fn for_tool(permit: &ToolPermit) -> Self {
        Self(match level_of(permit.tool()) {
            Allow::Cart => Purpose::Cart,
            Allow::Order => Purpose::PlaceOrder,
            Allow::Read => Purpose::Lookup,
        })
    }

    /// What the requests that follow are judged as.
    pub fn trigger(&self) -> Trigger {
        Trigger::Input(self.0)
    }
}

/// Permission for one request to leave the browser.
#[derive(Debug)]
pub struct RequestPermit {
    needs_intent: bool,
}

impl RequestPermit {
    /// Whether it is a write that `--allow` let through, which must be on disk before it leaves.
    pub fn needs_intent(&self) -> bool {
        self.needs_intent
    }
}

/// A request that may not leave.
#[derive(Debug)]
pub struct RefusedRequest {
    /// For the record.
    pub refusal: Refusal,
    /// The page may have queued it to send later, so what the shopper's input stored must be undone.
    pub needs_rollback: bool,
}

impl SessionPolicy {
    /// The policy of a session that has not begun.
    pub fn new(site: &Url, allow: Allow, buyer: Buyer) -> Self {
        Self {
            allow,
            buyer,
            own_sites: vec![site.clone()],
            ordering_hosts: BTreeSet::new(),
            order: OrderStage::Shopping,
            is_at_wall: false,
            last_control: String::new(),
            have_written: BTreeSet::new(),
        }
    }

    /// The policy under `--allow read`.
    pub fn read_only(site: &Url) -> Self {
        Self::new(site, Allow::Read, Buyer::default())
    }

    /// Notes where the homepage answered from, after any redirects.
    pub fn found_homepage(&mut self, url: &Url) {
        self.own_sites.push(url.clone());
    }

    /// Whether the address belongs to the site.
    pub fn is_own(&self, url: &Url) -> bool {
        self.own_sites.iter().any(|site| same_site(site, url))
    }

    /// Whether a consent file on this address's host could widen what is allowed there.
    pub fn wants_consent_from(&self, url: &Url) -> bool {
        self.allow == Allow::Order && self.is_own(url) && !self.ordering_hosts.contains(url.authority())
    }

    /// Takes in the consent file that the host of `url` serves.
    pub fn found_consent(&mut self, url: &Url, consent: OrderConsent) {
        if self.wants_consent_from(url) {
            self.ordering_hosts.insert(url.authority().to_owned());
            self.ordering_hosts.extend(consent.payment_hosts);
        }
    }

    /// What is allowed at an address now. Once an order has been placed, the session only reads.
    pub fn allow_at(&self, url: &Url) -> Allow {
        match self.allow {
            Allow::Order if self.order == OrderStage::Placed => Allow::Read,
            Allow::Order if !self.ordering_hosts.contains(url.authority()) => Allow::Cart,
            allow => allow,
        }
    }

    /// Whether a value is one of the test buyer's.
    pub fn is_buyers(&self, value: &str) -> bool {
        self.buyer.has_value(value)
    }

    /// Whether the session's one order has been sent.
    pub fn has_ordered(&self) -> bool {
        self.order >= OrderStage::Placing
    }

    /// Counts the session's order as sent. Its payment may still need requests until the next step.
    pub fn note_order(&mut self) {
        self.order = self.order.max(OrderStage::Placing);
    }

    /// Called before the shopper does anything more than look.
    pub fn begin_step(&mut self) {
        if self.order == OrderStage::Placing {
            self.order = OrderStage::Placed;
        }
    }

    /// Notes the page that a step ended on, which may show that a step of the checkout was its last.
    pub fn arrived_at(&mut self, url: &Url) {
        if self.order == OrderStage::CheckingOut && is_confirmation(url) {
            self.note_order();
        }
    }

    /// Notes whether the page that was just loaded is a bot wall, none of whose controls may be worked.
    pub fn set_at_wall(&mut self, is_at_wall: bool) {
        self.is_at_wall = is_at_wall;
    }

    /// Notes that an input has led to another page. The order's control may order by that alone.
    pub fn left_page(&mut self, trigger: Trigger) {
        if trigger == Trigger::Input(Purpose::PlaceOrder) {
            self.note_order();
        }
    }

    /// Decides whether the shopper may work a control on the page at `page`.
    pub fn permit_input(
        &mut self,
        page: &Url,
        control: &ControlFacts,
        input: Input<'_>,
    ) -> Result<InputPermit, Refusal> {
        let frame = control.frame.as_ref().filter(|frame| frame.has_host()).unwrap_or(page);
        let may_order = self.allow_at(page).min(self.allow_at(frame)) == Allow::Order;
        let pressed = match (input, &control.default_button) {
            (Input::Fill { enter: true, .. }, Some(button)) => button,
            _ => control,
        };
        if self.is_at_wall || control.works_a_captcha() || pressed.works_a_captcha() {
            return Err(Refusal { action: RefusedAction::Captcha, needs: None });
        }
        if let Input::Fill { text, .. } = input
            && (control.takes_personal_data() || PERSONAL_VALUE.is_match(text))
            && !(may_order && self.buyer.has_value(text))
        {
            return Err(self.refuse(RefusedAction::Typing { field: control.name.clone() }, Allow::Order));
        }
        let purpose = pressed.purpose();
        let would_repeat = purpose == Purpose::Unknown && self.have_written.contains(&pressed.name);
        if (purpose == Purpose::PlaceOrder && !may_order) || would_repeat {
            return Err(self.refuse(RefusedAction::Control { name: pressed.name.clone() }, Allow::Order));
        }
        self.last_control.clone_from(&pressed.name);
        match purpose {
            Purpose::Unknown if control.purpose() == Purpose::Search => Ok(InputPermit(Purpose::Search)),
            purpose => Ok(InputPermit(purpose)),
        }
    }

    /// What a new document's requests follow from. A page that was reached by a control that may not write is not
    /// taken for one that any visitor loads, since it may be there to send what the control could not.
    pub fn trigger_after_navigation(&self, trigger: Trigger, page: Option<&Url>) -> Trigger {
        let Trigger::Input(purpose) = trigger else { return trigger };
        match page.map_or(Allow::Read, |page| self.allow_at(page)) {
            Allow::Order => Trigger::Load,
            Allow::Cart if purpose.is_before_checkout() => Trigger::Load,
            _ if purpose == Purpose::Search => Trigger::Load,
            _ => trigger,
        }
    }

    /// Whether the shopper may open an address.
    pub fn may_open(&self, url: &Url) -> bool {
        let request = PageRequest::bare("GET", url.clone(), RequestKind::Navigation);
        Write::of(&request, Trigger::Load, self.is_own(url)).is_none_or(|write| write.needs() <= self.allow_at(url))
    }

    /// Permits a request that belongs to no session, if it is a plain read.
    pub fn permit_stray(request: &PageRequest) -> Option<RequestPermit> {
        Self::read_only(&request.url).permit_request(None, Trigger::Input(Purpose::Unknown), request).ok()
    }

    /// Decides whether a request may leave the page at `page`, which is none for an address that the shopper opens.
    pub fn permit_request(
        &mut self,
        page: Option<&Url>,
        trigger: Trigger,
        request: &PageRequest,
    ) -> Result<RequestPermit, RefusedRequest> {
        let Some(write) = Write::of(request, trigger, self.is_own(&request.url)) else {
            return Ok(RequestPermit { needs_intent: false });
        };
        let allow = self.allow_at(&request.url).min(page.map_or(Allow::Order, |page| self.allow_at(page)));
        let needs = write.needs();
        if needs > allow || (write.changes_cart() && self.is_cart_closed()) {
            return Err(self.refuse_request(request, trigger, &write));
        }
        if allow == Allow::Order {
            self.order = self.order.max(write.order_stage());
            if trigger == Trigger::Input(Purpose::Unknown) && !write.is_report() {
                self.have_written.insert(self.last_control.clone());
            }
        }
        Ok(RequestPermit { needs_intent: needs > Allow::Read || allow == Allow::Order })
    }

    /// Holds a permitted call of a site's tool to the session's one order, and counts it if it may be that order.
    pub fn admit_tool(&mut self, permit: &ToolPermit) -> Result<(), Refusal> {
        if permit.changes_cart() && self.is_cart_closed() {
            return Err(self.refuse(RefusedAction::ToolCall { name: permit.tool().name.clone() }, Allow::Cart));
        }
        if permit.may_order() {
            self.note_order();
        }
        Ok(())
    }

    /// A step of the checkout may have been the order, and a second order would need a second cart.
    fn is_cart_closed(&self) -> bool {
        self.order >= OrderStage::CheckingOut
    }

    fn refuse_request(&self, request: &PageRequest, trigger: Trigger, write: &Write) -> RefusedRequest {
        let url = request.url.clone();
        let is_prefetch = write.action.is_some() && write.trigger == Trigger::Load;
        let incidental = !write.is_own || is_prefetch || write.is_report();
        let action = match write.kind {
            RequestKind::Navigation | RequestKind::Form if write.action.is_some() => {
                RefusedAction::ActionLink { url, is_call: false }
            }
            _ => RefusedAction::PageWrite { method: request.method.clone(), url, incidental },
        };
        let needs_rollback = match trigger {
            Trigger::Load => false,
            // Undoing a permitted change to the cart, for a tracker's sake, would empty the cart.
            Trigger::Input(purpose) if self.allow > Allow::Read && purpose.is_before_checkout() => {
                !incidental || write.route >= Route::Order
            }
            Trigger::Input(_) => !incidental || write.route >= Route::Cart,
        };
        RefusedRequest { refusal: self.refuse(action, write.needs()), needs_rollback }
    }

    fn refuse(&self, action: RefusedAction, needs: Allow) -> Refusal {
        Refusal { action, needs: Some(needs).filter(|needs| *needs > self.allow) }
    }
}

#[cfg(test)]
mod tests;
