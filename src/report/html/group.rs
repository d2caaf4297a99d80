//! A group's report as a page.

use askama::Template;

use super::card::{Detail, FixList};
use super::chart::{Chart, Series};
use super::history::causes;
use super::{CARD_STYLE, CLOSING, Opening};
use crate::report::group::{GroupReport, GroupSite};
use crate::report::labels::{Term, moment, terms_in};
use crate::report::lineup::Lineup;

#[derive(Template)]
#[template(path = "group.html")]
struct GroupPage<'a> {
    group: &'a GroupReport,
    lineup: Lineup<'a>,
    chart: Option<Chart<'a>>,
}

impl GroupPage<'_> {
    fn fixes<'a>(&self, site: &'a GroupSite, number: usize) -> FixList<'a> {
        FixList {
            fixes: site.first_fixes(),
            prefix: format!("site-{number}-"),
            detail: Detail::Full,
            links_evidence: false,
        }
    }

    fn terms(&self) -> Vec<Term> {
        let mut texts: Vec<_> = self.lineup.rows().into_iter().map(|row| row.name).collect();
        for site in self.group.own_sites() {
            texts.push(site.report.headline());
            texts.extend(site.first_fixes().iter().flat_map(|fix| fix.steps.iter().chain([&fix.title])).cloned());
        }
        terms_in(&texts)
    }
}

/// A group's report as one page.
pub fn group(group: &GroupReport) -> anyhow::Result<String> {
    let series =
        group.sites.iter().map(|site| Series { name: site.name(), runs: &site.trend, is_dashed: site.is_competitor });
    let page = GroupPage { group, lineup: group.lineup(), chart: Chart::new(series.collect()) };
    let opening =
        Opening { title: &format!("{}: {}", group.group, group.period()), styles: &[CARD_STYLE], scripted: false }
            .render()?;
    Ok(format!("{opening}{}{CLOSING}", page.render()?))
}
