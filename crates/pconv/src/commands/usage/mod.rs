//! `pconv usage`.

mod charts;
mod location;
mod tables;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use pconv_emit_svg::chart::Chart;
use pconv_emit_text::{Report, Table};
use pconv_runs::usage::{Record, Summary};
use serde_json::Value;

pub(crate) use self::location::{Location, records_in};
use crate::messages::{Messages, count};
use crate::output::{OutputArgs, positive};
use crate::records::{FORMATS, Findings, RecordArgs, note_on_limit};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv usage run/
  pconv usage mem_evolution_1234.txt cpu_evolution_1234.txt -o usage.png
  pconv usage run/ --max-mem 2000 --max-cpu 600";

/// Report and plot the memory and CPU time that monitor recorded
///
/// It reads the records of `pconv monitor` and of ALICE O2's monitor.sh, and prints the five lines
/// of O2's process.py, then a table by process.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Any of a record's *_evolution_PID.txt files, or their folder
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// An O2 log that names the devices [default: o2sim.log and o2digi.log beside the record]
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    log: Vec<PathBuf>,
    /// Count the processes in only one sample of a monitor.sh record, which process.py leaves out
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
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    let location = Location::find(&args.paths, &args.log)?;
    let outputs = args.output.plan(FORMATS, &location.paths(), messages)?;
    let usage = Usage::new(location.read(args.shared.reader(messages))?, args.keep_brief);
    args.shared.write(&usage, &outputs)?;

    let gates = [
        ("mem", usage.summary.max_memory, args.max_mem, "MB"),
        ("cpu", usage.summary.max_cpu, args.max_cpu, "s"),
    ];
    let mut status = Status::Done;
    for (what, value, limit, unit) in gates {
        // The figure counts as it is printed, so a limit copied from a report passes that run.
        let value = (value * 100.0).round() / 100.0;
        if let Some(limit) = limit.filter(|&limit| value > limit) {
            Messages::error(&anyhow!(
                "max {what} is {value:.2} {unit}, above --max-{what} {limit}"
            ));
            status = Status::GateFailed;
        }
    }
    Ok(status)
}

/// A record with its figures.
pub(crate) struct Usage {
    record: Record,
    summary: Summary,
    own_cpu: Option<Vec<Vec<f64>>>,
    /// How many processes were left out for being in only one sample.
    brief_processes: usize,
    peak_with_brief: f64,
}

impl Usage {
    pub(crate) fn new(mut record: Record, keep_brief: bool) -> Self {
        let peak_with_brief = record.summary().max_memory;
        let brief_processes = if keep_brief { 0 } else { record.drop_brief_processes() };
        Self {
            summary: record.summary(),
            own_cpu: record.own_cpu(),
            record,
            brief_processes,
            peak_with_brief,
        }
    }

    /// The report for `monitor`, which has no flag to list more than `limit` processes.
    #[cfg(target_os = "linux")]
    pub(crate) fn short_report(&self, limit: usize) -> Report {
        tables::report(self, limit, |shown, of, what| format!("Listed: {shown} of {of} {what}."))
    }

    /// The CPU seconds of the process at `index`: its own, where those are known.
    fn cpu_of(&self, index: usize) -> f64 {
        let own = self.own_cpu.as_ref().and_then(|own| own[index].last().copied());
        own.unwrap_or_else(|| self.record.processes[index].max_cpu())
    }

    fn note_on_brief_processes(&self) -> Option<String> {
        let (processes, peak) = (count(self.brief_processes, "process"), self.peak_with_brief);
        (peak - self.summary.max_memory >= 0.01).then(|| {
            format!("Left out: {processes} seen in only one sample. With --keep-brief, max mem is {peak:.2} MB.")
        })
    }
}

impl Findings for Usage {
    fn report(&self, limit: usize) -> Report {
        tables::report(self, limit, note_on_limit)
    }

    fn table(&self, limit: usize) -> Table {
        tables::table(self, limit)
    }

    fn json(&self, limit: usize) -> Value {
        tables::json(self, limit)
    }

    fn charts(&self) -> Vec<Chart> {
        vec![charts::memory(self), charts::cpu(self)]
    }
}
