//! `asrs compare --by member` and `--labels`: the members of one run or two, and their agreement with labels.

use anyhow::{bail, ensure};
use serde::Serialize;

use super::output::{Format, terminal_width};
use super::selection::Selection;
use crate::judge::labels::{LabelAgreement, LabelAgreementBuilder, Labels};
use crate::judge::study::{Study, StudyBuilder};
use crate::report::study::Tables;

/// What is printed as JSON.
#[derive(Serialize)]
struct Findings {
    #[serde(flatten)]
    study: Option<Study>,
    /// One for each run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agreement: Vec<LabelAgreement>,
}

pub fn print(runs: &[Selection], by_member: bool, labels: Option<&Labels>, format: Format) -> anyhow::Result<()> {
    ensure!(runs.len() <= 2, "members are compared within one run, or between two");
    let letters = ['A', 'B'].map(|letter| Some(letter).filter(|_| runs.len() > 1));
    let mut study = StudyBuilder::default();
    let mut agreement = Vec::new();
    for (letter, run) in letters.into_iter().zip(runs) {
        let mut builder = labels.map(LabelAgreementBuilder::new);
        let mut has_sessions = false;
        for report in run.reports() {
            let report = report?;
            has_sessions |= !report.behavioral_runs.is_empty();
            study.add(letter, &report);
            builder.iter_mut().for_each(|builder| builder.add(&report));
        }
        ensure!(
            has_sessions,
            "{} has no shopper sessions. Run it with --panel",
            letter.map_or("the run".into(), String::from)
        );
        agreement.extend(builder.map(LabelAgreementBuilder::finish));
    }
    let findings = Findings { study: by_member.then(|| study.finish()), agreement };
    let mut tables = Tables::default();
    findings.study.iter().for_each(|study| tables.add_study(study));
    letters
        .into_iter()
        .zip(&findings.agreement)
        .for_each(|(letter, agreement)| tables.add_agreement(letter, agreement));
    format.print(&match format {
        Format::Text => tables.text(terminal_width()),
        Format::Json => serde_json::to_string_pretty(&findings)? + "\n",
        Format::Html => tables.html()?,
        Format::Markdown => tables.markdown(),
        _ => bail!(super::compare::WRONG_FORMAT),
    })
}
