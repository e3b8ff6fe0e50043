//! `pconv completions`.

use clap_complete::Shell;

use crate::cli::console::Console;
use crate::cli::flags::output::OutputArgs;
use crate::cli::status::Status;
use crate::format::Format;

const EXAMPLES: &str = "\
Examples:
  pconv completions bash -o ~/.local/share/bash-completion/completions/pconv
  pconv completions fish -o ~/.config/fish/completions/pconv.fish";

/// Print the script that completes pconv's flags in a shell
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(
    args: &Args,
    mut definition: clap::Command,
    console: &Console,
) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition, "pconv", &mut script);
    let outputs = args.output.plan(&[Format::Text], &[], console)?;
    outputs.write(|_, out| Ok(out.write_all(&script)?))?;
    Ok(Status::Done)
}
