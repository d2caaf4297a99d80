//! A month of nightly runs with and without `--reuse 14d`, on shops that change a little every night.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use regex::Regex;
use serde_json::{Value, json};

use crate::measure::measure;
use crate::row;
use crate::support::{Call, Reply, Says, Site, World, page, shop, shopper, tool, verdict};

const REUSE_NIGHTS: usize = 14;
/// The share of the shops that change in a way that matters each night.
const CHANGING: f64 = 0.05;
const BANNERS: [&str; 5] =
    ["New ropes are in", "Our harbour shop is open late", "Meet the ropemakers", "A knot a day", "Gifts for sailors"];
const STEPS: [&str; 3] = ["click All rope", "click Manila coil", "click Create account"];

/// What a shopper would report differently.
#[derive(Clone, Copy, Default)]
struct State {
    price_rises: u32,
    is_button_disabled: bool,
    is_sold_out: bool,
    has_captcha: bool,
    needs_phone_number: bool,
    is_signup_broken: bool,
}

impl State {
    fn change(&mut self, random: &mut fastrand::Rng) {
        match random.u8(..6) {
            0 => self.is_button_disabled ^= true,
            1 => self.is_sold_out ^= true,
            2 => self.is_signup_broken ^= true,
            // A change behind a broken page could not be seen.
            3 if !self.is_signup_broken => self.has_captcha ^= true,
            4 if !self.is_signup_broken => self.needs_phone_number ^= true,
            _ => self.price_rises += 1,
        }
    }

    fn site(self, night: usize, banner: usize) -> Site {
        let story = |subject: &str| -> String {
            let uses = ["mooring", "towing", "climbing", "fencing", "rigging", "hauling", "lashing", "gardening"];
            let paragraph = |purpose| {
                format!(
                    "<p>{subject} for {purpose} is laid by hand beside the harbour, from long fibres that are combed, \
                     spun and tarred here. It holds a knot when wet, runs well through a block, and is cut to the \
                     length that you ask for. Tell us what it must carry, and we will say which size suits.</p>"
                )
            };
            uses.map(paragraph).concat()
        };
        let button = if self.is_button_disabled { "<button disabled>" } else { "<button>" };
        let product = format!(
            "<h1>Manila coil</h1><p>A coil is ${}.00</p>{}{button}Add to cart</button>{}<a href=/signup?sid=SID>Create account</a>",
            9 + self.price_rises,
            if self.is_sold_out { "<p>Sold out</p>" } else { "" },
            story("This coil"),
        );
        let signup = format!(
            "<h1>Create an account</h1><form><label>Email <input type=email></label>{}{}<button>Continue</button></form>",
            if self.needs_phone_number { "<label>Mobile number <input type=tel></label>" } else { "" },
            if self.has_captcha { "<label><input type=checkbox> I am human</label>" } else { "" },
        );
        let pages = [
            ("/", 200, format!("<h1>Ropewalk</h1>{}<a href=/rope?sid=SID>All rope</a>", story("Our rope"))),
            ("/rope", 200, format!("<h1>Rope</h1>{}<a href=/rope/manila?sid=SID>Manila coil</a>", story("Each coil"))),
            ("/rope/manila", 200, product),
            ("/signup", if self.is_signup_broken { 500 } else { 200 }, signup),
        ];
        let with_page = |site: Site, (path, status, body): (&str, u16, String)| {
            site.answering(path, move |_| visit(&body, night, banner).status(status))
        };
        pages.into_iter().fold(shop(), with_page)
    }
}

/// A page with tonight's date and banner, and this visit's counter and session id.
fn visit(body: &str, night: usize, banner: usize) -> Reply {
    let date = jiff::civil::date(2027, 1, 20) + jiff::Span::new().days(night as i64);
    let html = format!(
        "<p><a href=/news/{banner}>{}</a></p><p>Order today and we ship on {}.</p>{body}<p>{} people are looking.</p>",
        BANNERS[banner],
        date.strftime("%A %-d %B"),
        fastrand::u32(2..2000),
    );
    page(&html.replace("SID", &format!("s{:08}", fastrand::u32(..))))
}

