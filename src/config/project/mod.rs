//! The project file: a list of sites in YAML that also holds settings.

mod file;
mod variables;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use clap::ValueEnum;
use file::{ProjectFile, Text, TextOr, Texts, WrittenDefaults, WrittenSite, WrittenSites};
use indexmap::IndexMap;
use itertools::Itertools;

use super::list::DistinctEntries;
use super::source::Fault;
use super::{ConfigError, Source, values};
use crate::record::{Allow, CredentialSettings, Entry, Site, Trials};

/// A project file whose variables have been read and whose values have been checked.
#[derive(Debug)]
pub struct Project {
    /// The settings for the whole run.
    pub defaults: Defaults,
    /// In the order listed.
    pub sites: Vec<ProjectSite>,
}

/// The settings that stand where the command line gives none. Paths are as written.
#[derive(Debug, Default, PartialEq)]
pub struct Defaults {
    pub behavioral: bool,
    pub panel: Option<String>,
    pub trials: Option<Trials>,
    pub max_trials: Option<u32>,
    pub tasks: Vec<String>,
    pub allow: Option<Allow>,
    pub buyer: Option<String>,
    pub reuse: Option<Duration>,
    pub budget: Option<f64>,
    pub monthly_budget: Option<f64>,
    pub no_transact: bool,
    pub screenshots: bool,
    pub sessions: Option<NonZeroUsize>,
    pub prompts: Option<String>,
    pub rubric: Option<String>,
    pub proxy: Option<String>,
    pub ca_cert: Option<String>,
    pub gate: Thresholds,
}

/// What fails the run. Whatever is absent is left to the wider settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thresholds {
    pub fail_under: Option<f64>,
    pub fail_on_regression: Option<bool>,
}

/// A site with its own settings.
#[derive(Debug)]
pub struct ProjectSite {
    pub entry: Entry,
    pub gate: Thresholds,
}

/// What a project file is read against.
pub struct ProjectContext<'a> {
    /// Gives an environment variable's value.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// The ids that `accept` may name.
    pub checks: &'a [&'a str],
}

impl Project {
    /// Whether text with no telling file name is a project file, and not a list.
    pub fn looks_like_one(text: &str) -> bool {
        let is_item = |line: &str| {
            line.trim_start()
                .strip_prefix('-')
                .is_some_and(|item| item.trim_start_matches([' ', '{']).starts_with("site:"))
        };
        text.lines().any(|line| line.starts_with("defaults:") || line.starts_with("sites: [") || is_item(line))
    }

    /// A file that is only a list stands for its `sites`.
    pub fn parse(source: Source<'_>, context: &ProjectContext<'_>) -> Result<Self, ConfigError> {
        let is_content = |line: &&str| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("---");
        let first_line = source.text.lines().map(str::trim).find(is_content);
        let file = match first_line {
            None => return Err(source.error(1, "the file is empty. `asrs init` writes one to start from")),
            Some(line) if line.starts_with(['-', '[']) => ProjectFile { defaults: None, sites: source.yaml()? },
            Some(_) => source.yaml()?,
        };
        context.project(file).map_err(|(line, cause)| source.error(line, cause))
    }

    /// The file's JSON Schema.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(ProjectFile).as_value())
    }
}

