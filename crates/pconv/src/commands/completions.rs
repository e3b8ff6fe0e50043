//! `pconv completions`.

use clap_complete::Shell;

use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat};
use crate::status::Status;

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

pub(crate) fn run(args: &Args, messages: &Messages) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::cli::command(), "pconv", &mut script);
    let outputs = args.output.plan(&[OutputFormat::Text], &[], messages)?;
    outputs.write(|_, out| Ok(out.write_all(&script)?))?;
    Ok(Status::Done)
}
