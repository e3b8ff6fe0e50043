//! The overview: about two dozen boxes that show where the cost goes. [`candidates`] lists
//! the functions that get a box in any case, [`choose`] adds the others, and [`joins`] picks the
//! arrows. A picture that is too large first wraps its rows, and then gives up the boxes chosen last.
//!
//! An [`Outline`] is the choice of boxes, and an [`Overview`] is an outline with its figures.

mod candidates;
mod choose;
mod imports;
mod joins;
mod paths;

use std::cmp::Reverse;

use self::candidates::Candidates;
use self::imports::{IMPORTS, function_of, item_of};
use self::joins::{Joins, flows};
use self::paths::ALL;
use crate::{Attribution, CallGraph, Cost, Figure, FunctionId};

/// Where imports take more than this share, they are the story, and the boxes are modules.
const MOST_FOLDED_IMPORTS: f64 = 0.95;

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The whole profile. It is there only to join several roots.
    All,
    /// Other people's code at work on loading modules.
    Imports,
    /// A function.
    Function(FunctionId),
}

/// A box of the overview.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverviewBox {
    /// What it stands for.
    pub part: Part,
    /// Cost while it is on the stack.
    pub total: Figure,
    /// The self cost of its function.
    pub self_cost: Figure,
    /// The cost that stays in it: that of the stacks on which no other box follows it.
    pub here: Figure,
    /// The charged cost of an own function.
    pub charged: Option<Figure>,
    /// Its calls, where they were counted.
    pub calls: Option<u64>,
    /// No join leads to it from above.
    pub is_root: bool,
}

/// An arrow from a box to one that follows it on the stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Join {
    /// An index into the boxes.
    pub from: usize,
    /// An index into the boxes.
    pub to: usize,
    /// The cost of those stacks.
    pub total: Figure,
    /// For most of that cost, there are other frames between the two.
    pub skips_frames: bool,
}

/// Boxes and joins, with their figures.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overview {
    /// [`Part::All`] if it is needed, and then the most needed first.
    pub boxes: Vec<OverviewBox>,
    /// Sorted by their ends.
    pub joins: Vec<Join>,
    /// The packages that [`Part::Imports`] loads, by index, costliest first.
    pub imported: Vec<(usize, Figure)>,
}

