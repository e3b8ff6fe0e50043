//! Some of a graph's functions, in an order.

use std::cell::OnceCell;
use std::collections::HashMap;

use pconv_model::{Call, CallGraph, Cost, Figure, Naming, Profile, Unit};

use super::order::Order;
use super::row::Row;

/// Whether a profile is one that Python's pstats would print: timed calls of Python functions.
pub(crate) fn is_pstats(profile: &Profile, event: usize) -> bool {
    profile.header().traits.naming == Naming::Python
        && matches!(profile.events()[event].unit, Unit::Time { .. })
        && profile.has_calls()
}

/// The other ends of a function's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Callers,
    Callees,
}

impl Side {
    pub(super) fn arrow(self) -> &'static str {
        match self {
            Self::Callers => "<-",
            Self::Callees => "->",
        }
    }

    /// What pstats puts over the other ends.
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Callers => "was called by...",
            Self::Callees => "called...",
        }
    }
}

/// A step that shortened the list.
pub(super) struct Cut {
    pub(super) from: usize,
    pub(super) to: usize,
    /// The restriction, as pstats would show it.
    pub(super) by: String,
}

/// Some of a graph's functions, in an order.
pub(crate) struct Listing<'g> {
    pub(super) graph: &'g CallGraph<'g>,
    pub(super) rows: Vec<Row<'g>>,
    pub(super) order: &'g Order,
    pub(super) cuts: Vec<Cut>,
    pub(super) has_calls: bool,
    /// Whether any function has a file or an object.
    pub(super) has_places: bool,
    self_by_caller: OnceCell<Option<HashMap<(usize, usize), Cost>>>,
}

impl<'g> Listing<'g> {
    /// Every function of a graph that was not pruned. Ties go by name.
    pub(crate) fn new(graph: &'g CallGraph<'g>, order: &'g Order) -> Self {
        Self::of(graph, order, (0..graph.nodes().len()).map(|node| (node, graph.node(node).total)))
    }

    /// The same with these totals, by node. As in pstats, ties keep the order of the file.
    pub(crate) fn as_recorded(
        graph: &'g CallGraph<'g>,
        order: &'g Order,
        totals: &[Figure],
    ) -> Self {
        // An estimate is nobody's record, so it is kept within bounds, as in every other output.
        let bounded = |node: usize| match totals[node] {
            Figure { cost, exact: false } => {
                Figure::estimate(cost.min(graph.total().cost).max(graph.node(node).self_cost))
            }
            recorded => recorded,
        };
        let edges = graph.profile().edges();
        let nodes = edges.recorded_order().iter().map(|id| id.index());
        Self::of(graph, order, nodes.map(|node| (node, bounded(node))))
    }

    fn of(
        graph: &'g CallGraph<'g>,
        order: &'g Order,
        totals: impl Iterator<Item = (usize, Figure)>,
    ) -> Self {
        let row = |(node, total)| Row {
            node,
            function: graph.identity(node),
            self_cost: Some(graph.node(node).self_figure()),
            total,
            calls: graph.node(node).calls,
            primitive_calls: graph.node(node).primitive_calls,
        };
        let mut rows: Vec<Row<'g>> = totals.map(row).collect();
        order.sort(&mut rows);
        Self {
            graph,
            order,
            cuts: Vec::new(),
            has_calls: graph.profile().has_calls(),
            has_places: rows.iter().any(|row| row.function.file.or(row.function.object).is_some()),
            self_by_caller: OnceCell::new(),
            rows,
        }
    }

    pub(crate) fn rows(&self) -> &[Row<'g>] {
        &self.rows
    }

    /// Keeps the rows that pass a test, which `by` describes.
    pub(crate) fn restrict(&mut self, by: String, keeps: impl FnMut(&Row<'g>) -> bool) {
        let from = self.rows.len();
        self.rows.retain(keeps);
        if self.rows.len() < from {
            self.cuts.push(Cut { from, to: self.rows.len(), by });
        }
    }

    /// Keeps the first rows.
    pub(crate) fn truncate(&mut self, limit: usize) {
        let mut places = 0..limit;
        self.restrict(limit.to_string(), |_| places.next().is_some());
    }

    /// A function's callers or callees, costliest first.
    pub(super) fn neighbours(&self, of: &Row<'_>, side: Side) -> Vec<Row<'g>> {
        let graph = self.graph;
        let self_costs = (self.self_by_caller)
            .get_or_init(|| graph.profile().self_costs_by_caller(graph.event_index()));
        let row = |(node, call): (usize, &Call)| {
            let ends = if side == Side::Callers { (node, of.node) } else { (of.node, node) };
            Row {
                node,
                function: graph.identity(node),
                self_cost: self_costs
                    .as_ref()
                    .and_then(|costs| costs.get(&ends))
                    .map(|&cost| Figure { cost, exact: graph.node(ends.1).is_self_exact }),
                total: call.total,
                calls: call.calls,
                primitive_calls: call.primitive_calls,
            }
        };
        let mut rows: Vec<Row<'g>> = match side {
            Side::Callers => graph.callers(of.node).map(row).collect(),
            Side::Callees => graph.callees(of.node).map(row).collect(),
        };
        rows.sort_by_key(|row| (std::cmp::Reverse(row.total.cost.unsigned_abs()), row.function));
        rows
    }
}
