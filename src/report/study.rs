//! A study of members, and their agreement with labels, as tables.

use askama::Template;
use itertools::Itertools;

use super::html::plain_page;
use super::labels::{dollars, percent};
use super::markdown::writer::{MarkdownWriter, row};
use super::text::writer::{BOLD, DIM, PLAIN, TextWriter, column};
use crate::judge::labels::{Disagreement, LabelAgreement, Rater, RaterAgreement};
use crate::judge::study::{MemberDifference, MemberResults, Metric, Participant, Study};
use crate::score::Interval;
use crate::score::paired::SiteMean;

/// JSON has all the disagreements.
const DISAGREEMENTS_SHOWN: usize = 50;
const NOTHING: &str = "–";

/// Notices and tables, which can be written as text, Markdown or a page.
#[derive(Default, Template)]
#[template(path = "study.html")]
pub struct Tables {
    notices: Vec<String>,
    tables: Vec<Table>,
}

struct Table {
    title: String,
    /// How to read it.
    note: &'static str,
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(title: impl Into<String>, note: &'static str, headings: &[&str], rows: Vec<Vec<String>>) -> Self {
        Self { title: title.into(), note, headings: headings.iter().map(|it| (*it).to_owned()).collect(), rows }
    }
}

impl Tables {
    /// Adds the members, their results, and a table for each pair.
    pub fn add_study(&mut self, study: &Study) {
        self.notices.extend(study.notices.clone());
        let headings = ["Member", "Model", "Prompts", "asrs", "Sites", "Sessions", "Counted", "Unsupported"];
        self.tables.push(Table::new("Members", "", &headings, study.members.iter().map(member_row).collect()));

        let names = study.members.iter().map(|member| name(&member.participant)).collect_vec();
        let headings = ["Per session"].into_iter().chain(names.iter().map(String::as_str)).collect_vec();
        let result_row = |metric: Metric| {
            let cell =
                |member: &MemberResults| member.metrics.get(&metric).map_or(NOTHING.into(), |it| estimate(metric, it));
            [metric_name(metric).to_owned()].into_iter().chain(study.members.iter().map(cell)).collect()
        };
        let note = "Means over sites, with 90% intervals.";
        self.tables.push(Table::new("Results", note, &headings, Metric::all().map(result_row).collect()));

        for ((first, second), differences) in &study.differences.iter().chunk_by(|it| (it.first, it.second)) {
            let title = format!("{} minus {}", names[second], names[first]);
            let note = "Paired by site, with 90% intervals. The adjusted p allows for the number of pairs of members.";
            let headings = ["Per session", "Sites", "Difference", "p", "Adjusted p"];
            self.tables.push(Table::new(title, note, &headings, differences.map(difference_row).collect()));
        }
    }

    /// Adds each rater's agreement, and where they disagree. `run` tells two runs apart.
    pub fn add_agreement(&mut self, run: Option<char>, agreement: &LabelAgreement) {
        let prefix = run.map(|run| format!("{run}: ")).unwrap_or_default();
        self.notices.extend(agreement.notices.iter().map(|notice| format!("{prefix}{notice}")));
        let headings = ["Rater", "Compared", "Agreed", "Kappa", "False passes", "False fails", "Abstained"];
        let note = "Over all labelled checkpoints, with 90% intervals.";
        let rows = agreement.raters.iter().map(rater_row).collect();
        self.tables.push(Table::new(format!("{prefix}Agreement with the labels"), note, &headings, rows));

        let rows = agreement.disagreements.iter().take(DISAGREEMENTS_SHOWN).map(disagreement_row).collect_vec();
        if !rows.is_empty() {
            let note =
                if rows.len() < agreement.disagreements.len() { "These are the first. JSON has them all." } else { "" };
            let headings = ["Site", "Session", "Checkpoint", "Rater", "Label", "By", "Reason"];
            self.tables.push(Table::new(format!("{prefix}Disagreements"), note, &headings, rows));
        }
    }

