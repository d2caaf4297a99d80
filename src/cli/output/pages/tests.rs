//! The HTML pages, in a real Chromium.

use super::Pages;
use super::viewer::Viewer;
use crate::checks::Credit::CantTest;
use crate::checks::Credit::Share;
use crate::judge::Scorecard;
use crate::judge::changes::{Changes, Headline};
use crate::judge::comparison::Comparisons;
use crate::report::group::{GroupReport, GroupSite};
use crate::report::html;
use crate::report::lineup::Lineup;
use crate::run::history;
use crate::store::Store;
use chromiumoxide::cdp::browser_protocol::emulation::MediaFeature;
use serde_json::json;

use crate::report::samples::{Sample, marked_up, render};
use crate::store::samples::keep;

fn bundle(cards: &[Scorecard]) -> String {
    render(html::Bundle::default(), cards)
}

/// A page of each kind, each with a past to show.
fn every_page(card: &Scorecard) -> [String; 5] {
    let mut card = card.clone();
    let mut other = Sample::of("other.example", 1).card().report;
    other.rubric_version.clone_from(&card.report.rubric_version);
    let changes = Changes::since(std::slice::from_ref(&other), &card.report, &card.rubric, |_, _| false);
    card.past.changes = Some(changes.clone());
    card.past.trend = vec![Headline::of(&other)];

    let mut compared = Comparisons::default();
    compared.add(&card.report, &other).unwrap();
    let header = &card.report.header;
    let site = GroupSite {
        site: header.name().to_owned(),
        label: header.label.clone(),
        is_competitor: false,
        trend: vec![Headline::of(&other), Headline::of(&card.report)],
        changes: Some(changes),
        report: card.report.clone(),
    };
    let day = jiff::civil::date(2027, 1, 1);
    let group = GroupReport { group: header.name().to_owned(), from: day, to: day, sites: vec![site] };
    let cards = std::slice::from_ref(&card);
    [
        render(html::Card, cards),
        html::comparisons(&compared).unwrap(),
        html::lineup(&Lineup::new(&[&card.report, &other, &other])).unwrap(),
        html::group(&group).unwrap(),
        bundle(cards),
    ]
}

#[tokio::test]
async fn outside_text_stays_text_on_every_page() {
    let viewer = Viewer::start().await;
    let made = "[...document.querySelectorAll('img, [onerror], script:not([type=module]), a:not([href^=\"#\"], .fixes dd a[href^=https])')].length";
    for page in every_page(&marked_up()) {
        viewer.show(&page).await;
        if page.contains("<noscript") {
            viewer.enter("tbody a").await;
        }
        assert!(viewer.texts("article").await[0].contains("<script>alert(1)</script>"));
        assert_eq!(viewer.ask(made).await, 0);
    }
}

#[tokio::test]
async fn pages_fit_a_phone_follow_the_colour_scheme_and_load_nothing() {
    let viewer = Viewer::start().await;
    viewer.resize(360).await;
    let site = format!("{}.example", "longname".repeat(7));
    for page in every_page(&Sample::of(&site, 1).shopped(&[5, 3, 4, 1]).card()) {
        viewer.show(&page).await;
        let overflow = "document.querySelectorAll('details').forEach(e => e.open = true), document.documentElement.scrollWidth > innerWidth";
        assert_eq!(viewer.ask(overflow).await, false);
        assert_eq!(viewer.ask("performance.getEntriesByType('resource').length").await, 0);
        for (scheme, paper) in [("dark", "rgb(20, 23, 27)"), ("light", "rgb(255, 255, 255)")] {
            viewer.page.emulate_media_features(vec![MediaFeature::new("prefers-color-scheme", scheme)]).await.unwrap();
            assert_eq!(viewer.ask("getComputedStyle(document.body).backgroundColor").await, paper);
        }
    }
}

#[tokio::test]
async fn the_keyboard_reaches_the_evidence_and_each_quotation() {
    let viewer = Viewer::start().await;
    let card = Sample::of("shop.example", 1).with("x402_probe", Share(0.0)).shopped(&[5, 5]).card();
    viewer.show(&render(html::Card, &[card])).await;
    assert_eq!(viewer.texts("mark, .check li").await, [""; 0]);
    viewer.enter(".fixes .evidence a").await;
    assert_eq!(viewer.texts(".check li").await, ["GET https://shop.example/ → 200"]);
    viewer.enter(".grid a").await;
    viewer.enter(".steps summary").await;
    assert_eq!(viewer.texts("pre mark").await, ["One image costs $0.04"]);
}

