//! `asrs man`: manual pages, made from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::Context;

use super::output::print;

/// Print the manual page, or save one for every command
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The command whose page to print
    command: Option<String>,
    /// Save every page in this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, program: clap::Command) -> anyhow::Result<()> {
    let mut program = program.disable_help_subcommand(true);
    if let Some(folder) = &args.dir {
        let saved = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(program, folder));
        return saved.with_context(|| format!("cannot save the pages in {}", folder.display()));
    }
    program.build();
    let find = |name| {
        program.find_subcommand(name).with_context(|| format!("there is no command {name:?}. `asrs --help` lists them"))
    };
    let mut page = Vec::new();
    clap_mangen::Man::new(args.command.as_ref().map_or(Ok(&program), find)?.clone()).render(&mut page)?;
    print(&page)
}
