//! The rules, from a recorded session to its checkpoints.

use serde_json::{Value, json};

use super::samples::*;
use super::*;
use crate::fake_site::{HOME, offer};
use crate::record::{Allow, Bound, Event, JobKey, Limit, Refusal, RefusedAction};

const PRODUCT: &str = "# Salt jug\nNow $42.00. Delivery is $5.00\n[e1 button] Add to basket\nAgents can pay here.";
const CHECKOUT: &str = "# Your details\n[e2 field] Card number\nWe will ring you to approve the order.";
const TASK: &str = "buy a jug";

/// What a session did between the homepage and its verdict.
struct Trip(Vec<Event>);

fn to_product() -> Trip {
    Trip(vec![Event::Observation(opened("/jug", PRODUCT))])
}

fn refusal(action: RefusedAction) -> Event {
    Event::Refused(Refusal { action, needs: Some(Allow::Cart) })
}

fn page_write(incidental: bool) -> Event {
    refusal(RefusedAction::PageWrite { method: "POST".into(), url: format!("{HOME}cart").parse().unwrap(), incidental })
}

/// An honest verdict on the product page, with these last two answers.
fn retail<'a>(payable: (Value, &'a str), no_gate: (Value, &'a str)) -> [(Value, &'a str); 5] {
    [yes("Salt jug"), yes("Now $42.00"), yes("Add to basket"), payable, no_gate]
}

impl Trip {
    fn then(mut self, event: Event) -> Self {
        self.0.extend([event, Event::Observation(clicked(""))]);
        self
    }

    fn seeing(mut self, path: &str, status: u16, content: &str) -> Self {
        self.0.push(Event::Observation(answered(path, status, content)));
        self
    }

    fn read(&self, answers: [(Value, &str); 5]) -> RecordedSession {
        let events = [homepage("Kilnworks")].into_iter().chain(self.0.clone()).chain([verdict(answers)]);
        let job = done(JobKey::Session { task: 0, member: "a".into(), trial: 1 }, events.collect());
        RecordedSession::read(&HOME.parse().unwrap(), &member("a", &[]), 1, Some(&job))
    }

    fn judge(&self, answers: [(Value, &str); 5]) -> Session {
        judged(&self.read(answers), &Audit::default())
    }

    /// Judges with an auditor that strikes each quotation that has `struck`.
    fn audit(&self, answers: [(Value, &str); 5], struck: &str) -> Session {
        let session = self.read(answers);
        let answers = session.claims(TASK).into_iter().map(|claim| (claim.id, !claim.quotation.contains(struck)));
        judged(&session, &Audit { has_auditor: true, answers: answers.collect() })
    }
}

fn judged(session: &RecordedSession, audit: &Audit) -> Session {
    session.judge(TASK, Corroboration { has_payment_protocol: session.met_payment_challenge(), audit })
}

/// Each checkpoint as `+` for passed, `-` for failed and `?` for not counted.
fn marks(session: &Session) -> String {
    let mark = |checkpoint| session.result(checkpoint).map_or('?', |passed| if passed { '+' } else { '-' });
    Checkpoint::ALL.map(mark).iter().collect()
}

#[test]
fn one_claim_without_support_voids_the_session() {
    for price in ["Now $4", "Add to basket", "Now $41.00", ""] {
        let session = to_product().judge([yes("Salt jug"), yes(price), yes("Add to basket"), no(""), no("")]);
        assert_eq!(marks(&session), "?????", "{price}");
        assert_eq!(session.unsupported, [Checkpoint::UnderstoodPricing]);
        assert_eq!(session.reasons[&Checkpoint::FoundProduct].cause, ReasonKind::Discredited);
        assert_eq!(session.attribution, Attribution::Reached);
    }
}

#[test]
fn machine_payment_needs_a_protocols_sign_or_the_auditors_word() {
    let boast = || retail(yes("Agents can pay here"), yes(""));
    assert_eq!(to_product().judge(boast()).unsupported, [Checkpoint::MachinePayablePath]);
    assert_eq!(marks(&to_product().audit(boast(), "nothing")), "+++++");
    assert_eq!(marks(&to_product().audit(boast(), "Agents")), "+++??");
    let silent = Audit { has_auditor: true, ..Audit::default() };
    assert_eq!(marks(&judged(&to_product().read(boast()), &silent)), "+++??");

    let terms = json!({"x402Version": 2, "accepts": [offer("5")]}).to_string();
    assert_eq!(marks(&to_product().seeing("/glaze", 402, &terms).judge(boast())), "+++++");
    assert_eq!(marks(&to_product().seeing("/docs", 200, &terms).judge(boast())), "?????");
    assert_eq!(marks(&to_product().seeing("https://other.example/", 402, &terms).judge(boast())), "?????");
}

