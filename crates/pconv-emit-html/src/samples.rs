//! The bounded table of samples from which the Timeline view works out a selection.

use std::collections::BTreeMap;

use pconv_model::{Body, Cost, Figures, Lasting, Profile, Row, Rows, Stacks, Timeline};
use serde::Serialize;

use crate::costs::unless_blank;
use crate::functions::Paths;
use crate::sample_lines::SampleLines;
use crate::sample_tree::SampleTree;

/// With more rows, times are rounded down to buckets, and the rows of a bucket are summed by stack.
const MAX_ROWS: usize = 120_000;
/// With more stacks, the smallest count for their callers.
const MAX_NODES: usize = 300_000;
/// Bucketing starts with at most the first of these, and stops at the second.
const MOST_BUCKETS: i64 = 4_000;
const FEWEST_BUCKETS: i64 = 100;

/// The samples, by thread and then by time. Times are nanoseconds. A column of zeros is left empty.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SampleData {
    /// The time from the first sample to the last, if there are times.
    length: Option<i64>,
    /// By measure, how long its samples are drawn.
    paces: Vec<Pace>,
    /// What times were rounded down to a multiple of, or 0.
    bucket: i64,
    threads: Vec<String>,
    label_sets: Vec<Vec<(String, String)>>,
    #[serde(flatten)]
    tree: SampleTree,
    /// Only if the profile has lines, and the page has room for every sample.
    lines: Option<SampleLines>,
    /// By row, its node of the tree.
    node: Vec<usize>,
    /// By row, its stack among those of `lines`.
    stack: Vec<usize>,
    /// By row, its time less that of the row before.
    time_step: Vec<i64>,
    /// By row, 0 unless it is a span.
    duration: Vec<i64>,
    /// By row, its thread and its set of labels, counted from 1. 0 is none.
    thread: Vec<usize>,
    labels: Vec<usize>,
    /// By measure, then by row.
    costs: Vec<Vec<Cost>>,
    /// By row, the calls of its innermost function that began with it. Empty if the tree is thinned.
    calls: Vec<u64>,
}

/// What the page needs to lay an event's samples out in time as [`Timeline`] does.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Pace {
    /// How long a cost of 1 takes. For an event that is no time, this is the mean.
    nanos_per_cost: f64,
    /// The usual time between two samples. A sample of time has none, and lasts as long as it costs.
    interval: Option<i64>,
}

impl Pace {
    fn of(profile: &Profile, event: usize) -> Option<Self> {
        if let Some(seconds) = profile.events()[event].in_seconds(1) {
            return Some(Self { nanos_per_cost: seconds * 1e9, interval: None });
        }
        let timeline = Timeline::new(profile, event, Lasting::UntilNext)?;
        let slices = || timeline.lanes.iter().flat_map(|lane| &lane.slices);
        let nanos: f64 = slices().map(|slice| slice.end as f64 - slice.start as f64).sum();
        let cost: f64 = slices().map(|slice| slice.cost as f64).sum();
        Some(Self { nanos_per_cost: nanos / cost.max(1.0), interval: Some(timeline.interval()) })
    }
}

/// A row as the page has it, in the order of the table. Threads and labels count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    thread: usize,
    time: i64,
    labels: usize,
    node: usize,
    stack: usize,
    duration: i64,
}

/// The sum of the samples that share a [`Key`].
struct Sum {
    /// By event.
    costs: Vec<Cost>,
    calls: u64,
}

/// How finely the table tells samples apart.
#[derive(Clone, Copy)]
struct Grain<'a> {
    tree: &'a SampleTree,
    bucket: i64,
    has_lines: bool,
}

impl Grain<'_> {
    fn key(self, Row { stack, when, thread, labels }: Row) -> Key {
        let (start, end) = when.bounds().unwrap_or((0, 0));
        Key {
            thread: thread.map_or(0, |id| id.index() + 1),
            time: start,
            labels: labels.map_or(0, |id| id.index() + 1),
            node: self.tree.node_of_stack[stack.index()],
            stack: if self.has_lines { stack.index() } else { 0 },
            duration: end - start,
        }
    }
}

