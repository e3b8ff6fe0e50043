//! Two sets of runs, function by function.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::{Cost, Event, Figure, Identity, Profile};

use crate::noise::{Noise, series};
use crate::runs::{Run, align, is_exact};
use crate::stats::middle;
use crate::{CallChange, CallFigures, Change, Error, Figures, Sides, Status};

/// The default tolerance for events that vary from run to run, in percent of the base total.
const NOISY_TOLERANCE: f64 = 0.1;
/// With repeated runs, a difference that noise gives more often than this is no change.
const UNLIKELY: f64 = 0.005;

/// How to compare.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The event to compare. The default is that of the first base run.
    pub event: Option<String>,
    /// A difference of at most this percentage of the base total is no change. The default is 0
    /// for exact counts and 0.1 for the rest.
    pub tolerance: Option<f64>,
    /// Do not take a slowdown of every function for a slower machine.
    pub same_machine: bool,
}

/// The functions of a base and a new version, each one or more runs, matched and compared.
pub struct Comparison<'p> {
    /// The base runs, then the new ones. Their functions are numbered like `changes`.
    pub(crate) runs: Vec<Run<'p>>,
    pub(crate) base_runs: usize,
    pub(crate) noise: Option<Noise>,
    event: Event,
    total: Sides<Figure>,
    /// What 100% stands for.
    pub(crate) whole: f64,
    tolerance: f64,
    changes: Vec<Change<'p>>,
}

impl<'p> Comparison<'p> {
    /// Compares the runs of two versions.
    pub fn new(base: &'p [Profile], new: &'p [Profile], options: &Options) -> Result<Self, Error> {
        let (mut runs, event, count) = align(&[base, new], options.event.as_deref())?;
        let base_runs = base.len();
        let changes = sorted_changes(&mut runs, base_runs, count);
        let total = split(&runs, base_runs).map(|side| Figure {
            cost: middle(side.iter().map(|run| run.total().cost)),
            exact: side.iter().all(|run| run.total().exact),
        });
        // Gains and losses may cancel out, and leave nothing to take percentages of.
        let magnitudes = || changes.iter().map(|c| (c.self_cost().base as f64).abs()).sum();
        let whole = match if total.base.cost == 0 { magnitudes() } else { total.base.cost as f64 } {
            // A filter may leave nothing of the base.
            0.0 => (total.new.cost as f64).abs(),
            base => base.abs(),
        };
        let noise = Noise::new((&runs, base_runs), &event, &changes, (whole, options.same_machine));
        let default = if is_exact(&runs) { 0.0 } else { NOISY_TOLERANCE };
        let tolerance = options.tolerance.unwrap_or(default) / 100.0 * whole;
        let mut this = Self { runs, base_runs, noise, event, total, whole, tolerance, changes };
        (0..count).for_each(|function| this.judge(function));
        Ok(this)
    }

    fn judge(&mut self, function: usize) {
        let change = self.changes[function];
        let differs = |costs: Sides<Cost>, of: fn(Figures) -> Cost| {
            self.is_beyond_tolerance(costs.delta())
                && self.noise.as_ref().is_none_or(|noise| {
                    let growth = noise.contrast(&series(&self.runs, function, of), 0.0).chance;
                    (if costs.delta() > 0 { growth } else { 1.0 - growth }) < UNLIKELY
                })
        };
        let self_changed = differs(change.self_cost(), |figures| figures.self_cost);
        let total_changed = differs(change.total(), |figures| figures.total.cost);
        let calls_changed = change.calls().is_some_and(|calls| calls.delta() != 0);
        let status = match change.figures {
            Sides { base: None, .. } => Status::Added,
            Sides { new: None, .. } => Status::Removed,
            _ if self_changed || total_changed || calls_changed => Status::Changed,
            _ => Status::Same,
        };
        self.changes[function] = Change { status, self_changed, total_changed, ..change };
    }

    /// What was compared, in a unit that holds the costs of every run.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Whether the event is a count that the same work always gives again, as a sampled one is not.
    pub fn is_exact(&self) -> bool {
        is_exact(&self.runs)
    }

    /// How many runs each side has.
    pub fn run_counts(&self) -> Sides<usize> {
        self.sides().map(<[_]>::len)
    }

    /// The profile totals: with repeated runs, the medians.
    pub fn total(&self) -> Sides<Figure> {
        self.total
    }

    /// A cost as a fraction of the base total, or of the new one if the base has no cost.
    pub fn share(&self, cost: Cost) -> f64 {
        if cost == 0 { 0.0 } else { cost as f64 / self.whole.max(1.0) }
    }

    /// Whether a difference is larger than the tolerance.
    pub fn is_beyond_tolerance(&self, delta: Cost) -> bool {
        (delta as f64).abs() > self.tolerance
    }

