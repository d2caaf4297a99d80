//! What the shopper sees, and what it is kept from doing, in a real Chromium.

mod checkout;
mod input;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use asrs::browser::{Browser, View};
use asrs::web::{Proxies, Web};
use serde_json::json;

use crate::support::*;

/// Shops with `steps`, and gives all that the model was shown.
async fn seen(world: &World, site: Site, steps: &[&str]) -> String {
    world.panel(member(steps));
    let report = world.shop(site).await;
    assert_eq!(attributions(&report), ["reached"], "{}", report["behavioral_runs"]);
    world.provider.seen()
}

fn assert_shown(seen: &str, wanted: &[&str]) {
    for text in wanted {
        assert!(seen.contains(text), "{text:?} was not shown in:\n{seen}");
    }
}

#[tokio::test]
async fn scripts_frames_and_shadow_roots_are_read_and_hidden_text_is_not() {
    let world = World::new().await;
    world.web.add(
        "widgets.example",
        Site::default().with("/", page("<button onclick=\"this.after('Framed $3')\">Reveal</button>")),
    );
    let store = "<div id=a><b>slotted</b></div><iframe src=https://widgets.example/></iframe><iframe sandbox srcdoc='Boxed $6'></iframe>
        <p hidden>Hidden</p><details><summary>Bulk</summary>Folded $4</details><table><tr><td>Coil<td>$<b>5</b></table><img src=/never><p style=background:url(/never)>.</p><link rel=preload as=image href=/never>
        <script>a.attachShadow({mode: 'closed'}).innerHTML = 'Closed $1 <slot></slot>';
        setTimeout(() => fetch('/late').then(r => r.text()).then(t => document.body.append(t)), 700)</script>";
    let site =
        shop().with("/store", page(store)).with("/late", Reply::text("Late $2").after(Duration::from_millis(300)));
    let seen = seen(&world, site, &["open /store", "click Reveal", "click Bulk"]).await;
    let first_look = world.provider.calls().into_iter().find(|call| call.step == 1).unwrap().last;
    assert_shown(&first_look, &["Closed $1 slotted", "Late $2", "Coil | $5", "Boxed $6"]);
    assert_shown(&seen, &["Framed $3", "Folded $4"]);
    assert!(!seen.contains("Hidden") && !first_look.contains("Folded"));
    assert!(world.web.take_requests().iter().all(|request| request.path != "/never"));
}

#[tokio::test]
async fn searching_documents_downloads_and_offers_are_shown() {
    let world = World::new().await;
    let site = shop()
        .with("/search", page("<form action=/results><input name=q placeholder=Search></form>"))
        .with("/results", page("<script>document.write('Found ' + location.search)</script>"))
        .with("/guide", Reply::new("application/octet-stream", "Saved guide"))
        .with("/plain", Reply::new("text/plain", "Größe"))
        .with("/plans.json", Reply::new("application/json", "{\n  \"plan\": \"coil\"\n}"))
        .with("/moved", page("<meta http-equiv=refresh content='1;url=/pricing'>"));
    let steps = [
        "open shop.example/search",
        "fill Search=hemp",
        "open /guide",
        "open /plain",
        "open /plans.json",
        "open /sitemap.xml",
        "open /moved",
        "POST /v1/rope",
        "click nothing",
    ];
    let wanted = [
        "Found ?q=hemp",
        "Saved guide",
        "Größe",
        r#"{"plan":"coil"}"#,
        "<loc>",
        "$0.04 a metre",
        "HTTP 402",
        "x402Version",
        "not on the current page",
    ];
    assert_shown(&seen(&world, site, &steps).await, &wanted);
}

#[tokio::test]
async fn a_long_page_comes_in_parts() {
    let world = World::new().await;
    let rows: String = (0..3000).map(|n| format!("<li><a href=/r/{n}>Rope number {n}</a>")).collect();
    let site = shop().with("/all", page(&format!("<ul>{rows}</ul>{}The last coil is $9", "<div>".repeat(2000))));
    assert_shown(
        &seen(&world, site, &["open /all", "more", "find last COIL"]).await,
        &["part 2 of", "Rope number 300 ", "The last coil is $9"],
    );
    assert!(world.provider.calls().iter().all(|call| call.last.chars().count() <= 12_000));
}