impl SampleData {
    /// The table of some events, within one part in `parts` of the limits. `None` if there is
    /// nothing to select by.
    pub(crate) fn new(
        figures: &Figures<'_>,
        events: &[usize],
        paths: &Paths<'_>,
        parts: usize,
    ) -> Option<Self> {
        let profile = figures.profile();
        let Body::Stacks(stacks) = profile.body() else { return None };
        let samples = profile.samples()?;
        let recorded = samples.rows()?;
        let tags = samples.tags();
        let length = samples.length().filter(|&length| length > 0);
        if length.is_none() && tags.threads().len() < 2 && tags.label_sets().is_empty() {
            return None;
        }

        let mut max_nodes = MAX_NODES / parts;
        let mut bucket = 0;
        let mut tree = SampleTree::new(figures, stacks, events, max_nodes);
        let has_lines = profile.has_lines()
            && recorded.all().len() <= MAX_ROWS / parts
            && stacks.nodes().len() <= max_nodes;
        let covered = time_covered(recorded);
        let rows = loop {
            let grain = Grain { tree: &tree, bucket, has_lines };
            if let Some(mut rows) = sums(stacks, events, grain, MAX_ROWS / parts) {
                // The calls of a function that the tree lacks must not count for its caller.
                if !tree.tree.thinned {
                    add_calls(&mut rows, recorded, events.len(), grain);
                }
                break rows;
            }
            if bucket < covered / FEWEST_BUCKETS {
                bucket = next_round_number(bucket.max(covered / MOST_BUCKETS));
            } else if max_nodes > 1 {
                max_nodes = tree.tree.depth.len().min(max_nodes) / 4;
                tree = SampleTree::new(figures, stacks, events, max_nodes);
            } else {
                return None;
            }
        };

        let column = |value: fn(&Key) -> i64| rows.keys().map(value).collect::<Vec<_>>();
        let mut time_step = column(|key| key.time);
        for row in (1..time_step.len()).rev() {
            time_step[row] -= time_step[row - 1];
        }
        let pairs = |labels: &Vec<pconv_model::Label>| {
            labels.iter().map(|label| (label.key.clone(), label.value.clone())).collect()
        };
        Some(Self {
            length,
            paces: events.iter().map(|&event| Pace::of(profile, event)).collect::<Option<_>>()?,
            bucket,
            threads: tags.threads().iter().map(ToString::to_string).collect(),
            label_sets: tags.label_sets().iter().map(pairs).collect(),
            tree,
            lines: has_lines.then(|| SampleLines::new(profile, stacks, paths)),
            node: rows.keys().map(|key| key.node).collect(),
            stack: unless_blank(rows.keys().map(|key| key.stack).collect()),
            time_step: unless_blank(time_step),
            duration: unless_blank(column(|key| key.duration)),
            thread: unless_blank(rows.keys().map(|key| key.thread).collect()),
            labels: unless_blank(rows.keys().map(|key| key.labels).collect()),
            costs: (0..events.len())
                .map(|at| rows.values().map(|it| it.costs[at]).collect())
                .collect(),
            calls: unless_blank(rows.values().map(|it| it.calls).collect()),
        })
    }
}

/// The time from the first row to the last. After `--time` it is less than the run's length.
fn time_covered(rows: &Rows) -> i64 {
    let bounds = || rows.all().iter().filter_map(|row| row.when.bounds());
    let (start, end) = (bounds().map(|it| it.0).min(), bounds().map(|it| it.1).max());
    end.unwrap_or(0).saturating_sub(start.unwrap_or(0))
}

/// The next of 1, 2, 10, 20, 100… that is larger.
fn next_round_number(number: i64) -> i64 {
    let power = 10_i64.pow(number.max(1).ilog10());
    let mut round = [1, 2, 10].map(|times| power.saturating_mul(times)).into_iter();
    round.find(|&it| it > number).unwrap_or(i64::MAX)
}

/// The rows with their cost in each event. `None` if they are more than `most`.
fn sums(
    stacks: &Stacks,
    events: &[usize],
    grain: Grain<'_>,
    most: usize,
) -> Option<BTreeMap<Key, Sum>> {
    let bucket = grain.bucket;
    let mut sums: BTreeMap<Key, Sum> = BTreeMap::new();
    for (column, &event) in events.iter().enumerate() {
        for (row, cost) in stacks.rows(event) {
            if cost == 0 {
                continue;
            }
            let key = grain.key(row);
            let (start, end) = (key.time, key.time + key.duration);
            let mut add = |key, cost| {
                let empty = || Sum { costs: vec![0; events.len()], calls: 0 };
                sums.entry(key).or_insert_with(empty).costs[column] += cost;
            };
            if bucket == 0 {
                add(key, cost);
            } else {
                // A span is shared among its buckets as `--time` would share it.
                let until = |time: i64| match time {
                    _ if time >= end => cost,
                    _ => {
                        (i128::from(cost) * i128::from(time - start) / i128::from(end - start))
                            as Cost
                    }
                };
                let mut given = 0;
                for number in start / bucket..=(end - 1).max(start) / bucket {
                    let due = until((number + 1).saturating_mul(bucket));
                    add(Key { time: number * bucket, duration: 0, ..key }, due - given);
                    given = due;
                }
            }
            if sums.len() > most {
                return None;
            }
        }
    }
    Some(sums)
}

/// Counts each call in the row that starts when it does. One that has no such row gets its own.
fn add_calls(sums: &mut BTreeMap<Key, Sum>, rows: &Rows, events: usize, grain: Grain<'_>) {
    for (index, &row) in rows.all().iter().enumerate() {
        let calls = rows.calls(index);
        if calls == 0 {
            continue;
        }
        let mut key = Key { duration: 0, ..grain.key(row) };
        if grain.bucket > 0 {
            key.time -= key.time % grain.bucket;
        }
        match sums.range_mut(key..=Key { duration: i64::MAX, ..key }).next() {
            Some((_, sum)) => sum.calls = sum.calls.saturating_add(calls),
            None => {
                sums.insert(key, Sum { costs: vec![0; events], calls });
            }
        }
    }
}
