//! A CSV file of labels: a row for each label, or a row for each session with a column for each checkpoint.

use std::collections::HashMap;

use itertools::Itertools;

use super::{LabelRow, Labels};
use crate::config::table::{Row, SEPARATORS, rows};
use crate::config::{ConfigError, Source};
use crate::record::Site;
use crate::verdict::{Checkpoint, Label};

/// How many rows of titles may stand above the header.
const MOST_TITLES: usize = 20;

/// What a spreadsheet writes for true and false, in its commonest languages.
const TRUE: [&str; 12] = ["true", "1", "1.0", "1,0", "yes", "y", "pass", "wahr", "vrai", "verdadero", "vero", "waar"];
const FALSE: [&str; 11] = ["false", "0", "0.0", "0,0", "no", "n", "fail", "falsch", "faux", "falso", "onwaar"];
const UNLABELLED: [&str; 6] = ["", "unknown", "-", "n/a", "na", "nan"];

const NO_HEADER: &str = "there is no header with the columns site, checkpoint, label, labelled_by and reason";

/// Where each thing is in a row.
struct Columns {
    width: usize,
    site: usize,
    by: Option<usize>,
    reason: Option<usize>,
    task: Option<usize>,
    member: Option<usize>,
    trial: Option<usize>,
    layout: Layout,
}

enum Layout {
    RowPerLabel { checkpoint: usize, label: usize },
    ColumnPerCheckpoint(Vec<(Checkpoint, usize)>),
}

impl Labels {
    /// Reads a file. Any row that cannot be read is an error, since a lost label would change the figures.
    pub fn parse(source: Source<'_>) -> Result<Self, ConfigError> {
        let text = source.text.replace("\r\n", "\n").replace('\r', "\n");
        let headed = |separator| {
            let (header, columns) =
                rows(&text, separator).take(MOST_TITLES).find_map(|row| Some((row.line, Columns::of(&row)?)))?;
            Some((separator, header, columns))
        };
        let (separator, header, columns) =
            SEPARATORS.into_iter().find_map(headed).ok_or_else(|| source.error(1, NO_HEADER))?;
        if columns.by.is_none() {
            return Err(source.error(header, "there is no column labelled_by, to say who gave each label"));
        }
        let mut labels = Self::default();
        let mut given = HashMap::new();
        // Files that were joined repeat their header.
        for row in rows(&text, separator).filter(|row| row.line > header && Columns::of(row).is_none()) {
            for (site, label) in columns.labels(&row).map_err(|cause| source.error(row.line, cause))? {
                let scope = (site.clone(), label.checkpoint, label.task.clone(), label.member.clone(), label.trial);
                let (line, holds) = *given.entry(scope).or_insert((row.line, label.label.holds));
                if holds != label.label.holds {
                    let cause =
                        format!("line {line} gives {} of {site} the opposite label. Keep one", label.checkpoint);
                    return Err(source.error(row.line, cause));
                }
                labels.by_site.entry(site).or_default().push(label);
            }
        }
        if labels.by_site.is_empty() {
            Err(source.error(header, "there are no labels below the header"))
        } else {
            Ok(labels)
        }
    }
}

/// A heading or a keyword, whatever its case and its separators.
fn keyword(cell: &str) -> String {
    cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join("_").to_lowercase()
}

/// A checkpoint by its own name, or by that of the check that it feeds.
fn checkpoint(cell: &str) -> Option<Checkpoint> {
    let name = keyword(cell);
    Checkpoint::ALL.into_iter().find(|it| <&str>::from(it) == name || it.check_id() == name)
}

impl Columns {
    fn of(header: &Row) -> Option<Self> {
        let headings = header.cells.iter().map(|cell| keyword(cell)).collect_vec();
        let column = |names: &[&str]| names.iter().find_map(|name| headings.iter().position(|heading| heading == name));
        let wide = header.cells.iter().enumerate().filter_map(|(at, cell)| Some((checkpoint(cell)?, at))).collect_vec();
        let layout = match column(&["checkpoint"]).zip(column(&["label", "value"])) {
            Some((checkpoint, label)) => Layout::RowPerLabel { checkpoint, label },
            None if wide.is_empty() => return None,
            None => Layout::ColumnPerCheckpoint(wide),
        };
        Some(Self {
            width: headings.len(),
            site: column(&["site", "domain", "url"])?,
            by: column(&["labelled_by", "labeled_by", "by", "author", "who"]),
            reason: column(&["reason", "why"]),
            task: column(&["task"]),
            member: column(&["member"]),
            trial: column(&["trial"]),
            layout,
        })
    }