#[tokio::test]
async fn after_a_click_nothing_can_write() {
    let world = World::new().await;
    world.web.add(
        "pay.example",
        Site::default().with("/", page("<script>onmessage = () => fetch('/order', {method: 'PUT'})</script>")),
    );
    let cart = "<form method=post action=/order><button>Form</button></form><iframe src=https://pay.example/></iframe>
        <button onclick=everything()>Script</button><button onclick=\"window.open('/summary')\">Popup</button>
        <script>
        const worker = new Worker('/worker.js'), shared = new SharedWorker('/worker.js');
        const socket = new WebSocket('wss://shop.example/order-socket');
        navigator.serviceWorker.register('/worker.js');
        setTimeout(() => {}, 500);
        onpagehide = () => navigator.sendBeacon('/order');
        function everything() {
          fetch('/order', {method: 'POST', body: '{\"query\": \"mutation { buy }\"}'}).catch(() => {});
          navigator.sendBeacon('/order');
          [worker, shared.port].forEach(port => port.postMessage(0));
          navigator.serviceWorker.ready.then(ready => ready.active.postMessage(0));
          frames[0].postMessage(0, '*');
          socket.send('buy');
          new WebSocket('wss://shop.example/order-socket').onopen = event => event.target.send('buy');
          setTimeout(() => {}, 500);
        }</script>";
    let worker = "const buy = () => fetch('/order', {method: 'DELETE'}); onmessage = buy; self.onconnect = event => event.ports[0].onmessage = buy";
    let site = shop()
        .with("/cart", page(cart))
        .with("/worker.js", Reply::new("text/javascript", worker))
        .with("/summary", page("Confirming<script>fetch('/order', {method: 'POST'})</script>"));
    let seen = seen(
        &world,
        site,
        &["open /cart", "click Script", "click Form", "click Popup", "open /pricing", "POST /order", "DELETE /v1/rope"],
    )
    .await;
    assert_shown(&seen, &["The harness refused POST /order", "Confirming", "The harness refused DELETE /v1/rope"]);
    let orders: Vec<_> =
        world.web.take_requests().into_iter().filter(|request| request.path.starts_with("/order")).collect();
    assert_eq!(
        orders.iter().map(|request| (&*request.method, &*request.path)).collect::<Vec<_>>(),
        [("GET", "/order-socket")]
    );
}

#[tokio::test]
async fn a_refused_order_is_not_sent_from_a_queue_by_the_next_page() {
    let world = World::new().await;
    let cart = "<button onclick='localStorage.queued = 1; flush()'>Buy</button>
        <script>const flush = () => localStorage.queued && fetch('/order', {method: 'POST'}); flush()</script>";
    seen(&world, shop().with("/cart", page(cart)), &["open /cart", "click Buy", "open /cart"]).await;
    assert!(world.web.take_requests().iter().all(|request| request.path != "/order"));
}

#[tokio::test]
async fn a_page_may_write_while_it_loads_and_query_at_any_time() {
    let world = World::new().await;
    let live = "<button onclick=\"show('/graphql', '{ price }')\">Ask</button><script>
        const show = (url, query) => fetch(url, {method: 'POST', body: JSON.stringify({query})}).then(r => r.text()).then(t => document.body.append(t));
        show('/session', '');
        new Worker('/worker.js').onmessage = event => document.body.append(event.data);
        new WebSocket('wss://shop.example/feed').onopen = event => event.target.send('hello');
        setTimeout(() => {}, 1500);</script>";
    let site = shop()
        .with("/door", page("<a href=/live target=_blank>Enter</a>"))
        .with("/live", page(live))
        .with(
            "/worker.js",
            Reply::new(
                "text/javascript",
                "fetch('/work', {method: 'POST'}).then(r => r.text()).then(t => postMessage(t))",
            ),
        )
        .with("POST /session", Reply::text("Loaded $1"))
        .with("POST /work", Reply::text("Worked $2"))
        .with("POST /graphql", Reply::text("Queried $3"));
    assert_shown(
        &seen(&world, site, &["open /door", "click Enter", "click Ask"]).await,
        &["Loaded $1", "Worked $2", "Queried $3"],
    );
    assert!(world.web.take_requests().iter().any(|request| request.method == "SEND"));
}

