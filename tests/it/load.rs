//! Our own crowding, pauses and shortages, which must not move a grade.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::*;

/// A shop whose answers `rule` may replace.
fn intercepted(rule: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Site {
    let usual = shop();
    Site::default().answering("*", move |request| rule(request).unwrap_or_else(|| usual.answer(request)))
}

/// A shop behind a token bucket.
fn rate_limited(per_second: f64, burst: f64) -> Site {
    let bucket = Mutex::new((burst, Instant::now()));
    intercepted(move |_| {
        let (tokens, filled_at) = &mut *bucket.lock();
        *tokens = burst.min(*tokens + filled_at.elapsed().as_secs_f64() * per_second);
        *filled_at = Instant::now();
        if *tokens < 1.0 {
            return Some(Reply::text("Slow down").status(429).header("retry-after", "1"));
        }
        *tokens -= 1.0;
        None
    })
}

fn results(report: &Value) -> Vec<[&Value; 2]> {
    report["checks"].as_array().unwrap().iter().map(|check| [&check["status"], &check["points"]]).collect()
}

/// Runs a shell script under `wrapper`. It has the binary as `$0`, and these arguments with the usual ones as `$@`.
async fn in_shell(world: &World, wrapper: &[&str], script: &str, arguments: &[&str]) -> Ran {
    let usual = world.command(arguments);
    let usual = usual.as_std();
    let mut command = tokio::process::Command::new("env");
    command.args(wrapper).args(["sh", "-c", script]).arg(usual.get_program()).args(usual.get_args());
    command.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(world.path("")).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    Ran::wait(command.spawn().unwrap()).await
}

async fn report_alone(world: &World) -> Value {
    world.web.add("alone.example", shop());
    world.asrs(&["score", "alone.example"]).await.report()
}

#[tokio::test]
async fn a_site_with_a_rate_limit_gets_the_results_of_one_without() {
    let world = World::new().await;
    world.web.add(SHOP, rate_limited(6.0, 3.0));
    assert_eq!(results(&world.asrs(&["score", SHOP]).await.report()), results(&report_alone(&world).await));
}

#[tokio::test]
async fn a_pause_longer_than_the_time_limit_changes_nothing() {
    let world = World::new().await;
    let asked = Arc::new(AtomicBool::new(false));
    let noted = asked.clone();
    let mut site = intercepted(move |_| {
        noted.store(true, Ordering::SeqCst);
        None
    });
    site.latency = Duration::from_millis(300);
    world.web.add(SHOP, site);
    let child = world.command(&["score", SHOP]).spawn().unwrap();
    let pid = Pid::from_raw(child.id().unwrap() as i32).unwrap();
    eventually("the site is asked", || asked.load(Ordering::SeqCst)).await;
    kill_process(pid, Signal::STOP).unwrap();
    tokio::time::sleep(Duration::from_secs(16)).await;
    kill_process(pid, Signal::CONT).unwrap();
    assert_eq!(results(&Ran::wait(child).await.report()), results(&report_alone(&world).await));
}

#[tokio::test]
async fn few_open_files_change_no_result() {
    let world = World::new().await;
    let hosts: Vec<_> = (0..12).map(|number| format!("shop{number}.example")).collect();
    hosts.iter().for_each(|host| world.web.add(host, shop()));
    world.write("sites.txt", hosts.join("\n"));
    let reports = in_shell(&world, &[], r#"ulimit -n 64; exec "$0" "$@""#, &["run", "sites.txt"]).await.reports();
    let alone = report_alone(&world).await;
    assert_eq!(reports.iter().map(results).collect::<Vec<_>>(), vec![results(&alone); hosts.len()]);
}

#[tokio::test]
async fn a_dead_site_beside_a_picky_one_is_no_outage() {
    let world = World::new().await;
    let reset = Reply::text("").status(0);
    world.web.add("dead.example", Site::default().with("*", reset.clone().after(Duration::from_secs(1))));
    let drops_programs =
        move |request: &Request| (!request.header("user-agent").contains("Mozilla")).then(|| reset.clone());
    world.web.add("picky.example", intercepted(drops_programs));
    world.write("sites.txt", "picky.example\ndead.example");
    let ran = world.asrs(&["run", "sites.txt"]).await;
    assert_eq!(ran.reports().len(), 2, "{}", ran.err);
}

#[tokio::test]
async fn a_resume_tries_the_unscored_site_again_and_no_other() {
    let world = World::new().await;
    world.web.add("sound.example", shop());
    world.web.add(SHOP, Site::default().with("*", Reply::text("Deploying").status(503)));
    world.write("sites.txt", format!("sound.example\n{SHOP}"));
    assert_eq!(world.asrs(&["run", "sites.txt"]).await.code, 3);
    world.web.add(SHOP, shop());
    world.web.take_requests();
    let resumed = world.asrs(&["run", "sites.txt", "--resume"]).await;
    assert_eq!((resumed.code, resumed.reports().len()), (0, 2), "{}", resumed.err);
    assert!(world.web.take_requests().iter().all(|request| !request.host.ends_with("sound.example")));
}

#[tokio::test]
async fn the_log_names_sites_and_jobs_and_no_secret() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    world.panel(member(&[]));
    let site = format!("{SHOP}/?token=hunter2hunter2");
    let proxy = world.web.url.replace("//", "//me:hunter3@");
    let logged =
        world.asrs(&["score", &site, "--panel", "panel.yaml", "--trials", "1", "--proxy", &proxy, "-vvv"]).await;
    for wanted in ["name=shop.example", "name=a trial 1", "/robots.txt", "reported"] {
        assert!(logged.err.contains(wanted), "{wanted}: {}", logged.err);
    }
    for secret in ["hunter2", "hunter3", API_KEY] {
        assert!(!logged.err.contains(secret), "{secret}");
    }
    let filtered = world.command(&["score", SHOP]).env("ASRS_LOG", "asrs::web=debug").spawn().unwrap();
    let filtered = Ran::wait(filtered).await.err;
    assert!(filtered.contains("/robots.txt"), "{filtered}");
    assert!(!filtered.contains("reported"), "{filtered}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn prune_frees_a_disk_that_we_or_another_program_filled() {
    let world = World::new().await;
    let noise = |_: &Request| page(&std::iter::repeat_with(fastrand::alphanumeric).take(900_000).collect::<String>());
    world.web.add(SHOP, shop().answering("/docs", noise));
    let steps = r#"
        mkdir .asrs && mount -t tmpfs -o size=10m tmpfs .asrs || exit
        while "$0" "$@" >/dev/null; do :; done
        "$0" prune --older-than 0s && "$0" "$@" >/dev/null || exit
        cat /dev/zero >.asrs/other
        "$0" prune --older-than 0s --format json"#;
    let ran = in_shell(&world, &["unshare", "--map-root-user", "--mount"], steps, &["score", SHOP]).await;
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(ran.err.contains("the disk is full"), "{}", ran.err);
    let last: Value = serde_json::from_str(ran.out.lines().last().unwrap()).unwrap();
    assert_eq!(last["runs"], 1);
    assert!(last["bytes"].as_u64().unwrap() > 500_000, "{last}");
}

#[tokio::test]
async fn a_pruned_run_still_prints_its_reports() {
    let world = World::new().await;
    let report = report_alone(&world).await;
    world.asrs(&["prune", "--older-than", "0s"]).await;
    assert_eq!(world.asrs(&["replay", "latest", "--format", "json"]).await.report(), report);
    assert!(world.asrs(&["replay", "latest", "--format", "html"]).await.out.contains("alone.example"));
    assert!(world.asrs(&["show", "latest"]).await.err.contains("were pruned"));
}
