//! `pconv usage`.

use std::path::PathBuf;

use anyhow::Result;

use crate::console::Console;
use crate::flags::records::RecordArgs;
use crate::flags::values::positive;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv usage run/
  pconv usage mem_evolution_1234.txt cpu_evolution_1234.txt -o usage.png
  pconv usage run/ --max-mem 2000 --max-cpu 600";

/// Report and plot the memory and CPU time that monitor recorded
///
/// It reads the records of `pconv monitor` and those of monitor.sh from O2, the software of the
/// ALICE experiment. It prints the five lines of O2's process.py, then a table by process.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Any of a record's *_evolution_PID.txt files, or their folder
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// An O2 log that names the devices [default: o2sim.log and o2digi.log beside the record]
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    log: Vec<PathBuf>,
    /// Also count processes that appear in only one sample of a monitor.sh record. process.py
    /// leaves those out
    #[arg(long, help_heading = "Input")]
    keep_brief: bool,
    /// Exit with 3 if the peak memory is above this
    #[arg(long, value_name = "MB", value_parser = positive, help_heading = "Gates")]
    max_mem: Option<f64>,
    /// Exit with 3 if the CPU time is above this
    #[arg(long, value_name = "SECONDS", value_parser = positive, help_heading = "Gates")]
    max_cpu: Option<f64>,
    #[command(flatten)]
    shared: RecordArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let records = args.shared.reader(console);
    let files = records.usage_files(&args.paths, &args.log)?;
    let outputs = args.shared.plan(&files.paths(), console)?;
    let usage = records.usage(&files, args.keep_brief)?.with_limits(args.max_mem, args.max_cpu);
    outputs.write(&usage)?;
    Ok(Status::of_gate(&usage.breaches(), console))
}