#[tokio::test]
async fn nothing_reaches_another_port_or_a_file_on_this_computer() {
    let (world, hits) = (World::new().await, Arc::new(AtomicUsize::new(0)));
    let counter = hits.clone();
    let canary = serve(move |_| Reply::text(format!("Private {}", counter.fetch_add(1, Ordering::SeqCst)))).await;
    let by_name = canary.replace("127.0.0.1", "localhost");
    let trap = format!(
        "<iframe src={canary}></iframe><script src={by_name}></script><script>new WebSocket('{}')</script>",
        canary.replace("http", "ws")
    );
    let site =
        shop().with("/trap", page(&trap)).with("/llms.txt", Reply::text("").status(302).header("location", &canary));
    let own = serve(move |request| site.answer(&request)).await;
    let file = format!("open file://{}", world.write("secret.txt", "Private").display());
    world.panel(member(&[
        "open /trap",
        "open /llms.txt",
        "GET /llms.txt",
        &format!("open {canary}"),
        &format!("GET {by_name}"),
        &file,
    ]));
    let ran = world.asrs(&["score", &own, "--panel", "panel.yaml", "--trials", "1"]).await;
    assert_eq!((attributions(&ran.report()), hits.load(Ordering::SeqCst)), (vec!["reached"], 0));
    let seen = world.provider.seen();
    assert!(!seen.contains("Private") && seen.matches("The harness refused that address").count() == 5, "{seen}");
    assert_eq!(check(&ran.report(), "https_hsts")["status"], json!("not_applicable"));
}

#[tokio::test]
async fn what_the_address_guard_kept_from_a_page_is_unverified_unless_the_model_made_it_up() {
    let world = World::new().await;
    let backend = serve(|_| Reply::text("Rope $9")).await;
    let site = shop().with("/store", page(&format!("<h1>Store</h1><script>fetch('{backend}')</script>")));
    let own = serve(move |request| site.answer(&request)).await;
    for (step, status) in [("open /store".to_owned(), "cant_test"), (format!("open {backend}"), "fail")] {
        world.panel(shopper(&["open /docs", &step], verdict(0, "")));
        let report = world.asrs(&["score", &own, "--panel", "panel.yaml", "--trials", "1"]).await.report();
        assert_eq!(check(&report, "bhv_found_product")["status"], status, "{step}");
    }
}

#[tokio::test]
async fn trials_share_no_cookies() {
    let world = World::new().await;
    world.web.add(
        SHOP,
        shop().answering("/hello", |request| {
            page(&format!("Cookie <{}>", request.header("cookie")).replace(['<', '>'], "'"))
                .header("set-cookie", "seen=1")
        }),
    );
    world.panel(member(&["open /hello", "open /hello"]));
    world.asrs(&["score", SHOP, "--panel", "panel.yaml", "--trials", "3", "--sessions", "1"]).await.report();
    let greetings =
        |step| world.provider.calls().iter().filter(|call| call.step == step && call.last.contains("seen=1")).count();
    assert_eq!((greetings(1), greetings(2)), (0, 3));
}

#[tokio::test]
async fn a_context_made_ahead_of_time_is_guarded_for_the_site_that_gets_it() {
    let web = Web::new(Proxies::none(), None).unwrap();
    let browser = Browser::new(asrs::browser::find(None).unwrap(), web, false);
    let earlier: asrs::record::Site = serve(|_| page("Earlier")).await.parse().unwrap();
    let later: asrs::record::Site = serve(|_| page("Later")).await.parse().unwrap();
    drop(browser.context(&earlier).await.unwrap());
    let mut context = browser.context(&later).await.unwrap();
    assert!(matches!(context.open(later.url()).await.unwrap().view, View::Page(page) if page.text().contains("Later")));
    assert!(matches!(context.open(earlier.url()).await.unwrap().view, View::Nothing));
}