impl ProjectContext<'_> {
    fn project(&self, ProjectFile { defaults, sites }: ProjectFile) -> Result<Project, Fault> {
        let defaults = defaults.unwrap_or_default();
        Ok(Project { defaults: self.defaults(&defaults)?, sites: self.sites(&sites, &defaults)? })
    }

    fn defaults(&self, written: &WrittenDefaults) -> Result<Defaults, Fault> {
        let count = |text: &str| text.parse().map_err(|_| "give a whole number above 0");
        Ok(Defaults {
            behavioral: written.behavioral.unwrap_or_default(),
            panel: self.text(&written.panel)?,
            trials: self.value(&written.trials, values::trials)?,
            max_trials: self.value(&written.max_trials, values::trial_count)?,
            tasks: self.tasks(&written.task)?,
            allow: self.value(&written.allow, allow)?,
            buyer: self.text(&written.buyer)?,
            reuse: self.value(&written.reuse, values::age)?,
            budget: self.value(&written.budget, values::dollars)?,
            monthly_budget: self.value(&written.monthly_budget, values::dollars)?,
            no_transact: written.no_transact.unwrap_or_default(),
            screenshots: written.screenshots.unwrap_or_default(),
            sessions: self.value(&written.sessions, count)?,
            prompts: self.text(&written.prompts)?,
            rubric: self.text(&written.rubric)?,
            proxy: self.text(&written.proxy)?,
            ca_cert: self.text(&written.ca_cert)?,
            gate: self.thresholds(&written.fail_under, written.fail_on_regression)?,
        })
    }

    fn sites(&self, written: &WrittenSites, defaults: &WrittenDefaults) -> Result<Vec<ProjectSite>, Fault> {
        let group = self.text(&defaults.group)?;
        let accepted = self.accepted(&defaults.accept)?;
        let mut entries = DistinctEntries::default();
        let mut gates = Vec::new();
        for item in written {
            let line = item.referenced.line();
            let ProjectSite { mut entry, gate } = match &item.value {
                TextOr::Text(address) => {
                    ProjectSite { entry: self.address(line, address)?.into(), gate: Thresholds::default() }
                }
                TextOr::Longer(site) => self.site(site)?,
            };
            entry.group = entry.group.or_else(|| group.clone());
            entry.accept = accepted.clone().into_iter().chain(entry.accept).collect();
            if let Some((first, _)) = entries.add(entry) {
                let name = first.subject.name();
                return Err((
                    line,
                    format!("{name} is listed twice. Give it a list of tasks, or two different groups"),
                ));
            }
            gates.push(gate);
        }
        if gates.is_empty() {
            return Err((1, "the file lists no site".into()));
        }
        Ok(entries.entries.into_iter().zip(gates).map(|(entry, gate)| ProjectSite { entry, gate }).collect())
    }

    fn site(&self, written: &WrittenSite) -> Result<ProjectSite, Fault> {
        let line = written.site.0.referenced.line();
        let credentials = CredentialSettings {
            basic_auth: written.basic_auth.as_ref().map(|login| self.expanded(login)).transpose()?,
            headers: self.by_name(&written.headers)?,
            cookies: self.by_name(&written.cookies)?,
            hosts: self.texts(&written.credential_hosts)?,
        };
        let site = self.address(line, &written.site.0.value)?.with_credentials(credentials);
        let entry = Entry {
            label: self.text(&written.label)?,
            group: self.text(&written.group)?,
            tasks: self.tasks(&written.task)?,
            accept: self.accepted(&written.accept)?,
            allow: self.value(&written.allow, allow)?,
            ..site.map_err(|error| (line, error.to_string()))?.into()
        };
        let gate = self.thresholds(&written.fail_under, written.fail_on_regression)?;
        Ok(ProjectSite { entry, gate })
    }

    fn address(&self, line: u64, text: &str) -> Result<Site, Fault> {
        self.expand(line, text)?.parse::<Site>().map_err(|error| (line, error.to_string()))
    }

    fn thresholds(&self, fail_under: &Option<Text>, fail_on_regression: Option<bool>) -> Result<Thresholds, Fault> {
        Ok(Thresholds { fail_under: self.value(fail_under, values::score)?, fail_on_regression })
    }

    fn accepted(&self, written: &Option<IndexMap<String, Text>>) -> Result<BTreeMap<String, String>, Fault> {
        let accepted = written.iter().flatten().map(|(id, reason)| {
            let line = reason.0.referenced.line();
            let Some(id) = self.checks.iter().find(|known| known.eq_ignore_ascii_case(id)) else {
                return Err((line, format!("there is no check {id:?}. The checks are {}", self.checks.join(", "))));
            };
            match self.expanded(reason)?.trim() {
                "" => Err((line, format!("give the reason why {id} is accepted"))),
                reason => Ok(((*id).to_owned(), reason.to_owned())),
            }
        });
        accepted.collect()
    }

    fn tasks(&self, written: &Option<Texts>) -> Result<Vec<String>, Fault> {
        Ok(self.texts(written)?.iter().filter_map(|text| values::task(text).ok()).unique().collect())
    }

    fn by_name(&self, written: &Option<IndexMap<String, Text>>) -> Result<BTreeMap<String, String>, Fault> {
        written.iter().flatten().map(|(name, value)| Ok((name.clone(), self.expanded(value)?))).collect()
    }

    fn texts(&self, written: &Option<Texts>) -> Result<Vec<String>, Fault> {
        let Some(Texts(written)) = written else { return Ok(Vec::new()) };
        let texts = match &written.value {
            TextOr::Text(one) => std::slice::from_ref(one),
            TextOr::Longer(several) => several,
        };
        texts.iter().map(|text| self.expand(written.referenced.line(), text)).collect()
    }

    fn text(&self, written: &Option<Text>) -> Result<Option<String>, Fault> {
        Ok(self.value(written, |text| Ok(text.to_owned()))?.filter(|text| !text.is_empty()))
    }

    fn value<T>(
        &self,
        written: &Option<Text>,
        parse: impl FnOnce(&str) -> Result<T, &'static str>,
    ) -> Result<Option<T>, Fault> {
        let Some(written) = written else { return Ok(None) };
        parse(self.expanded(written)?.trim()).map(Some).map_err(|advice| (written.0.referenced.line(), advice.into()))
    }

    fn expanded(&self, Text(written): &Text) -> Result<String, Fault> {
        self.expand(written.referenced.line(), &written.value)
    }

    fn expand(&self, line: u64, text: &str) -> Result<String, Fault> {
        variables::expand(text, self.variable).map_err(|cause| (line, cause))
    }
}

fn allow(text: &str) -> Result<Allow, &'static str> {
    Allow::from_str(text, true).map_err(|_| "give read, cart or order")
}

#[cfg(test)]
mod tests;
