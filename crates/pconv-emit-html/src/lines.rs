//! Costs by line, for the hottest functions first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::{CallGraph, Cost, FunctionId, LineCost, LineCosts};
use serde::Serialize;

use crate::functions::Paths;

/// How many lines the first event keeps.
pub(crate) const MAX_LINES: usize = 100_000;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Lines {
    /// By function.
    pub(crate) lines: BTreeMap<usize, Vec<Line>>,
    /// The functions for whose lines there was no room.
    lines_left_out: Vec<usize>,
}

/// File, line, self cost, total if it is known, and 1 if the total is an estimate or 2 if both are.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Line(pub(crate) Option<usize>, pub(crate) u32, Cost, Option<Cost>, u8);

/// The functions, by their largest share in any of `graphs`.
pub(crate) fn hottest_first(graphs: &[&CallGraph<'_>]) -> Vec<usize> {
    let heat = |function: usize| {
        let shares = graphs.iter().map(|graph| graph.share(graph.node(function).total.cost).abs());
        // The bits of a float that is not negative sort as it does.
        shares.fold(0.0, f64::max).to_bits()
    };
    let mut order: Vec<usize> = (0..graphs.first().map_or(0, |it| it.nodes().len())).collect();
    order.sort_by_cached_key(|&function| Reverse(heat(function)));
    order
}

/// The line costs of as many functions as fit in about `max_lines`.
pub(crate) fn line_costs(graph: &CallGraph<'_>, paths: &Paths<'_>, max_lines: usize) -> Lines {
    let mut kept = Lines::default();
    if !graph.profile().has_lines() {
        return kept;
    }
    let costs = LineCosts::new(graph.profile(), graph.event_index());
    let row = |cost: &LineCost<'_>, has_totals: bool| {
        let LineCost { self_cost, total, .. } = *cost;
        let line = cost.line.filter(|_| self_cost.cost != 0 || total.cost != 0)?;
        let estimates = match (self_cost.exact, total.exact) {
            (true, true) => 0,
            (true, false) => 1,
            (false, _) => 2,
        };
        Some(Line(
            paths.find(cost.file),
            line,
            self_cost.cost,
            has_totals.then_some(total.cost),
            estimates,
        ))
    };
    let mut count = 0;
    for function in hottest_first(&[graph]) {
        let of_function = costs.of(FunctionId::from_index(function));
        let has_totals = costs.has_totals(FunctionId::from_index(function));
        let lines: Vec<Line> = of_function.iter().filter_map(|it| row(it, has_totals)).collect();
        if lines.is_empty() {
            continue;
        }
        if count < max_lines {
            count += lines.len();
            kept.lines.insert(function, lines);
        } else {
            kept.lines_left_out.push(function);
        }
    }
    kept
}
