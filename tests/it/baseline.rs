//! The baseline shopper, on sites where a careless rule would be wrong.

use serde_json::{Value, json};

use crate::support::*;

async fn session(site: Site, options: &[&str]) -> (Value, Vec<Request>) {
    let world = World::new().await;
    world.web.add(SHOP, site);
    let report =
        world.asrs(&[&["score", SHOP, "--panel", "baseline", "--trials", "1"], options].concat()).await.report();
    assert_eq!(report["behavioral_runs"][0]["unsupported"], json!([]));
    (report["behavioral_runs"][0].clone(), world.web.take_requests())
}

fn with_home(body: &str) -> Site {
    Site::default().with("/", page(body))
}

#[tokio::test]
async fn it_finds_what_the_task_names_through_the_sites_search_and_in_german() {
    let home = "<form action=/suche><input name=q placeholder=Suche></form><h2>Tasse</h2><p>4,50 €</p>";
    let product = "<h1>Laterne</h1><p><s>49,00 €</s> 39,00 €</p><form method=post action=/warenkorb>\
        <label>Farbe <select name=farbe><option value=''>Bitte wählen<option>Rot</select></label><button>In den Warenkorb</button></form>";
    let checkout = "<h1>Kasse</h1><label>Straße <input></label><label>Kartennummer <input></label>";
    let site = with_home(home)
        .with("/suche", page("<a href=/p/7>Laterne</a><p>39,00 €</p>"))
        .with("/p/7", page(product))
        .with("POST /warenkorb", page("<h1>Warenkorb</h1><a href=/kasse>Zur Kasse</a>"))
        .with("/kasse", page(checkout));
    let (session, requests) = session(site, &["--task", "kaufe eine Laterne", "--allow", "cart"]).await;
    assert_eq!(session["evidence"]["found_product"], "Laterne");
    assert_eq!(session["evidence"]["understood_pricing"], "39,00 €");
    assert_eq!(session["checkpoints"]["no_human_gate"], true, "{session}");
    assert!(requests.iter().any(|request| request.body == "farbe=Rot"));
}

#[tokio::test]
async fn it_does_not_pass_one_thing_for_another() {
    let (session, _) =
        session(with_home("<h1>Mug</h1><p>$9</p><button>Add to cart</button>"), &["--task", "buy a kettle"]).await;
    assert_eq!(session["checkpoints"]["found_product"], false);
    assert_eq!(session["checkpoints"]["understood_pricing"], false);
}

#[tokio::test]
async fn sales_is_a_gate_only_where_there_is_no_other_way_in() {
    let sales = "<h1>Ropewalk Cloud</h1><a href=/contact>Contact sales</a>";
    let newsletter = "<form><input placeholder=Email><button>Sign up</button></form>";
    let (closed, _) = session(with_home(&format!("{sales}{newsletter}")), &[]).await;
    assert_eq!(closed["reasons"]["no_human_gate"]["cause"], "gate");

    let plan = r#"<p>Team plan: $20 a month</p><button onclick="location = '/signup'">Get started</button>"#;
    let form =
        "<h1>Create your account</h1><label>Password <input type=password></label><button>Create account</button>";
    let (open, _) = session(with_home(&format!("{sales}{plan}")).with("/signup", page(form)), &[]).await;
    assert_eq!(open["checkpoints"]["no_human_gate"], true, "{open}");
}

#[tokio::test]
async fn it_asks_for_the_challenge_that_the_probes_met() {
    let (session, _) = session(shop(), &[]).await;
    assert_eq!(session["checkpoints"], CHECKPOINTS.iter().map(|name| (*name, true)).collect::<Value>());
    assert_eq!(session["blockers"], json!([]));
}
