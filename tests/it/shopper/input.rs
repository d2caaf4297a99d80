//! Seeing and working a page as a person does.

use super::{assert_shown, seen};
use crate::support::*;

async fn seen_on(body: &str, steps: &[&str]) -> String {
    let steps = [&["open /store"], steps].concat();
    seen(&World::new().await, shop().with("/store", page(body)), &steps).await
}

#[tokio::test]
async fn prices_and_states_read_as_they_look() {
    let store = "<style>.gbp::before { content: '£' } .sr { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>
        <p>Coil <del><b>$</b>12</del> $9<sup>50</sup></p><p>Twine <span class=gbp>3</span><span class=sr>Unseen</span></p>
        <p style='display: flex'><span>$</span><span style='font-size: 30px'>7</span><span>25</span></p>
        <p><span style='margin-right: 8px'>Pack of 2</span><span>45 €</span></p><p style='color: transparent'>Unseen</p>
        <style>.was { position: relative } .was::after { content: ''; position: absolute; inset: 50% 0 auto; border-top: 1px solid }</style>
        <p><span class=was>$70</span></p>
        <p style='opacity: 0'>Unseen</p><div style='max-height: 0; overflow: hidden'>Unseen</div>
        <aside style='position: fixed; left: 100%; width: 200px'>Unseen</aside>
        <table><tr><td>Spliced<td><img alt=Included width=9 height=9></table>
        <span id=caption>Length</span><input aria-labelledby=caption value=10><button disabled>Cut</button>
        <label><input type=checkbox checked hidden> Whipped ends</label><button aria-expanded=false>Care</button>
        <label>Fibre <select><option>Hemp<option selected>Sisal</select></label>
        <div role=dialog style='position: fixed; bottom: 0'>We use cookies</div>";
    let seen = seen_on(store, &[]).await;
    let wanted = [
        "[title] Ropewalk\nWe use cookies\n",
        "Coil [struck]$12[/struck] $9[raised]50",
        "Twine £3",
        "Pack of 2 45 €",
        "[struck]$70[/struck]",
        "$ 7[raised]25",
        "Spliced | Included",
        " field] Length = 10",
        " button disabled] Cut",
        " checkbox checked] Whipped ends",
        " button collapsed] Care",
        " select] Fibre = Sisal (Hemp | Sisal)",
    ];
    assert_shown(&seen, &wanted);
    assert!(!seen.contains("Unseen"), "{seen}");
}

#[tokio::test]
async fn input_is_the_browsers_own() {
    let store = "<script>const say = (event, text) => document.body.append(` ${text} ${event.isTrusted}.`)</script>
        <p id=plain>Knots</p><script>plain.addEventListener('mousedown', event => say(event, 'pressed'))</script>
        <select aria-label=Size onchange='say(event, `size ${this.value}`)'><option>M<option>XS<option>S</select>
        <input aria-label=Metres onkeyup='if (event.key == 7) say(event, `key`)' onchange='say(event, `metres ${this.value}`)' value=1>
        <input type=range aria-label=Strands min=1 max=9 value=1 oninput='say(event, `strands ${this.value}`)'>";
    let seen = seen_on(store, &["click Knots", "fill Size=S", "fill Metres=27", "fill Strands=4"]).await;
    assert_shown(&seen, &["pressed true.", "size S true.", "key true.", "metres 27 true.", "strands 4 true."]);
    assert!(!seen.contains("size XS"), "{seen}");
}

#[tokio::test]
async fn a_click_reaches_only_the_control_that_was_named() {
    let store = "<div style='height: 2000px'></div><button onclick='this.after(`Quoted`)'>Ask</button>
        <iframe srcdoc=\"<button onclick='this.after(`Framed`)'>Inside</button>\"></iframe>
        <button style='position: fixed; inset: 0; width: 100%' onclick='this.remove()'>Dismiss</button>";
    let seen = seen_on(store, &["click Ask", "click Inside", "click Dismiss", "click Ask", "click Inside"]).await;
    assert_eq!(seen.matches("That is covered").count(), 2, "{seen}");
    assert_shown(&seen, &["Quoted", "Framed"]);
}

#[tokio::test]
async fn scrolling_brings_in_late_content_and_keeps_rows_that_pass() {
    let store = "<div id=list style='height: 200px; overflow: auto'><div style='height: 1000px'><p id=row></p></div></div>
        <div style='height: 4000px'></div><p id=late>Wait</p><script>
        list.onscroll = () => row.textContent = `Row ${Math.round(list.scrollTop / 200)}.`;
        new IntersectionObserver(([one]) => one.isIntersecting && setTimeout(() => late.textContent = 'Hawser $80', 200)).observe(late)
        </script>";
    assert_shown(&seen_on(store, &["more"]).await, &["Hawser $80", "Row 2.", "Row 4."]);
}

#[tokio::test]
async fn the_browser_names_asrs_and_says_that_it_is_headless() {
    let world = World::new().await;
    let store = page("<script>new SharedWorker('/worker.js'); setTimeout(() => {}, 500)</script>");
    let site = shop().with("/store", store).with("/worker.js", Reply::new("text/javascript", "fetch('/from-worker')"));
    seen(&world, site, &["open /store"]).await;
    let requests = world.web.take_requests();
    for path in ["/store", "/from-worker"] {
        let agent = requests.iter().find(|request| request.path == path).unwrap().header("user-agent");
        assert!(agent.contains("Headless"), "{agent}");
        assert!(agent.contains(" asrs/"), "{agent}");
    }
}

#[tokio::test]
async fn a_page_whose_data_was_turned_away_for_our_pace_is_loaded_again() {
    let world = World::new().await;
    let was_asked = std::sync::atomic::AtomicBool::new(false);
    let site = shop()
        .with("/store", page("<script>fetch('/price').then(r => r.text()).then(t => document.body.append(t))</script>"))
        .answering("/price", move |_| match was_asked.swap(true, std::sync::atomic::Ordering::SeqCst) {
            false => Reply::text("Slow down").status(429).header("retry-after", "1"),
            true => Reply::text("Hawser $80"),
        });
    assert_shown(&seen(&world, site, &["open /store"]).await, &["Hawser $80"]);
}

#[tokio::test]
async fn the_next_chromium_is_tried_when_one_cannot_start() {
    let world = World::new().await;
    let working = asrs::browser::find(None).unwrap().remove(0);
    script(&world.path("broken"), "echo 'FATAL: no usable sandbox' >&2; exit 133");
    let web = asrs::web::Web::new(asrs::web::Proxies::none(), None).unwrap();
    let browser = asrs::browser::Browser::new(vec![world.path("broken"), working.clone()], web, false);
    assert_eq!(browser.start().await.unwrap().program, working);
}
