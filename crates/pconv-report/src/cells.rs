//! Figures of a call graph as the cells of tables.

use pconv_model::{CallGraph, Cost, Event, Figure, Identity, with_separators};

use crate::document::{Cell, Column, Shorten};
use crate::words::idle_aside;

/// A text, or nothing if it is unknown.
pub fn optional_cell(text: Option<impl Into<String>>) -> Cell {
    text.map_or(Cell::Empty, Cell::text)
}

/// Whether a row's self cost and total are both exact.
pub(crate) fn exact_cell(self_cost: Figure, total: Figure) -> Cell {
    Cell::text((self_cost.exact && total.exact).to_string())
}

/// A cost in the event's unit. Whole units keep all 64 bits.
pub(crate) fn raw_cell(event: &Event, cost: Cost) -> Cell {
    if event.decimals == 0 { Cell::plain(cost) } else { Cell::plain(event.value(cost)) }
}

/// The facts that open a report on `shown` of `all` functions.
pub(crate) fn headline(
    graph: &CallGraph<'_>,
    shown: usize,
    all: usize,
    order: Option<&str>,
) -> Vec<(&'static str, String)> {
    let mut count = with_separators(shown as u64);
    if shown < all {
        count += &format!(" of {}", with_separators(all as u64));
    }
    if let Some(order) = order {
        count += &format!(", by {order}");
    }
    let mut facts = event_and_total(graph);
    facts.push(("Functions", count));
    facts
}

/// The facts that say what was measured, and how much of it there is.
pub(crate) fn event_and_total(graph: &CallGraph<'_>) -> Vec<(&'static str, String)> {
    let event = graph.event();
    let mut facts = vec![("Event", event.to_string()), ("Total", graph.total().show(event))];
    facts.extend(idle_fact(event));
    facts
}

/// The fact that idle time was set aside, if any was.
pub(crate) fn idle_fact(event: &Event) -> Option<(&'static str, String)> {
    (event.idle != 0).then(|| ("Idle", idle_aside(&event.show(event.idle))))
}

/// A cost, marked if it is an estimate.
pub(crate) fn cost_cell(event: &Event, figure: Figure) -> Cell {
    Cell::number(figure.show_short(event), event.value(figure.cost))
}

/// The same with its share of the profile total.
pub(crate) fn cost_cells(graph: &CallGraph<'_>, figure: Figure) -> [Cell; 2] {
    let percent = 100.0 * graph.share(figure.cost);
    let share = Cell::number(format!("{}{percent:.2}%", figure.mark()), percent);
    [cost_cell(graph.event(), figure), share]
}

/// A count with separators, or nothing if it is unknown.
pub(crate) fn count_cell(count: Option<u64>) -> Cell {
    count.map_or(Cell::Empty, |count| Cell::number(with_separators(count), count))
}

/// The columns `name`, `file`, `line` and `object` of a CSV.
pub(crate) fn identity_cells(function: Identity<'_>) -> [Cell; 4] {
    let Identity { name, file, line, object } = function;
    let line = line.map_or(Cell::Empty, Cell::plain);
    [Cell::text(name), optional_cell(file), line, optional_cell(object)]
}

pub(crate) fn name_and_place() -> [Column; 2] {
    [Column::function("Function"), Column::text("Place").shortened(Shorten::Start)]
}
