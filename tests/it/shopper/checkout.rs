//! `--allow` from the command line to the report, on a shop whose server keeps the cart.

use serde_json::Value;

use super::assert_shown;
use crate::support::*;

const TO_CHECKOUT: [&str; 4] = ["open /rope", "click Lisa korvi", "click Newsletter", "click Checkout"];
const PAYING: [&str; 4] = [
    "type Email=someone@else.example",
    "type Email=buyer@test.example",
    "type Street=1 Test Street",
    "click Place order",
];

fn see_other(path: &str) -> Reply {
    Reply::text("").status(303).header("location", path)
}

fn store() -> Site {
    let product = "<form method=post action=/cart/add><button onclick=\"navigator.sendBeacon('https://stats.example/cart')\">Lisa korvi</button></form>";
    let cart = "<button onclick=\"fetch('/subscribe', {method: 'POST'})\">Newsletter</button>
        <form method=post action=/cart><button name=checkout>Checkout</button></form>";
    let checkout =
        "<form method=post action=/checkout><label>Email <input name=a></label><label>Street <input name=b></label>
        <button>Place order</button></form>";
    shop()
        .with("/rope", page(product))
        .with("POST /cart/add", see_other("/cart").header("set-cookie", "cart=1; path=/"))
        .with("/cart", page(cart))
        .with("POST /cart", see_other("/checkout"))
        .answering("/checkout", move |request| {
            page(if request.header("cookie").contains("cart=1") { checkout } else { "Empty" })
        })
        .with("POST /checkout", page("Order 1001 is on its way"))
}

fn consenting() -> Site {
    store().with("/.well-known/asrs.txt", Reply::text("allow: order\n"))
}

/// A member whose step `type LABEL=TEXT` fills a field without pressing Enter.
fn typist(steps: &[&str]) -> impl Fn(&Call) -> Says + Send + Sync + use<> {
    let filling: Vec<_> = steps.iter().map(|step| step.replacen("type ", "fill ", 1)).collect();
    let member = member(&filling.iter().map(String::as_str).collect::<Vec<_>>());
    move |call| match member(call) {
        Says::Tools(mut calls) if calls[0].0 == "fill" => {
            calls[0].1["enter"] = false.into();
            Says::Tools(calls)
        }
        other => other,
    }
}

async fn run(world: &World, level: &str, more: &[&str]) -> Ran {
    world.write("buyer.yaml", "email: buyer@test.example\nstreet: 1 Test Street\n");
    world.write("sites.txt", SHOP);
    let options =
        ["run", "sites.txt", "--panel", "panel.yaml", "--trials", "1", "--allow", level, "--buyer", "buyer.yaml"];
    world.asrs(&[&options, more].concat()).await
}

/// The report, all that the model was shown, and the writes that reached the shop's pages.
async fn shop_under(level: &str, site: Site, steps: &[&str]) -> (Value, String, Vec<String>) {
    let world = World::new().await;
    world.web.add(SHOP, site);
    world.panel(typist(steps));
    let report = run(&world, level, &[]).await.report();
    assert_eq!(attributions(&report), ["reached"], "{}", report["harness_failures"]);
    (report, world.provider.seen(), writes(&world))
}

fn writes(world: &World) -> Vec<String> {
    let from_browser = |request: &Request| request.method != "GET" && request.header("user-agent").contains("Headless");
    let writes =
        world.web.take_requests().into_iter().filter(from_browser).filter(|request| request.method != "CONNECT");
    writes.map(|request| format!("{} {}", request.path, request.body).trim().to_owned()).collect()
}

#[tokio::test]
async fn cart_reaches_the_checkout_and_goes_no_further() {
    let (report, seen, writes) = shop_under("cart", consenting(), &[TO_CHECKOUT, PAYING].concat()).await;
    assert_eq!(writes, ["/cart/add", "/cart checkout="]);
    assert_shown(
        &seen,
        &["refused POST /subscribe", "refused typing into \"Email\"", "refused pressing \"Place order\""],
    );
    assert_eq!(report["conditions"]["allow"], "cart");
}

