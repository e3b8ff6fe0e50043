//! The functions with the most self cost, and on whose behalf they run.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Attribution, Body, Cost, Figure, FunctionId};

/// A function with much self cost.
#[derive(Clone, Copy, Debug)]
pub struct Hot {
    /// The function.
    pub function: FunctionId,
    /// Its self cost.
    pub self_cost: Figure,
    /// The caller under which most of that is spent, with its share of it.
    pub caller: Option<(FunctionId, f64)>,
    /// False if the caller's share is an estimate.
    pub is_caller_exact: bool,
    /// The own function that is charged with most of it.
    pub owner: Option<(FunctionId, f64)>,
}

impl Attribution<'_> {
    /// The `count` functions with the most self cost, most first.
    pub fn hottest(&self, count: usize) -> Vec<Hot> {
        let symbols = self.symbols();
        let nodes = self.stacks().nodes();
        let function_of = |node: usize| self.function(node);
        let mut self_costs: Vec<Cost> = vec![0; symbols.function_count()];
        for (node, cost) in self.costs().iter().enumerate() {
            self_costs[function_of(node).index()] += cost;
        }
        let mut functions: Vec<FunctionId> = symbols.function_ids().collect();
        functions.retain(|function| self_costs[function.index()] != 0);
        let size = |function: FunctionId| Reverse(self_costs[function.index()].abs());
        functions
            .sort_unstable_by(|&a, &b| size(a).cmp(&size(b)).then_with(|| symbols.order(a, b)));
        functions.truncate(count);

        // By node, the nearest frame above it that is another function's.
        let mut callers: Vec<Option<FunctionId>> = Vec::with_capacity(nodes.len());
        let owners = self.owners();
        let mut by_caller = vec![Shares::default(); functions.len()];
        let mut by_owner = by_caller.clone();
        for (node, &cost) in self.costs().iter().enumerate() {
            let function = function_of(node);
            let parent = nodes[node].parent.map(|parent| parent.index());
            callers.push(match parent {
                Some(parent) if function_of(parent) == function => callers[parent],
                parent => parent.map(function_of),
            });
            if let Some(rank) = functions.iter().position(|&hot| hot == function) {
                by_caller[rank].add(callers[node], cost);
                by_owner[rank].add(owners[node], cost);
            }
        }

        let self_cost = |function: FunctionId| {
            let stated = self.stated().and_then(|graph| graph.stated(function));
            stated.map_or(self.figure(self_costs[function.index()]), |node| node.self_figure())
        };
        let hot = |(rank, &function): (usize, &FunctionId)| {
            let stated = self.stated_callers(function);
            Hot {
                function,
                self_cost: self_cost(function),
                caller: stated.as_ref().unwrap_or(&by_caller[rank]).largest(),
                is_caller_exact: stated.is_some() || self.figure(0).exact,
                owner: by_owner[rank].largest(),
            }
        };
        functions.iter().enumerate().map(hot).collect()
    }

    /// A function's self cost by caller, if the call graph states that, as Python's profilers do.
    /// Under direct recursion it does not say who the first caller was.
    fn stated_callers(&self, function: FunctionId) -> Option<Shares> {
        let graph = self.stated()?;
        let node = graph.stated(function).filter(|node| node.is_self_exact)?;
        let Body::Edges(edges) = graph.profile().body() else { return None };
        let self_costs = edges.site_self_costs(graph.event_index())?;
        let mut shares = Shares::default();
        for ((caller, callee), &cost) in edges.ends(graph.profile().symbols()).zip(self_costs) {
            if callee == function.index() {
                if caller == callee {
                    return None;
                }
                shares.add(Some(FunctionId::from_index(caller)), cost);
            }
        }
        // The rest was spent in calls from outside the profile.
        shares.whole = shares.whole.max(node.self_cost.abs() as f64);
        Some(shares).filter(|shares| !shares.by_function.is_empty())
    }
}

/// Magnitudes of cost by function.
#[derive(Clone, Default)]
struct Shares {
    by_function: BTreeMap<FunctionId, f64>,
    whole: f64,
}

impl Shares {
    fn add(&mut self, function: Option<FunctionId>, cost: Cost) {
        let size = cost.abs() as f64;
        self.whole += size;
        if let Some(function) = function.filter(|_| cost != 0) {
            *self.by_function.entry(function).or_default() += size;
        }
    }

    fn largest(&self) -> Option<(FunctionId, f64)> {
        let (&function, size) = self.by_function.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
        Some((function, size / self.whole))
    }
}
