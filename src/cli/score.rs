//! `asrs score`: one site.

use super::drive::Drive;
use super::files::has_ending;
use super::output::Shape;
use super::run::LIST_ENDINGS;
use super::scoring::ScoringArgs;
use crate::record::Site;
use crate::run::Start;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A domain or URL, such as shop.example
    site: String,
    #[command(flatten)]
    scoring: ScoringArgs,
}

pub async fn run(Args { site, scoring }: Args) -> anyhow::Result<u8> {
    let path = std::path::Path::new(&site);
    anyhow::ensure!(
        !(has_ending(path, &LIST_ENDINGS) && path.is_file()),
        "score takes one site. For a list, use asrs run"
    );
    // Parsed here, because clap's error would repeat a password in the URL.
    let (entries, options) = (vec![site.parse::<Site>()?.into()], scoring.options()?);
    if scoring.dry_run {
        return super::dry_run::show(&options, entries, scoring.output.format);
    }
    let drive =
        Drive { output: &scoring.output, gate: &scoring.gate, shape: Shape::One, pages: false, start: Start::Alone };
    drive.run(scoring.network.web()?, options, entries).await
}
