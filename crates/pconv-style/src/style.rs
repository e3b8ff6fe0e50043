//! Turns a call graph into a styled graph.

use pconv_model::{Call, CallGraph, Cost, Naming, Node, Unit, base_name, strip_signature};

use crate::figures::formatted;
use crate::names::wrap;
use crate::node_ids::{clashing, node_ids};
use crate::{
    Color, Measure, StyledEdge, StyledGraph, StyledNode, Theme, TimeFormat, describe, percent,
    printable, shorten,
};

/// The most characters of a name in a box. Graphviz fails on boxes some thousands wide.
const MAX_NAME_LENGTH: usize = 200;
const MAX_WRAPPED_LENGTH: usize = 600;
/// Stripping looks ahead for closing brackets, so its input is bounded too.
const MAX_STRIPPED_LENGTH: usize = 30_000;

/// The choices of look. The default is gprof2dot's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// Colours and sizes.
    pub theme: Theme,
    /// The figures under a name. If empty, the total and self percentages.
    pub measures: Vec<Measure>,
    /// How [`Measure::Total`] and [`Measure::SelfCost`] are printed.
    pub time_format: Option<TimeFormat>,
    /// Put the cost, with its unit, beside each percentage.
    pub absolute: bool,
    /// Add a line with the self cost in samples or ticks.
    pub show_samples: bool,
    /// Drop parameters and template arguments from names.
    pub strip: bool,
    /// Break long names into lines.
    pub wrap: bool,
    /// Colour boxes by self cost, relative to the largest, rather than by total.
    pub color_by_self: bool,
    /// Callers stand left of their callees.
    pub left_to_right: bool,
}

impl Style {
    /// The graph in this style, with no caption.
    pub fn apply(&self, graph: &CallGraph<'_>) -> StyledGraph {
        let labels: Vec<_> = graph.nodes().map(|n| graph.profile().label(n.function)).collect();
        let mut is_ambiguous = vec![false; labels.len()];
        clashing(&labels).into_iter().for_each(|node| is_ambiguous[node] = true);
        let largest_self = graph.nodes().map(|node| node.self_cost.abs()).max().unwrap_or(0);

        let mut ids: Vec<(String, usize)> = node_ids(graph).into_iter().zip(0..).collect();
        ids.sort();
        let mut position = vec![0; ids.len()];
        let mut nodes = Vec::with_capacity(ids.len());
        for (id, index) in ids {
            position[index] = nodes.len();
            let node = graph.node(index);
            let weight = weight(graph, node.total.cost);
            let own = node.self_cost.abs() as f64 / largest_self.max(1) as f64;
            let heat = if self.color_by_self { own } else { weight };
            let color = self.theme.color(heat);
            let filled = self.theme.is_filled();
            let mut lines = place_lines(graph, index, &labels[index], is_ambiguous[index]);
            lines.extend(self.name_lines(&labels[index]));
            lines.extend(self.figure_lines(graph, node));
            nodes.push(StyledNode {
                id,
                function: Some(node.function),
                has_heading: false,
                border: None,
                lines: lines.iter().map(|line| printable(line).into_owned()).collect(),
                tooltip: describe(graph.identity(index)),
                color,
                filled,
                text_color: if filled { color.text_on() } else { Color::BLACK },
                font_size: self.theme.font_size(heat),
                weight,
                root: node.root,
            });
        }

        let edge = |(from, to, call): (usize, usize, &Call)| {
            self.edge(graph, (position[from], position[to]), call)
        };
        let mut edges: Vec<StyledEdge> = graph.calls().map(edge).collect();
        edges.sort_by_key(|edge| (edge.from, edge.to));
        StyledGraph { nodes, edges, left_to_right: self.left_to_right, ..StyledGraph::default() }
    }

    fn name_lines(&self, label: &str) -> Vec<String> {
        let stripped = self.strip.then(|| strip_signature(&shorten(label, MAX_STRIPPED_LENGTH)));
        let name = stripped.as_deref().unwrap_or(label);
        let lines =
            if self.wrap { wrap(&shorten(name, MAX_WRAPPED_LENGTH)) } else { vec![name.into()] };
        lines.iter().map(|line| shorten(line, MAX_NAME_LENGTH).into_owned()).collect()
    }

    fn figure_lines(&self, graph: &CallGraph<'_>, node: &Node) -> Vec<String> {
        let default = [Measure::TotalPercentage, Measure::SelfPercentage];
        let measures = if self.measures.is_empty() { &default } else { &self.measures[..] };
        let event = graph.event();
        let (mark, self_mark) = (node.total.mark(), node.self_figure().mark());
        let absolute = |cost| formatted(event, cost, self.time_format.as_ref());
        let line = |measure: &Measure| match measure {
            Measure::Total => format!("{mark}{}", absolute(node.total.cost)),
            Measure::TotalPercentage => format!("{mark}{}", self.share(graph, node.total.cost)),
            Measure::SelfCost => format!("({self_mark}{})", absolute(node.self_cost)),
            Measure::SelfPercentage => {
                format!("({self_mark}{})", self.share(graph, node.self_cost))
            }
        };
        let has_samples = self.show_samples && event.unit != Unit::SECONDS;
        (measures.iter().map(line))
            .chain(has_samples.then(|| node.self_figure().show(event)))
            .chain(node.calls.map(times))
            .collect()
    }

    fn edge(&self, graph: &CallGraph<'_>, (from, to): (usize, usize), call: &Call) -> StyledEdge {
        let weight = weight(graph, call.total.cost);
        let color = self.theme.color(weight);
        let share = format!("{}{}", call.total.mark(), self.share(graph, call.total.cost));
        StyledEdge {
            from,
            to,
            lines: [share].into_iter().chain(call.calls.map(times)).collect(),
            color,
            text_color: color.readable_on_white(),
            font_size: self.theme.font_size(weight),
            pen_width: self.theme.pen_width(weight),
            dashed: false,
            arrow_size: self.theme.arrow_size(weight),
            weight,
        }
    }

    fn share(&self, graph: &CallGraph<'_>, cost: Cost) -> String {
        let share = percent(graph.share(cost));
        if self.absolute {
            format!("{share} · {}", printable(&graph.event().show(cost)))
        } else {
            share
        }
    }
}

fn weight(graph: &CallGraph<'_>, cost: Cost) -> f64 {
    graph.share(cost).abs().min(1.0)
}

fn times(calls: u64) -> String {
    format!("{calls}×")
}

/// The lines above a name: its object, and its file where the name alone says too little.
fn place_lines(graph: &CallGraph<'_>, node: usize, label: &str, ambiguous: bool) -> Vec<String> {
    let identity = graph.identity(node);
    let is_sampled_script = graph.profile().header().traits.naming == Naming::WithPlace;
    let adds_something = ambiguous || is_sampled_script || identity.line.is_some();
    let file = identity.file.filter(|file| label == identity.name && !file.ends_with(label));
    let file = file.filter(|_| adds_something);
    let file = file.map(|file| match identity.line {
        Some(line) => format!("{}:{line}", base_name(file)),
        None => base_name(file).to_owned(),
    });
    let object = identity.object.map(|object| base_name(object).to_owned());
    let places = object.into_iter().chain(file).filter(|place| place != label);
    places.map(|place| shorten(&place, MAX_NAME_LENGTH).into_owned()).collect()
}
