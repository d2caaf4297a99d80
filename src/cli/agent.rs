//! `asrs agent`: Agent Script files.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use super::drive::Drive;
use super::files::{SETTINGS_LIMIT, TextFile, read_panel, read_prompts};
use super::gate::GateArgs;
use super::output::{Format, OutputArgs, Shape};
use crate::agent_script::{self, RUBRICS, gather};
use crate::config::values::dollars;
use crate::record::{Api, Entry, Role, Subject};
use crate::run::{Options, PanelOptions, Start};
use crate::web::Web;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An .agent file, an authoring bundle, or a folder of them
    path: PathBuf,
    /// agent-script, agent-script-classic, or a rubric file
    #[arg(long, value_name = "NAME|FILE", default_value = RUBRICS[0].name)]
    rubric: PathBuf,
    /// Have this panel's trust members judge what rules cannot: a panel file, or default or local
    #[arg(long, value_name = "FILE|NAME")]
    panel: Option<String>,
    /// The most that the whole run may spend on models, in US dollars
    #[arg(long, value_name = "USD", value_parser = dollars, requires = "panel")]
    budget: Option<f64>,
    /// A folder of .hbs files that replace the built-in prompts of their names
    #[arg(long, value_name = "DIR", requires = "panel")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gate: GateArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let path = &args.path;
    let shown = args.path.display();
    let mut options = Options::with_registry(read_rubric(&args.rubric)?.source(), &agent_script::known())?;
    options.panel = args.panel.as_deref().map(|panel| args.reviewers(panel)).transpose()?;
    ensure!(path.exists(), "cannot read {shown}: there is no such file or folder");
    let scripts = gather::scripts(path).map_err(|error| anyhow!("cannot read {shown}: {error}"))?;
    ensure!(!scripts.is_empty(), "there is no .agent file at {shown}");
    if let Some(script) = scripts.iter().find(|script| script.to_str().is_none()) {
        bail!("the name of {} is not UTF-8; rename it", script.display());
    }
    let shape = match &scripts[..] {
        [script] if !path.is_dir() => {
            gather::admit(script).map_err(|cause| anyhow!("{} is not graded, because {cause}", script.display()))?;
            Shape::One
        }
        // A bundle is shown as one agent, but a folder's JSON is always one report a line.
        [script] if script.parent() == Some(path) && args.output.format != Format::Json => Shape::One,
        _ => Shape::List,
    };
    let entry = |script: &PathBuf| {
        let path = script.strip_prefix(".").unwrap_or(script).display().to_string();
        Entry::from(Subject::Agent { path })
    };
    let drive = Drive { output: &args.output, gate: &args.gate, shape, pages: false, start: Start::Alone };
    drive.run(Web::unused()?, options, scripts.iter().map(entry).collect()).await
}

/// A rubric by built-in name or by path.
pub fn read_rubric(name: &Path) -> anyhow::Result<TextFile> {
    match RUBRICS.into_iter().find(|rubric| name.as_os_str().eq_ignore_ascii_case(rubric.name)) {
        Some(rubric) => Ok(TextFile { name: rubric.name.into(), text: rubric.text.into() }),
        None => TextFile::read(name, SETTINGS_LIMIT).with_context(|| {
            format!("--rubric takes a file, or for agents {}", RUBRICS.map(|it| it.name).join(" or "))
        }),
    }
}

impl Args {
    /// The members that answer questions. None of them shops, so no browser is started.
    fn reviewers(&self, name: &str) -> anyhow::Result<PanelOptions> {
        let mut panel = read_panel(name)?;
        panel.members.retain(|listed| listed.member.roles.contains(&Role::Trust) && listed.member.api != Api::Baseline);
        panel.members.iter_mut().for_each(|listed| listed.member.roles = vec![Role::Trust]);
        ensure!(!panel.members.is_empty(), "panel {} has no model with the trust role to review an agent", panel.name);
        let prompts = read_prompts(self.prompts.as_deref())?;
        Ok(PanelOptions {
            prompts,
            tasks: Vec::new(),
            transact: false,
            budget: self.budget,
            ..PanelOptions::new(panel)
        })
    }
}
