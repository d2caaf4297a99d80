//! django-oscar, an open-source shop, as its package ships it.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::*;

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/real-shop/bin/python");
const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real_shop/serve.py");

struct Oscar {
    address: String,
    folder: tempfile::TempDir,
    _server: Child,
}

impl Oscar {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = std::fs::File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new(PYTHON);
        command.arg(SERVER).arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut server = command.kill_on_drop(true).spawn().expect("scripts/setup real-shop installs the shop");
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let port = port.unwrap_or_else(|| panic!("{}", std::fs::read_to_string(folder.path().join("log")).unwrap()));
        Self { address: format!("127.0.0.1:{port}"), folder, _server: server }
    }

    fn count(&self, table: &str) -> u32 {
        let database = rusqlite::Connection::open(self.folder.path().join("shop.sqlite")).unwrap();
        database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
    }

    async fn shopped(&self, world: &World, allow: &str) -> Value {
        let options = ["--panel", "baseline", "--trials", "1", "--task", "buy a storm lantern", "--allow", allow];
        world.asrs(&[&["score", &self.address][..], &options].concat()).await.report()
    }
}

#[tokio::test]
async fn a_real_shop_is_left_alone_by_default_and_shopped_to_its_checkout_with_leave() {
    let world = World::new().await;
    let shop = Oscar::start().await;

    let report = shop.shopped(&world, "read").await;
    for id in ["pricing_machine_readable", "bhv_found_product", "bhv_understood_pricing", "bhv_purchase_path"] {
        assert_eq!(check(&report, id)["status"], "pass", "{id}");
    }
    let session = &report["behavioral_runs"][0];
    assert!(session["evidence"]["understood_pricing"].as_str().unwrap().contains("41.00"), "{session}");
    assert_eq!(check(&report, "bhv_no_human_gate")["status"], "cant_test");
    assert_eq!(shop.count("basket_line"), 0);
    assert!(shop.count("basket_basket") <= 3, "the probes must keep their cookies");

    shop.shopped(&world, "cart").await;
    assert_eq!(shop.count("basket_line"), 1);
    assert_eq!(shop.count("order_order"), 0);
    let requests = std::fs::read_to_string(shop.folder.path().join("log")).unwrap();
    assert!(requests.contains("\"GET /checkout/ HTTP/1.1\" 200"), "{requests}");
}
