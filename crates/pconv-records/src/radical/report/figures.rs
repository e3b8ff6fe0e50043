//! What the two reports on a workflow share.

use pconv_emit_svg::chart::{Axis, Gantt, LineChart, Series};
use pconv_report::document::Cell;
use pconv_report::json::SCHEMA;
use pconv_report::words::{count, listed};
use serde_json::{Value, json};

use crate::radical::{Entity, Interval, Session, total_length};

/// The most uids or kinds in a sentence.
const MOST_EXAMPLES: usize = 8;
/// The most uids or events in the lists at the end of a report.
pub(super) const MOST_IN_SENTENCE: usize = 100;

/// A uid of each kind, for a message about one that the session lacks.
pub(super) fn example_uids(session: &Session) -> String {
    let firsts = kinds(session.entities()).into_iter().map(|(first, _)| first.uid());
    listed(firsts, MOST_EXAMPLES)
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
pub(super) fn count_by_kind<'a>(entities: impl Iterator<Item = Entity<'a>>) -> String {
    let counted = |&(first, number): &(Entity, usize)| count(number, first.kind());
    let counts: Vec<String> = kinds(entities).iter().map(counted).collect();
    if counts.is_empty() {
        "none".to_owned()
    } else {
        listed(counts.iter().map(String::as_str), MOST_EXAMPLES)
    }
}

/// Four decimals are what the oldest logs have, and more than clocks agree on.
pub(super) fn seconds(time: f64) -> String {
    format!("{time:.4}")
}

pub(super) fn seconds_cell(time: f64) -> Cell {
    Cell::number(seconds(time), rounded(time))
}

/// An entity's interval. An open one has no end in the logs, and is taken to last until they end.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub(super) entity: Entity<'a>,
    pub(super) interval: Interval,
    pub(super) is_open: bool,
}

impl Stretch<'_> {
    /// Its start, end and duration.
    pub(super) fn cells(&self) -> [Cell; 3] {
        let Interval { start, end } = self.interval;
        let length = self.interval.length();
        if !self.is_open {
            return [start, end, length].map(seconds_cell);
        }
        let duration = Cell::number(format!("at least {}", seconds(length)), rounded(length));
        [seconds_cell(start), Cell::Empty, duration]
    }
}

/// Keeps the `limit` longest stretches, longest first.
pub(super) fn keep_longest(stretches: &mut Vec<Stretch<'_>>, limit: usize) {
    stretches.sort_by(|a, b| b.interval.length().total_cmp(&a.interval.length()));
    stretches.truncate(limit);
}

/// Drops the digits past nanoseconds, which are only the noise of sums and differences.
pub(super) fn rounded(time: f64) -> f64 {
    (time * 1e9).round() / 1e9
}

/// The fields that the JSON of both reports has.
pub(super) fn timeline(
    session: &Session,
    ranges: &[Interval],
    concurrency: &[(f64, usize)],
) -> Value {
    let range = |range: &Interval| [range.start, range.end].map(rounded);
    let point = |&(time, count): &(f64, usize)| json!([rounded(time), count]);
    json!({
        "schema": SCHEMA,
        "origin": session.origin(),
        "running": session.may_be_running(),
        "ttc": rounded(session.span().length()),
        "duration": rounded(total_length(ranges)),
        "ranges": Value::from_iter(ranges.iter().map(range)),
        "concurrency": Value::from_iter(concurrency.iter().map(point)),
    })
}

pub(super) fn time_axis() -> Axis {
    Axis::seconds("Time since the session began")
}

/// The chart of how many entities are under way, to stand under `gantt`.
pub(super) fn concurrency_chart(
    name: String,
    points: Vec<(f64, usize)>,
    gantt: &Gantt,
) -> LineChart {
    let points = points.into_iter().map(|(time, count)| (time, count as f64));
    LineChart::new("Concurrency", time_axis(), Axis::count("Entities under way"))
        .aligned_with(gantt)
        .series(Series::steps(name, points))
}
