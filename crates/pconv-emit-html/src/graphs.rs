//! Chooses the thresholds at which the call graph is laid out, within the page's budget.

use pconv_emit_svg::call_graph::{self, Effort};
use pconv_model::Pruning;
use pconv_style::StyledGraph;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::Error;
use crate::numbering::Numbering;

/// The node thresholds on offer, in percent. Edges get a fifth, as in the defaults.
const LADDER: [f64; 8] = [20.0, 10.0, 5.0, 2.0, 1.0, 0.5, 0.1, 0.0];
/// The most functions in a graph, unless the pruning says otherwise.
const MAX_NODES: usize = 500;
/// A graph is worth its room if the next finer one has this many times its functions.
const LEAST_GROWTH: f64 = 1.8;
/// Unless the user chose, the page opens the finest graph with at most this many functions.
const READABLE_NODES: usize = 45;

/// The most edges of a graph that was not asked for. Time and bytes both follow the edges.
#[derive(Clone, Copy)]
pub(crate) enum Budget {
    /// For the event that the page opens with, which also gets the graph that was asked for.
    Main = 700,
    Other = 120,
}

/// The pruning of the call graph.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    /// The graph that every page has. Others differ from it only in their thresholds.
    pub pruning: Pruning,
    /// The user chose it, so the page opens with it rather than with one that fits the window.
    pub is_chosen: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Graphs {
    /// From coarse to fine.
    pub(crate) graphs: Vec<Graph>,
    first_graph: usize,
    /// The functions that `--root` and the like let into a graph.
    allowed: Option<Vec<usize>>,
    max_nodes: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Graph {
    /// Its name in the address.
    id: String,
    /// In percent. The overview has none.
    threshold: Option<f64>,
    #[serde(skip)]
    pub(crate) svg: String,
    /// The function of the SVG's group `node0`, `node1`, …
    nodes: Vec<Option<usize>>,
    /// The nodes at the ends of `edge0`, `edge1`, …
    edges: Vec<(usize, usize)>,
}

pub(crate) fn graphs(
    thresholds: &Thresholds,
    budget: Budget,
    style: &(dyn Fn(&Pruning) -> Result<StyledGraph, Error> + Sync),
) -> Result<Graphs, Error> {
    let asked = &thresholds.pruning;
    let asked = Pruning { max_nodes: asked.max_nodes.or(Some(MAX_NODES)), ..asked.clone() };
    let mut levels: Vec<(f64, StyledGraph)> = Vec::new();
    for percent in LADDER {
        let (node_threshold, edge_threshold) = (percent, percent / 5.0);
        let graph = style(&Pruning { node_threshold, edge_threshold, ..asked.clone() })?;
        if graph.edges.len() > budget as usize && !levels.is_empty() {
            break;
        }
        levels.extend((!graph.nodes.is_empty()).then_some((percent, graph)));
    }
    let has_asked = matches!(budget, Budget::Main) || levels.is_empty();
    let is_asked = |percent: f64| has_asked && percent == asked.node_threshold;
    if has_asked {
        levels.retain(|&(percent, _)| !is_asked(percent));
        levels.push((asked.node_threshold, style(&asked)?));
    }

    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    levels.dedup_by(|(percent, coarser), (_, finer)| {
        let is_alike = coarser.nodes.len() as f64 * LEAST_GROWTH > finer.nodes.len() as f64;
        is_alike && !is_asked(*percent)
    });
    levels.reverse();
    let chosen = levels.iter().position(|level| thresholds.is_chosen && is_asked(level.0));
    let readable = levels.iter().rposition(|(percent, graph)| {
        graph.nodes.len() <= READABLE_NODES && *percent >= asked.node_threshold
    });

    // Most of these are never opened, and a full search for each would be a fifth of the page's time.
    let effort = |level: usize| if chosen == Some(level) { Effort::Full } else { Effort::Quick };
    let graphs = (levels.par_iter().enumerate())
        .map(|(level, (percent, graph))| draw(graph, Some(*percent), effort(level)));
    Ok(Graphs {
        graphs: graphs.collect::<Result<_, _>>()?,
        first_graph: chosen.or(readable).unwrap_or(0),
        allowed: allowed(&asked, style)?,
        max_nodes: asked.max_nodes.unwrap_or(MAX_NODES),
    })
}

/// The functions that `--root` and the like leave, whatever their cost. `None` with no such flag.
fn allowed(
    asked: &Pruning,
    style: &(dyn Fn(&Pruning) -> Result<StyledGraph, Error> + Sync),
) -> Result<Option<Vec<usize>>, Error> {
    if !asked.selects() {
        return Ok(None);
    }
    let pruning =
        Pruning { node_threshold: 0.0, edge_threshold: 0.0, max_nodes: None, ..asked.clone() };
    Ok(Some(
        style(&pruning)?.nodes.iter().filter_map(|node| Some(node.function?.index())).collect(),
    ))
}

impl Graphs {
    /// Puts the overview before the other graphs.
    pub(crate) fn add_overview(&mut self, overview: Graph) {
        self.graphs.insert(0, overview);
        self.first_graph += 1;
    }

    /// Replaces each function with its row in the page. A box whose function has none is still
    /// drawn, but cannot be selected.
    pub(crate) fn numbered(mut self, numbering: &Numbering) -> Self {
        for node in self.graphs.iter_mut().flat_map(|graph| &mut graph.nodes) {
            *node = node.and_then(|function| numbering.row(function));
        }
        if let Some(allowed) = &mut self.allowed {
            *allowed = allowed.iter().filter_map(|&function| numbering.row(function)).collect();
        }
        self
    }
}

/// Lays out an overview without its caption, which the page has in other places.
pub(crate) fn draw_overview(overview: StyledGraph) -> Result<Graph, Error> {
    draw(&StyledGraph { caption: Vec::new(), ..overview }, None, Effort::Full)
}

fn draw(graph: &StyledGraph, threshold: Option<f64>, effort: Effort) -> Result<Graph, Error> {
    Ok(Graph {
        id: threshold.map_or("overview".to_owned(), |percent| percent.to_string()),
        threshold,
        svg: call_graph::render(graph, effort)?,
        nodes: graph.nodes.iter().map(|node| node.function.map(|it| it.index())).collect(),
        edges: graph.edges.iter().map(|edge| (edge.from, edge.to)).collect(),
    })
}
