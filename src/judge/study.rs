//! Each member's results over a list of sites, and the differences between members, paired by site.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::Report;
use crate::record::Conditions;
use crate::score::paired::{SiteMean, holm, sign_flip_p};
use crate::score::round;
use crate::verdict::{Checkpoint, Session};

/// What a study measures of each session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The share of its counted checkpoints that it passed.
    AllCheckpoints,
    /// How many steps it took.
    Steps,
    /// Its tokens, in and out.
    Tokens,
    /// Its cost in US dollars.
    Usd,
    /// Whether it passed this checkpoint.
    #[serde(untagged)]
    Passed(Checkpoint),
}

/// A model under one set of prompts, in one of the runs that are compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Participant {
    /// `A` or `B`, when two runs are compared.
    pub run: Option<char>,
    /// The member's id.
    pub member: String,
    /// The provider's name for the model. Commands and the baseline have none.
    pub model: Option<String>,
    /// The hash of the prompts.
    pub prompts: Option<String>,
    /// The version of `asrs` that ran the sessions.
    pub asrs_version: Option<String>,
}

/// Members' results, and how they differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Study {
    /// What a reader must know beside the figures.
    pub notices: Vec<String>,
    /// In the order first met.
    pub members: Vec<MemberResults>,
    /// For each pair of members, each metric that they have a site in common for.
    pub differences: Vec<MemberDifference>,
}

/// One member over all its sites.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemberResults {
    /// Who it is.
    #[serde(flatten)]
    pub participant: Participant,
    /// The sites that it was sent to.
    pub sites: usize,
    /// Its sessions of the scored task.
    pub sessions: usize,
    /// Those that count for at least one checkpoint.
    pub counted: usize,
    /// Those that made a claim with no support.
    pub unsupported: usize,
    /// The mean over sites of each metric that it has a value for.
    pub metrics: IndexMap<Metric, SiteMean>,
}

/// How two members differ in one metric, on the sites that both have a value for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemberDifference {
    /// A place in `members`, from 0.
    pub first: usize,
    /// Another.
    pub second: usize,
    /// What is compared.
    pub metric: Metric,
    /// The second's value less the first's.
    pub difference: SiteMean,
    /// The two-sided p-value of the sign-flip test.
    pub p: f64,
    /// `p` after Holm's correction over the pairs of members, for this metric.
    pub p_adjusted: f64,
}

/// Takes in reports one at a time, and keeps only their numbers.
#[derive(Default)]
pub struct StudyBuilder {
    members: IndexMap<Participant, MemberSessions>,
    conditions: BTreeMap<Option<char>, Conditions>,
    notices: BTreeSet<String>,
}

#[derive(Default)]
struct MemberSessions {
    sessions: usize,
    counted: usize,
    unsupported: usize,
    /// For each site, every session's value of each metric.
    by_site: BTreeMap<String, IndexMap<Metric, Vec<f64>>>,
}

impl Metric {
    /// Every metric, in the order shown.
    pub fn all() -> impl Iterator<Item = Self> {
        Checkpoint::ALL.map(Self::Passed).into_iter().chain([
            Self::AllCheckpoints,
            Self::Steps,
            Self::Tokens,
            Self::Usd,
        ])
    }

    /// Whether its values are shares of 1.
    pub fn is_rate(self) -> bool {
        matches!(self, Self::Passed(_) | Self::AllCheckpoints)
    }

