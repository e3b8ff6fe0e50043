//! A comparison as a call graph. A box has the colour of its function's own change and an arrow
//! that of all under it, so that the arrows lead to the cause.

use pconv_diff::{CallChange, Change, Comparison, Sides, Status};
use pconv_model::{CALLS, CallGraph, Cost, Pruned, Pruning};
use pconv_style::{
    Color, Measure, Style, StyledEdge, StyledGraph, StyledNode, Theme, palette, percent,
};

use super::outcome::Outcome;
use super::paint::{arrow, edge_color, legend};
use super::words;
use crate::words::count;

/// The colour of a caller whose total changed, as a part of what the same own change would get.
const CALLER_TINT: f64 = 0.06;
/// The colour of a call that did not change.
const QUIET_EDGE: Color = Color(0x9a, 0x9a, 0x9a);

/// Which changes a call graph shows, and how.
#[derive(Clone, Copy, Debug)]
pub struct Marking {
    /// Mark what grew.
    pub slower: bool,
    /// Mark what shrank.
    pub faster: bool,
    /// Colours stand for cost, as in an ordinary graph, and only labels show change.
    pub by_cost: bool,
}

impl Default for Marking {
    fn default() -> Self {
        Self { slower: true, faster: true, by_cost: false }
    }
}

impl Outcome<'_> {
    /// Prunes and paints `whole`, which is the graph of the comparison's union.
    pub fn styled_graph(
        &self,
        whole: &CallGraph<'_>,
        mut pruning: Pruning,
        style: &Style,
        marking: Marking,
    ) -> Result<(StyledGraph, Pruned), pconv_model::Error> {
        let comparison = &self.comparison;
        // The larger self costs add up to more than either side, to which thresholds refer.
        let total = comparison.total();
        let scale = whole.share(total.base.cost.max(total.new.cost)).clamp(0.0, 1.0);
        pruning.node_threshold *= scale;
        pruning.edge_threshold *= scale;
        let (graph, pruned) = whole.pruned(&pruning)?;

        let measures = vec![Measure::SelfCost];
        let mut style = Style { measures, show_samples: false, ..style.clone() };
        if !marking.by_cost {
            style.theme = Theme::default();
        }
        let mut styled = style.apply(&graph);
        Painter { comparison, marking, scale: comparison.color_scale() }.repaint(&mut styled);
        Ok((styled, pruned))
    }

    /// Gives such a graph the lines that say what it shows.
    pub fn add_caption(&self, graph: &mut StyledGraph, pruned: Pruned, marking: Marking) {
        let mut lines = self.opening();
        if marking.by_cost {
            lines.push("▲ grew, ▼ shrank".to_owned());
        } else {
            graph.legend = legend();
        }
        if pruned.nodes > 0 {
            lines.push(format!("Left out: {}", count(pruned.nodes, "function")));
        }
        graph.caption = lines;
    }
}

struct Painter<'a> {
    comparison: &'a Comparison<'a>,
    marking: Marking,
    /// The change that gets the strongest colour.
    scale: f64,
}

