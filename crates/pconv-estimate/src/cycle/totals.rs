//! The stated totals, and how far the samples are from them. Amounts are in usual samples.
//!
//! A sample counts once for each function and call on its path. A single call counts with its
//! stated cost, so the samples under it leave out the totals that are above it, and count for one
//! more: the cost that the single call has to hold.

use super::edges::Cycle;
use super::sample::{Path, Sample};

/// The price of each sample's worth of cost that repeats a function or call which never recursed.
const IMPOSSIBLE: f32 = 1e6;
/// Only the totals of this many edges, the most costly, are fitted. It bounds the memory.
const MAX_EDGES: usize = 16_384;
/// How much of its error a total adds to its bias each round. The bias gets a single call out
/// of a wrong place, where the first step would make the errors larger.
const BIAS_RATE: f32 = 0.3;
/// The error of a single call passes to every function on its path, so it counts this many times.
/// That saves a quarter of the time.
const SINGLE_CALL_WEIGHT: f32 = 3.0;

#[derive(Clone, Copy, Default)]
struct Total {
    /// What the samples give it, less what is stated.
    error: f32,
    /// Added to the error in prices. It grows as long as the error keeps its sign.
    bias: f32,
    /// How much its squared error counts.
    weight: f32,
    may_recur: bool,
    /// What the sample that is being counted has given it so far.
    given: f32,
    /// The count to which `given` belongs.
    given_in: u32,
}

pub(super) struct Totals {
    totals: Vec<Total>,
    /// By edge, the totals of its callee and of the call itself.
    of_edge: Vec<[Option<u32>; 2]>,
    /// The totals from here on are those of the single calls.
    first_single_call: usize,
    /// By single call and total, whether the total is on the call's whole path.
    is_above: Vec<Vec<bool>>,
    /// How many times a sample has been counted.
    counts: u32,
}

impl Totals {
    pub(super) fn new(cycle: &Cycle<'_>) -> Self {
        let least =
            cycle.edges.get(MAX_EDGES).map_or(0, |edge| edge.cost).max(cycle.sample_size - 1);
        let mut totals = Vec::new();
        let mut add = |stated, may_recur| {
            totals.push(Total {
                error: -cycle.in_samples(stated),
                may_recur,
                weight: 1.0,
                ..Total::default()
            });
            totals.len() as u32 - 1
        };
        let mut of_member = Vec::with_capacity(cycle.members.len());
        for nodes in cycle.members.chunk_by(|a, b| a.function == b.function) {
            let stated = nodes[0].function_total.filter(|&total| total > least);
            let total = stated.map(|stated| add(stated, nodes[0].function_may_recur));
            of_member.extend(nodes.iter().map(|_| total));
        }
        let mut of_edge = vec![[None; 2]; cycle.edges.len()];
        for (index, edge) in cycle.edges.iter().enumerate() {
            let Some(callee) = edge.callee else { continue };
            // The only call to a function has the function's total.
            let is_implied = cycle.edges_to[callee].len() == 1 && of_member[callee].is_some();
            let of_call = match cycle.call(index) {
                _ if edge.cost <= least || is_implied => None,
                _ if edge.caller.is_none() => Some(add(edge.cost, false)),
                Some(call) if call.is_total => Some(add(edge.cost, call.may_recur)),
                _ => None,
            };
            of_edge[index] = [of_member[callee], of_call];
        }
        Self { first_single_call: totals.len(), totals, of_edge, is_above: Vec::new(), counts: 0 }
    }

    /// The totals that a path counts for when it takes an edge. That of the call comes last.
    pub(super) fn of_edge(&self, edge: usize) -> impl Iterator<Item = usize> + use<> {
        self.of_edge[edge].into_iter().flatten().map(|total| total as usize)
    }

    /// Opens the next single call for samples, which have to add up to `stated`.
    pub(super) fn add_single_call(&mut self, stated: f32) {
        self.totals.push(Total {
            error: -stated,
            may_recur: true,
            weight: SINGLE_CALL_WEIGHT,
            ..Total::default()
        });
        self.is_above.push(Vec::new());
    }

    /// Notes which totals are on the whole path of a single call.
    pub(super) fn note_path(&mut self, index: usize, call: &Sample) {
        let mut is_above = match call.path.under {
            Some(outer) => self.is_above[outer].clone(),
            None => vec![false; self.first_single_call],
        };
        for total in call.path.edges.iter().chain(&call.edge).flat_map(|&it| self.of_edge(it)) {
            is_above[total] = true;
        }
        self.is_above[index] = is_above;
    }

