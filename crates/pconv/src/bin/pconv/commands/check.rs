//! `pconv check`: holds a profile against the ceilings of a budget file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pconv_diff::Budget;
use pconv_report::check::Checks;

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{OutputArgs, TABLE_FORMATS};
use crate::cli::status::Status;
use crate::input::load::Loader;
use crate::input::loaded::Loaded;
use crate::input::opener::Opener;
use crate::input::options::Detail;

/// A budget is written by hand. A larger file is some other file.
const MAX_BUDGET_BYTES: u64 = 1 << 20;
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
    /// Profiles in any format. Several are added up. None, or -, is standard input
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
    let outputs = args.output.plan(TABLE_FORMATS, &read_files, console)?;
    let in_budget = || args.budget.display().to_string();
    let budget = read_budget(&args.budget)
        .map_err(|error| anyhow!("{error:#}; `pconv check -h` shows a budget file"))
        .with_context(in_budget)?;

    let mut read = args.input.options();
    read.event = read.event.or(budget.event().map(str::to_owned));
    let Loaded { profile, event, name, .. } =
        Loader::new(&read, Detail::Functions, &Opener::new(console)).load(&inputs)?;
    if let Some(own) = budget.event() {
        let is_same = profile.find_event(Some(own)).with_context(in_budget)? == event;
        ensure!(is_same, "{}: its ceilings are on {own}; leave out --event", in_budget());
    }
    let checks =
        budget.check(&pconv_model::Figures::new(&profile, event)).with_context(in_budget)?;
    let report = Checks { name: &name, event: &profile.events()[event], checks: &checks };
    outputs.write_report(&report)?;
    Ok(Status::of_gate(&report.breaches(), console))
}

fn read_budget(path: &Path) -> Result<Budget> {
    let file = File::open(path).context("cannot open the budget")?.take(MAX_BUDGET_BYTES + 1);
    let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut text = String::new();
    decoder.read_to_string(&mut text).context("expected a TOML file of ceilings")?;
    ensure!(text.len() as u64 <= MAX_BUDGET_BYTES, "over the limit of 1 MiB for a budget");
    Ok(text.parse()?)
}
