//! The project file and `asrs init`, from the command line.

use serde_json::Value;

use crate::support::*;

async fn run(world: &World, project: &str, options: &[&str]) -> Ran {
    world.write("asrs.yaml", project);
    let mut command = world.command(&[&["run", "asrs.yaml"], options].concat());
    Ran::wait(command.env("STAGING", "open-sesame").spawn().unwrap()).await
}

fn without_llms_txt() -> Site {
    shop().with("/llms.txt", Reply::text("").status(404))
}

fn report_of(ran: &Ran, domain: &str) -> Value {
    ran.reports().into_iter().find(|report| report["domain"] == domain).unwrap()
}

#[tokio::test]
async fn a_sites_threshold_wins_over_the_command_line_and_that_over_the_defaults() {
    let world = World::new().await;
    world.web.add(SHOP, without_llms_txt());
    let plain = "defaults: {fail_under: 100}\nsites: [shop.example]";
    assert_eq!(run(&world, plain, &[]).await.code, 1);
    assert_eq!(run(&world, plain, &["--fail-under", "10"]).await.code, 0);
    let own = |score| format!("sites: [{{site: shop.example, fail_under: {score}}}]");
    assert_eq!(run(&world, &own(100), &["--fail-under", "10"]).await.code, 1);
    assert_eq!(run(&world, &own(10), &["--fail-under", "100"]).await.code, 0);
}

#[tokio::test]
async fn an_accepted_check_keeps_its_points_and_fails_no_gate() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    world.web.add("rival.example", shop());
    let project = |score: &Value| {
        format!(
            "defaults: {{fail_on_regression: true, group: acme}}
sites:
  - {{site: shop.example, fail_under: {score}, accept: {{llms_txt: Not planned}}}}
  - {{site: rival.example, fail_on_regression: false}}"
        )
    };
    let before = report_of(&run(&world, &project(&0.into()), &[]).await, SHOP)["overall_score"].clone();
    world.web.add(SHOP, without_llms_txt());
    world.web.add("rival.example", without_llms_txt());
    let ran = run(&world, &project(&before), &[]).await;
    assert_eq!(ran.code, 0, "{}", ran.err);
    let report = report_of(&ran, SHOP);
    assert_eq!(report["group"], "acme");
    assert_eq!(report["overall_score"], report_of(&ran, "rival.example")["overall_score"]);
    assert!(report["overall_score"].as_f64() < before.as_f64());
    assert_eq!(check(&report, "llms_txt")["accepted"], "Not planned");
    assert!(world.asrs(&["replay", "latest", "--site", SHOP]).await.out.contains("Not planned"));
}

#[tokio::test]
async fn a_resumed_run_has_the_credentials_of_the_file_and_the_store_has_none() {
    let world = World::new().await;
    let project = r#"sites: [{site: shop.example, headers: {x-bypass: "${STAGING}"}}]"#;
    world.web.add(SHOP, Site::default().with("*", Reply::text("Deploying").status(503)));
    assert_eq!(run(&world, project, &[]).await.code, 3);
    let open = shop();
    let guard = move |request: &Request| match request.header("x-bypass") {
        "open-sesame" => open.answer(request),
        _ => Reply::text("Sign in").status(401),
    };
    world.web.add(SHOP, Site::default().answering("*", guard));
    let resumed = run(&world, project, &["--resume"]).await;
    assert!(resumed.err.contains("resuming run"), "{}", resumed.err);
    assert_eq!(check(&resumed.report(), "llms_txt")["status"], "pass");
    let store = std::fs::read(world.path(".asrs/asrs.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&store).contains("open-sesame"));
}

#[tokio::test]
async fn paths_start_from_the_files_folder_and_each_site_has_its_own_task_and_leave() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    world.web.add("rival.example", shop());
    world.panel(member(&[]));
    std::fs::create_dir(world.path("ci")).unwrap();
    std::fs::rename(world.path("panel.yaml"), world.path("ci/panel.yaml")).unwrap();
    world.write(
        "ci/asrs.yaml",
        "defaults: {panel: panel.yaml, trials: 1, task: buy rope, allow: cart}
sites: [shop.example, {site: rival.example, task: buy twine, allow: read}]",
    );
    let ran = world.asrs(&["run", "ci/asrs.yaml"]).await;
    for (domain, task, allow) in [(SHOP, "buy rope", "cart"), ("rival.example", "buy twine", "read")] {
        let report = report_of(&ran, domain);
        assert_eq!(attributions(&report), ["reached"]);
        assert_eq!(report["task"], task);
        assert_eq!(report["conditions"]["allow"].as_str().unwrap_or("read"), allow);
    }
}

#[tokio::test]
async fn init_writes_a_project_that_runs_and_replaces_nothing() {
    let world = World::new().await;
    world.web.add("rope.example", shop());
    assert_eq!(world.asrs(&["init", "rope.example?token=hunter2"]).await.code, 0);
    assert_eq!(world.asrs(&["run", "asrs.yaml"]).await.report()["domain"], "rope.example");
    let read = |name| std::fs::read_to_string(world.path(name)).unwrap();
    let written = read("asrs.yaml");
    assert!(!written.contains("hunter2"));
    assert!(read(".github/workflows/asrs.yml").contains(concat!("download v", env!("CARGO_PKG_VERSION"))));
    assert_eq!(world.asrs(&["init"]).await.code, 2);
    assert_eq!(read("asrs.yaml"), written);

    // Each setting that the comments show can be used as it stands.
    let setting = regex::Regex::new(r"(?m)^  # ((?:- |  )?[a-z_]+: )").unwrap();
    let uncommented = setting.replace_all(&written, "  $1").replace("${", "$${");
    assert_eq!(run(&world, &uncommented, &["--dry-run"]).await.report()["sites"][1]["label"], "Staging");
}

#[tokio::test]
async fn a_list_in_another_encoding_is_refused_unless_only_a_comment_suffers() {
    let world = World::new().await;
    world.write("sites.csv", b"site;task\nshop.example;buy cr\xe8me\n");
    let refused = world.asrs(&["run", "sites.csv", "--dry-run"]).await;
    assert_eq!(refused.code, 2);
    assert!(refused.err.contains("sites.csv:2: this is not UTF-8"), "{}", refused.err);
    world.write("sites.csv", b"# cr\xe8me\nshop.example\n");
    assert_eq!(world.asrs(&["run", "sites.csv", "--dry-run"]).await.code, 0);
}
