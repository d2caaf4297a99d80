//! `asrs score`: one site.

use anyhow::Context;

use super::drive::Drive;
use super::files::has_ending;
use super::output::Shape;
use super::scoring::ScoringArgs;
use super::sites::LIST_ENDINGS;
use crate::record::{CredentialSettings, Site};
use crate::run::Start;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A domain or URL, such as shop.example
    site: String,
    /// A header for a protected site, such as "x-preview-bypass: TOKEN". It goes to that host alone and is never
    /// recorded. May be repeated
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE", help_heading = "Site traffic")]
    headers: Vec<String>,
    #[command(flatten)]
    scoring: ScoringArgs,
}

pub async fn run(Args { site, headers, scoring }: Args) -> anyhow::Result<u8> {
    let path = std::path::Path::new(&site);
    anyhow::ensure!(
        !(has_ending(path, &LIST_ENDINGS) && path.is_file()),
        "score takes one site. For a list, use asrs run"
    );
    // Parsed here, because clap's errors would repeat a password or a token.
    let site = site.parse::<Site>()?.with_credentials(credentials(&headers)?).context("--header cannot be used")?;
    let entries = vec![site.into()];
    let options = scoring.options()?;
    if scoring.dry_run {
        return super::dry_run::show(options, entries, &scoring.output).await;
    }
    let drive =
        Drive { output: &scoring.output, gate: &scoring.gate, shape: Shape::One, pages: false, start: Start::Alone };
    drive.run(scoring.network.web()?, options, entries).await
}

fn credentials(headers: &[String]) -> anyhow::Result<CredentialSettings> {
    let mut settings = CredentialSettings::default();
    for header in headers {
        let (name, value) = header.split_once(':').context("--header must be written as \"Name: value\"")?;
        let name = name.trim().to_ascii_lowercase();
        // A repeated header is sent as one list, as HTTP allows.
        let separator = if name == "cookie" { "; " } else { ", " };
        let values = settings.headers.entry(name).or_default();
        if !values.is_empty() {
            values.push_str(separator);
        }
        values.push_str(value.trim());
    }
    Ok(settings)
}
