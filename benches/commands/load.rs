//! A long list of shops with heavy pages, which must fit in memory and score as each would alone.

use std::io::Write;

use serde_json::Value;

use crate::commands::asrs;
use crate::pages::cards;
use crate::row;
use crate::support::{Reply, Site, World, page, shop};

const PAGE_BYTES: usize = 700_000;
const MOST_MEGABYTES: f64 = 1000.0;

/// A shop whose every page, its 404 too, ends with `bulk`. That is packed once, as a server's cache would hold it.
fn heavy_shop(bulk: &str) -> Site {
    let usual = shop();
    let bulk = bulk.to_owned();
    let packed = parking_lot::Mutex::new(std::collections::HashMap::new());
    Site::default().answering("*", move |request| {
        let reply = match usual.answer(request) {
            reply if reply.status == 404 => page("Not found").status(404),
            reply if reply.body.starts_with(b"<!doctype") => reply,
            reply => return reply,
        };
        let pack = || {
            let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            packer.write_all(&[&reply.body, bulk.as_bytes()].concat()).unwrap();
            bytes::Bytes::from(packer.finish().unwrap())
        };
        let body = packed.lock().entry(reply.body.clone()).or_insert_with(pack).clone();
        Reply { body, ..reply }.header("content-encoding", "gzip")
    })
}

fn results(report: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(report).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let results = checks.flat_map(|check| ["status", "points", "finding"].map(|field| check[field].clone()));
    results.chain([report["overall_score"].clone()]).collect()
}

/// `ASRS_BENCH_SITES` sets the length of the list.
pub async fn heavy_list() {
    let count = std::env::var("ASRS_BENCH_SITES").map_or(1000, |count| count.parse().unwrap());
    let world = World::new().await;
    let site = heavy_shop(&cards(0, PAGE_BYTES / cards(1000, 1).len()));
    let hosts: Vec<_> = (0..count).map(|number| format!("shop{number}.example")).collect();
    hosts.iter().for_each(|host| world.web.add(host, site.clone()));
    world.write("sites.txt", hosts.join("\n"));
    let alone = results(&asrs(&world, "score shop0.example").await.out);
    let night = asrs(&world, "run sites.txt").await;
    let alike = night.out.lines().filter(|report| results(report) == alone).count();
    row(
        &format!("`run`, {count} sites whose every page has 700 KB"),
        &format!("{night}; {alike} reports equal that of the site alone"),
        "goal: under 1 GB, and all equal",
    );
    assert_eq!(alike, count);
    assert!(night.own_mb < MOST_MEGABYTES);
}
