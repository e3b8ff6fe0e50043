//! The line of each function that is charged with the most cost.
//!
//! A line of an own function is charged as the function is: with its self cost, and with the library
//! code that it calls, down to the next own function. A line of any other function is charged with
//! its self cost alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::charged::calls_back;
use crate::{
    Attribution, Body, CallGraph, Cost, Edges, Error, Figure, Figures, FunctionId, LocationId,
    Stacks, apportion,
};

/// The hottest line of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HotLine<'p> {
    /// The line's file, which differs from the function's where code was inlined.
    pub file: Option<&'p str>,
    /// The line's number.
    pub line: u32,
    /// The part of the function's charged cost that arises there.
    pub charged: Figure,
}

/// The hottest line of every function that has one.
#[derive(Clone, Debug, Default)]
pub struct HotLines<'p> {
    by_function: HashMap<FunctionId, HotLine<'p>>,
}

impl<'p> HotLines<'p> {
    /// Finds the lines.
    pub fn new(figures: &Figures<'p>) -> Result<Self, Error> {
        let profile = figures.profile();
        if !profile.has_lines() {
            return Ok(Self::default());
        }
        let by_location = match profile.body() {
            Body::Stacks(stacks) => charges_of_stacks(figures, stacks),
            Body::Edges(edges) => charges_of_edges(figures.graph(), &figures.attribution()?, edges),
        };

        // Valgrind's recursion levels make several locations of one line.
        let symbols = profile.symbols();
        let mut by_line: HashMap<(FunctionId, Option<&str>, u32), Figure> = HashMap::default();
        let mut on_no_line: Vec<Cost> = vec![0; symbols.function_count()];
        let unplaced_self_costs = self_costs_on_first_lines(figures);
        for (id, mut charged) in symbols.location_ids().zip(by_location) {
            let location = symbols.location(id);
            if let Some(self_costs) = unplaced_self_costs {
                charged.cost = charged.cost.saturating_sub(self_costs[id.index()]);
                let sum = &mut on_no_line[location.function.index()];
                *sum = sum.saturating_add(self_costs[id.index()]);
            }
            match location.line.filter(|&line| line > 0) {
                Some(line) => {
                    let key = (location.function, symbols.file_at(id), line);
                    add(by_line.entry(key).or_default(), charged);
                }
                None => {
                    let sum = &mut on_no_line[location.function.index()];
                    *sum = sum.saturating_add(charged.cost);
                }
            }
        }

        let rank = |it: &HotLine<'p>| (it.charged.cost.unsigned_abs(), Reverse((it.file, it.line)));
        let mut by_function: HashMap<FunctionId, HotLine<'p>> = HashMap::default();
        for ((function, file, line), charged) in by_line {
            // V8 records no line for a call. Where more is on no line than on this one, the hottest
            // line may well be another.
            let unplaced = on_no_line[function.index()].unsigned_abs();
            if charged.cost == 0 || charged.cost.unsigned_abs() < unplaced {
                continue;
            }
            let candidate = HotLine { file, line, charged };
            let best = by_function.entry(function).or_insert(candidate);
            if rank(&candidate) > rank(best) {
                *best = candidate;
            }
        }
        Ok(Self { by_function })
    }

    /// A function's hottest line, unless the profile does not tell which that is.
    pub fn of(&self, function: FunctionId) -> Option<HotLine<'p>> {
        self.by_function.get(&function).copied()
    }
}

/// By location, the self costs, if their lines say nothing. Xdebug, whose files have a block for
/// each call and so true stacks, puts all of a function's self cost on the line where it starts.
fn self_costs_on_first_lines<'p>(figures: &Figures<'p>) -> Option<&'p [Cost]> {
    let profile = figures.profile();
    let Body::Edges(edges) = profile.body() else { return None };
    profile.true_stacks()?;
    let self_costs = edges.self_costs(figures.event_index());
    let mut has_line = vec![false; profile.symbols().function_count()];
    for (location, &cost) in profile.symbols().locations().iter().zip(self_costs) {
        if cost != 0 && std::mem::replace(&mut has_line[location.function.index()], true) {
            return None;
        }
    }
    Some(self_costs)
}

