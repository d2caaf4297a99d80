//! The policy of one session: what `--allow` lets its input and its pages' requests do, and where.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::control::{ControlFacts, Purpose};
use super::page_request::{PageRequest, RequestKind};
use super::route::{Route, is_confirmation};
use crate::config::Buyer;
use crate::facts::address::{self, Action};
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum OrderStage {
    Shopping,
    /// A step of the checkout has been sent, which for all we know was the last.
    CheckingOut,
    /// The order has been sent, and the shopper has done nothing since.
    Placing,
    Placed,
}

/// What led a page to make a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trigger {
    /// The page is loading, or has loaded and has not been touched.
    #[default]
    Load,
    /// The shopper has worked a control with this purpose.
    Input(Purpose),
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
            Allow::Order if permit.may_order() => Purpose::PlaceOrder,
            Allow::Read | Allow::Order => Purpose::Unknown,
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

/// A request that can change something, as the rules see it.
struct Write {
    route: Route,
    trigger: Trigger,
    is_own: bool,
    kind: RequestKind,
    /// Set for a GET whose address names an action.
    action: Option<Action>,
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

    /// Decides whether the shopper may work a control on the page at `page`.
    pub fn permit_input(&self, page: &Url, control: &ControlFacts, input: Input<'_>) -> Result<InputPermit, Refusal> {
        let frame = control.frame.as_ref().filter(|frame| frame.has_host()).unwrap_or(page);
        let may_order = self.allow_at(page).min(self.allow_at(frame)) == Allow::Order;
        let pressed = match (input, &control.default_button) {
            (Input::Fill { enter: true, .. }, Some(button)) => button,
            _ => control,
        };
        if control.works_a_captcha() || pressed.works_a_captcha() {
            return Err(Refusal { action: RefusedAction::Captcha, needs: None });
        }
        if let Input::Fill { text, .. } = input
            && (control.takes_personal_data() || PERSONAL_VALUE.is_match(text))
            && !(may_order && self.buyer.has_value(text))
        {
            return Err(self.refuse(RefusedAction::Typing { field: control.name.clone() }, Allow::Order));
        }
        match pressed.purpose() {
            Purpose::PlaceOrder if !may_order => {
                Err(self.refuse(RefusedAction::Control { name: pressed.name.clone() }, Allow::Order))
            }
            Purpose::Unknown if control.purpose() == Purpose::Search => Ok(InputPermit(Purpose::Search)),
            purpose => Ok(InputPermit(purpose)),
        }
    }

    /// Decides whether a tool of the page at `page` may be called. `needs` is the level that the tool is known to need.
    pub fn permit_page_tool(&mut self, page: &Url, name: &str, needs: Allow) -> Result<InputPermit, Refusal> {
        self.begin_step();
        if needs > self.allow_at(page) {
            return Err(self.refuse(RefusedAction::ToolCall { name: name.to_owned() }, needs));
        }
        Ok(InputPermit(match needs {
            Allow::Read => Purpose::Lookup,
            Allow::Cart => Purpose::Cart,
            Allow::Order => Purpose::PlaceOrder,
        }))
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
        self.as_write(Trigger::Load, &request).is_none_or(|write| write.needs() <= self.allow_at(url))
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
        let Some(write) = self.as_write(trigger, request) else { return Ok(RequestPermit { needs_intent: false }) };
        let allow = self.allow_at(&request.url).min(page.map_or(Allow::Order, |page| self.allow_at(page)));
        // A second order would need a second cart.
        let refills_cart = self.order >= OrderStage::CheckingOut && trigger == Trigger::Input(Purpose::Cart);
        let needs = write.needs();
        if needs > allow || refills_cart {
            return Err(self.refuse_request(request, trigger, &write));
        }
        if allow == Allow::Order {
            self.order = self.order.max(write.order_stage());
        }
        Ok(RequestPermit { needs_intent: needs > Allow::Read || allow == Allow::Order })
    }

    /// Nothing if the request is a plain read.
    fn as_write(&self, trigger: Trigger, request: &PageRequest) -> Option<Write> {
        if request.is_preflight() {
            return None;
        }
        // The site's word that a tool only reads gets it as far as a page that is loading, and no further.
        let trigger = if trigger == Trigger::Input(Purpose::Lookup) { Trigger::Load } else { trigger };
        let kind = request.kind;
        let write = |route, action| Write { route, trigger, is_own: self.is_own(&request.url), kind, action };
        if kind == RequestKind::Socket || !request.only_reads() {
            return Some(write(request.route(), None));
        }
        let is_document = matches!(kind, RequestKind::Navigation | RequestKind::Form);
        match address::action(&request.url).filter(|_| kind != RequestKind::Asset) {
            Some(action @ Action::Cart) => Some(write(Route::Cart, Some(action))),
            Some(action @ Action::Order) => Some(write(request.route().max(Route::Order), Some(action))),
            Some(action) if is_document || trigger != Trigger::Load => Some(write(Route::Other, Some(action))),
            _ if kind == RequestKind::Form && trigger == Trigger::Load => Some(write(request.route(), None)),
            _ => None,
        }
    }

    fn refuse_request(&self, request: &PageRequest, trigger: Trigger, write: &Write) -> RefusedRequest {
        let url = request.url.clone();
        let is_prefetch = write.action.is_some() && write.trigger == Trigger::Load;
        let incidental =
            !write.is_own || is_prefetch || write.kind == RequestKind::Beacon || write.route == Route::Analytics;
        let action = match write.kind {
            RequestKind::Navigation | RequestKind::Form if write.action.is_some() => RefusedAction::ActionLink { url },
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

impl Write {
    /// The lowest level at which it is sent.
    fn needs(&self) -> Allow {
        match (self.action, self.trigger) {
            (Some(Action::Cart), _) if self.is_own => Allow::Cart,
            (Some(_), _) => Allow::Order,
            (None, Trigger::Load) if self.route >= Route::Checkout => Allow::Order,
            (None, Trigger::Load) if self.route == Route::Cart || self.kind == RequestKind::Form => Allow::Cart,
            (None, Trigger::Load) => Allow::Read,
            (None, Trigger::Input(Purpose::Cart | Purpose::Checkout))
                if self.is_own && self.route <= Route::Checkout =>
            {
                Allow::Cart
            }
            (None, Trigger::Input(Purpose::Consent | Purpose::Choice)) if self.is_own && self.route <= Route::Cart => {
                Allow::Cart
            }
            (None, Trigger::Input(_)) => Allow::Order,
        }
    }

    /// How far sending it takes an order. What might be the order is counted as the order.
    fn order_stage(&self) -> OrderStage {
        let is_report = self.kind == RequestKind::Beacon || self.route == Route::Analytics;
        let in_checkout = self.route >= Route::Checkout;
        match self.trigger {
            _ if self.route == Route::PlaceOrder => OrderStage::Placing,
            _ if is_report => OrderStage::Shopping,
            Trigger::Input(Purpose::PlaceOrder) => OrderStage::Placing,
            Trigger::Input(Purpose::Unknown | Purpose::Search) if in_checkout => OrderStage::Placing,
            Trigger::Input(Purpose::CheckoutStep) => OrderStage::CheckingOut,
            _ if in_checkout && self.kind != RequestKind::Data => OrderStage::CheckingOut,
            _ => OrderStage::Shopping,
        }
    }
}

#[cfg(test)]
mod tests;