    /// How much slower the machine is held to be in the new runs, if runs are repeated: 1.2 for 20%.
    pub fn machine_slowdown(&self) -> Option<f64> {
        self.noise.as_ref().map(|noise| noise.machine)
    }

    /// Every function, the largest change of self cost first, and then of total.
    pub fn changes(&self) -> &[Change<'p>] {
        &self.changes
    }

    /// The short name of the function of `changes()[function]`, as in pictures.
    pub fn label(&self, function: usize) -> Cow<'p, str> {
        self.runs.iter().rev().find_map(|run| run.label(function)).unwrap_or_default()
    }

    /// That function as the base has it.
    pub fn base_identity(&self, function: usize) -> Option<Identity<'p>> {
        self.sides().base.iter().rev().find_map(|run| run.identity(function))
    }

    /// Every call that either side makes, by caller and callee.
    pub fn calls(&self) -> Vec<CallChange> {
        let mut seen: Vec<((usize, usize), usize, CallFigures)> = Vec::new();
        for (number, run) in self.runs.iter().enumerate() {
            seen.extend(run.graph.calls().map(|(from, to, call)| {
                ((run.function_of[from], run.function_of[to]), number, run.call_figures(call))
            }));
        }
        seen.sort_unstable_by_key(|&(ends, ..)| ends);
        let mut by_run = vec![None; self.runs.len()];
        let change = |sights: &[((usize, usize), usize, CallFigures)]| {
            by_run.fill(None);
            sights.iter().for_each(|&(_, run, figures)| by_run[run] = Some(figures));
            let (caller, callee) = sights[0].0;
            let figures = split(&by_run, self.base_runs).map(CallFigures::median);
            CallChange { caller, callee, figures }
        };
        seen.chunk_by(|a, b| a.0 == b.0).map(change).collect()
    }

    /// The function under this one whose own cost explains most of the change in its total.
    ///
    /// It is found by following the call that changed most, for as long as that call changed more
    /// than its caller's own cost.
    pub fn cause(&self, function: usize) -> Option<usize> {
        let direction = self.changes[function].total().delta().signum() as f64;
        let counts = self.run_counts();
        let mut path = vec![function];
        let mut visited = foldhash::HashSet::from_iter([function]);
        while let Some(&caller) = path.last() {
            let mut growth: BTreeMap<usize, f64> = BTreeMap::new();
            for (number, run) in self.runs.iter().enumerate() {
                let per =
                    if number < counts.base { -(counts.base as f64) } else { counts.new as f64 };
                for (callee, cost) in run.callees(caller).filter(|(n, _)| !visited.contains(n)) {
                    *growth.entry(callee).or_default() += direction * cost as f64 / per;
                }
            }
            let own = direction * self.changes[caller].self_cost().delta() as f64;
            match growth.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((callee, most)) if most > own.max(0.0) => {
                    visited.insert(callee);
                    path.push(callee);
                }
                _ if own > 0.0 => return Some(caller).filter(|&cause| cause != function),
                // A dead end, where the change went on through a cycle.
                _ => drop(path.pop()),
            }
        }
        None
    }

    pub(crate) fn sides(&self) -> Sides<&[Run<'p>]> {
        split(&self.runs, self.base_runs)
    }
}

fn split<T>(by_run: &[T], base_runs: usize) -> Sides<&[T]> {
    let (base, new) = by_run.split_at(base_runs);
    Sides { base, new }
}

/// Every function's figures, largest change first. The runs are renumbered to that order.
fn sorted_changes<'p>(runs: &mut [Run<'p>], base_runs: usize, count: usize) -> Vec<Change<'p>> {
    let mut by_run = Vec::with_capacity(runs.len());
    let change = |function: usize| {
        by_run.clear();
        by_run.extend(runs.iter().map(|run| run.figures(function)));
        Change {
            identity: runs.iter().rev().find_map(|run| run.identity(function)).unwrap_or_default(),
            figures: split(&by_run, base_runs).map(Figures::median),
            status: Status::Same,
            self_changed: false,
            total_changed: false,
        }
    };
    let changes: Vec<Change<'p>> = (0..count).map(change).collect();
    let size = |change: &Change<'_>| {
        let (own, total) = (change.self_cost(), change.total());
        Reverse([own.delta(), total.delta(), total.new].map(Cost::unsigned_abs))
    };
    let mut order: Vec<_> = changes.iter().map(size).zip(0..count).collect();
    order.sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| (changes[a.1].identity, a.1).cmp(&(changes[b.1].identity, b.1)))
    });
    let mut new_of = vec![0; count];
    order.iter().enumerate().for_each(|(new, &(_, old))| new_of[old] = new);
    runs.iter_mut().for_each(|run| run.renumber(&new_of));
    order.iter().map(|&(_, old)| changes[old]).collect()
}