/// Shops, votes and audits as a model would, on what it is shown.
fn model(call: &Call, price: &Regex, claim_id: &Regex) -> Says {
    if call.body["tools"].to_string().contains("submit_audit") {
        let supported: Value = claim_id.captures_iter(&call.seen).map(|id| (id[1].to_owned(), true)).collect();
        return tool("submit_audit", json!({"supported": supported}));
    }
    let can_buy = !call.seen.contains("Sold out") && !call.seen.contains("disabled] Add to cart");
    let mut claims = verdict(if can_buy { 3 } else { 2 }, "Manila coil");
    claims["evidence"]["understood_pricing"] = price.find(&call.seen).map(|found| found.as_str()).into();
    claims["evidence"]["found_purchase_path"] = can_buy.then_some("Add to cart").into();
    shopper(&STEPS, claims)(call)
}

/// `NIGHTS` and `SHOPS` in the environment make it smaller.
pub async fn reuse() {
    let size = |name, usual| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let nights: usize = size("NIGHTS", 30);
    let hosts: Vec<_> = (0..size("SHOPS", 50)).map(|number| format!("shop{number}.example")).collect();
    let world = World::new().await;
    let bytes_sent = Arc::new(AtomicU64::new(0));
    let counted = bytes_sent.clone();
    let [price, claim_id] = [r"A coil is \$[\d.]+", r#""id": ?"(\w+)""#].map(|pattern| Regex::new(pattern).unwrap());
    world.provider.script("a", move |call| {
        counted.fetch_add(call.body.to_string().len() as u64, Ordering::Relaxed);
        model(call, &price, &claim_id)
    });
    world.write("panel.yaml", world.provider.panel(&[("a", "anthropic")], "", "roles: [shopper, trust, auditor]"));
    world.write("sites.txt", hosts.join("\n"));
    // Gives the input tokens, at four bytes each, and the reports by site.
    let run = async |more: &[&str]| {
        let out = measure(world.command(&[&["run", "sites.txt", "--panel", "panel.yaml"], more].concat())).await.out;
        world.provider.take_calls();
        world.web.take_requests();
        let reports = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let by_site: HashMap<_, _> = reports.map(|it| (it["domain"].as_str().unwrap().to_owned(), it)).collect();
        (bytes_sent.swap(0, Ordering::Relaxed) / 4, by_site)
    };

    let mut random = fastrand::Rng::with_seed(402);
    let mut states = vec![State::default(); hosts.len()];
    let mut began: Vec<Instant> = Vec::new();
    let [mut tokens_with, mut tokens_without, mut changes, mut missed, mut other_scores] = [0; 5];
    for night in 0..nights {
        // Exactly the share over the month, though a night's count is whole.
        let changes_until = |night: usize| (CHANGING * (night * hosts.len()) as f64).round() as usize;
        let changed = random.choose_multiple(0..hosts.len(), changes_until(night) - changes_until(night.max(1) - 1));
        changed.iter().for_each(|shop| states[*shop].change(&mut random));
        for (host, state) in hosts.iter().zip(&states) {
            world.web.add(host, state.site(night, random.usize(..BANNERS.len())));
        }
        // A night here lasts seconds, so 14 days are the time since the night that was 14 before this one.
        began.push(Instant::now());
        let age = night
            .checked_sub(REUSE_NIGHTS)
            .map_or("14d".into(), |then| format!("{}ms", began[then].elapsed().as_millis()));
        let (tokens, reused) = run(&["--out", "with", "--reuse", &age]).await;
        tokens_with += tokens;
        let (tokens, afresh) = run(&["--out", "without"]).await;
        tokens_without += tokens;

        let was_reused = |shop: &&usize| {
            reused[&hosts[**shop]]["behavioral_runs"].as_array().unwrap().iter().any(|it| it["reused_from"].is_string())
        };
        changes += changed.len() as u64;
        missed += changed.iter().filter(was_reused).count() as u64;
        other_scores +=
            hosts.iter().filter(|it| reused[*it]["overall_score"] != afresh[*it]["overall_score"]).count() as u64;
        eprintln!("night {}: {tokens_with} tokens so far with reuse, {tokens_without} without", night + 1);
    }
    let what = format!("{nights} nights of {} shops with `--reuse 14d`", hosts.len());
    let share = 100.0 * tokens_with as f64 / tokens_without as f64;
    row(
        &format!("{what}: input tokens"),
        &format!("{tokens_with}, or {share:.1}%"),
        &format!("{tokens_without} without"),
    );
    row(
        &format!("{what}: changes missed"),
        &format!("{missed} of {changes}"),
        &format!("{other_scores} scores differ"),
    );
}