/// The choice of what an overview shows.
#[derive(Clone, Debug)]
pub struct Outline<'a> {
    attribution: &'a Attribution<'a>,
    /// By stack node.
    is_importing: Vec<bool>,
    has_import_box: bool,
    candidates: Candidates,
    /// Numbers of candidates, most needed first.
    chosen: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// Chooses the boxes that best explain the costs, which count by magnitude.
    pub fn choose(attribution: &'a Attribution<'a>) -> Self {
        Self::around(attribution, &[])
    }

    /// The same, with a box for each of the `wanted` functions that has a visible share of the cost.
    pub fn around(attribution: &'a Attribution<'a>, wanted: &[FunctionId]) -> Self {
        let weights: Vec<Cost> = attribution.costs().iter().map(|cost| cost.abs()).collect();
        let mut is_importing = imports::importing_nodes(attribution);
        let mut has_import_box = true;
        let importing =
            weights.iter().zip(&is_importing).filter(|(_, is_importing)| **is_importing);
        let of_imports: Cost = importing.map(|(weight, _)| weight).sum();
        if of_imports as f64 > MOST_FOLDED_IMPORTS * weights.iter().sum::<Cost>() as f64 {
            has_import_box = false;
            imports::show_modules(attribution, &mut is_importing);
        }
        let paths = imports::visible_paths(attribution, &is_importing, has_import_box, &weights);
        let mut candidates = Candidates::new(attribution, &paths);
        candidates.lead_with(wanted);
        let chosen = choose::choose(&candidates);
        Self { attribution, is_importing, has_import_box, candidates, chosen }
    }

    /// Gives up the least needed box, for a picture that is too large. False if only the own
    /// functions that are charged most are left.
    pub fn shrink(&mut self) -> bool {
        self.chosen.len() > self.candidates.leading.len().max(1) && self.chosen.pop().is_some()
    }

    /// The overview of the profile's own costs, with the totals and calls that its input states.
    pub fn overview(&self) -> Overview {
        let mut overview = self.measure();
        if let Some(graph) = self.attribution.stated() {
            overview.take_stated_figures(graph);
        }
        overview
    }

    /// The overview with every figure read off the stacks.
    fn measure(&self) -> Overview {
        let attribution = self.attribution;
        let costs = attribution.costs();
        let figure = |cost| attribution.figure(cost);
        let weighted = choose::tree_of(&self.candidates, &self.chosen);
        let by_weight = flows(&weighted);
        let mut pairs =
            Joins::choose(&by_weight, self.chosen.len() + 1, self.candidates.whole).pairs;
        let roots: Vec<usize> = pairs.iter().filter(|it| it.0 == ALL).map(|it| it.1).collect();
        // A lone root needs no box above it, unless much of the cost lies outside every box.
        let is_lone = roots.len() == 1 && weighted.costs[ALL] <= self.candidates.whole / 10;
        let first = usize::from(is_lone);
        pairs.retain(|&(from, _)| from >= first);

        let mut items = vec![ALL];
        items.extend(self.chosen.iter().map(|&number| self.candidates.list[number].item));
        let mut number_of = vec![None; attribution.symbols().function_count() + 2];
        for (number, &item) in items.iter().enumerate() {
            number_of[item] = Some(number);
        }
        let tree_with = |is_importing: &[bool]| {
            imports::visible_paths(attribution, is_importing, self.has_import_box, costs)
                .keeping(|item| number_of[item])
        };
        let tree = tree_with(&self.is_importing);
        let mut here = vec![0; items.len()];
        for (node, cost) in tree.nodes.iter().zip(&tree.costs) {
            here[node.item] += cost;
        }
        // A function's total includes its part in imports, as it does in every other view.
        let totals = tree_with(&vec![false; costs.len()]).totals(items.len());

        let mut self_costs = vec![0; items.len()];
        for (node, cost) in costs.iter().enumerate() {
            if let Some(number) = number_of[item_of(attribution.function(node))] {
                self_costs[number] += cost;
            }
        }

        let mut overview = Overview::default();
        for (number, &item) in items.iter().enumerate().skip(first) {
            let (part, total) = match function_of(item) {
                Some(function) => (Part::Function(function), figure(totals[number])),
                None if item == IMPORTS => (Part::Imports, figure(here[number])),
                None => (Part::All, attribution.total()),
            };
            overview.boxes.push(OverviewBox {
                part,
                total,
                self_cost: figure(self_costs[number]),
                here: figure(here[number]),
                charged: function_of(item).and_then(|function| attribution.charged(function)),
                calls: None,
                is_root: if is_lone { roots == [number] } else { number == ALL },
            });
        }
        let by_cost = flows(&tree);
        for (from, to) in pairs {
            let weight = by_weight[&(from, to)];
            overview.joins.push(Join {
                from: from - first,
                to: to - first,
                total: figure(by_cost.get(&(from, to)).map_or(0, |flow| flow.cost)),
                skips_frames: weight.direct < weight.cost - weight.direct,
            });
        }
        let imported = imports::costs_by_package(attribution, &self.is_importing, costs);
        overview.imported = imported.into_iter().map(figure).enumerate().collect();
        overview.imported.retain(|(_, figure)| self.has_import_box && figure.cost != 0);
        let packages = attribution.packages().all();
        overview
            .imported
            .sort_by_key(|&(package, it)| (Reverse(it.cost.abs()), &packages[package]));
        overview
    }
}

impl Overview {
    /// Replaces estimates by what a call graph states, and keeps the other figures within those.
    fn take_stated_figures(&mut self, graph: &CallGraph<'_>) {
        let within = |figure: &mut Figure, total: Figure| {
            if total.cost >= 0 {
                figure.cost = figure.cost.min(total.cost);
            }
        };
        for it in &mut self.boxes {
            if let Part::Function(function) = it.part
                && let Some(node) = graph.stated(function)
            {
                it.total = node.total;
                it.self_cost = node.self_figure();
                it.calls = node.calls;
                within(&mut it.here, it.total);
            }
        }
        for join in &mut self.joins {
            let [from, to] = [self.boxes[join.from], self.boxes[join.to]];
            within(&mut join.total, from.total);
            within(&mut join.total, to.total);
            // Where one call brings all of a function's cost, or about what the join was estimated
            // at, the join is that call.
            if let (Part::Function(caller), Part::Function(callee)) = (from.part, to.part)
                && graph.stated(caller).is_some()
                && let Some((_, call)) =
                    graph.callees(caller.index()).find(|it| it.0 == callee.index())
                && (call.total == to.total
                    || (!join.skips_frames && graph.bears_out(call.total, join.total)))
            {
                join.total = call.total;
            }
        }
    }
}

#[cfg(test)]
mod tests;