impl Painter<'_> {
    fn repaint(&self, styled: &mut StyledGraph) {
        let comparison = self.comparison;
        for edge in &mut styled.edges {
            if let [Some(caller), Some(callee)] =
                [edge.from, edge.to].map(|n| styled.nodes[n].function)
                && let Some(call) = comparison.call(caller.index(), callee.index())
            {
                self.edge(edge, call);
            }
        }
        for node in &mut styled.nodes {
            if let Some(function) = node.function {
                self.node(node, &comparison.changes()[function.index()]);
            }
        }
    }

    /// Whether a change in this direction is to be shown.
    fn marks(&self, delta: Cost) -> bool {
        let marking = self.marking;
        if delta >= 0 { marking.slower } else { marking.faster }
    }

    fn node(&self, node: &mut StyledNode, change: &Change<'_>) {
        let comparison = self.comparison;
        let Some(latest) = change.figures.new.or(change.figures.base) else { return };
        let event = comparison.event();
        let own = change.self_cost();
        let total = change.total();
        let is_marked = change.status != Status::Same
            && self.marks(if change.total_changed { total.delta() } else { own.delta() });
        let is_in_both = change.figures.base.is_some() && change.figures.new.is_some();
        let line = |name: &str, mark: &str, costs: Sides<Cost>, now: Cost, has_changed: bool| {
            if has_changed && is_marked && is_in_both {
                let arrow = arrow(costs.delta());
                let relative = words::relative(costs);
                format!("{name} {mark}{} {arrow} {relative}", words::from_to(event, costs))
            } else {
                format!("{name} {mark}{}", event.show_short(now))
            }
        };

        // The lines of figures that the style wrote are those of neither side.
        node.lines.truncate(node.lines.len() - 1 - usize::from(latest.calls.is_some()));
        if !is_in_both {
            let arrow = arrow(if change.status == Status::Added { 1 } else { -1 });
            let status = words::status(change.status);
            node.lines.push(if is_marked {
                format!("{arrow} {status}")
            } else {
                status.to_owned()
            });
        }
        let mark = if change.is_exact() { "" } else { "~" };
        if self.marking.by_cost {
            node.lines.push(format!("{mark}{}", self.shares(change, is_marked && is_in_both)));
        }
        node.lines.push(line("total", mark, total, latest.total.cost, change.total_changed));
        let counts_calls = event.name == CALLS;
        let name = if counts_calls { CALLS } else { "self" };
        node.lines.push(line(
            name,
            if change.is_self_exact() { "" } else { "~" },
            own,
            latest.self_cost,
            change.self_changed,
        ));
        let calls = change.figures.map(|side| side.and_then(|figures| figures.calls));
        node.lines.extend(calls_line(calls, is_marked).filter(|_| !counts_calls));

        if !self.marking.by_cost {
            let amount = |has_changed: bool, costs: Sides<Cost>| match has_changed && is_marked {
                true => (costs.delta() as f64 / self.scale).clamp(-1.0, 1.0),
                false => 0.0,
            };
            let own = amount(change.self_changed, own);
            let under = CALLER_TINT * amount(change.total_changed, total);
            node.color = palette::of_change(if own.abs() >= under.abs() { own } else { under });
            node.text_color = node.color.text_on();
        }
    }

    /// A function's total in percent of its side, as gprof2dot shows it.
    fn shares(&self, change: &Change<'_>, of_both: bool) -> String {
        let whole = self.comparison.total();
        let total = change.total();
        let share = |cost: Cost, whole: Cost| percent(cost as f64 / (whole as f64).abs().max(1.0));
        let (base, new) = (share(total.base, whole.base.cost), share(total.new, whole.new.cost));
        match change.figures.new {
            None => base,
            Some(_) if of_both && base != new => format!("{base} → {new}"),
            Some(_) => new,
        }
    }

    fn edge(&self, edge: &mut StyledEdge, call: &CallChange) {
        let comparison = self.comparison;
        let Some(latest) = call.figures.new.or(call.figures.base) else { return };
        let event = comparison.event();
        let total = call.total();
        // Noise is judged by function, so with repeated runs a call's own cost is not enough.
        let counts = call.figures.map(|side| side.map(|figures| figures.calls));
        let is_real = comparison.machine_slowdown().is_none()
            || comparison.changes()[call.callee].total_changed
            || counts.base != counts.new;
        let delta = total.delta();
        let is_marked = is_real && comparison.is_beyond_tolerance(delta) && self.marks(delta);
        let figure = match is_marked {
            true => words::signed(event, delta),
            false => event.show_short(latest.total.cost),
        };
        edge.lines = vec![format!("{}{figure}", latest.total.mark())];
        let calls = counts.map(Option::flatten);
        edge.lines.extend(calls_line(calls, is_marked).filter(|_| event.name != CALLS));
        if !self.marking.by_cost {
            edge.color = if is_marked { edge_color(delta as f64 / self.scale) } else { QUIET_EDGE };
            edge.text_color = edge.color.readable_on_white();
        }
    }
}

fn calls_line(calls: Sides<Option<u64>>, is_marked: bool) -> Option<String> {
    match (calls.base, calls.new) {
        (Some(base), Some(new)) if base != new && is_marked => Some(format!("{base}× → {new}×")),
        (base, new) => new.or(base).map(|calls| format!("{calls}×")),
    }
}