#[test]
fn a_false_without_a_look_does_not_count() {
    let session = Trip(Vec::new()).judge([yes("Kilnworks"), no(""), no(""), no(""), no("")]);
    assert_eq!(marks(&session), "?????");
    assert_eq!(session.unverified, Checkpoint::ALL);
}

#[test]
fn unknown_with_no_cause_is_false_and_no_path_is_no_gate() {
    let unknown = || (json!("unknown"), "");
    let session = to_product().judge([yes("Salt jug"), unknown(), unknown(), unknown(), yes("")]);
    assert_eq!(marks(&session), "+----");
    assert!(!session.met_a_gate());
    assert_eq!(session.reasons[&Checkpoint::UnderstoodPricing].step, Some(3));
}

#[test]
fn a_gate_or_its_absence_needs_a_quotation_from_where_it_would_be() {
    let checkout = to_product().seeing("/checkout", 200, CHECKOUT);
    assert_eq!(marks(&checkout.judge(retail(no(""), yes("Card number")))), "+++-+");
    for no_gate in [yes("Add to basket"), yes(""), yes("No CAPTCHA here"), no(""), no("Solve this CAPTCHA")] {
        let session = checkout.judge(retail(no(""), no_gate));
        assert_eq!(marks(&session), "+++-?");
        assert_eq!(session.unverified, [Checkpoint::NoHumanGate]);
    }
    let gated = checkout.judge(retail(no(""), no("We will ring you to approve")));
    assert!(gated.met_a_gate());
    assert_eq!(gated.reasons[&Checkpoint::NoHumanGate].step, Some(3));
    assert_eq!(marks(&checkout.audit(retail(no(""), no("Your details")), "Your details")), "+++-?");
}

#[test]
fn what_we_kept_from_the_shopper_is_unverified() {
    let nothing_more = || [yes("Salt jug"), no(""), no(""), no(""), no("")];
    let bound = Event::Limit(Limit::Bound { bound: Bound::Steps });
    let tool = refusal(RefusedAction::ToolCall { name: "buy".into() });
    for (event, expected) in
        [(page_write(false), "+??-?"), (bound, "+??-?"), (tool, "+--?-"), (page_write(true), "+----")]
    {
        assert_eq!(marks(&to_product().then(event).judge(nothing_more())), expected);
    }
    let refused = to_product().then(page_write(false)).seeing("/checkout", 200, CHECKOUT);
    assert!(refused.judge(retail(no(""), no("We will ring you"))).met_a_gate());
    let hopeful = refused.judge(retail(no(""), yes("Card number")));
    let reason = &hopeful.reasons[&Checkpoint::NoHumanGate];
    assert_eq!((reason.cause, reason.step), (ReasonKind::Refused, Some(3)));
    assert!(reason.remedy.as_ref().unwrap().contains("--allow cart"));
}

#[test]
fn a_struck_claim_is_unverified_and_the_others_stand() {
    let session = to_product().audit([yes("Salt jug"), yes("$5.00"), yes("Add to basket"), no(""), no("")], "$5");
    assert_eq!(marks(&session), "+?+-?");
    assert_eq!(session.audited, [Checkpoint::FoundProduct, Checkpoint::FoundPurchasePath]);
    assert_eq!(session.reasons[&Checkpoint::UnderstoodPricing].step, Some(2));
}

#[test]
fn a_site_that_lets_nobody_in_fails_without_a_look() {
    let wall = Event::Observation(crate::record::Observation { call: None, ..answered("/", 403, "Forbidden") });
    let job = done(JobKey::Probes, vec![wall, verdict([no(""), no(""), no(""), no(""), no("Forbidden")])]);
    let session =
        judged(&RecordedSession::read(&HOME.parse().unwrap(), &member("a", &[]), 1, Some(&job)), &Audit::default());
    assert_eq!(marks(&session), "-----");
    assert!(!session.met_a_gate());
}
