//! The line of a function on which a change arises.

use std::collections::BTreeMap;

use pconv_model::{Body, Cost, LocationId};

use crate::Sides;
use crate::growth::Growth;
use crate::runs::Side;

/// A line of source code, as the side on which it costs more has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its file, which differs from the function's where code was inlined.
    pub file: Option<String>,
    /// Its number.
    pub number: u32,
}

/// By file and line, the cost of the mean run. The file is `None` if it is the function's own.
type Lines<'p> = BTreeMap<(Option<&'p str>, u32), f64>;

/// The line that holds most of the growth of `source`: in its calls to the first of `path`, or without
/// one, in its self cost. `None` if the profiles do not settle it.
pub(super) fn grown(growth: Growth<'_, '_>, source: usize, path: &[usize]) -> Option<Line> {
    let comparison = growth.comparison;
    let callee = path.first().copied();
    let sides = comparison.sides.zip(comparison.function_of());
    let lines = sides.map(|(side, function_of)| costs_by_line(side, function_of, source, callee));
    let Sides { base: cheaper, new: costlier } = growth.direction.orient(lines);
    let whole = match callee {
        Some(callee) => growth.call(comparison.call(source, callee)?),
        None => growth.self_cost(source),
    };
    let half = whole.growth() / 2.0;

    // The lines move with the function's definition. If one then seems to have shrunk, the function
    // was edited, and a line is only sure to have grown by what it costs more than any line did.
    let definitions = comparison.lines(source).map(|lines| growth.direction.orient(lines));
    let shift = definitions.map_or(0, |it| i64::from(it.new) - i64::from(it.base));
    let mut before = Lines::new();
    for (&(file, line), &cost) in &cheaper {
        let moved = i64::from(line) + if file.is_none() { shift } else { 0 };
        before.insert((file, u32::try_from(moved).unwrap_or(0)), cost);
    }
    let cost_in = |lines: &Lines<'_>, line| lines.get(&line).copied().unwrap_or(0.0);
    let is_edited = before.iter().any(|(&line, cost)| cost - cost_in(&costlier, line) > half / 2.0);
    let most_before = before.values().copied().fold(0.0, f64::max);

    let grown_by = |(&line, cost)| {
        let counterpart = if is_edited { most_before } else { cost_in(&before, line) };
        (line, cost - counterpart)
    };
    let ((file, number), amount) =
        costlier.iter().map(grown_by).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let own_files = Sides {
        base: comparison.base_identity(source).and_then(|identity| identity.file),
        new: comparison.changes()[source].identity.file,
    };
    let own_file = growth.direction.orient(own_files).new;
    (half > 0.0 && amount > half)
        .then(|| Line { file: file.or(own_file).map(str::to_owned), number })
}

fn costs_by_line<'p>(
    side: &'p Side,
    function_of: &[usize],
    source: usize,
    callee: Option<usize>,
) -> Lines<'p> {
    let sum = side.sum();
    let symbols = sum.profile.symbols();
    let function = |index: usize| function_of[sum.numbers[index] as usize];
    let function_at = |location: LocationId| function(symbols.function_at(location).index());

    let mut costs: Vec<(LocationId, Cost)> = Vec::new();
    match (sum.profile.body(), callee) {
        (Body::Stacks(stacks), None) => {
            let locations = stacks.nodes().iter().map(|node| node.location);
            costs.extend(locations.zip(stacks.costs(sum.column).iter().copied()));
        }
        (Body::Stacks(stacks), Some(callee)) => {
            // By node, the innermost frame of the source that calls the callee on its stack.
            let mut sites: Vec<Option<LocationId>> = Vec::with_capacity(stacks.nodes().len());
            for (node, &cost) in stacks.nodes().iter().zip(stacks.costs(sum.column)) {
                let site = node.parent.and_then(|parent| {
                    let from = stacks.node(parent).location;
                    let is_call =
                        function_at(from) == source && function_at(node.location) == callee;
                    if is_call { Some(from) } else { sites[parent.index()] }
                });
                costs.extend(site.map(|site| (site, cost)));
                sites.push(site);
            }
        }
        (Body::Edges(edges), None) => {
            costs.extend(symbols.location_ids().zip(edges.self_costs(sum.column).iter().copied()));
        }
        (Body::Edges(edges), Some(callee)) => {
            for (site, &cost) in edges.sites().iter().zip(edges.site_costs(sum.column)) {
                if function(site.callee.index()) == callee {
                    costs.push((site.from, cost));
                }
            }
        }
    }

    let mut lines = Lines::new();
    for (location, cost) in costs {
        let line = symbols.location(location).line.filter(|&line| line > 0);
        let Some(line) = line.filter(|_| function_at(location) == source) else { continue };
        let own_file = symbols.identity(symbols.function_at(location)).file;
        let file = symbols.file_at(location).filter(|&file| Some(file) != own_file);
        *lines.entry((file, line)).or_default() += side.mean(cost);
    }
    lines
}
