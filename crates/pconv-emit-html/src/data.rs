//! The explorer's data, in columns to keep it small. `page/types.js` describes each field.

use std::collections::BTreeMap;

use pconv_diff::Sides;
use pconv_model::{CallGraph, Cost, Event, Figure, Weight};
use pconv_style::{Color, printable};
use serde::Serialize;

use crate::functions::{Functions, packed};
use crate::samples::SampleTable;
use crate::sources::Sources;
use crate::summary::Summary;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Data {
    pub(crate) title: String,
    pub(crate) facts: Vec<String>,
    pub(crate) paths: Vec<String>,
    pub(crate) functions: Functions,
    pub(crate) package_names: Vec<(String, &'static str)>,
    pub(crate) roots: Vec<usize>,
    pub(crate) calls: Calls,
    pub(crate) measures: Vec<Measure>,
    pub(crate) first_measure: usize,
    pub(crate) sources: Sources,
    pub(crate) samples: Option<SampleTable>,
    pub(crate) own: Option<Box<Data>>,
}

#[derive(Default, Serialize)]
pub(crate) struct Calls {
    caller: Vec<usize>,
    callee: Vec<usize>,
    count: Vec<Option<u64>>,
}

impl FromIterator<(usize, usize, Option<u64>)> for Calls {
    fn from_iter<I: IntoIterator<Item = (usize, usize, Option<u64>)>>(calls: I) -> Self {
        let (caller, callee, count) = calls.into_iter().collect();
        Self { caller, callee, count }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Measure {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) scale: Scale,
    pub(crate) headline: String,
    pub(crate) summary: Option<Summary>,
    pub(crate) whole: f64,
    #[serde(rename = "self")]
    pub(crate) self_costs: Vec<Option<Cost>>,
    pub(crate) totals: Totals,
    pub(crate) call_totals: Totals,
    #[serde(flatten)]
    pub(crate) lines: Lines,
    #[serde(flatten)]
    pub(crate) graphs: Graphs,
    #[serde(flatten)]
    pub(crate) stacks: StackTrees,
    pub(crate) packages: Tree,
    pub(crate) change: Option<Change>,
}

/// The functions that are entered from outside the profile.
pub(crate) fn roots(graph: &CallGraph<'_>) -> Vec<usize> {
    graph.nodes().filter(|node| node.root).map(|node| node.function.index()).collect()
}

/// What 100% stands for, given the function that turns costs into shares.
pub(crate) fn whole(share_of: impl Fn(Cost) -> f64) -> f64 {
    Some(share_of(1)).filter(|&share| share != 0.0).map_or(0.0, |share| share.recip().round())
}

#[derive(Default, Serialize)]
pub(crate) struct Totals {
    cost: Vec<Option<Cost>>,
    /// 1 for an estimate. Empty if there is none.
    estimated: Vec<u8>,
}

impl FromIterator<Option<Figure>> for Totals {
    fn from_iter<I: IntoIterator<Item = Option<Figure>>>(totals: I) -> Self {
        let parts = |total: Option<Figure>| {
            (total.map(|it| it.cost), u8::from(total.is_some_and(|it| !it.exact)))
        };
        let (cost, estimated): (_, Vec<u8>) = totals.into_iter().map(parts).unzip();
        Self { cost, estimated: if estimated.contains(&1) { estimated } else { Vec::new() } }
    }
}

#[derive(Serialize)]
pub(crate) struct Scale {
    divisor: Cost,
    factor: u64,
    sizes: &'static [(u64, &'static str)],
    zero: String,
}

impl Scale {
    pub(crate) fn of(event: &Event) -> Self {
        let (factor, sizes) = event.unit.sizes();
        Self { divisor: event.costs_per_unit(), factor, sizes, zero: event.show_short(0) }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Lines {
    pub(crate) lines: BTreeMap<usize, Vec<Line>>,
    pub(crate) lines_left_out: Vec<usize>,
}

/// File, line, self cost, total, and 1 if that is an estimate.
pub(crate) type Line = (Option<usize>, u32, Cost, Cost, u8);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Change {
    pub(crate) base_self: Vec<Option<Cost>>,
    pub(crate) base_totals: Totals,
    pub(crate) base_calls: Vec<Option<u64>>,
    #[serde(rename = "self")]
    pub(crate) self_costs: Vec<Cost>,
    pub(crate) totals: Totals,
    pub(crate) ratio: Vec<Option<f64>>,
    pub(crate) call_totals: Totals,
    pub(crate) status: Vec<&'static str>,
    pub(crate) causes: Vec<usize>,
    pub(crate) trend: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Graphs {
    pub(crate) graphs: Vec<Graph>,
    pub(crate) first_graph: usize,
    pub(crate) allowed: Option<Vec<usize>>,
    pub(crate) max_nodes: usize,
}

#[derive(Serialize)]
pub(crate) struct Graph {
    pub(crate) id: String,
    pub(crate) threshold: Option<f64>,
    #[serde(skip)]
    pub(crate) svg: String,
    pub(crate) nodes: Vec<Option<usize>>,
    pub(crate) edges: Vec<(usize, usize)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StackTrees {
    pub(crate) estimated_paths: bool,
    pub(crate) top_down: Tree,
    pub(crate) bottom_up: Tree,
}

#[derive(Default, Serialize)]
pub(crate) struct Tree {
    depth: Vec<usize>,
    item: Vec<i64>,
    groups: Vec<String>,
    pub(crate) weights: Weights,
    base: Option<Weights>,
    change: Option<Vec<Cost>>,
    color: Option<Vec<u32>>,
    pub(crate) thinned: bool,
}

/// What a node of a tree stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Item<'a> {
    Function(usize),
    Group(&'a str),
}

impl Tree {
    /// Adds the next node in preorder, without its weight.
    pub(crate) fn push_node(&mut self, depth: usize, item: Item<'_>) {
        self.depth.push(depth);
        self.item.push(match item {
            Item::Function(index) => index as i64,
            Item::Group(name) => {
                self.groups.push(printable(name).into_owned());
                -(self.groups.len() as i64)
            }
        });
    }

    /// Adds the weights and the colour of the next node of a comparison.
    pub(crate) fn push_change(&mut self, weights: Sides<Weight>, color: Color) {
        self.weights.push(weights.new);
        self.base.get_or_insert_default().push(weights.base);
        self.change.get_or_insert_default().push(weights.map(|it| it.cost).delta());
        self.color.get_or_insert_default().push(packed(color));
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Weights {
    cost: Vec<Cost>,
    /// `None` while it equals `cost`.
    size: Option<Vec<Cost>>,
}

impl Weights {
    pub(crate) fn push(&mut self, Weight { cost, size }: Weight) {
        if size != cost || self.size.is_some() {
            self.size.get_or_insert_with(|| self.cost.clone()).push(size);
        }
        self.cost.push(cost);
    }
}
