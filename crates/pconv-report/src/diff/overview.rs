//! A large comparison as an overview, whose boxes are chosen by change and not by cost.

use pconv_diff::{Cause, Comparison, Counting, Sides};
use pconv_emit_svg::call_graph::fit;
use pconv_model::{
    CALLS, Cost, Figure, Figures, FunctionId, Join, Outline, Overview, OverviewBox, Part,
    with_separators,
};
use pconv_style::palette;
use pconv_style::{Color, OverviewStyle, StyledEdge, StyledGraph};

use super::outcome::Outcome;
use super::paint::{arrow, edge_color, legend};
use super::words;

const KEY: &str = "Boxes: total before and after, and the change that stays here. Dashed: frames \
                   skipped. ~: an estimate.";
/// How far along the colour scale the box is in which most change stays, if it is no cause.
const STAYING_TINT: f64 = 0.25;
/// The same for a box that only passes the change on.
const PASSING_TINT: f64 = 0.02;
/// Less than this part of the largest change is not worth a line of its own.
const LEAST_SHOWN: f64 = 0.02;

/// Why an overview could not be made.
#[derive(Debug, thiserror::Error)]
pub enum OverviewError {
    /// The stacks could not be estimated.
    #[error(transparent)]
    Stacks(#[from] pconv_diff::Error),
    /// The graph could not be laid out.
    #[error(transparent)]
    Layout(#[from] pconv_emit_svg::call_graph::Error),
}

impl Outcome<'_> {
    /// The overview of what changed, cut down to what fits a screen.
    pub fn overview(&self) -> Result<StyledGraph, OverviewError> {
        let comparison = &self.comparison;
        let mut change = comparison.change_stacks(Counting::Real)?;
        let has_only_moved = !change.has_cost(0);
        if has_only_moved {
            change = comparison.change_stacks(Counting::Moved)?;
        }
        let figures = Figures::new(&change, 0);
        let attribution = figures.attribution().map_err(pconv_diff::Error::from)?;
        let painter = Painter {
            comparison,
            causes: &self.causes,
            style: OverviewStyle::new(&attribution, ""),
        };
        let mut caption = self.opening();
        if !change.has_cost(0) {
            caption.push("No function changed by more than the noise.".to_owned());
        } else if has_only_moved {
            caption.push(format!("Cost only moved between functions. {KEY}"));
        } else {
            caption.push(KEY.to_owned());
        }
        // A source may only pass its change on to the callees that it now calls more often.
        let sources: Vec<_> =
            self.causes.iter().map(|it| FunctionId::from_index(it.source)).collect();
        let mut outline = Outline::around(&attribution, &sources);
        Ok(fit(&mut outline, |outline| StyledGraph {
            caption: caption.clone(),
            legend: legend(),
            ..painter.paint(outline)
        })?)
    }
}

struct Painter<'a> {
    comparison: &'a Comparison<'a>,
    causes: &'a [Cause],
    style: OverviewStyle<'a>,
}

