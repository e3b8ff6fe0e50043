//! Figures of a call graph as the cells of tables.

use pconv_model::{CallGraph, Cost, Event, Figure, Identity, with_separators};

use crate::document::Cell;

pub(crate) fn optional_cell(text: Option<impl Into<String>>) -> Cell {
    text.map_or(Cell::Empty, Cell::text)
}

pub(crate) fn exact_cell(figure: Figure) -> Cell {
    Cell::text(figure.exact.to_string())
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
) -> [(&'static str, String); 3] {
    let mut count = with_separators(shown as u64);
    if shown < all {
        count += &format!(" of {}", with_separators(all as u64));
    }
    if let Some(order) = order {
        count += &format!(", by {order}");
    }
    let (event, total) = (graph.event(), graph.total());
    let total = format!("{}{}", total.mark(), event.show(total.cost));
    [("Event", event.to_string()), ("Total", total), ("Functions", count)]
}

/// A cost and its share of the profile total, both marked if it is an estimate.
pub(crate) fn cost_cells(graph: &CallGraph<'_>, figure: Figure) -> [Cell; 2] {
    let (mark, cost) = (figure.mark(), figure.cost);
    let percent = 100.0 * graph.share(cost);
    [
        Cell::number(
            format!("{mark}{}", graph.event().show_short(cost)),
            graph.event().value(cost),
        ),
        Cell::number(format!("{mark}{percent:.2}%"), percent),
    ]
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
