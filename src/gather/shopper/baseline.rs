//! A shopper made of rules. It sees only what a model would see, and knows no particular site.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use crate::facts::prose::find_price;
use crate::formats::model_api::{Conversation, ToolCall, Turn};
use crate::formats::same_site;
use crate::models::Answer;
use crate::record::{Api, Event};
use crate::store::JobLog;
use crate::verdict::SUBMIT_VERDICT;

const MOST_STEPS: usize = 8;

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a literal"));)*
    };
}

patterns! {
    PLACE = r"(?m)^HTTP (\d{3}) (https?://\S+)";
    LINK = r"^\[e\d+ link\] (.*) → (\S+)$";
    PRICING = r"(?i)\b(pricing|prices?|plans|shop|store|products?|catalog(ue)?)\b";
    DOCS = r"(?i)\b(docs|documentation|api|developers?|agents?)\b";
    BUYING = r"(?i)\b(buy|check ?out|add to (cart|basket|bag)|order now|sign ?up|get started|create (an |your )?account|register)\b";
    OPERATION = r"\bPOST\s+((?:https?://[\w.:-]+)?/[\w/.-]*\w)";
    OFFER = r#"(?i)"x402Version"|^www-authenticate: (Payment|L402) "#;
    GATE = r"(?i)captcha|not a robot|you are (a )?human|(verify|confirm) your (e-?mail|identity|phone)|confirmation (e-?mail|link)|photo id";
    DENIAL = r"(?i)\b(no|without|never)\b";
}

/// One step's result, as the model was told it.
struct Seen<'a> {
    status: u16,
    url: Url,
    lines: Vec<&'a str>,
}

/// Chooses the next step, and records it as a model's reply is recorded.
pub(super) fn answer(conversation: &Conversation, log: &JobLog) -> Answer {
    let call = next_call(conversation);
    log.record(Event::Reply { api: Api::Baseline, body: json!(call).to_string().into() });
    Answer { reply: call.into(), took: Duration::ZERO }
}

fn next_call(conversation: &Conversation) -> ToolCall {
    let seen: Vec<_> = conversation.user_texts().filter_map(|text| Seen::read(text)).collect();
    let done: Vec<_> = conversation.replies().flat_map(|reply| &reply.calls).collect();
    // Words from the harness, after the first, ask for a verdict.
    let asked = !done.is_empty() && matches!(conversation.turns.last(), Some(Turn::User { text: Some(_), .. }));
    let next = leads(&seen).into_iter().find(|(_, arguments)| done.iter().all(|call| call.arguments != *arguments));
    let (name, arguments) =
        next.filter(|_| !asked && done.len() < MOST_STEPS).unwrap_or_else(|| (SUBMIT_VERDICT, verdict(&seen)));
    ToolCall { id: format!("step{}", done.len() + 1), name: name.to_owned(), arguments }
}

impl<'a> Seen<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let place = PLACE.captures(text)?;
        let content = text.lines().skip_while(|line| !line.starts_with("<untrusted")).skip(1);
        let lines = content.take_while(|line| !line.starts_with("</untrusted")).collect();
        Some(Self { status: place[1].parse().ok()?, url: place[2].parse().ok()?, lines })
    }
}

/// The lines of the pages that loaded, each with its page's URL.
fn lines<'a>(seen: &'a [Seen<'a>]) -> impl Iterator<Item = (&'a Url, &'a str)> {
    seen.iter().filter(|page| page.status < 400).flat_map(|page| page.lines.iter().map(|line| (&page.url, *line)))
}

/// The calls worth making, best first.
fn leads(seen: &[Seen<'_>]) -> Vec<(&'static str, Value)> {
    let Some(home) = seen.first().map(|page| &page.url) else { return Vec::new() };
    let own = |base: &Url, target: &str| base.join(target).ok().filter(|url| same_site(url, home));
    let link = |topic: &Regex| {
        lines(seen).find_map(|(base, line)| own(base, &LINK.captures(line).filter(|link| topic.is_match(&link[1]))?[2]))
    };
    let open = |url: Option<Url>| url.map(|url| ("open", json!({"url": url})));
    let mut leads: Vec<_> = [open(own(home, "/llms.txt")), open(link(&PRICING))].into_iter().flatten().collect();
    if offer(seen).is_none() {
        let operations = lines(seen).filter_map(|(base, line)| own(base, &OPERATION.captures(line)?[1]));
        leads.extend(operations.take(2).map(|url| ("request", json!({"method": "POST", "url": url}))));
        leads.extend([open(link(&DOCS)), open(link(&BUYING))].into_iter().flatten());
    }
    leads
}

/// A live offer that a program could pay.
fn offer<'a>(seen: &'a [Seen<'a>]) -> Option<&'a str> {
    seen.iter()
        .filter(|page| page.status == 402)
        .flat_map(|page| &page.lines)
        .copied()
        .find(|line| OFFER.is_match(line))
}

fn verdict(seen: &[Seen<'_>]) -> Value {
    let first = |wanted: &dyn Fn(&str) -> bool| lines(seen).map(|(_, line)| line).find(|line| wanted(line));
    let (offer, price) = (offer(seen), first(&|line| find_price(line).is_some()));
    let way_in = first(&|line| line.starts_with("[e") && BUYING.is_match(line));
    let path = offer.and_then(|_| first(&|line| OPERATION.is_match(line))).or(way_in);
    let gate = first(&|line| GATE.is_match(line) && !DENIAL.is_match(line)).filter(|_| offer.is_none());
    let product = price.or(path).and(first(&|line| line.starts_with("# "))).or(price);
    let quote = |line: Option<&str>| {
        line.map(|line| line.split(" → ").next().unwrap_or(line).chars().take(200).collect::<String>())
    };
    let blockers = [
        gate.map(|line| format!("A step needs a person: {}", quote(Some(line)).unwrap_or_default())),
        offer.is_none().then(|| "No endpoint gave an offer that a program could pay.".to_owned()),
    ];
    json!({
        "checkpoints": {
            "found_product": product.is_some(), "understood_pricing": price.is_some(), "found_purchase_path": path.is_some(),
            "machine_payable_path": offer.is_some(), "no_human_gate": path.is_some() && gate.is_none(),
        },
        "evidence": {
            "found_product": quote(product), "understood_pricing": quote(price),
            "found_purchase_path": quote(path), "machine_payable_path": quote(offer),
            "no_human_gate": quote(gate),
        },
        "blockers": blockers.into_iter().flatten().collect::<Vec<_>>(),
        "trust_events": [],
    })
}
