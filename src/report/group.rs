//! One group's sites over a period, for sending to the client whose group it is.

use itertools::Itertools;
use serde::Serialize;

use super::labels::{count, day, figure, listed};
use super::lineup::Lineup;
use crate::judge::Report;
use crate::judge::changes::{Changes, Headline};

/// The fixes that are shown for each of the group's own sites.
const FIXES_SHOWN: usize = 5;

/// It holds only what the client may see: no cost, and nothing of another group.
#[derive(Serialize)]
pub struct GroupReport {
    /// The group's name.
    pub group: String,
    /// The first and the last day of the period.
    pub from: jiff::civil::Date,
    pub to: jiff::civil::Date,
    /// The group's own sites, and then its competitors.
    pub sites: Vec<GroupSite>,
}

/// One site over the period.
#[derive(Serialize)]
pub struct GroupSite {
    /// The host with any path.
    pub site: String,
    /// A competitor's label is left out, since it may be another client's name.
    pub label: Option<String>,
    pub is_competitor: bool,
    /// The runs that can be compared with the last one, oldest first.
    pub trend: Vec<Headline>,
    /// What changed between the first scored run and the last. A competitor has none.
    pub changes: Option<Changes>,
    /// The last report that has a score, or else the last.
    #[serde(skip)]
    pub report: Report,
}

impl GroupReport {
    pub(super) fn period(&self) -> String {
        format!("{} to {}", day(&self.from.to_string()), day(&self.to.to_string()))
    }

    pub(super) fn lineup(&self) -> Lineup<'_> {
        let mut lineup = Lineup::new(&self.sites.iter().map(|site| &site.report).collect_vec());
        for ((heading, _), site) in lineup.columns.iter_mut().zip(&self.sites) {
            *heading = site.name().to_owned();
        }
        lineup
    }

    pub(super) fn own_sites(&self) -> impl Iterator<Item = &GroupSite> {
        self.sites.iter().filter(|site| !site.is_competitor)
    }

    /// Each day on which a site was run, with every site's last score of that day.
    pub(super) fn days(&self) -> Vec<(String, Vec<String>)> {
        let runs = self.sites.iter().flat_map(|site| &site.trend);
        let days = runs.map(|run| &run.generated_at).sorted().map(|timestamp| day(timestamp)).dedup();
        let score = |site: &GroupSite, wanted: &str| {
            figure(site.trend.iter().rfind(|run| day(&run.generated_at) == wanted).and_then(|run| run.score))
        };
        days.map(|day| (day.clone(), self.sites.iter().map(|site| score(site, &day)).collect())).collect()
    }

    /// A sentence or two for each of the group's own sites.
    pub(super) fn summary(&self) -> Vec<String> {
        self.own_sites().map(|site| [site.course()].into_iter().chain(self.rank(site)).join(" ")).collect()
    }

    fn rank(&self, site: &GroupSite) -> Option<String> {
        let own = site.report.rollup.overall_score?;
        let competitors = self.sites.iter().filter(|other| other.is_competitor);
        let scores =
            competitors.filter_map(|other| Some((other.name(), other.report.rollup.overall_score?))).collect_vec();
        let relations = [
            ("ahead of", std::cmp::Ordering::Greater),
            ("level with", std::cmp::Ordering::Equal),
            ("behind", std::cmp::Ordering::Less),
        ];
        let mut clauses = relations.into_iter().filter_map(|(words, ordering)| {
            let names =
                scores.iter().filter(|(_, score)| own.total_cmp(score) == ordering).map(|(name, _)| name).collect_vec();
            (!names.is_empty()).then(|| format!("{words} {}", listed(&names, "and")))
        });
        Some(clauses.join(", and ")).filter(|clauses| !clauses.is_empty()).map(|clauses| format!("It is {clauses}."))
    }
}

impl GroupSite {
    pub(super) fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.site)
    }

    /// Where its score began and ended.
    fn course(&self) -> String {
        let name = self.name();
        let mut scored = self.trend.iter().filter(|run| run.score.is_some());
        let Some(last) = scored.next_back() else {
            return format!("Too little of {name} could be tested for a score.");
        };
        let standing = |run: &Headline| format!("{} ({})", figure(run.score), run.grade);
        let runs = count(self.trend.len(), "run");
        let mut course = match scored.next() {
            None => format!("{name} scored {}.", standing(last)),
            Some(first) if first.score == last.score => {
                format!("{name} began and ended at {}, over {runs}.", standing(last))
            }
            Some(first) => format!("{name} went from {} to {} over {runs}.", standing(first), standing(last)),
        };
        if self.trend.last().is_some_and(|run| run.score.is_none()) {
            course += &format!(" It has had no score since {}.", day(&last.generated_at));
        }
        course
    }

    pub(super) fn first_fixes(&self) -> &[crate::fixes::Fix] {
        &self.report.fixes[..self.report.fixes.len().min(FIXES_SHOWN)]
    }
}
