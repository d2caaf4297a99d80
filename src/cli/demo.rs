//! `asrs demo`: the whole job on three bundled shops, with no key and no internet.

use super::drive::Drive;
use super::files::read_panel;
use super::gate::GateArgs;
use super::output::{Format, OutputArgs, Shape};
use super::scoring::BrowserArgs;
use crate::demo::Shops;
use crate::run::{Options, PanelOptions, Start};
use crate::web::{Proxies, Web};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub async fn run(Args { output, browser }: Args) -> anyhow::Result<u8> {
    let shops = Shops::serve().await?;
    let mut options = Options::default();
    options.panel = Some(PanelOptions {
        screenshots: true,
        chromium: browser.chromium,
        ..PanelOptions::new(read_panel("baseline")?)
    });
    let web = Web::new(Proxies::none(), Some(shops.authority.as_bytes()))?;
    // In text, three whole cards teach more than three lines of a list.
    let shape = if output.format == Format::Text { Shape::One } else { Shape::List };
    let drive = Drive { output: &output, gate: &GateArgs::default(), shape, pages: true, start: Start::Alone };
    drive.run(web, options, shops.entries.clone()).await
}
