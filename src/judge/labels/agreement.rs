//! How often each member and the auditor agree with the labels.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{Labels, unused_notice};
use crate::judge::Report;
use crate::score::paired::SiteMean;
use crate::score::{Interval, round};
use crate::verdict::{Checkpoint, Label, ReasonKind, Session};

/// Whose answers are held to the labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "rater", content = "member", rename_all = "snake_case")]
pub enum Rater {
    /// A member's answers as it gave them.
    Answered(String),
    /// Its checkpoints as they were scored, after the rules and the audit.
    Scored(String),
    /// The auditors, on the claims that they confirmed or struck.
    Auditor,
}

/// Each rater's agreement with a file of labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelAgreement {
    /// What a reader must know beside the figures.
    pub notices: Vec<String>,
    /// Each member twice, and then the auditor.
    pub raters: Vec<RaterAgreement>,
    /// Each answer that is the opposite of its label.
    pub disagreements: Vec<Disagreement>,
}

/// One rater's agreement over all checkpoints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RaterAgreement {
    /// Who it is.
    #[serde(flatten)]
    pub rater: Rater,
    /// The labelled checkpoints that it answered.
    pub compared: usize,
    /// The share of those on which it agreed.
    pub rate: Option<f64>,
    /// Wilson's 90% interval of that share.
    pub interval: Option<Interval>,
    /// Cohen's kappa. Null when the rater and the labels never vary.
    pub kappa: Option<f64>,
    /// It said true where the label is false.
    pub false_passes: usize,
    /// It said false where the label is true.
    pub false_fails: usize,
    /// The labelled checkpoints that it left unknown or unverified.
    pub abstained: usize,
}

/// An answer that is the opposite of its label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Disagreement {
    /// Whose answer it is.
    #[serde(flatten)]
    pub rater: Rater,
    /// The site's name.
    pub site: String,
    /// The session, such as `sonnet trial 2`.
    pub session: String,
    /// What it is about.
    pub checkpoint: Checkpoint,
    /// The label, with who gave it and why.
    pub label: Label,
}

/// Takes in reports one at a time.
pub struct LabelAgreementBuilder<'a> {
    labels: &'a Labels,
    /// For each rater, each answer with its label.
    answers: IndexMap<Rater, Vec<(Option<bool>, bool)>>,
    disagreements: Vec<Disagreement>,
    used_lines: BTreeSet<u64>,
}

impl<'a> LabelAgreementBuilder<'a> {
    /// Begins with no reports.
    pub fn new(labels: &'a Labels) -> Self {
        Self { labels, answers: IndexMap::new(), disagreements: Vec::new(), used_lines: BTreeSet::new() }
    }

    /// Adds the sessions of all of a report's tasks.
    pub fn add(&mut self, report: &Report) {
        let site = report.header.name();
        for ((_, task, session), checkpoint) in report.sessions().cartesian_product(Checkpoint::ALL) {
            let Some(row) = self.labels.row_for(site, task, session, checkpoint) else { continue };
            self.used_lines.insert(row.line);
            for (rater, answer) in answers(session, checkpoint) {
                if answer == Some(!row.label.holds) {
                    let session = format!("{} trial {}", session.model, session.trial);
                    let label = row.label.clone();
                    self.disagreements.push(Disagreement {
                        rater: rater.clone(),
                        site: site.into(),
                        session,
                        checkpoint,
                        label,
                    });
                }
                self.answers.entry(rater).or_default().push((answer, row.label.holds));
            }
        }
    }

    /// Works out the figures.
    pub fn finish(self) -> LabelAgreement {
        let mut raters =
            self.answers.into_iter().map(|(rater, answers)| RaterAgreement::of(rater, &answers)).collect_vec();
        raters.sort_by_key(|it| it.rater == Rater::Auditor);
        let notices = Vec::from_iter(unused_notice(self.labels.by_site.values().flatten(), &self.used_lines));
        LabelAgreement { notices, raters, disagreements: self.disagreements }
    }
}

/// What each rater said of one checkpoint.
fn answers(session: &Session, checkpoint: Checkpoint) -> Vec<(Rater, Option<bool>)> {
    let answered = session.answers.get(&checkpoint).copied().flatten();
    let mut answers = vec![
        (Rater::Answered(session.model.clone()), answered),
        (Rater::Scored(session.model.clone()), session.result(checkpoint)),
    ];
    if session.audited.contains(&checkpoint) {
        answers.push((Rater::Auditor, answered));
    } else if session.reasons.get(&checkpoint).is_some_and(|reason| reason.cause == ReasonKind::Struck) {
        answers.push((Rater::Auditor, answered.map(|answer| !answer)));
    }
    answers
}

impl RaterAgreement {
    fn of(rater: Rater, answers: &[(Option<bool>, bool)]) -> Self {
        let given = answers.iter().filter_map(|(answer, label)| Some(((*answer)?, *label))).collect_vec();
        let count = |wanted| given.iter().filter(|pair| **pair == wanted).count();
        let agreed = SiteMean::of_rates(&given.iter().map(|(answer, label)| f64::from(answer == label)).collect_vec());
        let [both, false_passes, false_fails, neither] =
            [(true, true), (true, false), (false, true), (false, false)].map(count);
        // Kappa for two raters and two answers, with no division until the end.
        let beyond_chance = 2.0 * ((both * neither) as f64 - (false_passes * false_fails) as f64);
        let possible =
            (both + false_passes) * (false_passes + neither) + (both + false_fails) * (false_fails + neither);
        Self {
            rater,
            compared: given.len(),
            rate: agreed.map(|agreed| agreed.mean),
            interval: agreed.and_then(|agreed| agreed.interval),
            kappa: (possible > 0).then(|| round(beyond_chance / possible as f64, 4)),
            false_passes,
            false_fails,
            abstained: answers.len() - given.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Source;
    use crate::report::samples::Sample;

    #[test]
    fn kappa_is_agreement_beyond_chance() {
        let cells =
            [((Some(true), true), 20), ((Some(true), false), 5), ((Some(false), true), 10), ((Some(false), false), 15)];
        let answers = cells.into_iter().flat_map(|(pair, count)| vec![pair; count]).chain([(None, true)]).collect_vec();
        let found = RaterAgreement::of(Rater::Auditor, &answers);
        assert_eq!((found.rate, found.kappa, found.abstained), (Some(0.7), Some(0.4), 1));
        assert_eq!(RaterAgreement::of(Rater::Auditor, &[(Some(true), true)]).kappa, None);
    }

    #[test]
    fn the_most_exact_label_applies_and_an_unused_one_is_named() {
        let text = "site,member,checkpoint,label,by\nkiln.example,,found_product,true,x\n\
                    kiln.example,bo,found_product,false,y\nother.example,,found_product,true,x";
        let labels = Labels::parse(Source { name: "labels.csv", text }).unwrap();
        let mut agreement = LabelAgreementBuilder::new(&labels);
        agreement.add(&Sample::of("kiln.example", 1).shopped(&[1, 1]).card().report);
        let LabelAgreement { notices, raters, disagreements } = agreement.finish();
        assert_eq!(raters.iter().map(|it| it.rate.unwrap()).collect_vec(), [1.0, 1.0, 0.0, 0.0]);
        assert_eq!(disagreements[0].label.by, "y");
        assert!(notices[0].ends_with(": 4."), "{notices:?}");
    }
}
