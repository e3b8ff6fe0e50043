//! `pconv timings`.

use std::path::PathBuf;

use anyhow::Result;
use pconv::records::SortKey;

use crate::console::Console;
use crate::flags::input::or_stdin;
use crate::flags::records::RecordArgs;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv timings node_data.csv cycle_data.csv
  pconv timings profile.pickle --sort max_time -r 10
  curl -s 'localhost:8888/?format=json&snap_memory=true' | pconv timings
  pconv timings node_data.csv cycle_data.csv -o timings.png";

/// Report the node and cycle timings of csp, a Python library for event streams
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Node CSVs, cycle CSVs, replies to ?format=json and dump_stats pickles. With none, or with -,
    /// pconv reads standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The order of the node types
    #[arg(
        long,
        alias = "sort-by",
        value_name = "KEY",
        default_value = "total_time",
        help_heading = "Output"
    )]
    sort: SortArg,
    #[command(flatten)]
    shared: RecordArgs,
}

/// The first four are the keys of csp's `print_stats`.
#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum SortArg {
    #[value(aliases = ["total", "total-time"])]
    TotalTime,
    #[value(alias = "calls")]
    Executions,
    #[value(aliases = ["max", "max-time"])]
    MaxTime,
    Name,
    Mean,
    P50,
    P90,
    P99,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let files = or_stdin(&args.files)?;
    let outputs = args.shared.plan(&files, console)?;
    let sort = match args.sort {
        SortArg::TotalTime => SortKey::TotalTime,
        SortArg::Executions => SortKey::Executions,
        SortArg::MaxTime => SortKey::MaxTime,
        SortArg::Name => SortKey::Name,
        SortArg::Mean => SortKey::Mean,
        SortArg::P50 => SortKey::P50,
        SortArg::P90 => SortKey::P90,
        SortArg::P99 => SortKey::P99,
    };
    let records = args.shared.reader(console);
    outputs.write(&records.timings(&files, sort)?)?;
    Ok(Status::Done)
}
