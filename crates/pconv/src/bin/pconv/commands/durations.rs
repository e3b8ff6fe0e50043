//! `pconv durations`.

use std::path::PathBuf;

use anyhow::Result;
use pconv::records::{Attempt, DurationOptions, Interval, Query, find_logs};

use crate::console::Console;
use crate::flags::input::or_stdin;
use crate::flags::records::RecordArgs;
use crate::flags::values::positive;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv durations re.session.0001/
  pconv durations re.session.0001/ --uid 'task.*' --start SCHEDULING --end DONE --end FAILED
  pconv durations re.session.0001/ -o gantt.svg";

/// Measure a cluster workflow from the .prof logs of the RADICAL tools
///
/// With --start and --end, the answer is the length of the union of the entities' intervals.
/// Without, it is the tree of pipelines, stages and tasks, and the time in each state.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// The .prof files of one session, or their folder. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The state or event that opens an interval. Repeat it for alternatives
    #[arg(long, value_name = "NAME", requires = "end", help_heading = "Intervals")]
    start: Vec<String>,
    /// The state or event that closes it. Repeat it for alternatives
    #[arg(long, value_name = "NAME", requires = "start", help_heading = "Intervals")]
    end: Vec<String>,
    /// Which attempts of a retried entity count
    #[arg(
        long,
        value_name = "WHICH",
        default_value = "all",
        requires = "start",
        help_heading = "Intervals"
    )]
    attempt: AttemptArg,
    /// Count only the time between these seconds since the session began
    #[arg(long, value_name = "FROM,TO", value_parser = window, requires = "start", help_heading = "Intervals")]
    window: Option<Interval>,
    /// Give the concurrency every so many seconds, and not at each change
    #[arg(long, value_name = "SECONDS", value_parser = positive, requires = "start", help_heading = "Intervals")]
    sampling: Option<f64>,

    /// Only entities whose uid matches. Repeat it for more
    #[arg(long, value_name = "GLOB", help_heading = "Entities")]
    uid: Vec<String>,
    /// Only entities under this stage or pipeline
    #[arg(long, value_name = "UID", help_heading = "Entities")]
    parent: Option<String>,

    #[command(flatten)]
    shared: RecordArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AttemptArg {
    All,
    First,
    Last,
}

fn window(text: &str) -> Result<Interval, &'static str> {
    let ends = text
        .split_once(',')
        .and_then(|(from, to)| from.trim().parse().ok().zip(to.trim().parse().ok()));
    let window = ends.map(|(start, end)| Interval { start, end }).filter(|it| it.start < it.end);
    window.ok_or("expected two numbers of seconds, the smaller first, as in 10,60")
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let logs = find_logs(&or_stdin(&args.paths)?)?;
    let outputs = args.shared.plan(&logs, console)?;
    let attempt = match args.attempt {
        AttemptArg::All => Attempt::All,
        AttemptArg::First => Attempt::First,
        AttemptArg::Last => Attempt::Last,
    };
    let query =
        Query { start: args.start.clone(), end: args.end.clone(), attempt, window: args.window };
    let options = DurationOptions {
        uids: args.uid.clone(),
        parent: args.parent.clone(),
        query: (!args.start.is_empty()).then_some(query),
        sampling: args.sampling,
    };
    let records = args.shared.reader(console);
    outputs.write(&records.durations(&logs, &options)?)?;
    Ok(Status::Done)
}
