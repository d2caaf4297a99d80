//! A group's report, from a real store.

use clap::Parser;

use super::*;
use crate::checks::Credit::Share;
use crate::report::samples::Sample;
use crate::store::samples::keep;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    args: Args,
}

/// Three nights of two clients. Acme's shop gains llms.txt on the second and cannot be reached on the third.
async fn agency(folder: &std::path::Path) -> Store {
    let store = Store::open(folder).unwrap();
    for day in 1..=3 {
        let acme = Sample::of("acme.example", day).listed("acme", "Acme").with("sitemap", Share(0.0));
        let acme = match day {
            1 => acme.with("llms_txt", Share(0.0)),
            2 => acme,
            _ => Sample::of("acme.example", day).listed("acme", "Acme").unreachable(),
        };
        let rival = Sample::of("rival.example", day).listed("zenith", "Zenith Ltd").with("x402_probe", Share(0.0));
        keep(&store, "m", &[acme, rival, Sample::of("hidden.example", day).listed("zenith", "Zenith outlet")]).await;
    }
    store
}

fn report(store: &Store, options: &str) -> anyhow::Result<GroupReport> {
    gather(&Command::parse_from(format!("report {options}").split(' ')).args, store)
}

#[tokio::test]
async fn it_has_the_groups_trend_beside_its_competitor_and_nothing_of_another_client() {
    let folder = tempfile::tempdir().unwrap();
    let store = agency(folder.path()).await;
    let group = report(&store, "--group acme --until 2027-01-31 --competitor https://Rival.example/").unwrap();
    let page = html::group(&group).unwrap();
    let summary = "Acme went from 92.7 (A) to 98.2 (A+) over 3 runs. It has had no score since 2 Jan 2027. It is ahead of \
        rival.example.";
    assert!(page.contains(summary), "{page}");
    assert!(page.contains("Acme: 92.7, 98.2, no score. rival.example: 85.0, 85.0, 85.0."));

    let json = serde_json::to_string(&group).unwrap();
    for shown in [page, markdown::group(&group), text::group(&group, None), json] {
        assert!(shown.contains("rival.example"), "{shown}");
        assert!(shown.contains("llms"), "{shown}");
        for private in ["zenith", "hidden.example", "pay per call"] {
            assert!(!shown.to_lowercase().contains(private), "{private}");
        }
    }
}

#[tokio::test]
async fn only_the_periods_runs_are_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = agency(folder.path()).await;
    let runs = |options: &str| {
        let group = report(&store, &format!("--group acme {options}")).unwrap();
        group.sites[0].trend.iter().map(|run| run.run_id.clone()).collect_vec()
    };
    assert_eq!(runs("--since 2027-01-02 --until 2027-01-02"), ["run-2"]);
    assert_eq!(runs("--since 1d --until 2027-01-03"), ["run-2", "run-3"]);
    assert_eq!(runs("--since 2027-01-03 --until 2027-02-01"), ["run-3"]);
}

#[tokio::test]
async fn what_cannot_be_reported_is_refused_with_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let store = agency(folder.path()).await;
    for (options, advice) in [
        ("--group acne --until 2027-01-31", "The groups are acme, zenith"),
        ("--group acme --until 2026-06-30", "no report of its own from 2026-05-31 to 2026-06-30"),
        ("--group acme --since 2027-02-01 --until 2027-01-31", "after it ends"),
        ("--group acme --until 2027-01-31 --competitor new.example", "asrs score new.example"),
    ] {
        let message = report(&store, options).err().unwrap().to_string();
        assert!(message.contains(advice), "{options}: {message}");
    }
}