    /// The `below` of a single call with all that it holds, so that it can move as one sample.
    pub(super) fn sum_below<'a>(
        &self,
        call: &Sample,
        held: impl Iterator<Item = &'a Sample>,
    ) -> Vec<(usize, f32)> {
        let mut sums = vec![0.0; self.first_single_call];
        let mut counted_for = vec![usize::MAX; self.first_single_call];
        for (index, sample) in held.enumerate() {
            let on_path = sample.path.edges.iter().flat_map(|&edge| self.of_edge(edge));
            for (total, amount) in
                on_path.map(|it| (it, sample.size)).chain(sample.below.iter().copied())
            {
                if std::mem::replace(&mut counted_for[total], index) != index {
                    sums[total] += amount;
                }
            }
        }
        for total in call.edge.into_iter().flat_map(|edge| self.of_edge(edge)) {
            sums[total] = call.size;
        }
        sums.into_iter().enumerate().filter(|&(_, sum)| sum > 0.0).collect()
    }

    pub(super) fn add(&mut self, sample: &Sample) {
        self.count(sample, &sample.path, |total, from, to| total.error += to - from);
    }

    pub(super) fn remove(&mut self, sample: &Sample) {
        self.count(sample, &sample.path, |total, from, to| total.error -= to - from);
    }

    /// By how much the squared errors would grow if a sample that is not counted took `path`.
    pub(super) fn price(&mut self, sample: &Sample, path: &Path) -> f32 {
        let mut price = 0.0;
        let impossible = self.count(sample, path, |total, from, to| {
            price += total.weight * (to - from) * (2.0 * (total.error + total.bias) + from + to);
        });
        price + IMPOSSIBLE * impossible
    }

    /// By how much a sample that is not counted would overfill totals if it took `path`, and about
    /// how many totals it would just fill.
    pub(super) fn excess_and_fills(&mut self, sample: &Sample, path: &Path) -> (f32, f32) {
        let mut excess = 0.0;
        let mut fills = 0.0;
        let impossible = self.count(sample, path, |total, from, to| {
            // Samples cannot fill a total exactly, so half of one may stick out.
            excess += (total.error + to - from - 0.5).min(to - from).max(0.0);
            let share = (to - from) / (-total.error).max(to - from).max(f32::MIN_POSITIVE);
            fills += share * share * share * share;
        });
        (excess + IMPOSSIBLE * impossible, fills)
    }

    pub(super) fn add_errors_to_biases(&mut self) {
        for total in &mut self.totals {
            total.bias += BIAS_RATE * total.error;
        }
    }

    /// The worst error that the stacks would have. What a single call holds too much or too little
    /// counts for every total above it, and adds up along a chain of imports.
    pub(super) fn worst_error(&self) -> f32 {
        let mut errors: Vec<f32> = self.totals.iter().map(|total| total.error).collect();
        for (call, is_above) in self.is_above.iter().enumerate() {
            let held = self.error_of_single_call(call);
            for (error, &is_above) in errors.iter_mut().zip(is_above) {
                *error += if is_above { held } else { 0.0 };
            }
        }
        errors.into_iter().map(f32::abs).fold(0.0, f32::max)
    }

    /// How much an edge has too much or, with a negative sign, too little.
    pub(super) fn error_of_edge(&self, edge: usize) -> f32 {
        self.of_edge(edge).last().map_or(0.0, |total| self.totals[total].error)
    }

    pub(super) fn error_of_single_call(&self, index: usize) -> f32 {
        self.totals[self.first_single_call + index].error
    }

    /// Shows `visit` each total that a sample counts for on a path, with the amounts from which and
    /// to which the sample's part of it rises. Gives the amount that would recur where nothing did.
    fn count(
        &mut self,
        sample: &Sample,
        path: &Path,
        mut visit: impl FnMut(&mut Total, f32, f32),
    ) -> f32 {
        let is_above = path.under.map_or(&[][..], |call| &self.is_above[call]);
        self.counts += 1;
        let mut impossible = 0.0;
        let mut raise = |index: usize, to: f32| {
            let total = &mut self.totals[index];
            let given = if total.given_in == self.counts { total.given } else { 0.0 };
            let from = if is_above.get(index) == Some(&true) { to } else { given };
            if !total.may_recur {
                impossible += from;
            }
            if to != from {
                visit(total, from, to);
                (total.given, total.given_in) = (to, self.counts);
            }
        };
        for &(index, amount) in &sample.below {
            raise(index, amount);
        }
        for &edge in &path.edges {
            let [of_callee, of_call] = self.of_edge[edge];
            if let Some(index) = of_callee {
                raise(index as usize, sample.size);
            }
            if let Some(index) = of_call {
                raise(index as usize, sample.size);
            }
        }
        if let Some(call) = path.under {
            visit(&mut self.totals[self.first_single_call + call], 0.0, sample.size);
        }
        impossible
    }
}
