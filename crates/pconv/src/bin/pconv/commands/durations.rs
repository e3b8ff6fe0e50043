//! `pconv durations`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use pconv_model::Pattern;
use pconv_report::durations::{Measured, Overview, example_uids};
use pconv_report::words::listed;
use pconv_runs::radical::{Attempt, Entity, Interval, Query, Session};

use crate::cli::console::Console;
use crate::cli::flags::input::or_stdin;
use crate::cli::flags::records::RecordArgs;
use crate::cli::flags::values::positive;
use crate::cli::status::Status;
use crate::error::wrong_usage;
use crate::input::logs::{find_logs, read_session};
use crate::input::opener::Opener;
use crate::input::record_reader::RecordReader;

const MOST_SAMPLES: f64 = 1e6;
/// Of states or events in a message.
const MOST_NAMES: usize = 60;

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
    /// The .prof files of one session, or their folder. None, or -, is standard input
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
    /// Give concurrency at even steps, not at each change
    #[arg(long, value_name = "SECONDS", value_parser = positive, requires = "start", help_heading = "Intervals")]
    sampling: Option<f64>,

    /// Only entities whose uid matches. Repeat it for more
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = "Entities")]
    uid: Vec<Pattern>,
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
    let opener = Opener::new(console);
    let session = read_session(&logs, RecordReader::new(&opener, args.shared.lenient))?;
    let entities = select(&session, args)?;
    if args.start.is_empty() {
        outputs.write_report(&Overview::new(&session, entities))?;
        return Ok(Status::Done);
    }

    check_names(&session, &args.start, console)?;
    check_names(&session, &args.end, console)?;
    let attempt = match args.attempt {
        AttemptArg::All => Attempt::All,
        AttemptArg::First => Attempt::First,
        AttemptArg::Last => Attempt::Last,
    };
    let query =
        Query { start: args.start.clone(), end: args.end.clone(), attempt, window: args.window };
    if args.sampling.is_some_and(|step| session.span().length() / step > MOST_SAMPLES) {
        return Err(wrong_usage("--sampling would give over a million points; give a longer step"));
    }
    let measured = Measured::new(&session, &entities, &query, args.sampling);
    if measured.is_empty() {
        console.warn(format!(
            "no entity went from {}, so the duration is 0; check their order, and the entities and the time picked",
            measured.ends()
        ));
    }
    outputs.write_report(&measured)?;
    Ok(Status::Done)
}

fn select<'a>(session: &'a Session, args: &Args) -> Result<Vec<Entity<'a>>> {
    let examples = || format!("the session has uids such as {}", example_uids(session));
    let find = |uid: &String| {
        let found = session.entities().find(|entity| entity.uid() == uid);
        found.ok_or_else(|| anyhow!("no entity has the uid '{uid}'; {}", examples()))
    };
    let parent = args.parent.as_ref().map(find).transpose()?;
    let matches_none =
        |glob: &&Pattern| !session.entities().any(|entity| glob.matches_text(entity.uid()));
    if let Some(glob) = args.uid.iter().find(matches_none) {
        bail!("no uid matches '{}'; {}", glob.text(), examples());
    }
    let accepts =
        |uid: &str| args.uid.is_empty() || args.uid.iter().any(|glob| glob.matches_text(uid));
    let entities = session.select(parent, accepts);
    if let Some(parent) = parent.filter(|_| entities.is_empty()) {
        let which = if args.uid.is_empty() { "" } else { " that --uid matches" };
        bail!("no entity{which} is under {}; `pconv durations PATH` shows the tree", parent.uid());
    }
    Ok(entities)
}

/// A good run has no `FAILED`, so one known name among the alternatives is enough.
fn check_names(session: &Session, alternatives: &[String], console: &Console) -> Result<()> {
    let unknown: Vec<&str> =
        alternatives.iter().map(String::as_str).filter(|it| !session.knows(it)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let known = |names| {
        Some(listed(names, MOST_NAMES)).filter(|it| !it.is_empty()).unwrap_or("none".to_owned())
    };
    let problem = format!("no state or event is called '{}'", unknown.join("' or '"));
    let states = format!("the states are: {}", known(session.states()));
    if unknown.len() == alternatives.len() {
        bail!("{problem}; {states}; the events are: {}", known(session.events()));
    }
    console.warn(format!("{problem}; {states}"));
    Ok(())
}