    /// The labels in a row, each with its site's name.
    fn labels(&self, row: &Row) -> Result<Vec<(String, LabelRow)>, String> {
        let cell = |column: Option<usize>| row.cells.get(column?).map(String::as_str).filter(|cell| !cell.is_empty());
        if row.cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(
                "the row has more cells than the header. Put a cell that holds the separator in quotation marks".into(),
            );
        }
        let cells = match &self.layout {
            Layout::RowPerLabel { label, .. } if cell(Some(*label)).is_none() => Vec::new(),
            Layout::RowPerLabel { checkpoint: at, label } => {
                let name = cell(Some(*at)).unwrap_or_default();
                let names = || Checkpoint::ALL.iter().join(", ");
                let named =
                    checkpoint(name).ok_or_else(|| format!("{name:?} is not a checkpoint. They are {}", names()));
                vec![(named?, *label)]
            }
            // An exported row that nobody has put a name to is not a label.
            Layout::ColumnPerCheckpoint(_) if cell(self.by).is_none() => Vec::new(),
            Layout::ColumnPerCheckpoint(columns) => columns.clone(),
        };
        let mut labels = Vec::new();
        for (checkpoint, column) in cells {
            let Some(holds) = truth(cell(Some(column)).unwrap_or_default())? else { continue };
            let site: Site =
                cell(Some(self.site)).ok_or("the row has no site")?.parse().map_err(|error| format!("{error}"))?;
            let by = cell(self.by).ok_or("the row does not say who gave the label")?.to_owned();
            let label = Label { holds, by, reason: cell(self.reason).unwrap_or_default().to_owned() };
            let task = cell(self.task).map(str::to_owned);
            let member = cell(self.member).map(str::to_owned);
            let trial = cell(self.trial).map(trial).transpose()?;
            labels.push((site.name().to_owned(), LabelRow { line: row.line, checkpoint, task, member, trial, label }));
        }
        Ok(labels)
    }
}

fn truth(cell: &str) -> Result<Option<bool>, String> {
    let word = cell.to_lowercase();
    let meanings = [(&TRUE[..], Some(true)), (&FALSE[..], Some(false)), (&UNLABELLED[..], None)];
    let meaning = meanings.into_iter().find(|(words, _)| words.contains(&word.as_str()));
    meaning
        .map(|(_, holds)| holds)
        .ok_or_else(|| format!("{cell:?} is not a label. Write true or false, or leave it empty"))
}

/// A data frame saves 2 as 2.0.
fn trial(cell: &str) -> Result<u32, String> {
    let whole =
        cell.split_once(['.', ',']).filter(|(_, rest)| matches!(*rest, "0" | "00")).map_or(cell, |(whole, _)| whole);
    whole.parse().map_err(|_| format!("{cell:?} is not the number of a trial"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CLEAN: &str =
        "site,checkpoint,label,labelled_by,reason,trial\nkiln.example,no_human_gate,false,model-a,A CAPTCHA,2\n";

    fn parse(text: &str) -> Result<Vec<LabelRow>, String> {
        let labels = Labels::parse(Source { name: "labels.csv", text }).map_err(|error| error.to_string())?;
        Ok(labels.by_site["kiln.example"].iter().map(|row| LabelRow { line: 0, ..row.clone() }).collect())
    }

    #[test]
    fn a_file_as_a_spreadsheet_saves_it_reads_as_a_clean_one() {
        for saved in [
            "Labels of May\r\n\r\nSite;Trial;Checkpoint;Label;Labeled by;Why;\r\nhttps://Kiln.example/;2,0;No human gate;FALSCH;model-a;A CAPTCHA;\r\n;;;\r\n",
            "site\tlabel\ttrial\tfound_product\tno_human_gate\tlabelled_by\treason\nkiln.example\tKiln\t2\t\t0\tmodel-a\tA CAPTCHA\nkiln.example\tKiln\t1\t1\t1\t\t\n",
        ] {
            assert_eq!(parse(saved), parse(CLEAN), "{saved}");
        }
        assert_eq!(
            parse(CLEAN).unwrap()[0].label,
            Label { holds: false, by: "model-a".into(), reason: "A CAPTCHA".into() }
        );
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (row, cause) in [
            ("kiln.example,no_gate,true,a", "\"no_gate\" is not a checkpoint"),
            ("kiln.example,found_product,maybe,a", "\"maybe\" is not a label"),
            ("kiln.example,found_product,true", "does not say who"),
            ("kiln.example,found_product,true,a,Yes, on offer,1", "more cells than the header"),
            ("kiln.example,no_human_gate,true,b,,2", "line 2 gives no_human_gate of kiln.example the opposite"),
        ] {
            let error = parse(&format!("{CLEAN}{row}")).unwrap_err();
            assert!(error.starts_with("labels.csv:3: "), "{error}");
            assert!(error.contains(cause), "{error}");
        }
        assert!(parse("kiln.example,found_product,true").unwrap_err().contains("no header"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_rows_are_read_or_refused(rows in "((kiln.example|found_product|1|a|[\",;\n])){0,30}") {
            let text = format!("{CLEAN}{rows}");
            prop_assert!(parse(&text).map_or_else(|error| error.starts_with("labels.csv:"), |rows| !rows.is_empty()));
        }
    }
}