/// Saves the pages of a second night, on which a site of each name did what its name says. Returns its scorecards.
async fn second_night(viewer: &Viewer) -> Vec<Scorecard> {
    let store = Store::open(&viewer.folder.path().join("my store")).unwrap();
    let names = ["fell.example", "rose.example", "down.example", "capped.example", "same.example", "unread.example"];
    let [fell, rose, down, capped, same, unread] = names.map(|site| Sample::of(site, 1));
    keep(
        &store,
        "m",
        &[fell, rose.with("llms_txt", Share(0.0)), down, capped, same, unread.with("sitemap", Share(0.0))],
    )
    .await;

    let [fell, rose, down, capped, same, unread] = names.map(|site| Sample::of(site, 2));
    let fell = fell.with("robots_ai_crawlers", Share(0.5)).with("x402_probe", Share(0.5));
    let capped = capped.with("https_hsts", Share(0.0)).finding("no-https");
    let unread = unread.with("sitemap", Share(0.0)).with("llms_txt", CantTest);
    let mut cards = keep(&store, "m", &[fell, rose, down.unreachable(), capped, same, unread]).await;
    let mut pages = Pages::new(&store, "run-2");
    for card in &mut cards {
        card.past = history::past(&store, &card.report, &card.rubric).unwrap();
        pages.add(card).unwrap();
    }
    pages.finish().unwrap();
    viewer.open(&store.folder().join("reports/run-2/index.html")).await;
    cards
}

/// The change and the causes in one site's row.
async fn change_of(viewer: &Viewer, site: &str) -> Vec<String> {
    viewer.texts(&format!("tr:has(a[href*='{site}']) :is(.since, .cause p)")).await
}

#[tokio::test]
async fn a_leaderboard_says_what_changed_and_why_even_on_a_phone() {
    let viewer = Viewer::start().await;
    viewer.resize(390).await;
    second_night(&viewer).await;
    // The larger effect on the score comes first, though it is the fewer points of its check.
    assert_eq!(
        change_of(&viewer, "fell").await,
        ["-11.2", "-7.5 Payment by a program", "-3.7 Access through robots.txt"]
    );
    assert_eq!(change_of(&viewer, "rose").await, ["+5.5", "+5.5 Guide for agents (llms.txt)"]);
    assert_eq!(change_of(&viewer, "capped").await, ["-41.0", "-41.0 Secure connection, now capped at 59"]);
    assert_eq!(
        change_of(&viewer, "down").await,
        ["–", "There is no score this time. The last was A+ 100.0 on 1 Jan 2027."]
    );
    assert_eq!(change_of(&viewer, "unread").await, ["–", "Not measured: Guide for agents (llms.txt)"]);
    assert_eq!(change_of(&viewer, "same").await, ["0.0"]);
    assert!(viewer.fits("td.since, .cause p").await);

    viewer.type_in("[name=text]", "robots_ai").await;
    assert_eq!(viewer.texts("tbody a").await, ["fell.example"]);
}

#[tokio::test]
async fn back_and_reload_keep_a_saved_leaderboards_view() {
    let viewer = Viewer::start().await;
    second_night(&viewer).await;
    viewer.type_in("[name=moved]", "F").await;
    viewer.enter("[data-sort=name] button").await;
    let is_kept = async || {
        assert_eq!(viewer.texts("tbody a").await, ["capped.example", "fell.example"]);
        assert_eq!(viewer.ask("document.querySelector('[name=moved]').value").await, "fell");
        assert_eq!(viewer.texts("[aria-sort=ascending]").await, ["Name"]);
    };
    is_kept().await;
    viewer.go("document.querySelector('tbody a').click()", "capped.example").await;
    viewer.go("history.back()", "Leaderboard").await;
    is_kept().await;
    viewer.reload().await;
    is_kept().await;

    viewer.go("document.querySelector('tbody a').click()", "capped.example").await;
    viewer.go("document.querySelector('.back a').click()", "Leaderboard").await;
    viewer.enter("[aria-sort] button").await;
    assert_eq!(viewer.texts("tbody a").await[4..], ["same.example", "down.example"], "no score stays last");
}

