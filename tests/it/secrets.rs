//! A site's credentials open it, for the probes and the browser, and go nowhere else.

use crate::support::*;

const TOKEN: &str = "k7Qx93hTz2mW";
const ELSEWHERE: &str = "elsewhere.example";

/// A shop that repeats its visitor's token in its pages and its redirects, as real ones do.
fn protected(admits: fn(&Request) -> bool) -> Site {
    let echo = format!(
        "<p>Preview {TOKEN}</p><a href='/pricing?bypass={TOKEN}'>Plans</a><img src='https://{ELSEWHERE}/pixel?from={TOKEN}'>"
    );
    let away = Reply::text("").status(302).header("location", format!("https://{ELSEWHERE}/?bypass={TOKEN}"));
    let open = shop().with("/preview", page(&echo)).with("/away", away.clone()).with("/privacy", away);
    Site::default().answering("*", move |request| {
        if admits(request) { open.answer(request) } else { Reply::text("Sign in").status(401) }
    })
}

async fn opens_and_stays_secret(site: Site, arguments: &[&str]) {
    let world = World::new().await;
    world.web.add(SHOP, site);
    world.web.add(ELSEWHERE, Site::default().with("*", page("<p>Another site</p>")));
    world.panel(shopper(&["open /preview", "click Plans", "GET /preview", "open /away"], verdict(1, SLOGAN)));
    let ran = world.asrs(&[&["score"], arguments, &["--panel", "panel.yaml", "--trials", "1", "-vv"]].concat()).await;
    let report = ran.report();
    assert_eq!(report["domain"], SHOP);
    assert_eq!(check(&report, "llms_txt")["status"], "pass");
    assert!(world.provider.seen().contains("Rope costs $0.04"), "{}", world.provider.seen());

    let outside: Vec<_> = world.web.take_requests().into_iter().filter(|request| request.host == ELSEWHERE).collect();
    assert!(outside.len() >= 3, "{outside:?}");
    let har = world.asrs(&["export", "latest", "--format", "har"]).await.out;
    let pages = world.asrs(&["replay", "latest", "--format", "html"]).await.out;
    assert!(har.contains("REDACTED"));
    for (place, text) in [
        ("the output", ran.out + &ran.err),
        ("the export", har),
        ("the pages", pages),
        ("the model", format!("{:?}", world.provider.calls())),
        ("another host", format!("{outside:?}")),
        ("the store", String::from_utf8_lossy(&std::fs::read(world.path(".asrs/asrs.sqlite")).unwrap()).into_owned()),
    ] {
        assert!(!text.contains(TOKEN), "the token reached {place}");
    }
}

#[tokio::test]
async fn a_token_in_the_address() {
    let site = protected(|request| request.target.contains(TOKEN));
    opens_and_stays_secret(site, &[&format!("{SHOP}/?bypass={TOKEN}")]).await;
}

#[tokio::test]
async fn a_header() {
    let site = protected(|request| request.header("x-bypass") == TOKEN);
    opens_and_stays_secret(site, &[SHOP, "--header", &format!("X-Bypass: {TOKEN}")]).await;
}

#[tokio::test]
async fn a_cookie() {
    let site = protected(|request| request.header("cookie").contains(TOKEN));
    opens_and_stays_secret(site, &[SHOP, "--header", &format!("Cookie: gate={TOKEN}")]).await;
}

#[tokio::test]
async fn a_mistake_in_a_credential_is_named_without_repeating_it() {
    let world = World::new().await;
    world.write("sites.txt", format!("https://me:{TOKEN}#1@{SHOP}/\nftp://{SHOP}/?key={TOKEN}\n"));
    let address = format!("https://me:{TOKEN}#1@{SHOP}/");
    for arguments in
        [&["score", &address][..], &["score", SHOP, "--header", TOKEN], &["run", "sites.txt"], &["run", &address]]
    {
        let ran = world.asrs(arguments).await;
        assert_eq!(ran.code, 2, "{}", ran.err);
        assert!(!(ran.out + &ran.err).contains(TOKEN), "{}", ran.err);
    }
}
