//! `pconv durations`.

mod gantt;
mod logs;
mod measured;
mod overview;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use pconv_emit_svg::chart::Axis;
use pconv_emit_text::Cell;
use pconv_model::Pattern;
use pconv_runs::radical::{Attempt, Entity, Interval, Query, Session, total_length};
use serde_json::{Value, json};

pub(crate) use self::logs::{find_logs, read};
use self::measured::Measured;
pub(crate) use self::overview::Overview;
use crate::input;
use crate::messages::{Messages, count};
use crate::output::{OutputArgs, positive};
use crate::records::{FORMATS, RecordArgs};
use crate::status::{Status, wrong_usage};

const MOST_SAMPLES: f64 = 1e6;
/// Of states or events in a message.
const MOST_NAMES: usize = 60;
/// Of uids or kinds in a message.
const MOST_EXAMPLES: usize = 8;

const EXAMPLES: &str = "\
Examples:
  pconv durations re.session.0001/
  pconv durations re.session.0001/ --uid 'task.*' --start SCHEDULING --end DONE --end FAILED
  pconv durations re.session.0001/ -o gantt.svg";

/// Measure a RADICAL workflow from its .prof files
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
    #[command(flatten)]
    output: OutputArgs,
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

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    let logs = find_logs(&input::or_stdin(&args.paths)?)?;
    let outputs = args.output.plan(FORMATS, &logs, messages)?;
    let session = read(&logs, args.shared.reader(messages))?;
    let entities = select(&session, args)?;
    if args.start.is_empty() {
        args.shared.write(&Overview::new(&session, entities), &outputs)?;
        return Ok(Status::Done);
    }

    check_names(&session, &args.start, messages)?;
    check_names(&session, &args.end, messages)?;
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
    let measured = Measured {
        session: &session,
        query: &query,
        found: session.measure(&entities, &query),
        sampling: args.sampling,
    };
    if measured.found.intervals.is_empty() {
        messages.warn(format!(
            "no entity went from {}, so the duration is 0; check their order, and the entities and the time picked",
            measured.ends()
        ));
    }
    args.shared.write(&measured, &outputs)?;
    Ok(Status::Done)
}

fn select<'a>(session: &'a Session, args: &Args) -> Result<Vec<Entity<'a>>> {
    let examples = || {
        let firsts = kinds(session.entities()).into_iter().map(|(first, _)| first.uid());
        format!("the session has uids such as {}", listed(firsts, MOST_EXAMPLES))
    };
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
fn check_names(session: &Session, alternatives: &[String], messages: &Messages) -> Result<()> {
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
    messages.warn(format!("{problem}; {states}"));
    Ok(())
}

/// The first entity of each kind, and how many there are of it.
fn kinds<'a>(entities: impl Iterator<Item = Entity<'a>>) -> Vec<(Entity<'a>, usize)> {
    let mut kinds: Vec<(Entity, usize)> = Vec::new();
    let mut index_of = std::collections::BTreeMap::new();
    for entity in entities {
        let index = *index_of.entry(entity.kind()).or_insert_with(|| {
            kinds.push((entity, 0));
            kinds.len() - 1
        });
        kinds[index].1 += 1;
    }
    kinds
}

/// As in "1 pipeline, 2 stages, 8 tasks".
fn count_by_kind<'a>(entities: impl Iterator<Item = Entity<'a>>) -> String {
    let counted = |&(first, number): &(Entity, usize)| count(number, first.kind());
    let counts: Vec<String> = kinds(entities).iter().map(counted).collect();
    if counts.is_empty() {
        "none".to_owned()
    } else {
        listed(counts.iter().map(String::as_str), MOST_EXAMPLES)
    }
}

/// The first `limit` names, at least one, with commas between, and how many more there are.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(limit.max(1)).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Four decimals are what the oldest logs have, and more than clocks agree on.
fn seconds(time: f64) -> String {
    format!("{time:.4}")
}

fn seconds_cell(time: f64) -> Cell {
    Cell::number(seconds(time), rounded(time))
}

/// Drops the digits past nanoseconds, which are only the noise of sums and differences.
fn rounded(time: f64) -> f64 {
    (time * 1e9).round() / 1e9
}

/// The fields that the JSON of both reports has.
fn timeline(session: &Session, ranges: &[Interval], concurrency: &[(f64, usize)]) -> Value {
    json!({
        "schema": 1,
        "origin": session.origin(),
        "ttc": rounded(session.span().length()),
        "duration": rounded(total_length(ranges)),
        "ranges": Value::from_iter(ranges.iter().map(|range| [range.start, range.end].map(rounded))),
        "concurrency": Value::from_iter(concurrency.iter().map(|&(time, count)| json!([rounded(time), count]))),
    })
}

fn time_axis() -> Axis {
    Axis::seconds("Time since the session began")
}
