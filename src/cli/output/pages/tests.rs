//! The HTML pages, in a real Chromium.

use std::path::Path;

use super::Pages;
use crate::checks::Credit::Share;
use crate::judge::Scorecard;
use crate::judge::comparison::Comparisons;
use crate::report::html;
use crate::store::Store;
use chromiumoxide::cdp::browser_protocol::emulation::{MediaFeature, SetDeviceMetricsOverrideParams};
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures::StreamExt;
use serde_json::{Value, json};

use crate::report::samples::{Sample, marked_up, render};
use crate::store::samples::keep;

struct Viewer {
    page: Page,
    _browser: Browser,
    folder: tempfile::TempDir,
}

impl Viewer {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = crate::browser::find(None).unwrap().remove(0);
        let config = BrowserConfig::builder().chrome_executable(program).no_sandbox();
        let (browser, events) =
            Browser::launch(config.user_data_dir(folder.path().join("profile")).build().unwrap()).await.unwrap();
        tokio::spawn(events.for_each(|_| async {}));
        Self { page: browser.new_page("about:blank").await.unwrap(), _browser: browser, folder }
    }

    async fn open(&self, path: &Path) {
        self.page.goto(url::Url::from_file_path(path).unwrap().as_str()).await.unwrap();
    }

    async fn show(&self, html: &str) {
        let path = self.folder.path().join(format!("{}.html", blake3::hash(html.as_bytes())));
        std::fs::write(&path, html).unwrap();
        self.open(&path).await;
    }

    async fn ask(&self, expression: &str) -> Value {
        self.page.evaluate_expression(expression).await.unwrap().into_value().unwrap()
    }

    /// The text of each element on show that matches.
    async fn texts(&self, selector: &str) -> Vec<String> {
        let shown = format!("[...document.querySelectorAll({selector:?})].filter(e => e.checkVisibility())");
        serde_json::from_value(self.ask(&format!("{shown}.map(e => e.textContent)")).await).unwrap()
    }

    /// Presses Enter on an element, and waits for the page to be drawn.
    async fn enter(&self, selector: &str) {
        self.page.find_element(selector).await.unwrap().focus().await.unwrap().press_key("Enter").await.unwrap();
        self.ask("new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))").await;
    }

    async fn type_in(&self, selector: &str, text: &str) {
        self.page.find_element(selector).await.unwrap().focus().await.unwrap().type_str(text).await.unwrap();
    }
}

fn bundle(cards: &[Scorecard]) -> String {
    render(html::Bundle::default(), cards)
}

/// A page of each kind.
fn every_page(card: &Scorecard) -> [String; 3] {
    let (mut compared, mut other) = (Comparisons::default(), Sample::of("other.example", 1).card().report);
    other.rubric_version.clone_from(&card.report.rubric_version);
    compared.add(&card.report, &other).unwrap();
    let cards = std::slice::from_ref(card);
    [render(html::Card, cards), html::comparisons(&compared).unwrap(), bundle(cards)]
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
        assert!(viewer.texts("h1").await[0].contains("<script>alert(1)</script>"));
        assert_eq!(viewer.ask(made).await, 0);
    }
}

#[tokio::test]
async fn pages_fit_a_phone_follow_the_colour_scheme_and_load_nothing() {
    let viewer = Viewer::start().await;
    viewer.page.execute(SetDeviceMetricsOverrideParams::new(360, 740, 1.0, false)).await.unwrap();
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

#[tokio::test]
async fn a_saved_leaderboard_shows_what_changed_and_links_to_each_scorecard() {
    let viewer = Viewer::start().await;
    let store = Store::open(&viewer.folder.path().join("my store")).unwrap();
    let sites = |day| ["a.example/x", "a.example/X", "b.example"].map(|site| Sample::of(site, day));
    keep(&store, "m", &sites(1)).await;
    let [fell, same, down] = sites(2);
    let mut pages = Pages::new(&store, "run-2");
    for card in keep(&store, "m", &[down.unreachable(), fell.with("sitemap", Share(0.0)), same]).await {
        pages.add(&card).unwrap();
    }
    pages.finish().unwrap();

    viewer.open(&store.folder().join("reports/run-2/index.html")).await;
    assert_eq!(viewer.texts("tbody a").await, ["a.example/X", "a.example/x", "b.example"]);
    assert_eq!(viewer.texts("tbody tr > :nth-child(5)").await, ["0.0", "-1.8", "–"]);
    assert_eq!(viewer.ask("document.querySelectorAll('td.cause')[1].textContent").await, "sitemap 2/2 → 0/2");
    assert_eq!(
        viewer.ask("[...document.querySelectorAll('svg')].map(e => e.ariaLabel)").await,
        json!(["100, 100", "100, 98.2"])
    );
    viewer.enter("[aria-sort] button").await;
    assert_eq!(viewer.texts("tbody a").await, ["a.example/x", "a.example/X", "b.example"], "no score stays last");
    let links: Vec<url::Url> =
        serde_json::from_value(viewer.ask("[...document.querySelectorAll('tbody a')].map(e => e.href)").await).unwrap();
    for (link, name) in links.iter().zip(["a.example/x", "a.example/X", "b.example"]) {
        viewer.open(&link.to_file_path().unwrap()).await;
        assert_eq!(viewer.texts("h1").await, [name]);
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
