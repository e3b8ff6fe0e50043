//! A comparison seen from one side, so that one rule serves both growth and savings.

use pconv_model::Cost;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::edits::Edit;
use crate::noise::{ByRun, Measured};
use crate::sides::Direction;
use crate::{CallChange, Comparison, Sides};

/// Caches and the order of sets make counts of calls vary by up to this part between runs.
const STEADY_CALLS: f64 = 0.05;

/// The costs of a comparison with the machine's speed taken out. For a saving the sides are
/// swapped, so `new` is always the side on which the cost is held to be larger.
#[derive(Clone, Copy)]
pub(crate) struct Growth<'c, 'p> {
    pub(crate) comparison: &'c Comparison<'p>,
    pub(crate) direction: Direction,
    /// By function.
    pub(crate) edits: &'c [Edit],
}

impl<'c> Growth<'c, '_> {
    pub(crate) fn of(&self, costs: Sides<Cost>) -> Sides<f64> {
        let Sides { base, new } = costs.map(|cost| cost as f64);
        let slowdown = self.comparison.machine_slowdown().unwrap_or(1.0);
        self.direction.orient(Sides { base, new: new / slowdown })
    }

    pub(crate) fn profile(&self) -> Sides<f64> {
        self.of(self.comparison.total().map(|total| total.cost))
    }

    pub(crate) fn self_cost(&self, function: usize) -> Sides<f64> {
        self.of(self.comparison.changes()[function].self_cost())
    }

    pub(crate) fn total(&self, function: usize) -> Sides<f64> {
        self.of(self.comparison.changes()[function].total())
    }

    pub(crate) fn call(&self, call: &CallChange) -> Sides<f64> {
        self.of(call.total())
    }

    /// How often a function is called, if the profiler counts that.
    pub(crate) fn count(&self, function: usize) -> Option<Sides<f64>> {
        let calls = self.comparison.changes()[function].calls()?;
        Some(self.direction.orient(calls).map(|count| count as f64))
    }

    /// How often a call is made, if the profiler counts that.
    pub(crate) fn count_of_call(&self, call: &CallChange) -> Option<Sides<f64>> {
        Some(self.direction.orient(call.calls()?).map(|count| count as f64))
    }

    /// Whether most runs of the cheaper side lack the function.
    pub(crate) fn is_new(&self, function: usize) -> bool {
        self.total(function).base == 0.0 && self.count(function).is_none_or(|it| it.base == 0.0)
    }

    /// Whether a function is called as often on both sides. Samples cannot show that.
    pub(crate) fn has_same_calls(&self, function: usize) -> bool {
        self.count(function).is_some_and(is_steady)
    }

    /// The chance that noise alone makes a cost grow by more than `margin`.
    pub(crate) fn chance(&self, costs: ByRun<f64>, margin: f64) -> f64 {
        let Some(noise) = &self.comparison.noise else { return 0.0 };
        noise.test(&Measured::of_function(costs), self.direction, margin).chance()
    }

    /// Every function, each after its callers as far as cycles allow.
    pub(crate) fn callers_first(&self) -> Vec<usize> {
        let count = self.comparison.changes().len();
        let mut graph = DiGraph::<(), ()>::with_capacity(count, self.comparison.calls().len());
        for _ in 0..count {
            graph.add_node(());
        }
        // The search takes the calls that were added first, so a cycle is entered where it grew most.
        let mut calls: Vec<&CallChange> = self.comparison.calls().iter().collect();
        calls.sort_by(|a, b| self.call(b).growth().total_cmp(&self.call(a).growth()));
        for call in calls {
            graph.add_edge(NodeIndex::new(call.caller), NodeIndex::new(call.callee), ());
        }
        let mut order = Vec::with_capacity(count);
        let mut search = DfsPostOrder::empty(&graph);
        for start in self.comparison.entries().chain(0..count) {
            search.move_to(NodeIndex::new(start));
            while let Some(function) = search.next(&graph) {
                order.push(function.index());
            }
        }
        order.reverse();
        order
    }

    /// The calls of a function to others that grew by more than `least`.
    pub(crate) fn grown_calls(&self, function: usize, least: f64) -> Vec<&'c CallChange> {
        let calls = self.comparison.callees(function);
        calls.filter(|call| self.call(call).growth() > least).collect()
    }
}

/// Whether two counts of calls are the same, but for what varies between runs.
pub(crate) fn is_steady(counts: Sides<f64>) -> bool {
    counts.base > 0.0 && counts.growth().abs() <= STEADY_CALLS * counts.base
}
