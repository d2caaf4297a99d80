//! The commands, run as a user runs them, against the fake web.

use std::time::Duration;

use crate::measure::{Measured, cpu_seconds, measure};
use crate::pages::{HEAVY, distinct_shop};
use crate::row;
use crate::support::{SHOP, SLOGAN, World, member, page, shop};

const ROUND_TRIP: Duration = Duration::from_millis(100);

pub async fn asrs(world: &World, arguments: &str) -> Measured {
    let mut measured = std::pin::pin!(measure(world.command(&arguments.split(' ').collect::<Vec<_>>())));
    loop {
        tokio::select! {
            measured = &mut measured => return measured,
            () = tokio::time::sleep(Duration::from_millis(200)) => drop(world.web.take_requests()),
        }
    }
}

fn run_id(measured: &Measured) -> String {
    let report =
        serde_json::Deserializer::from_str(&measured.out).into_iter::<serde_json::Value>().next().unwrap().unwrap();
    report["run_id"].as_str().unwrap().to_owned()
}

pub async fn one_site() {
    let world = World::new().await;
    let mut site = distinct_shop(0);
    site.latency = ROUND_TRIP;
    world.web.add(SHOP, site);
    let start = asrs(&world, "--version").await;
    let beside_start = format!("{start} to start the program");
    let probed = asrs(&world, "score shop.example").await;
    let trips = probed.seconds / ROUND_TRIP.as_secs_f64();
    row(
        "`score`, static, 100 ms a request",
        &format!("{probed}: {trips:.1} round trips"),
        "one round trip for each six requests to a host",
    );

    world.panel(member(&["open /pricing", "open /docs", "open /terms", "click privacy"]));
    world.provider.set_latency(Duration::from_secs(3));
    let shopped = asrs(&world, "score shop.example --panel panel.yaml --trials 10").await;
    row(
        "`score`, 10 sessions of five 3 s model calls",
        &shopped.to_string(),
        &format!("{:.2} times one session's model time", shopped.seconds / 15.0),
    );
    row("`demo`", &asrs(&world, "demo").await.to_string(), "goal: 10 s");
    row("`doctor`", &asrs(&world, "doctor").await.to_string(), "starts Chromium");
    let probed = run_id(&probed);
    let shopped = run_id(&shopped);
    for command in
        ["replay RUN", "replay RUN --format html", "show RUN", "export RUN --format har", "compare OLD RUN", "history"]
    {
        let measured = asrs(&world, &command.replace("RUN", &shopped).replace("OLD", &probed)).await;
        row(&format!("`{command}`, that run"), &measured.to_string(), &beside_start);
    }
}

pub async fn lists() {
    for count in [1000, 10_000] {
        let world = World::new().await;
        let hosts: Vec<_> = (0..count).map(|n| format!("shop{n}.example")).collect();
        for (number, host) in hosts.iter().enumerate() {
            let mut site = distinct_shop(number);
            site.latency = ROUND_TRIP;
            world.web.add(host, site);
        }
        world.write("sites.txt", hosts.join("\n"));
        let (server_before, _) = cpu_seconds();
        let night = asrs(&world, "run sites.txt").await;
        assert_eq!(night.out.lines().count(), count);
        let cores = std::thread::available_parallelism().unwrap().get() as f64;
        let floor = (cpu_seconds().0 - server_before + night.cpu_seconds) / cores;
        let rate = count as f64 / night.seconds;
        let each = night.cpu_seconds * 1000.0 / count as f64;
        let measured = format!("{night}: {rate:.0} sites a second, {each:.1} ms of processor a site");
        row(
            &format!("`run`, {count} sites, 100 ms a request"),
            &measured,
            &format!("{floor:.1} s if it and the fake web kept every core busy"),
        );
        let id = run_id(&night);
        for command in [
            "replay RUN --format json",
            "run sites.txt --resume",
            "export RUN --format har",
            "compare RUN RUN",
            "history",
            "prune --older-than 0s",
        ] {
            let measured = asrs(&world, &command.replace("RUN", &id)).await;
            row(
                &format!("`{command}`, those {count}"),
                &measured.to_string(),
                &format!("{:.2} ms a site", measured.seconds * 1000.0 / count as f64),
            );
        }
    }
}

pub async fn agents() {
    let world = World::new().await;
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures"))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let agents = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "agent"));
    let largest = agents.map(|file| std::fs::read_to_string(file.path()).unwrap()).max_by_key(String::len).unwrap();
    for count in [1, 1000] {
        std::fs::create_dir(world.path(&count.to_string())).unwrap();
        (0..count).for_each(|n| drop(world.write(&format!("{count}/A{n}.agent"), format!("{largest}\n# copy {n}\n"))));
        let measured = asrs(&world, &format!("agent {count} --format json")).await;
        row(&format!("`agent`, {count} of {} KB", largest.len() / 1000), &measured.to_string(), "goal: 2 s for 1000");
    }
}

pub async fn heavy_pages() {
    let world = World::new().await;
    world.panel(member(&["open /heavy"]));
    for (name, shape) in HEAVY {
        let mut probed = Vec::new();
        let mut shopped = Vec::new();
        for megabytes in [1, 2, 4, 8] {
            let heavy = page(&format!("{SLOGAN}{}", shape(megabytes * 1_000_000)));
            world.web.add(SHOP, shop().with("/", heavy.clone()));
            probed.push(asrs(&world, "score shop.example").await.to_string());
            world.web.add(SHOP, shop().with("/heavy", heavy));
            let session = asrs(&world, "score shop.example --panel panel.yaml --trials 1").await;
            let unread = if world.provider.seen().matches(SLOGAN).count() < 2 { " (unread)" } else { "" };
            shopped.push(format!("{:.1} s{unread}", session.seconds));
        }
        row(&format!("Probes, {name} of 1, 2, 4 and 8 MB"), &probed.join("; "), "linear");
        row(&format!("Shopper, {name} of 1, 2, 4 and 8 MB"), &shopped.join("; "), "linear");
    }
}

pub async fn sessions_in_a_row() {
    let world = World::new().await;
    world.web.add(SHOP, distinct_shop(0));
    world.panel(member(&["click pricing"]));
    let measured = asrs(&world, "score shop.example --panel panel.yaml --trials 500 --sessions 1").await;
    assert_eq!(measured.out.matches("\"attribution\": \"reached\"").count(), 500);
    let fifths = measured
        .tree_mb
        .chunks(measured.tree_mb.len().div_ceil(5))
        .map(|fifth| format!("{:.0}", fifth.iter().sum::<f64>() / fifth.len() as f64));
    row(
        "500 browser sessions in a row",
        &measured.to_string(),
        &format!("with Chromium, by fifths of the run: {} MB", fifths.collect::<Vec<_>>().join(", ")),
    );
}