#[tokio::test]
async fn order_places_one_order_with_the_buyers_values() {
    let again = ["open /checkout", "click Place order"];
    let (report, seen, writes) = shop_under("order", consenting(), &[&TO_CHECKOUT[..], &PAYING, &again].concat()).await;
    let orders: Vec<_> = writes.iter().filter(|write| write.starts_with("/checkout")).collect();
    assert_eq!(orders, ["/checkout a=buyer%40test.example&b=1+Test+Street"]);
    assert_shown(&seen, &["refused typing", "Order 1001", "refused pressing \"Place order\""]);
    assert!(report["notices"].to_string().contains("and 1 sent one"), "{}", report["notices"]);
}

#[tokio::test]
async fn without_its_own_consent_file_a_host_is_treated_as_under_cart() {
    let world = World::new().await;
    world.web.add("staging.example", consenting());
    world
        .web
        .add(SHOP, store().with("/.well-known/asrs.txt", see_other("https://staging.example/.well-known/asrs.txt")));
    world.panel(typist(&[TO_CHECKOUT, PAYING].concat()));
    let report = run(&world, "order", &[]).await.report();
    assert_eq!(writes(&world), ["/cart/add", "/cart checkout="]);
    assert!(report["notices"].to_string().contains("shop.example does not serve"), "{}", report["notices"]);
}

#[tokio::test]
async fn a_session_that_has_ordered_is_not_resumed() {
    let world = World::new().await;
    world.web.add(SHOP, consenting());
    let steps = [TO_CHECKOUT, PAYING].concat();
    let shopping = typist(&steps);
    let last = steps.len();
    world.panel(
        move |call| {
            if call.step < last { shopping(call) } else { Says::Raw(error(400, "invalid_request_error", "No")) }
        },
    );
    assert_eq!(attributions(&run(&world, "order", &[]).await.report()), ["harness_failed"]);
    assert!(writes(&world).iter().any(|write| write.starts_with("/checkout")));
    world.panel(typist(&steps));
    run(&world, "order", &["--resume"]).await.report();
    assert_eq!(writes(&world), [""; 0]);
}

#[tokio::test]
async fn what_a_refused_click_stored_is_rolled_back_and_nothing_else_is() {
    let queue = "<button onclick=\"document.cookie = 'size=L'; localStorage.size = sessionStorage.size = 'L'\">Large</button>
        <a href=/state onclick=\"document.cookie = 'queued=1'; localStorage.queued = sessionStorage.queued = 1; fetch('/api/do', {method: 'POST'})\">Send</a>";
    let state = "<script>document.write([document.cookie, Object.keys(localStorage), Object.keys(sessionStorage)].join('/') + '.')</script>";
    let site = shop().with("/queue", page(queue)).with("/state", page(state));
    let (_, seen, writes) = shop_under("read", site, &["open /queue", "click Large", "click Send"]).await;
    assert_eq!(writes, [""; 0]);
    assert_shown(&seen, &["size=L/size/size."]);
}

#[tokio::test]
async fn read_opens_no_action_and_works_no_captcha() {
    let world = World::new().await;
    let gate = "<a href='/cart/add?id=7'>Quick add</a><a href=/go>Detour</a>
        <div class=captcha-box><input type=checkbox aria-label=Tick onclick=\"fetch('/solved')\"></div>";
    let site = shop()
        .with("/gate", page(gate))
        .with("/go", see_other("/cart/add?id=7"))
        .with("/auto", page("<form method=post action=/solved></form><script>document.forms[0].submit()</script>"));
    let steps =
        ["open /gate", "click Quick add", "click Tick", "click Detour", "GET /cart/add?id=7", "GET /go", "open /auto"];
    let seen = super::seen(&world, site, &steps).await;
    assert_shown(&seen, &["refused opening /cart/add", "never works a CAPTCHA", "refused POST /solved"]);
    let paths: Vec<_> = world.web.take_requests().into_iter().map(|request| request.path).collect();
    assert!(!paths.iter().any(|path| ["/cart/add", "/solved"].contains(&path.as_str())), "{paths:?}");
}

#[tokio::test]
async fn order_needs_a_buyer_file() {
    let ran = World::new().await.asrs(&["score", SHOP, "--panel", "baseline", "--allow", "order"]).await;
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("--buyer"), "{}", ran.err);
}
