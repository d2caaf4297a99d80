//! `asrs init`: a commented project file, its schema, and a workflow that runs it each night.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;

use super::output::print;
use super::sites::PROJECT_FILE;
use super::stderr::note;
use crate::config::Project;
use crate::record::Site;

const SCHEMA_FILE: &str = "asrs.schema.json";
const WORKFLOW_FILE: &str = ".github/workflows/asrs.yml";
const PROJECT: &str = include_str!("asrs.yaml");
const WORKFLOW: &str = include_str!("workflow.yml");
/// The line of the template that the user's sites replace.
const SAMPLE_SITE: &str = "  - site: shop.example\n";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The sites to list, as domains or URLs
    #[arg(value_name = "SITE")]
    sites: Vec<String>,
    /// The folder to write in, which should be the root of a repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    /// Print the project file's JSON Schema, and write nothing
    #[arg(long, conflicts_with_all = ["sites", "dir"])]
    schema: bool,
}

pub fn run(Args { sites, dir, schema }: Args) -> anyhow::Result<()> {
    if schema {
        return print(Project::schema().as_bytes());
    }
    let project = project_of(&sites)?;
    let path = dir.join(PROJECT_FILE);
    ensure!(create(&path, &project)?, "{} is there already, and is left as it is", path.display());
    let workflow = WORKFLOW.replace("v0.0.0", concat!("v", env!("CARGO_PKG_VERSION")));
    for (file, text) in [(SCHEMA_FILE, Project::schema()), (WORKFLOW_FILE, workflow)] {
        if !create(&dir.join(file), &text)? {
            note(&format!("{file} is there already, and is left as it is"));
        }
    }
    note(&format!("Check the sites in {PROJECT_FILE}, and then try: asrs run {}", path.display()));
    Ok(())
}

fn project_of(addresses: &[String]) -> anyhow::Result<String> {
    let sites: Vec<Site> = addresses.iter().map(|address| address.parse()).try_collect()?;
    let mut lines = String::new();
    for site in sites.iter().unique_by(|site| site.name()) {
        if !site.credentials().is_empty() {
            note(&format!(
                "{}: its query string may be a secret, so it is left out. Add it as ?name=${{NAME}}",
                site.name()
            ));
        }
        // A JSON string is YAML too, whatever it holds.
        lines += &format!("  - site: {}\n", serde_json::to_string(site.url())?);
    }
    Ok(if lines.is_empty() { PROJECT.to_owned() } else { PROJECT.replace(SAMPLE_SITE, &lines) })
}

/// Writes a new file, or says that there is one.
fn create(path: &Path, text: &str) -> anyhow::Result<bool> {
    let cannot_write = || format!("cannot write {}", path.display());
    path.parent().map_or(Ok(()), std::fs::create_dir_all).with_context(cannot_write)?;
    match std::fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        file => file.and_then(|mut file| file.write_all(text.as_bytes())).with_context(cannot_write)?,
    }
    note(&format!("Wrote {}", path.display()));
    Ok(true)
}
