//! The bounded table of samples from which the Timeline view works out a selection.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use pconv_model::{Body, Cost, Lasting, Lists, Profile, Row, Stacks, Timeline};
use serde::Serialize;

/// With more rows, times are rounded down to buckets, and the rows of a bucket are summed by stack.
const MAX_ROWS: usize = 120_000;
/// With more stacks, the smallest count for their callers.
const MAX_NODES: usize = 300_000;
/// Bucketing starts with at most the first of these, and stops at the second.
const MOST_BUCKETS: i64 = 4_000;
const FEWEST_BUCKETS: i64 = 100;

/// `page/types.js` describes each field.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SampleTable {
    length: Option<i64>,
    interval: i64,
    bucket: i64,
    is_pruned: bool,
    threads: Vec<String>,
    label_sets: Vec<Vec<(String, String)>>,
    depth: Vec<usize>,
    item: Vec<i64>,
    node: Vec<usize>,
    /// The rest are by row, and are empty where every row has 0.
    time_step: Vec<i64>,
    duration: Vec<i64>,
    thread: Vec<usize>,
    labels: Vec<usize>,
    /// By measure.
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

impl SampleTable {
    /// The table of some events, within one part in `parts` of the limits. `None` if there is
    /// nothing to select by.
    pub(crate) fn new(profile: &Profile, events: &[usize], parts: usize) -> Option<Self> {
        let Body::Stacks(stacks) = profile.body() else { return None };
        let samples = profile.samples().filter(|samples| samples.rows().is_some())?;
        let tags = samples.tags();
        let length = samples.length().filter(|&length| length > 0);
        if length.is_none() && tags.threads().len() < 2 && tags.label_sets().is_empty() {
            return None;
        }

        let mut max_nodes = MAX_NODES / parts;
        let mut bucket = 0;
        let mut tree = Tree::new(profile, stacks, events, max_nodes);
        let rows = loop {
            if let Some(rows) = sums(stacks, events, &tree, bucket, MAX_ROWS / parts) {
                break rows;
            }
            let length = length.unwrap_or(0);
            if length > 0 && bucket < length / FEWEST_BUCKETS {
                bucket = next_round_number(bucket.max(length / MOST_BUCKETS));
            } else if max_nodes > 1 {
                max_nodes = tree.depth.len().min(max_nodes) / 4;
                tree = Tree::new(profile, stacks, events, max_nodes);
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
            is_pruned: tree.is_pruned,
            threads: tags.threads().iter().map(ToString::to_string).collect(),
            label_sets: tags.label_sets().iter().map(pairs).collect(),
            depth: tree.depth,
            item: tree.item,
            node: rows.keys().map(|key| key.node).collect(),
            time_step: unless_all_zero(time_step),
            duration: unless_all_zero(column(|key| key.duration)),
            thread: unless_all_zero(rows.keys().map(|key| key.thread).collect()),
            labels: unless_all_zero(rows.keys().map(|key| key.labels).collect()),
            costs: (0..events.len()).map(|at| rows.values().map(|it| it[at]).collect()).collect(),
        })
    }
}

fn unless_all_zero<T: Default + PartialEq>(column: Vec<T>) -> Vec<T> {
    if column.iter().all(|value| *value == T::default()) { Vec::new() } else { column }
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
    tree: &Tree,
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

/// The stacks by function, in preorder, under a root that stands for all.
struct Tree {
    depth: Vec<usize>,
    /// The function, or -1 for the root.
    item: Vec<i64>,
    node_of_stack: Vec<usize>,
    is_pruned: bool,
}

impl Tree {
    /// Keeps the roots, and about `most` of the nodes with the largest share of any event.
    fn new(profile: &Profile, stacks: &Stacks, events: &[usize], most: usize) -> Self {
        // Stacks that differ only in their lines become one. Each has its parent and its item.
        let mut merged: Vec<(usize, i64)> = vec![(0, -1)];
        let mut numbers = HashMap::new();
        let mut merged_of: Vec<usize> = Vec::with_capacity(stacks.nodes().len());
        for node in stacks.nodes() {
            let parent = node.parent.map_or(0, |parent| merged_of[parent.index()]);
            let item = profile.symbols().function_at(node.location).index() as i64;
            merged_of.push(*numbers.entry((parent, item)).or_insert_with(|| {
                merged.push((parent, item));
                merged.len() - 1
            }));
        }

        let mut sizes = vec![0.0; merged.len()];
        for &event in events {
            let whole: f64 = stacks.costs(event).iter().map(|&cost| (cost as f64).abs()).sum();
            for (&number, &cost) in merged_of.iter().zip(stacks.costs(event)) {
                sizes[number] += (cost as f64).abs() / whole.max(1.0);
            }
        }
        for number in (1..merged.len()).rev() {
            sizes[merged[number].0] += sizes[number];
        }
        // A parent is at least as large as its child and comes first, so it is kept if that is.
        let mut largest: Vec<usize> = (0..merged.len()).collect();
        largest.sort_by_key(|&number| Reverse(sizes[number].to_bits()));
        let mut is_kept: Vec<bool> = merged.iter().map(|&(parent, _)| parent == 0).collect();
        for &number in largest.iter().take(most) {
            is_kept[number] = true;
        }

        let kept = (1..merged.len()).filter(|&number| is_kept[number]);
        let children = Lists::new(merged.len(), kept.map(|number| (merged[number].0, number)));
        let is_pruned = is_kept.contains(&false);
        let mut tree =
            Self { depth: Vec::new(), item: Vec::new(), node_of_stack: Vec::new(), is_pruned };
        let mut node_of = vec![0; merged.len()];
        let mut waiting = vec![(0, 0)];
        while let Some((number, depth)) = waiting.pop() {
            node_of[number] = tree.depth.len();
            tree.depth.push(depth);
            tree.item.push(merged[number].1);
            waiting.extend(children[number].iter().rev().map(|&child| (child, depth + 1)));
        }
        for number in (1..merged.len()).filter(|&number| !is_kept[number]) {
            node_of[number] = node_of[merged[number].0];
        }
        tree.node_of_stack = merged_of.into_iter().map(|number| node_of[number]).collect();
        tree
    }
}
