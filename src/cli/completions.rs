//! `asrs completions`: a completion script for a shell.

use super::output::print;

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut program: clap::Command) -> anyhow::Result<()> {
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, name, &mut script);
    print(&script)
}
