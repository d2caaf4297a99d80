//! The table of writes: the level of `--allow` that each needs, and how far it takes an order.

use super::control::Purpose;
use super::page_request::{PageRequest, RequestKind};
use super::route::Route;
use crate::facts::address::{self, Action};
use crate::record::Allow;

/// How far a session has gone with its one order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OrderStage {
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

/// A request that can change something, as the rules see it.
pub(super) struct Write {
    pub route: Route,
    pub trigger: Trigger,
    pub is_own: bool,
    pub kind: RequestKind,
    /// Set for a GET whose address names an action.
    pub action: Option<Action>,
}

impl Write {
    /// Nothing if the request is a plain read.
    pub fn of(request: &PageRequest, trigger: Trigger, is_own: bool) -> Option<Self> {
        if request.is_preflight() {
            return None;
        }
        // The site's word that a tool only reads gets it as far as a page that is loading, and no further.
        let trigger = if trigger == Trigger::Input(Purpose::Lookup) { Trigger::Load } else { trigger };
        let kind = request.kind;
        let write = |route, action| Self { route, trigger, is_own, kind, action };
        if kind == RequestKind::Socket || !request.only_reads() {
            return Some(write(request.route(), None));
        }
        let is_document = matches!(kind, RequestKind::Navigation | RequestKind::Form);
        match address::action(&request.url).filter(|_| kind != RequestKind::Asset) {
            Some(action @ Action::Cart) => Some(write(Route::Cart, Some(action))),
            // Many checkouts have a page called "confirm", which names no order and only shows one.
            Some(action @ Action::Order) if Route::is_checkout_page(&request.url) => {
                Some(write(Route::Order, Some(action)))
            }
            Some(action @ Action::Order) => Some(write(request.route().max(Route::Order), Some(action))),
            Some(action) if is_document || trigger != Trigger::Load => Some(write(Route::Other, Some(action))),
            _ if kind == RequestKind::Form && trigger == Trigger::Load => Some(write(request.route(), None)),
            _ => None,
        }
    }

    /// The lowest level at which it is sent.
    pub fn needs(&self) -> Allow {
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
            (None, Trigger::Input(Purpose::Buy)) if self.is_own && self.route == Route::Cart => Allow::Cart,
            (None, Trigger::Input(_)) => Allow::Order,
        }
    }

    /// Whether its address names a change to the cart, or a control that fills the cart sent it.
    pub fn changes_cart(&self) -> bool {
        let is_by_control = matches!(self.trigger, Trigger::Input(Purpose::Cart | Purpose::Buy));
        self.action == Some(Action::Cart) || (is_by_control && self.route <= Route::Cart)
    }

    /// Whether it is a beacon or analytics.
    pub fn is_report(&self) -> bool {
        self.kind == RequestKind::Beacon || self.route == Route::Analytics
    }

    /// How far sending it takes an order. What might be the order is counted as the order.
    pub fn order_stage(&self) -> OrderStage {
        let in_checkout = self.route >= Route::Checkout;
        match self.trigger {
            _ if self.route == Route::PlaceOrder => OrderStage::Placing,
            _ if self.is_report() => OrderStage::Shopping,
            Trigger::Input(Purpose::PlaceOrder) => OrderStage::Placing,
            Trigger::Input(Purpose::Buy) if self.route != Route::Cart => OrderStage::Placing,
            Trigger::Input(Purpose::Unknown | Purpose::Search) if in_checkout => OrderStage::Placing,
            Trigger::Input(Purpose::CheckoutStep) => OrderStage::CheckingOut,
            _ if in_checkout && self.kind != RequestKind::Data => OrderStage::CheckingOut,
            _ => OrderStage::Shopping,
        }
    }
}
