//! Browser sessions beside Playwright's: a fresh context, one page, a snapshot for an agent, disposal.

use std::process::Stdio;
use std::time::Instant;

use asrs::browser::{Browser, View};
use asrs::record::Site;
use asrs::web::{Proxies, Web};
use futures::StreamExt;
use tokio::process::Command;

use crate::measure::measure;
use crate::pages::storefront;
use crate::row;
use crate::support::serve;

/// Playwright's browsers, each with any flags beyond its defaults.
const PEERS: [(&str, &str, &[&str]); 3] = [
    ("full Chromium", "chromium", &[]),
    ("the headless shell", "chromium-headless-shell", &[]),
    ("the shell without pictures", "chromium-headless-shell", &["--blink-settings=loadsImagesAutomatically=false"]),
];

/// Our side, run as a process of its own so that its memory is measured as Playwright's is.
pub async fn drive(url: &str, sessions: usize, at_once: usize) {
    let site: Site = url.parse().unwrap();
    let browser = Browser::new(
        vec![which::which("chromium-headless-shell").unwrap()],
        Web::new(Proxies::none(), None).unwrap(),
        false,
    );
    let session = async || {
        let step = browser.context(&site).await.unwrap().open(site.url()).await.unwrap();
        assert!(matches!(step.view, View::Page(page) if page.text().contains("$1.99")));
    };
    session().await;
    let began = Instant::now();
    futures::stream::iter(0..sessions).for_each_concurrent(at_once, |_| session()).await;
    println!("{}", began.elapsed().as_secs_f64());
}

pub async fn against_playwright() {
    let site = storefront();
    let url = serve(move |request| site.answer(&request)).await;
    for (at_once, sessions) in [(1, 16), (8, 32), (32, 64)] {
        let work = [url.clone(), sessions.to_string(), at_once.to_string()];
        let side = async |mut command: Command| {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
            let measured = measure(command).await;
            (
                f64::from(sessions) / measured.out.trim().parse::<f64>().unwrap(),
                measured.tree_mb.into_iter().fold(0.0, f64::max),
            )
        };
        let mut ours = Command::new(std::env::current_exe().unwrap());
        ours.arg("drive").args(&work);
        let (rate, memory) = side(ours).await;
        let mut peers = Vec::new();
        for (name, program, flags) in PEERS {
            let mut playwright = Command::new("node");
            playwright
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/playwright-sessions.js"))
                .args(&work)
                .arg(which::which(program).unwrap())
                .args(flags);
            let (their_rate, their_memory) = side(playwright).await;
            let lead = format!(
                "{:.1} times as fast in {:.0}% of the memory",
                rate / their_rate,
                100.0 * memory / their_memory
            );
            peers.push(format!("Playwright on {name}: {their_rate:.1} a second, {their_memory:.0} MB ({lead})"));
        }
        row(
            &format!("Browser sessions, {at_once} at once"),
            &format!("{rate:.1} a second, {memory:.0} MB"),
            &peers.join("; "),
        );
    }
}
