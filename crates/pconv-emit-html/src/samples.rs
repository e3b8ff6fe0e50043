//! The bounded table of samples from which the Timeline view works out a selection.

use std::collections::BTreeMap;

use pconv_model::{Body, Cost, Figures, Lasting, Row, Stacks, Timeline};
use serde::Serialize;

use crate::costs::unless_blank;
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
    /// The usual time between two samples.
    interval: i64,
    /// What times were rounded down to a multiple of, or 0.
    bucket: i64,
    threads: Vec<String>,
    label_sets: Vec<Vec<(String, String)>>,
    #[serde(flatten)]
    tree: SampleTree,
    /// By row, its stack.
    node: Vec<usize>,
    /// By row, its time less that of the row before.
    time_step: Vec<i64>,
    /// By row, 0 unless it is a span.
    duration: Vec<i64>,
    /// By row, its thread and its set of labels, counted from 1. 0 is none.
    thread: Vec<usize>,
    labels: Vec<usize>,
    /// By measure, then by row.
    costs: Vec<Vec<Cost>>,
}

/// A row as the page has it, in the order of the table. Threads and labels count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    thread: usize,
    time: i64,
    duration: i64,
    labels: usize,
    node: usize,
}

impl SampleData {
    /// The table of some events, within one part in `parts` of the limits. `None` if there is
    /// nothing to select by.
    pub(crate) fn new(figures: &Figures<'_>, events: &[usize], parts: usize) -> Option<Self> {
        let profile = figures.profile();
        let Body::Stacks(stacks) = profile.body() else { return None };
        let samples = profile.samples().filter(|samples| samples.rows().is_some())?;
        let tags = samples.tags();
        let length = samples.length().filter(|&length| length > 0);
        if length.is_none() && tags.threads().len() < 2 && tags.label_sets().is_empty() {
            return None;
        }

        let mut max_nodes = MAX_NODES / parts;
        let mut bucket = 0;
        let mut tree = SampleTree::new(figures, stacks, events, max_nodes);
        let rows = loop {
            if let Some(rows) = sums(stacks, events, &tree, bucket, MAX_ROWS / parts) {
                break rows;
            }
            let length = length.unwrap_or(0);
            if length > 0 && bucket < length / FEWEST_BUCKETS {
                bucket = next_round_number(bucket.max(length / MOST_BUCKETS));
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
            interval: Timeline::new(profile, events[0], Lasting::UntilNext)?.interval(),
            bucket,
            threads: tags.threads().iter().map(ToString::to_string).collect(),
            label_sets: tags.label_sets().iter().map(pairs).collect(),
            tree,
            node: rows.keys().map(|key| key.node).collect(),
            time_step: unless_blank(time_step),
            duration: unless_blank(column(|key| key.duration)),
            thread: unless_blank(rows.keys().map(|key| key.thread).collect()),
            labels: unless_blank(rows.keys().map(|key| key.labels).collect()),
            costs: (0..events.len()).map(|at| rows.values().map(|it| it[at]).collect()).collect(),
        })
    }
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
    tree: &SampleTree,
    bucket: i64,
    most: usize,
) -> Option<BTreeMap<Key, Vec<Cost>>> {
    let mut sums: BTreeMap<Key, Vec<Cost>> = BTreeMap::new();
    for (column, &event) in events.iter().enumerate() {
        for (Row { stack, when, thread, labels }, cost) in stacks.rows(event) {
            if cost == 0 {
                continue;
            }
            let (start, end) = when.bounds().unwrap_or((0, 0));
            let key = Key {
                thread: thread.map_or(0, |id| id.index() + 1),
                time: start,
                duration: end - start,
                labels: labels.map_or(0, |id| id.index() + 1),
                node: tree.node_of_stack[stack.index()],
            };
            let mut add = |key, cost| {
                sums.entry(key).or_insert_with(|| vec![0; events.len()])[column] += cost;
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
