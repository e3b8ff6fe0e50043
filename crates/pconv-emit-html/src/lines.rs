//! Costs by line and source text, for the hottest functions first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use pconv_model::{CallGraph, FunctionId, LineCost, LineCosts};
use pconv_style::{printable, shorten};

use crate::data::{Line, Paths, Sources};

/// Gives the lines of the file that a profile recorded under this path, if it can be found.
pub type ReadSource<'a> = &'a dyn Fn(&str) -> Option<Vec<String>>;

/// Source lines before and after a line with cost, as `CONTEXT` in `page/lines.js`.
const CONTEXT: u32 = 3;
/// Source lines of a function of which only the first line is known.
const BODY_LINES: u32 = 40;
const MAX_SOURCE_BYTES: usize = 4 << 20;
const MAX_LINE_LENGTH: usize = 300;

/// The functions, by their largest share in any of `graphs`.
fn hottest_first(graphs: &[CallGraph<'_>]) -> Vec<usize> {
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
pub(crate) fn line_costs(
    graph: &CallGraph<'_>,
    paths: &Paths<'_>,
    max_lines: usize,
) -> BTreeMap<usize, Vec<Line>> {
    let mut by_function = BTreeMap::new();
    if !graph.profile().has_lines() {
        return by_function;
    }
    let costs = LineCosts::new(graph.profile(), graph.event_index());
    let row = |cost: &LineCost<'_>| {
        let (total, file) = (cost.total, paths.find(cost.file));
        let is_idle = cost.self_cost == 0 && total.cost == 0;
        let line = cost.line.filter(|_| !is_idle)?;
        Some((file, line, cost.self_cost, total.cost, u8::from(!total.exact)))
    };
    let mut count = 0;
    for function in hottest_first(std::slice::from_ref(graph)) {
        let of_function = costs.of(FunctionId::from_index(function));
        let lines: Vec<Line> = of_function.iter().filter_map(row).collect();
        count += lines.len();
        by_function.extend((!lines.is_empty()).then_some((function, lines)));
        if count >= max_lines {
            break;
        }
    }
    by_function
}

/// The text around the lines that have cost, or else after each function's first line.
pub(crate) fn sources(
    graphs: &[CallGraph<'_>],
    line_costs: &[&BTreeMap<usize, Vec<Line>>],
    paths: &Paths<'_>,
    read: ReadSource<'_>,
) -> Sources {
    let mut files = HashMap::new();
    let mut sources = Sources::new();
    let mut bytes = 0;
    for function in hottest_first(graphs) {
        let costly = line_costs.iter().filter_map(|lines| lines.get(&function)).flatten();
        let mut ranges: Vec<_> = costly
            .map(|&(file, line, ..)| {
                (file, line.saturating_sub(CONTEXT), line.saturating_add(CONTEXT))
            })
            .collect();
        let identity = graphs[0].identity(function);
        if let Some(first) = identity.line.filter(|_| ranges.is_empty()) {
            ranges.push((paths.find(identity.file), first, first.saturating_add(BODY_LINES)));
        }
        for (file, first, last) in ranges {
            let Some(file) = file else { continue };
            let text = files.entry(file).or_insert_with(|| read(&paths.shown[file]));
            let Some(text) = text else { continue };
            let kept = sources.entry(file).or_default();
            for (number, line) in
                (first.max(1)..=last).zip(text.iter().skip(first.max(1) as usize - 1))
            {
                kept.entry(number).or_insert_with(|| {
                    bytes += line.len().min(MAX_LINE_LENGTH);
                    printable(&shorten(line, MAX_LINE_LENGTH).replace('\t', "    ")).into_owned()
                });
            }
        }
        if bytes >= MAX_SOURCE_BYTES {
            break;
        }
    }
    sources
}
