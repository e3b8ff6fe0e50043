//! Costs by line, for the hottest functions first.

use std::cmp::Reverse;

use pconv_model::{CallGraph, FunctionId, LineCost, LineCosts};

use crate::data::{Line, Lines};
use crate::functions::Paths;

/// The functions, by their largest share in any of `graphs`.
pub(crate) fn hottest_first(graphs: &[CallGraph<'_>]) -> Vec<usize> {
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
    let row = |cost: &LineCost<'_>| {
        let total = cost.total;
        let file = paths.find(cost.file);
        let is_idle = cost.self_cost.cost == 0 && total.cost == 0;
        let line = cost.line.filter(|_| !is_idle)?;
        Some((file, line, cost.self_cost.cost, total.cost, u8::from(!total.exact)))
    };
    let mut count = 0;
    for function in hottest_first(std::slice::from_ref(graph)) {
        let of_function = costs.of(FunctionId::from_index(function));
        let lines: Vec<Line> = of_function.iter().filter_map(row).collect();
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
