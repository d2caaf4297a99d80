//! `asrs history`: runs and scores over time.

use super::output::{Format, ListingArgs, note, plain};
use super::selection;
use crate::store::{Store, Summary};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only this site or agent file
    site: Option<String>,
    /// The most rows to show, newest first
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: u32,
    #[command(flatten)]
    output: ListingArgs,
}

pub fn run(Args { site, limit, output }: Args) -> anyhow::Result<()> {
    let store = Store::open_existing(&output.store.out)?;
    let rows = match &site {
        Some(site) => selection::latest(&store, site, limit)?,
        None => store.history(None, limit)?,
    };
    if site.is_none() {
        for (run, sites) in store.latest_runs(5)? {
            let reported = store.run_summaries(&run)?.len();
            if reported < sites as usize {
                note(&format!("Run {run} is unfinished: {reported} of {sites} sites are reported"));
            }
        }
    }
    if rows.is_empty() {
        note(&format!("The store has no report{}", site.map(|site| format!(" of {site}")).unwrap_or_default()));
    }
    match output.format {
        Format::Json => {
            rows.iter().try_for_each(|row| Format::Json.print(&format!("{}\n", serde_json::to_string(row)?)))
        }
        _ => Format::Text.print(&table(&rows)),
    }
}

fn table(rows: &[Summary]) -> String {
    let headings =
        ["RUN", "OBSERVED", "SCORE", "GRADE", "RUBRIC", "PANEL", "CONDITIONS", "COST", "SITE"].map(String::from);
    let cells = |row: &Summary| {
        [
            row.run_id.clone(),
            row.generated_at.clone(),
            row.overall_score.map_or("-".into(), |score| format!("{score:.1}")),
            format!("{}{}", row.grade, if row.complete || row.overall_score.is_none() { "" } else { " (incomplete)" }),
            row.rubric_version.clone(),
            row.panel.clone().unwrap_or("static".into()),
            row.comparison_id.clone(),
            row.usd.filter(|usd| *usd > 0.0).map_or("-".into(), |usd| format!("${usd:.4}")),
            row.site.clone(),
        ]
        .map(|cell| plain(&cell).into_owned())
    };
    let lines: Vec<_> = rows.first().map(|_| headings).into_iter().chain(rows.iter().map(cells)).collect();
    let widths: Vec<_> = (0..9)
        .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(200))
        .collect();
    let padded = |line: &[String; 9]| {
        line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    lines.iter().map(|line| format!("{}\n", padded(line).trim_end())).collect()
}
