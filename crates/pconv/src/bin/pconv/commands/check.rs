//! `pconv check`: holds a profile against the ceilings of a budget file.

use std::path::PathBuf;

use anyhow::Result;
use pconv::{Budget, BudgetCheck};

use crate::console::Console;
use crate::flags::input::{IdleArgs, InputArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::status::Status;

const EXAMPLES: &str = r#"Examples:
  pconv check stats.pstats --budget budget.toml
  pconv check runs/*.pstats --mean --budget budget.toml -o summary.md

A budget file:
  total = "2.5 s"

  [[function]]
  match = "parse*"
  self = "10%"
  total = "500 ms"
  calls = 20_000"#;

/// Fail if a profile is over the ceilings of a budget file
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The TOML file of ceilings. A breach exits with 3
    #[arg(long, value_name = "FILE")]
    budget: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let inputs = or_stdin(&args.inputs)?;
    let read_files = [&inputs[..], std::slice::from_ref(&args.budget)].concat();
    let outputs = args.output.plan_for_profile(BudgetCheck::FORMATS, &read_files, console)?;
    console.warn_of_unused::<IdleArgs>("a budget, which always counts idle time");
    let budget = Budget::open(&args.budget)?;

    let mut read = args.input.options(&console.session)?.only_for(BudgetCheck::NEEDS);
    if let (None, Some(event)) = (&args.input.event, budget.event()) {
        read = read.event(event);
    }
    let check = read.open_all(&inputs)?.check(&budget)?;
    outputs.write(&check)?;
    Ok(Status::of_gate(&check.breaches(), console))
}
