use proptest::prelude::*;

use super::*;
use crate::record::Subject;

fn parse(text: &str) -> Result<Project, ConfigError> {
    let variable = |name: &str| (name == "SECRET").then(|| "hunter2: {#".to_owned());
    Project::parse(
        Source { name: "asrs.yaml", text },
        &ProjectContext { variable: &variable, checks: &["sitemap", "llms_txt"] },
    )
}

#[test]
fn every_setting_reaches_its_site() {
    let project = parse(
        r#"
defaults: {panel: panel.yaml, trials: auto, reuse: 7d, budget: 40, fail_on_regression: true, group: rivals, accept: {sitemap: Later}}
sites:
  - rival.example
  - site: staging.shop.example
    label: 2027
    group: acme
    task: [buy one mug, rent a kiln]
    allow: Cart
    fail_under: 70.5
    basic_auth: "qa:${SECRET}"
    headers: {X-Pin: 007}
    accept: {llms_txt: Not planned}
"#,
    )
    .unwrap();
    let defaults = Defaults {
        panel: Some("panel.yaml".into()),
        trials: Some(Trials::Auto { max: values::MOST_TRIALS }),
        reuse: Some(Duration::from_secs(7 * 86_400)),
        budget: Some(40.0),
        gate: Thresholds { fail_under: None, fail_on_regression: Some(true) },
        ..Defaults::default()
    };
    assert_eq!(project.defaults, defaults);
    let [rival, own] = &project.sites[..] else { panic!("{project:?}") };
    assert_eq!(rival.entry.group.as_deref(), Some("rivals"));
    assert_eq!(rival.entry.allow, None);
    assert_eq!(own.entry.group.as_deref(), Some("acme"));
    assert_eq!(own.entry.label.as_deref(), Some("2027"));
    assert_eq!(own.entry.tasks, ["buy one mug", "rent a kiln"]);
    assert_eq!(own.entry.accept.values().collect_vec(), ["Not planned", "Later"]);
    assert_eq!(own.entry.allow, Some(Allow::Cart));
    assert_eq!(own.gate.fail_under, Some(70.5));
    let Subject::Site(site) = &own.entry.subject else { panic!("{own:?}") };
    let sent = site.credentials().headers(site.url(), Vec::new());
    assert_eq!(sent.iter().map(|(_, value)| value).collect_vec(), ["Basic cWE6aHVudGVyMjogeyM=", "007"]);
}

#[test]
fn the_shorter_forms_give_the_same_sites() {
    for text in [
        "---\n# Shops\n- a.example\n- site: b.example\n",
        "defaults:\nsites: [a.example, {site: b.example, label: , headers: }]",
        r#"{"sites": ["a.example", {"site": "b.example"}]}"#,
        "sites:\n- &shared {site: a.example, fail_under: 70}\n- {<<: *shared, site: b.example}",
    ] {
        let sites = parse(text).unwrap().sites;
        assert_eq!(sites.iter().map(|site| site.entry.subject.name()).collect_vec(), ["a.example", "b.example"]);
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_without_a_secret() {
    for (setting, cause) in [
        ("fail_undr: 70", "fail_undr"),
        ("fail_under: 70%", "from 0 to 100"),
        ("allow: buy", "read, cart or order"),
        ("accept: {llms: No}", "llms_txt"),
        ("accept: {sitemap: ''}", "reason"),
        ("cookies: {a: '${MISSING}'}", "MISSING is not set"),
    ] {
        let error =
            parse(&format!("sites:\n  - site: a.example\n    basic_auth: qa:hunter2\n    {setting}\n")).unwrap_err();
        assert_eq!(error.line, 4, "{error}");
        assert!(error.cause.contains(cause), "{error}");
        assert!(!error.cause.contains("hunter2"), "{error}");
    }
    assert_eq!(parse("sites:\n- a.example\n- https://A.example/").unwrap_err().line, 3);
    assert!(parse("defaults: {headers: {a: b}}\nsites: [a.example]").is_err());
}

#[test]
fn the_published_schema_is_the_one_that_the_types_give() {
    let published = include_str!("../../../docs/project.schema.json");
    assert!(Project::schema() == published, "run `asrs init --schema > docs/project.schema.json`");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_gives_sites_or_a_line(text in r"(sites:|defaults:|site:|task:|a\.example|\$\{|SECRET|[-\[\]{}&*, \n]){0,30}") {
        match parse(&text) {
            Ok(project) => prop_assert!(!project.sites.is_empty()),
            Err(error) => prop_assert!(error.line as usize <= text.lines().count() + 1),
        }
    }
}
