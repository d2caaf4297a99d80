//! The measurements behind docs/fleet.md, for Linux: `scripts/test-fleet --ignored`.

use std::time::{Duration, Instant};

use crate::rig::*;
use crate::support::*;

/// All the processes that descend from this one.
fn descendants(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    children
        .split_whitespace()
        .flat_map(str::parse)
        .flat_map(|child| descendants(child).into_iter().chain([child]))
        .collect()
}

/// Processor seconds, with those of children that have ended, and proportional memory in MiB.
fn usage(pids: impl IntoIterator<Item = u32>) -> (f64, f64) {
    let of = |pid: u32| {
        let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
        let ticks: f64 =
            read("stat")?.rsplit(") ").next()?.split(' ').skip(11).take(4).flat_map(str::parse::<f64>).sum();
        let kib: f64 = read("smaps_rollup")?.split("\nPss:").nth(1)?.split_whitespace().next()?.parse().ok()?;
        Some((ticks / 100.0, kib / 1024.0))
    };
    pids.into_iter().filter_map(of).fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn what_a_session_takes() {
    let shelves: String = (0..1500)
        .map(|item| {
            format!(
                "<li><a href=/rope/{item}>Rope {item}</a> <b>$4.20</b> \
                 <span>Three strands, laid by hand and cut to any length</span></li>"
            )
        })
        .collect();
    let homepage = page(&format!("<h1>{SLOGAN}</h1><a href=/pricing>pricing</a><ul>{shelves}</ul>"));
    for (sites, trials, sessions) in [(2, 1, 1), (4, 12, 16)] {
        let rig = Rig::new(S3, sites, |_| shop().with("/", homepage.clone())).await;
        rig.world.panel(member(&["open /pricing", "open /docs", "open /"]));
        rig.panel("requests_per_minute: 60000", "");
        rig.world.provider.set_latency(Duration::from_secs(2));
        let worker = rig.worker(&format!("--panel panel.yaml --sessions {sessions}"));
        let mut submitter = rig.submitter(&format!("--panel panel.yaml --trials {trials}"));
        let mut own = (0.0, 0.0_f64);
        let mut browser = (0.0, 0.0_f64);
        while submitter.try_wait().unwrap().is_none() {
            tokio::time::sleep(Duration::from_millis(500)).await;
            let now = (usage(worker.id()), usage(descendants(worker.id().unwrap())));
            (own, browser) = ((now.0.0, own.1.max(now.0.1)), (now.1.0, browser.1.max(now.1.1)));
        }
        let ran = rig.finish(submitter).await;
        assert_eq!(ran.code, 0, "{}", ran.err);
        println!(
            "{} sessions on {sites} sites, {sessions} at once: worker {:.1} s and {:.0} MiB, browser {:.1} s and {:.0} MiB",
            sites * trials,
            own.0,
            own.1,
            browser.0,
            browser.1
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn a_long_list() {
    const SITES: usize = 2000;
    let rig = Rig::new(FOLDER, SITES, |_| Site::default().with("/", page(SLOGAN))).await;
    let _workers = [rig.worker(""), rig.worker("")];
    let began = Instant::now();
    let submitter = rig.submitter("");
    let forget_requests = async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            rig.world.web.take_requests();
        }
    };
    let ran = tokio::select! { ran = rig.finish(submitter) => ran, never = forget_requests => never };
    assert_eq!((ran.code, standings(&ran.reports()).len()), (0, SITES));
    println!("{SITES} sites in {:.0?}", began.elapsed());
}
