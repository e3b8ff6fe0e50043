//! Cuts the cost of a cycle into samples, and joins their paths into a tree.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};

use super::edges::Cycle;
use super::sample::Sample;
use super::small_calls::SmallCalls;
use super::totals::Totals;
use super::tree::Step;
use crate::Cost;
use crate::cost::split;

/// A call that was made once is a single call if it costs at least this many samples. Without
/// single calls, totals are up to 9 points off. Smaller ones only make the fit slower.
const SMALLEST_SINGLE_CALL: Cost = 8;
/// The most single calls in a cycle, which bounds the memory for the totals above them.
const MAX_SINGLE_CALLS: usize = 1024;

pub(super) struct Samples {
    /// The single calls come first. A sample only ever lies under an earlier one.
    pub(super) all: Vec<Sample>,
    pub(super) single_calls: usize,
}

impl Samples {
    pub(super) fn cut(cycle: &Cycle<'_>, small_calls: &SmallCalls, totals: &Totals) -> Self {
        let on_edge = |edge: usize, ending: Cost, cost: Cost| {
            let size = cycle.in_samples(cost);
            let below = totals.of_edge(edge).map(|total| (total, size)).collect();
            let start = cycle.edges[edge].caller;
            Sample { start, edge: Some(edge), ending, size, below, ..Sample::default() }
        };
        let mut endings = small_calls.ending.clone();
        let mut all = Vec::new();
        for edge in single_calls(cycle) {
            all.push(on_edge(edge, std::mem::take(&mut endings[edge]), cycle.edges[edge].cost));
        }
        let single_calls = all.len();

        for (edge, ending) in endings.into_iter().enumerate().filter(|&(_, ending)| ending > 0) {
            let is_whole = cycle.edges[edge].is_made_once || cycle.edges[edge].caller.is_none();
            let count = if is_whole { 1 } else { ending / cycle.sample_size + 1 };
            all.extend(split(ending, &vec![1; count as usize]).map(|it| on_edge(edge, it, it)));
        }
        all.extend(of_small_calls(cycle, small_calls, totals));
        // Large samples need room, so they choose their paths first.
        all[single_calls..].sort_by(|a, b| b.size.total_cmp(&a.size));
        Self { all, single_calls }
    }

    /// Joins the paths of the samples, and below them the steps of the small calls, into one tree.
    pub(super) fn into_tree(self, small_steps: Vec<Step>) -> Vec<Step> {
        let longest: usize = self.all.iter().map(|sample| sample.path.edges.len() + 1).sum();
        let mut steps: Vec<Step> = Vec::with_capacity(longest + small_steps.len());
        // By the step before, counted from 1, and by edge.
        let mut known: HashMap<(u32, u32), u32> = HashMap::with_capacity(longest / 2);
        let mut last_steps: Vec<Option<usize>> = Vec::with_capacity(self.all.len());
        let mut above_subtrees = Vec::new();
        for sample in &self.all {
            let mut last = sample.path.under.and_then(|call| last_steps[call]);
            for &edge in sample.path.edges.iter().rev().chain(&sample.edge) {
                let key = (last.map_or(0, |step| step as u32 + 1), edge as u32);
                let step = *known.entry(key).or_insert_with(|| {
                    steps.push(Step { parent: last, edge, ending: 0 });
                    steps.len() as u32 - 1
                });
                last = Some(step as usize);
            }
            if let Some(last) = last {
                steps[last].ending += sample.ending;
            }
            above_subtrees.extend(sample.subtrees.iter().map(|&first| (first, last)));
            last_steps.push(last);
        }
        let offset = steps.len();
        for step in small_steps {
            steps.push(Step { parent: step.parent.map(|parent| offset + parent), ..step });
        }
        for (first, above) in above_subtrees {
            steps[offset + first].parent = above;
        }
        steps
    }
}

/// The edges of the single calls, each after all that it could lie under.
fn single_calls(cycle: &Cycle<'_>) -> Vec<usize> {
    let least = cycle.sample_size.saturating_mul(SMALLEST_SINGLE_CALL);
    let is_single = |&index: &usize| {
        let edge = &cycle.edges[index];
        edge.is_made_once
            && edge.cost >= least
            && edge.callee.is_some()
            && !cycle.is_small_call(index)
    };
    let mut edges: Vec<usize> = (0..cycle.edges.len()).filter(is_single).collect();
    // A function with no self cost has the same total as its only callee, and must come first.
    let depth = |edge: usize| cycle.edges[edge].caller.map(|member| cycle.depth[member]);
    edges.sort_by_key(|&edge| (Reverse(cycle.edges[edge].cost), depth(edge)));
    edges.truncate(MAX_SINGLE_CALLS);
    edges
}

/// Packs the subtrees that start at the same member into samples of about the usual size.
fn of_small_calls(cycle: &Cycle<'_>, small_calls: &SmallCalls, totals: &Totals) -> Vec<Sample> {
    let steps = &small_calls.steps;
    let mut costs: Vec<Cost> = steps.iter().map(|step| step.ending).collect();
    for (index, step) in steps.iter().enumerate().rev() {
        if let Some(parent) = step.parent {
            costs[parent] += costs[index];
        }
    }
    let mut samples: Vec<Sample> = Vec::new();
    let mut latest_of_member = HashMap::default();
    let mut sample_of_step = vec![0; steps.len()];
    for (index, step) in steps.iter().enumerate().filter(|&(index, _)| costs[index] > 0) {
        let size = cycle.in_samples(costs[index]);
        sample_of_step[index] = match step.parent {
            Some(parent) => sample_of_step[parent],
            None => {
                let start = cycle.edges[step.edge].caller;
                let latest = latest_of_member.entry(start).or_insert(samples.len());
                if samples.get(*latest).is_none_or(|sample| sample.size > 0.5) {
                    *latest = samples.len();
                    samples.push(Sample { start, ..Sample::default() });
                }
                samples[*latest].subtrees.push(index);
                samples[*latest].size += size;
                *latest
            }
        };
        let sample = &mut samples[sample_of_step[index]];
        sample.stacks += usize::from(step.ending > 0);
        for total in totals.of_edge(step.edge) {
            let mut above = small_calls.edges_above(step.parent).flat_map(|it| totals.of_edge(it));
            if above.any(|outer| outer == total) {
                continue;
            }
            match sample.below.iter_mut().find(|(known, _)| *known == total) {
                Some((_, amount)) => *amount += size,
                None => sample.below.push((total, size)),
            }
        }
    }
    samples
}
