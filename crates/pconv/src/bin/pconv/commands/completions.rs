//! `pconv completions`.

use clap_complete::Shell;
use pconv::{Format, Outputs, Report};

use crate::console::Console;
use crate::flags::output::OutputArgs;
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

pub(crate) fn run(
    args: &Args,
    mut definition: clap::Command,
    console: &Console,
) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition, "pconv", &mut script);
    let script = Script(script);
    args.output.plan(script.formats(), &[], console)?.write(&script)?;
    Ok(Status::Done)
}

struct Script(Vec<u8>);

impl Report for Script {
    fn formats(&self) -> &'static [Format] {
        &[Format::Text]
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> pconv::Result<()> {
        outputs.write_bytes(&self.0)
    }
}