    /// For a terminal of so many columns.
    pub fn text(&self, width: Option<usize>) -> String {
        let mut out = TextWriter::new(width);
        self.notices.iter().for_each(|notice| out.warning(notice));
        for Table { title, note, headings, rows } in &self.tables {
            out.heading(title);
            let lines = || [headings].into_iter().chain(rows);
            let widths = (0..headings.len()).map(|at| column(lines().map(|cells| &cells[at]))).collect_vec();
            for (number, cells) in lines().enumerate() {
                let style = if number == 0 { BOLD } else { PLAIN };
                let Some((last, others)) = cells.split_last() else { continue };
                out.indent(2);
                for (cell, width) in others.iter().zip(&widths) {
                    out.cell(style, cell, *width);
                }
                out.end(style, last);
            }
            if !note.is_empty() {
                out.indent(2).end(DIM, note);
            }
        }
        out.text.trim_start_matches('\n').to_owned()
    }

    /// As GitHub-flavoured Markdown.
    pub fn markdown(&self) -> String {
        let mut out = MarkdownWriter::default();
        self.notices.iter().for_each(|notice| out.line(">", notice));
        for Table { title, note, headings, rows } in &self.tables {
            out.table(title, &headings.iter().map(String::as_str).collect_vec(), rows.iter().map(row));
            if !note.is_empty() {
                out.own(note);
            }
        }
        out.0
    }

    /// As a self-contained page.
    pub fn html(&self) -> anyhow::Result<String> {
        plain_page("Study", &self.render()?)
    }
}

fn name(participant: &Participant) -> String {
    participant.run.map_or(participant.member.clone(), |run| format!("{} in {run}", participant.member))
}

fn member_row(member: &MemberResults) -> Vec<String> {
    let Participant { model, prompts, asrs_version, .. } = &member.participant;
    let conditions = [model, prompts, asrs_version].map(|value| value.as_deref().unwrap_or(NOTHING).to_owned());
    let counts = [member.sites, member.sessions, member.counted, member.unsupported].map(|count| count.to_string());
    [name(&member.participant)].into_iter().chain(conditions).chain(counts).collect()
}

fn difference_row(found: &MemberDifference) -> Vec<String> {
    let p_value = |p: f64| if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") };
    let name = metric_name(found.metric).to_owned();
    let difference = estimate(found.metric, &found.difference);
    vec![name, found.difference.sites.to_string(), difference, p_value(found.p), p_value(found.p_adjusted)]
}

fn rater_row(found: &RaterAgreement) -> Vec<String> {
    let agreed = found.rate.map_or(NOTHING.into(), |rate| with_interval(rate, found.interval, percent));
    let kappa = found.kappa.map_or(NOTHING.into(), |kappa| format!("{kappa:.2}"));
    let errors = [found.false_passes, found.false_fails, found.abstained].map(|count| count.to_string());
    [rater_name(&found.rater), found.compared.to_string(), agreed, kappa].into_iter().chain(errors).collect()
}

fn disagreement_row(Disagreement { rater, site, session, checkpoint, label }: &Disagreement) -> Vec<String> {
    let about = [site.clone(), session.clone(), checkpoint.to_string(), rater_name(rater)];
    about.into_iter().chain([label.holds.to_string(), label.by.clone(), label.reason.clone()]).collect()
}

fn rater_name(rater: &Rater) -> String {
    match rater {
        Rater::Answered(member) => format!("{member}, as answered"),
        Rater::Scored(member) => format!("{member}, as scored"),
        Rater::Auditor => "the auditor".into(),
    }
}

fn metric_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Passed(checkpoint) => checkpoint.meaning(),
        Metric::AllCheckpoints => "All checkpoints",
        Metric::Steps => "Steps",
        Metric::Tokens => "Tokens",
        Metric::Usd => "Cost",
    }
}

fn estimate(metric: Metric, estimate: &SiteMean) -> String {
    with_interval(estimate.mean, estimate.interval, |value| match metric {
        Metric::Passed(_) | Metric::AllCheckpoints => percent(value),
        Metric::Steps => format!("{value:.1}"),
        Metric::Tokens => format!("{value:.0}"),
        Metric::Usd => format!("{}{}", if value < 0.0 { "-" } else { "" }, dollars(value.abs())),
    })
}

fn with_interval(value: f64, interval: Option<Interval>, written: impl Fn(f64) -> String) -> String {
    match interval {
        Some(Interval { low, high }) => format!("{} ({} to {})", written(value), written(low), written(high)),
        None => written(value),
    }
}
