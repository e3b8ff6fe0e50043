//! A listing for people, in the event's own unit and with percentages.

use pconv_model::{Identity, base_name, plain_name};

use super::listing::{Listing, Side};
use super::row::Row;
use crate::cells::{cost_cells, count_cell, headline, optional_cell};
use crate::document::{Cell, Column, Report, Shorten, Table};

impl Listing<'_> {
    /// The function table, and then a table for each of `sides`.
    pub(crate) fn report(&self, title: &str, sides: &[Side]) -> Report {
        let mut report = Report::new(title);
        let (shown, all, order) =
            (self.rows.len(), self.graph.nodes().len(), self.order.caption(false));
        report.facts(headline(self.graph, shown, all, order.as_deref()));
        if self.rows.is_empty() {
            return report;
        }
        let mut functions = self.table(["Self", "Self %", "Total", "Total %"]);
        for row in &self.rows {
            let own = cost_cells(self.graph, row.self_figure());
            functions.push(own.into_iter().chain(self.cells(row, "")));
        }
        report.table(functions);
        for &side in sides {
            let mut calls = self.table(["Total", "Total %"]);
            let indent = format!("  {} ", side.arrow());
            for row in &self.rows {
                calls.push(self.cells(row, ""));
                self.neighbours(row, side)
                    .iter()
                    .for_each(|end| calls.push(self.cells(end, &indent)));
            }
            report.heading(format!("{side:?}")).table(calls);
        }
        report
    }

    fn table<const N: usize>(&self, figures: [&str; N]) -> Table {
        let calls = self.has_calls.then_some("Calls");
        let place = self.has_places.then(|| Column::text("Where").shortened(Shorten::Start));
        let figures = figures.into_iter().chain(calls).map(Column::number);
        Table::new(figures.chain([Column::function("Function")]).chain(place))
    }

    /// From the total on.
    fn cells(&self, row: &Row<'_>, indent: &str) -> Vec<Cell> {
        let mut cells = Vec::from(cost_cells(self.graph, row.total));
        cells.extend(self.has_calls.then(|| count_cell(row.calls)));
        cells.push(Cell::text(format!("{indent}{}", plain_name(row.function.name))));
        cells.extend(self.has_places.then(|| optional_cell(place(row.function))));
        cells
    }
}

/// Where a function is from: its file and line, else its object.
fn place(function: Identity<'_>) -> Option<String> {
    match (function.real_file(), function.line, function.real_object()) {
        (Some(file), Some(line @ 1..), _) => Some(format!("{file}:{line}")),
        (Some(file), ..) => Some(file.to_owned()),
        (None, _, object) => object.map(|object| base_name(object).to_owned()),
    }
}
