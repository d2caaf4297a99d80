//! Scores one site with the static checks: `cargo run --example score -- shop.example`.

use std::sync::Arc;

use asrs::record::Site;
use asrs::run::{Options, Runner, Start};
use asrs::store::Store;
use asrs::web::{Proxies, Web};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let site: Site = std::env::args().nth(1).unwrap_or_default().parse()?;
    let store = Store::open(".asrs".as_ref())?;
    let web = Web::new(Proxies::from_environment()?, None)?;
    // For shoppers too, set `options.panel` to a `PanelOptions`.
    let options = Options::default();
    let runner = Runner::begin(store, web, options, vec![site.into()], Start::Alone, Arc::new(())).await?;
    let mut reports = runner.reports(false)?;
    while let Some(card) = reports.next().await? {
        println!("{}: {}", card.report.header.domain, card.report.rollup.grade);
        for fix in &card.report.fixes {
            println!("  +{:.1} {}", fix.gain, fix.check_id);
        }
    }
    Ok(())
}
