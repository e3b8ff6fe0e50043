//! `pconv timings`.

mod charts;
mod tables;

use std::path::PathBuf;

use anyhow::{Result, bail};
use pconv_emit_svg::chart::Chart;
use pconv_emit_text::{Report, Table};
use pconv_parse::records::TimingsReader;
use pconv_parse::{RecordKind, refuse_other_input};
use pconv_runs::csp::{Node, Timings};
use serde_json::Value;

pub(crate) use self::tables::nesting_note;
use crate::input::{self, Progress, name_of};
use crate::messages::Messages;
use crate::output::OutputArgs;
use crate::records::{FORMATS, Findings, Reader, RecordArgs};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv timings node_data.csv cycle_data.csv
  pconv timings profile.pickle --sort max_time -r 10
  curl -s 'localhost:8888/?format=json&snap_memory=true' | pconv timings
  pconv timings node_data.csv cycle_data.csv -o timings.png";

/// Report csp's node and cycle timings, with percentiles
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Node CSVs, cycle CSVs, replies to ?format=json and dump_stats pickles. None, or -, is
    /// standard input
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
    sort: SortKey,
    #[command(flatten)]
    shared: RecordArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The first four are the keys of csp's `print_stats`.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum SortKey {
    #[default]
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

impl SortKey {
    /// What sorts from large to small, if the input has it. Ties go by name.
    fn of(self, Node { time, .. }: &Node) -> Option<f64> {
        Some(match self {
            Self::TotalTime => time.total,
            Self::Executions => time.count as f64,
            Self::MaxTime => time.max,
            Self::Name => 0.0,
            Self::Mean => time.mean(),
            Self::P50 => time.percentiles?[0],
            Self::P90 => time.percentiles?[1],
            Self::P99 => time.percentiles?[2],
        })
    }
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    let files = input::or_stdin(&args.files)?;
    let outputs = args.output.plan(FORMATS, &files, messages)?;
    args.shared.write(&read(&files, args.sort, args.shared.reader(messages))?, &outputs)?;
    Ok(Status::Done)
}

/// Reads `files` as one set of timings, with its nodes in order.
pub(crate) fn read(files: &[PathBuf], sort: SortKey, reader: Reader<'_>) -> Result<Timings> {
    let progress = Progress::new(files, reader.messages);
    let mut timings = TimingsReader::default();
    for file in files {
        if file.is_dir() {
            bail!("{}: this is a folder; name the files in it, as in DIR/*.csv", name_of(file));
        }
        reader.file(file, &progress, |source, context| {
            refuse_other_input(&source, RecordKind::NodeTimings)?;
            timings.read(source, context)
        })?;
    }
    let only = files.first().filter(|_| files.len() == 1);
    let mut timings = reader.step(only.map(PathBuf::as_path), |context| timings.finish(context))?;
    if timings.nodes.iter().any(|node| sort.of(node).is_none()) {
        bail!("only a node CSV has percentiles to sort by; give one, or another --sort");
    }
    let key = |node| sort.of(node).unwrap_or_default();
    let mut nodes = Vec::from_iter(&timings.nodes);
    nodes.sort_by(|a, b| key(b).total_cmp(&key(a)).then_with(|| a.name.cmp(&b.name)));
    timings.nodes = nodes.into_iter().cloned().collect();
    Ok(timings)
}

impl Findings for Timings {
    fn report(&self, limit: usize) -> Report {
        tables::report(self, limit)
    }

    fn table(&self, limit: usize) -> Table {
        tables::table(self, limit)
    }

    fn json(&self, limit: usize) -> Value {
        tables::json(self, limit)
    }

    fn charts(&self) -> Vec<Chart> {
        let cycles = self.cycles.filter(|_| !self.cycle_times.is_empty());
        let bars = (!self.nodes.is_empty() || cycles.is_none()).then(|| charts::time_by_node(self));
        bars.into_iter()
            .chain(cycles.map(|cycles| charts::cycle_times(&self.cycle_times, &cycles)))
            .collect()
    }
}