#[tokio::test]
async fn a_scorecard_shows_its_past_and_names_its_cap() {
    let viewer = Viewer::start().await;
    viewer.resize(390).await;
    let cards = second_night(&viewer).await;
    let history_of = async |card: &Scorecard| {
        viewer.show(&render(html::Card, std::slice::from_ref(card))).await;
        assert!(viewer.fits(".history > *, .history svg").await);
        json!([
            viewer.texts(".history > p").await[0],
            viewer.ask("document.querySelector('.trend svg').ariaLabel").await
        ])
    };
    let rose = json!(["It rose from A 94.5 on 1 Jan 2027 to A+ 100.0.", "rose.example: 94.5, 100.0. "]);
    assert_eq!(history_of(&cards[1]).await, rose);
    assert_eq!(history_of(&cards[2]).await[1], "down.example: 100.0, no score. ");
    history_of(&cards[3]).await;
    assert!(
        viewer.texts(".notice").await[0].starts_with("The score is capped at 59 because the site has no valid HTTPS.")
    );
    assert_eq!(viewer.texts(".fixes .tag").await, ["Lifts a cap"]);
}

#[tokio::test]
async fn an_address_in_the_one_file_report_names_its_site_and_survives_back_and_reload() {
    let viewer = Viewer::start().await;
    let cards = second_night(&viewer).await;
    viewer.show(&bundle(&cards)).await;
    viewer.type_in("[name=text]", "fell").await;
    viewer.go("document.querySelector('tbody a').click()", "fell.example").await;
    viewer.enter(".fixes .evidence a").await;
    assert_eq!(viewer.ask("location.hash").await, "#fell.example/check-x402_probe");

    viewer.reload().await;
    assert_eq!(viewer.texts("h1, .check li").await, ["fell.example", "GET https://fell.example/ → 200"]);
    viewer.go("document.querySelector('.back a').click()", "Leaderboard").await;
    assert_eq!(viewer.texts("tbody a").await, ["fell.example"]);
    viewer.go("history.back()", "fell.example").await;
    assert_eq!(viewer.texts(".check li").await.len(), 1);
}

#[tokio::test]
async fn a_quotation_and_a_reason_link_to_their_step_and_show_none_of_our_marks() {
    let viewer = Viewer::start().await;
    viewer.show(&render(html::Card, &[Sample::of("shop.example", 1).shopped(&[3, 3]).card()])).await;
    viewer.enter(".remark a").await;
    assert_eq!(viewer.texts(".steps > li:target .tag").await, ["Stopped here"]);
    assert_eq!(viewer.texts(".journey b").await, ["Product", "Price", "Cart", "Checkout", "Payment"]);
    assert_eq!(viewer.texts(".claims q").await, ["One image costs $0.04"]);
    viewer.enter(".claims q + a").await;
    assert_eq!(viewer.texts(".steps > li:target mark").await, ["One image costs $0.04"]);
    let shown = viewer.ask("document.body.innerText").await.to_string();
    for raw in ["[e10", "`", "pass^", "harness", "human-gate-required"] {
        assert!(!shown.contains(raw), "{raw}");
    }
}

#[tokio::test]
async fn a_long_leaderboard_sorts_and_filters_all_its_rows_and_holds_its_scorecards() {
    let viewer = Viewer::start().await;
    let site = |number: u32| {
        Sample::of(&format!("shop{number}.example"), 1).with("x402_probe", Share(f64::from(number) / 250.0))
    };
    viewer.show(&bundle(&Vec::from_iter((1..=250).map(|number| site(number).card())))).await;
    assert_eq!(viewer.texts("output").await, ["Showing 100 of 250"]);
    viewer.enter("#more").await;
    assert_eq!(viewer.texts("tbody tr").await.len(), 250);
    viewer.enter("[data-sort=name] button").await;
    assert_eq!(viewer.texts("tbody a").await[..2], ["shop1.example", "shop2.example"]);
    viewer.type_in("[name=text]", "shop77").await;
    viewer.enter("tbody a").await;
    assert_eq!(viewer.texts("h1").await, ["shop77.example"]);
    viewer.enter(".fixes .evidence a").await;
    assert_eq!(viewer.texts(".check li").await.len(), 1);
    viewer.enter(".back a").await;
    assert_eq!(viewer.texts("h1, output").await, ["Leaderboard", "Showing 1 of 1"]);
    viewer.type_in("[name=grade]", "A").await;
    assert_eq!(viewer.texts("output").await, ["Showing 0 of 0"]);
}
