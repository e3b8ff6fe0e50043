//! The figures of the first screen.

use pconv_emit_svg::call_graph;
use pconv_model::{Attribution, CallGraph, Cost, HotPath};
use pconv_style::palette::{NEUTRAL, PackageColors};
use serde::Serialize;

use crate::Error;
use crate::data::Graph;
use crate::functions::packed;
use crate::graphs::draw;

const HOT_PATH_STEPS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    idle: Cost,
    /// The function and its charged cost.
    own: Vec<(usize, Cost)>,
    /// The package, its colour, its self cost and its total.
    packages: Vec<(usize, u32, Cost, Cost)>,
    /// The function, its total on the path, and whether frames are left out before it.
    hot_path: Vec<(usize, Cost, bool)>,
}

impl Summary {
    /// `colors` are those of the page, whose packages may be numbered otherwise.
    pub(crate) fn new(
        attribution: &Attribution<'_>,
        graph: &CallGraph<'_>,
        colors: &PackageColors<'_>,
    ) -> Result<Self, Error> {
        let mut own = Vec::new();
        if attribution.shows_own_code() {
            own.extend(attribution.own_functions().iter().map(|(id, it)| (id.index(), it.cost)));
        }
        let mut packages = Vec::new();
        for cost in attribution.package_costs() {
            let package = &attribution.packages().all()[cost.package];
            if let Some(index) = colors.packages().all().iter().position(|it| it == package) {
                let color = packed(colors.of_package(index).unwrap_or(NEUTRAL));
                packages.push((index, color, cost.self_cost.cost, cost.total.cost));
            }
        }
        let steps = HotPath::new(attribution, graph)?.steps(HOT_PATH_STEPS).into_iter();
        let hot_path =
            steps.map(|it| (it.node.function.index(), it.node.total.cost, it.skips)).collect();
        Ok(Self { idle: graph.event().idle, own, packages, hot_path })
    }
}

/// The same overview as in a picture, without the caption, which the page has in other places.
pub(crate) fn overview(attribution: &Attribution<'_>) -> Result<Graph, Error> {
    let mut graph = call_graph::overview(attribution, "")?;
    graph.caption.clear();
    draw(&graph, None)
}
