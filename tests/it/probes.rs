//! The probes against servers that misbehave.

use std::io::Write;

use crate::support::*;

#[tokio::test]
async fn redirects_without_end_stay_within_the_budget() {
    let world = World::new().await;
    let onward = |request: &Request| Reply::text("").status(302).header("location", format!("{}/on", request.path));
    world.web.add(SHOP, Site::default().with("/", page("<p>Rope at $4")).answering("*", onward));
    let report = world.asrs(&["score", SHOP]).await.report();
    assert_eq!(world.web.take_requests().len(), 100);
    assert_eq!(check(&report, "llms_txt")["status"], "cant_test");
}

#[tokio::test]
async fn a_compression_bomb_is_read_only_to_the_limit() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&vec![0; 1 << 20]).unwrap();
    let bomb = Reply::new("application/gzip", packer.finish().unwrap().repeat(4000));
    let world = World::new().await;
    world.web.add(SHOP, shop().with("/sitemap.xml", bomb));
    let report = world.asrs(&["score", SHOP]).await.report();
    assert_eq!(["sitemap", "x402_probe"].map(|id| check(&report, id)["status"].clone()), ["fail", "pass"]);
}

#[tokio::test]
async fn a_live_report_is_its_replay_although_answers_are_retried_and_overtaken() {
    let heavy = |body: &str| page(&format!("{body}{}", "<p>Hemp, <b>manila</b> and sisal.".repeat(8000)));
    let site = (shop().with("/pricing", heavy("<p>Rope at $4")).with("/terms", heavy("<h1>Terms</h1>")))
        .with("/sitemap.xml", Reply::text("").status(503))
        .with("/privacy", Reply::text("").status(302).header("location", "/p").header("set-cookie", "id=1"))
        .with("/p", Reply::new("text/html; charset=latin1", b"<h1>Vie priv\xe9e</h1>".to_vec()));
    let world = World::new().await;
    world.web.add(SHOP, site);
    let live = world.asrs(&["score", SHOP]).await;
    assert_eq!(check(&live.report(), "pricing_machine_readable")["status"], "pass");
    assert_eq!(world.asrs(&["replay", "latest", "--format", "json"]).await.out, live.out);
}
