//! Joining a project file to the command line, which wins over its defaults and loses to a site's own settings.

use std::path::Path;

use anyhow::ensure;

use super::files::TextFile;
use super::scoring::ScoringArgs;
use crate::config::project::{Defaults, Project, ProjectContext, ProjectSite};
use crate::judge::site::known;
use crate::record::{Allow, Entry};

/// Gives the project's entries. Its paths are taken from `folder`.
pub fn apply(file: &TextFile, folder: &Path, scoring: &mut ScoringArgs) -> anyhow::Result<Vec<Entry>> {
    let context = ProjectContext { variable: &|name| std::env::var(name).ok(), checks: &known().checks };
    let Project { defaults, sites } = Project::parse(file.source(), &context)?;
    fill_in(scoring, defaults, folder);
    let mut entries = Vec::new();
    for ProjectSite { entry, gate } in sites {
        ensure!(
            entry.allow != Some(Allow::Order) || scoring.panel.buyer.is_some(),
            "{}: {} has allow: order, which needs a buyer file. Name one in defaults, or with --buyer",
            file.name,
            entry.subject.name()
        );
        scoring.gate.set_for(&entry, gate);
        entries.push(entry);
    }
    Ok(entries)
}

fn fill_in(scoring: &mut ScoringArgs, defaults: Defaults, folder: &Path) {
    let ScoringArgs { gate, rubric, panel, network, .. } = scoring;
    let path = |written: Option<String>| written.map(|written| folder.join(written));
    // A name that is no file is that of a built-in panel.
    let panel_file = |name: String| {
        Some(folder.join(&name)).filter(|path| path.is_file()).map_or(name, |path| path.display().to_string())
    };
    fill(rubric, path(defaults.rubric));
    fill(&mut gate.fail_under, defaults.gate.fail_under);
    gate.fail_on_regression |= defaults.gate.fail_on_regression == Some(true);
    fill(&mut network.proxy, defaults.proxy);
    fill(&mut network.ca_cert, path(defaults.ca_cert));
    panel.behavioral |= defaults.behavioral;
    fill(&mut panel.panel, defaults.panel.map(panel_file));
    fill(&mut panel.trials, defaults.trials);
    fill(&mut panel.max_trials, defaults.max_trials);
    if panel.task.is_empty() {
        panel.task = defaults.tasks;
    }
    fill(&mut panel.allow, defaults.allow);
    fill(&mut panel.buyer, path(defaults.buyer));
    fill(&mut panel.reuse, defaults.reuse);
    fill(&mut panel.budget, defaults.budget);
    fill(&mut panel.monthly_budget, defaults.monthly_budget);
    panel.no_transact |= defaults.no_transact;
    panel.screenshots |= defaults.screenshots;
    fill(&mut panel.sessions, defaults.sessions);
    fill(&mut panel.prompts, path(defaults.prompts));
}

fn fill<T>(option: &mut Option<T>, default: Option<T>) {
    *option = option.take().or(default);
}