fn add(sum: &mut Figure, part: Figure) {
    sum.cost = sum.cost.saturating_add(part.cost);
    sum.exact &= part.exact;
}

/// By location, its charged cost.
fn charges_of_stacks(figures: &Figures<'_>, stacks: &Stacks) -> Vec<Figure> {
    let (profile, packages) = (figures.profile(), figures.packages());
    let symbols = profile.symbols();
    let exact = !profile.header().estimated_paths;
    let mut charges = vec![Figure { cost: 0, exact }; symbols.locations().len()];
    // By node, the nearest frame of an own function at or above it.
    let mut own_frames: Vec<Option<LocationId>> = Vec::with_capacity(stacks.nodes().len());
    for (node, &cost) in stacks.nodes().iter().zip(stacks.costs(figures.event_index())) {
        charges[node.location.index()].cost += cost;
        if packages.is_own(symbols.function_at(node.location)) {
            own_frames.push(Some(node.location));
            continue;
        }
        let own_frame = node.parent.and_then(|parent| own_frames[parent.index()]);
        if let Some(location) = own_frame {
            charges[location.index()].cost += cost;
        }
        own_frames.push(own_frame);
    }
    charges
}

/// By location, its charged cost. A call graph states it unless the library code can call own code
/// back. Then the stacks say how much stays in the library, and the call sites share that.
fn charges_of_edges(
    graph: &CallGraph<'_>,
    attribution: &Attribution<'_>,
    edges: &Edges,
) -> Vec<Figure> {
    let symbols = graph.profile().symbols();
    let event = graph.event_index();
    let is_other: Vec<bool> =
        symbols.function_ids().map(|function| !attribution.packages().is_own(function)).collect();
    let calls_back = calls_back(graph, &is_other);

    let mut charges = Vec::with_capacity(symbols.locations().len());
    for (location, &cost) in symbols.locations().iter().zip(edges.self_costs(event)) {
        let exact = graph.node(location.function.index()).is_self_exact;
        charges.push(Figure { cost, exact });
    }
    let mut shared: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
    for (index, (caller, callee)) in edges.ends(symbols).enumerate() {
        if is_other[caller] || !is_other[callee] {
            continue;
        }
        if calls_back[callee] {
            shared.entry((caller, callee)).or_default().push(index);
        } else {
            let site = edges.sites()[index];
            let call = Figure { cost: edges.site_costs(event)[index], exact: site.exact };
            add(&mut charges[site.from.index()], call);
        }
    }
    let kept = library_costs_by_call(attribution);
    for (call, sites) in shared {
        let costs: Vec<Cost> = sites.iter().map(|&site| edges.site_costs(event)[site]).collect();
        let parts = apportion(kept.get(&call).copied().unwrap_or(0), &costs);
        for (&site, part) in sites.iter().zip(parts) {
            add(&mut charges[edges.sites()[site].from.index()], Figure::estimate(part));
        }
    }

    for (location, charge) in symbols.locations().iter().zip(&mut charges) {
        let of_function = attribution.charged(location.function).filter(|_| !graph.is_signed);
        if let Some(most) = of_function.filter(|most| !charge.exact && most.cost < charge.cost) {
            charge.cost = most.cost;
        }
    }
    charges
}

/// By own caller and library callee, the cost under their calls down to the next own function.
fn library_costs_by_call(attribution: &Attribution<'_>) -> HashMap<(usize, usize), Cost> {
    let is_own = |node: usize| attribution.packages().is_own(attribution.function(node));
    let mut costs: HashMap<(usize, usize), Cost> = HashMap::default();
    // By node, the call through which its stack last left own code.
    let mut exits: Vec<Option<(usize, usize)>> = Vec::new();
    for (node, frame) in attribution.stacks().nodes().iter().enumerate() {
        let exit = match frame.parent.map(|parent| parent.index()) {
            Some(_) if is_own(node) => None,
            Some(parent) if is_own(parent) => {
                Some((attribution.function(parent).index(), attribution.function(node).index()))
            }
            Some(parent) => exits[parent],
            None => None,
        };
        if let Some(call) = exit {
            *costs.entry(call).or_default() += attribution.costs()[node];
        }
        exits.push(exit);
    }
    costs
}
