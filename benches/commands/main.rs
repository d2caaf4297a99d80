//! Times each command, on small and large inputs, beside its floor or its peer. Linux only.
//!
//! `scripts/bench` runs it. Arguments choose sections by name.

mod browser;
mod commands;
mod load;
mod measure;
mod nights;
mod pages;
#[allow(dead_code, reason = "shared with the tests, which use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if let [role, url, sessions, at_once] = &arguments[..]
        && role == "drive"
    {
        return browser::drive(url, sessions.parse().unwrap(), at_once.parse().unwrap()).await;
    }
    let wanted = |section: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == section);
    println!("| What | Measured | Beside |\n|---|---|---|");
    if wanted("site") {
        commands::one_site().await;
    }
    if wanted("list") {
        commands::lists().await;
    }
    if wanted("agent") {
        commands::agents().await;
    }
    if wanted("heavy") {
        commands::heavy_pages().await;
    }
    if wanted("load") {
        load::heavy_list().await;
    }
    if wanted("leak") {
        commands::sessions_in_a_row().await;
    }
    if wanted("reuse") {
        nights::reuse().await;
    }
    if wanted("browser") {
        browser::against_playwright().await;
    }
}

fn row(what: &str, measured: &str, beside: &str) {
    println!("| {what} | {measured} | {beside} |");
}