    /// A session that we failed, or that its own stack blocked, has no value: its cost is not a session's.
    fn of(self, session: &Session) -> Option<f64> {
        let value = match self {
            Self::Passed(checkpoint) => session.result(checkpoint).map(f64::from),
            Self::AllCheckpoints => {
                mean(&Checkpoint::ALL.into_iter().filter_map(|it| Self::Passed(it).of(session)).collect_vec())
            }
            Self::Steps => session.steps.map(|steps| steps as f64),
            Self::Tokens => Some(session.cost.tokens.total() as f64),
            Self::Usd => session.cost.usd,
        };
        value.filter(|_| session.attribution.counts())
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

impl StudyBuilder {
    /// Adds the sessions of a report's scored task. `run` tells two runs apart.
    pub fn add(&mut self, run: Option<char>, report: &Report) {
        let conditions = report.conditions();
        for session in &report.behavioral_runs {
            if session.reused_from.is_some() {
                self.notices.insert("Sessions that were reused from an earlier run are left out.".into());
                continue;
            }
            if session.reread_of.is_some() {
                self.notices
                    .insert("Some members read other members' sessions, and did not choose their steps.".into());
            }
            let participant = Participant {
                run,
                member: session.model.clone(),
                model: conditions.model_of(&session.model).map(str::to_owned),
                prompts: conditions.prompts.clone(),
                asrs_version: report.header.asrs_version.clone(),
            };
            self.members.entry(participant).or_default().add(report.header.name(), session);
        }
        self.conditions.entry(run).or_insert(conditions);
    }

    /// Works out the means and the differences.
    pub fn finish(self) -> Study {
        let pairs = self.pairs();
        let mut differences = Metric::all().flat_map(|metric| self.differences(&pairs, metric)).collect_vec();
        differences.sort_by_key(|difference| (difference.first, difference.second));
        let mut notices = Vec::from_iter(self.notices.iter().cloned());
        if let Some([a, b]) = self.conditions.values().collect_array() {
            let differing = a.differences(b).into_iter();
            notices.extend(differing.map(|it| format!("The {} differ (A: {}; B: {}).", it.what, it.ours, it.theirs)));
        }
        let members = self.members.into_iter().map(|(participant, sessions)| sessions.results(participant)).collect();
        Study { notices, members, differences }
    }

    /// Within a run, every pair. Between two runs, each member with its namesake or its model in the other, or with
    /// every member there if it has neither.
    fn pairs(&self) -> Vec<(usize, usize)> {
        let members = self.members.keys().collect_vec();
        let all = (0..members.len()).array_combinations().map(|[first, second]| (first, second));
        if self.conditions.len() < 2 {
            return all.collect();
        }
        let across = all.filter(|(first, second)| members[*first].run != members[*second].run).collect_vec();
        let is_same = |(first, second): &(usize, usize)| {
            let [first, second] = [members[*first], members[*second]];
            first.member == second.member || first.model.is_some() && first.model == second.model
        };
        let matched: BTreeSet<_> = across.iter().filter(|pair| is_same(pair)).flat_map(|(a, b)| [*a, *b]).collect();
        let is_unmatched = |(first, second): &(usize, usize)| !matched.contains(first) || !matched.contains(second);
        across.iter().copied().filter(|pair| is_same(pair) || is_unmatched(pair)).collect()
    }

    fn differences(&self, pairs: &[(usize, usize)], metric: Metric) -> Vec<MemberDifference> {
        let difference = |&(first, second): &(usize, usize)| {
            let of_second: BTreeMap<_, _> = self.members[second].site_means(metric).collect();
            let paired = self.members[first].site_means(metric);
            let by_site = paired.filter_map(|(site, value)| Some(of_second.get(site)? - value)).collect_vec();
            let most = if metric.is_rate() { 1.0 } else { f64::MAX };
            let difference = SiteMean::of(&by_site)?.within(-most, most);
            let p = round(sign_flip_p(&by_site), 6);
            Some(MemberDifference { first, second, metric, difference, p, p_adjusted: p })
        };
        let mut differences = pairs.iter().filter_map(difference).collect_vec();
        let adjusted = holm(&differences.iter().map(|difference| difference.p).collect_vec());
        for (difference, p) in differences.iter_mut().zip(adjusted) {
            difference.p_adjusted = round(p, 6);
        }
        differences
    }
}

impl MemberSessions {
    fn add(&mut self, site: &str, session: &Session) {
        self.sessions += 1;
        self.counted += usize::from(Metric::AllCheckpoints.of(session).is_some());
        self.unsupported += usize::from(!session.unsupported.is_empty());
        let values = self.by_site.entry(site.to_owned()).or_default();
        for metric in Metric::all() {
            values.entry(metric).or_default().extend(metric.of(session));
        }
    }

    fn site_means(&self, metric: Metric) -> impl Iterator<Item = (&str, f64)> {
        self.by_site.iter().filter_map(move |(site, values)| Some((site.as_str(), mean(&values[&metric])?)))
    }

    fn results(&self, participant: Participant) -> MemberResults {
        let estimate = |metric: Metric| {
            let values = self.site_means(metric).map(|(_, value)| value).collect_vec();
            let estimate = if metric.is_rate() { SiteMean::of_rates(&values) } else { SiteMean::of(&values) };
            Some((metric, estimate?.within(0.0, f64::MAX)))
        };
        let Self { sessions, counted, unsupported, .. } = *self;
        let metrics = Metric::all().filter_map(estimate).collect();
        MemberResults { participant, sites: self.by_site.len(), sessions, counted, unsupported, metrics }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples::Sample;

    const PRODUCT: Metric = Metric::Passed(Checkpoint::FoundProduct);

    /// Members `ada` and `bo` take turns, and each session passes so many checkpoints.
    fn report(site: usize, passed: &[usize]) -> Report {
        Sample::of(&format!("{site}.example"), 1).shopped(passed).card().report
    }

    #[test]
    fn each_site_counts_once_however_many_sessions_it_had() {
        let mut study = StudyBuilder::default();
        study.add(None, &report(0, &[5, 5, 5, 5, 5, 5]));
        study.add(None, &report(1, &[0, 5]));
        let ada = &study.finish().members[0];
        assert_eq!((ada.sites, ada.sessions, ada.metrics[&PRODUCT].mean), (2, 4, 0.5));
    }

    #[test]
    fn members_are_compared_on_the_sites_that_both_have() {
        let mut study = StudyBuilder::default();
        (0..6).for_each(|site| study.add(None, &report(site, &[0, 1])));
        study.add(None, &report(6, &[1]));
        let found = study.finish().differences.into_iter().find(|it| it.metric == PRODUCT).unwrap();
        assert_eq!((found.difference.sites, found.difference.mean, found.p), (6, 1.0, 2.0 / 64.0));
    }

    #[test]
    fn between_runs_a_member_is_compared_with_itself() {
        let mut study = StudyBuilder::default();
        study.add(Some('A'), &report(0, &[5, 5]));
        study.add(Some('B'), &report(0, &[5, 0]));
        let differences = study.finish().differences.into_iter().filter(|it| it.metric == PRODUCT);
        let found = differences.map(|it| (it.first, it.second, it.difference.mean)).collect_vec();
        assert_eq!(found, [(0, 2, 0.0), (1, 3, -1.0)]);
    }
}