impl Painter<'_> {
    fn paint(&self, outline: &Outline<'_>) -> StyledGraph {
        let mut overview = outline.overview();
        // Its shares would be of the change, and read as shares of the run.
        overview.imported.clear();
        let size = |figure: Figure| (figure.cost as f64).abs();
        let most_here = overview.boxes.iter().map(|it| size(it.here)).fold(1.0, f64::max);
        let most = overview.boxes.iter().map(|it| size(it.total)).fold(most_here, f64::max);

        let mut graph = self.style.apply(&overview);
        for (node, it) in graph.nodes.iter_mut().zip(&overview.boxes) {
            node.lines = self.lines(it, &overview, most);
            // The causes stand out, since they are where the reader can act.
            let amount = match self.cause_in(it) {
                Some((_, cause)) => cause.change.cost as f64 / size(self.causes[0].change),
                None => {
                    let staying = STAYING_TINT * it.here.cost as f64 / most_here;
                    let passing = PASSING_TINT * it.total.cost as f64 / most;
                    if staying.abs() >= passing.abs() { staying } else { passing }
                }
            };
            node.color = palette::of_change(amount);
            node.border = Some(node.color.mixed(Color::BLACK, 0.25));
            node.text_color = node.color.text_on();
            node.weight = size(it.total) / most;
        }
        for (edge, join) in graph.edges.iter_mut().zip(&overview.joins) {
            self.paint_arrow(edge, self.change_along(join, &overview), most);
        }
        graph
    }

    /// The cause that a box stands for, with its number.
    fn cause_in(&self, it: &OverviewBox) -> Option<(usize, &Cause)> {
        let Part::Function(function) = it.part else { return None };
        (1..).zip(self.causes).find(|(_, cause)| cause.source == function.index())
    }

    fn lines(&self, it: &OverviewBox, overview: &Overview, most: f64) -> Vec<String> {
        let event = self.comparison.event();
        let mut lines = self.style.heading(it.part, overview).to_vec();
        lines.retain(|line| !line.is_empty());
        let (totals, mark, calls) = match it.part {
            Part::Function(function) => {
                let change = &self.comparison.changes()[function.index()];
                (Some(change.total()), if change.is_exact() { "" } else { "~" }, change.calls())
            }
            Part::All => (Some(self.comparison.total().map(|total| total.cost)), "", None),
            Part::Imports => (None, "", None),
        };
        lines.extend(totals.map(|totals| format!("{mark}{}", words::from_to(event, totals))));
        if let Some(calls) = calls.filter(|calls| calls.delta() != 0 && event.name != CALLS) {
            let Sides { base, new } = calls.map(with_separators);
            lines.push(format!("{base} → {new} calls"));
        }
        // Where all of a box's change stays in it, that is no more than its recorded totals say.
        let mut here = it.here;
        if let Some(delta) = totals.map(Sides::delta)
            && here.cost == it.total.cost
            && here.cost.signum() == delta.signum()
        {
            here.cost = here.cost.signum() * here.cost.abs().min(delta.abs());
        }
        if let Some((number, cause)) = self.cause_in(it) {
            let change = self.signed(cause.change);
            lines.push(format!("{} cause {number}: {change}", arrow(cause.change.cost)));
        } else if (here.cost as f64).abs() >= LEAST_SHOWN * most {
            let size = event.show_short(here.cost.saturating_abs());
            lines.push(format!("{} {}{size} here", arrow(here.cost), here.mark()));
        }
        lines
    }

    /// The change of a join: as recorded for a direct call, and otherwise within that of its end.
    fn change_along(&self, join: &Join, overview: &Overview) -> Figure {
        let Part::Function(callee) = overview.boxes[join.to].part else { return join.total };
        let callee = callee.index();
        let change = &self.comparison.changes()[callee];
        let is_only_way_in = overview.joins.iter().filter(|it| it.to == join.to).count() == 1;
        let call = match overview.boxes[join.from].part {
            Part::Function(caller) if !join.skips_frames => {
                self.comparison.call(caller.index(), callee)
            }
            _ => None,
        };
        let delta = change.total().delta();
        match call {
            Some(call) => Figure { cost: call.total().delta(), exact: change.is_exact() },
            None if is_only_way_in
                && is_most_of(join.total.cost, overview.boxes[join.to].total) =>
            {
                Figure { cost: delta, ..join.total }
            }
            None => join.total,
        }
    }

    fn paint_arrow(&self, edge: &mut StyledEdge, change: Figure, most: f64) {
        let amount = (change.cost as f64 / most).clamp(-1.0, 1.0);
        edge.lines = vec![self.signed(change)];
        edge.color = edge_color(amount);
        edge.text_color = edge.color.readable_on_white();
        edge.weight = amount.abs();
        edge.pen_width = 0.9 + 3.6 * amount.abs();
    }

    fn signed(&self, change: Figure) -> String {
        format!("{}{}", change.mark(), words::signed(self.comparison.event(), change.cost))
    }
}

fn is_most_of(part: Cost, whole: Figure) -> bool {
    part as f64 / whole.cost as f64 >= 0.95
}
