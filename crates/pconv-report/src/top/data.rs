//! A listing for programs: CSV and JSON, with the field names of `-t json`.

use std::collections::HashSet;

use pconv_model::{Cost, Event};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use super::listing::{Listing, Side};
use super::row::Row;
use crate::cells::{exact_cell, identity_cells, raw_cell};
use crate::document::{Cell, Column, Table};
use crate::json::{Functions, Head, Name};

impl Listing<'_> {
    /// The columns of the table of functions, and a row for each function.
    pub(crate) fn function_rows(&self) -> (Vec<Column>, impl Iterator<Item = Vec<Cell>>) {
        let headings = "name,file,line,object,self,total,exact,calls,primitive_calls,\
                        self_percent,total_percent,unit";
        let cells = |row: &Row<'_>| {
            let percent = |cost: Cost| Cell::plain(100.0 * self.graph.share(cost));
            let shares = [percent(row.self_figure().cost), percent(row.total.cost)];
            let cells = identity_cells(row.function).into_iter().chain(self.figure_cells(row));
            cells.chain(shares).chain([self.unit_cell()]).collect()
        };
        (headings.split(',').map(Column::text).collect(), self.rows.iter().map(cells))
    }

    /// One row for each call that the functions have on any of `sides`.
    pub(crate) fn calls_table(&self, sides: &[Side]) -> Table {
        let headings = "caller,caller_file,caller_line,caller_object,\
                        callee,callee_file,callee_line,callee_object,\
                        self,total,exact,calls,primitive_calls,unit";
        let mut table = Table::new(headings.split(',').map(Column::text));
        let mut listed = HashSet::new();
        for (row, &side) in self.rows.iter().flat_map(|row| sides.iter().map(move |s| (row, s))) {
            for end in &self.neighbours(row, side) {
                let [caller, callee] = if side == Side::Callers { [end, row] } else { [row, end] };
                if listed.insert((caller.node, callee.node)) {
                    let ends = [caller, callee].map(|end| identity_cells(end.function));
                    let cells = ends.into_iter().flatten().chain(self.figure_cells(end));
                    table.push(cells.chain([self.unit_cell()]));
                }
            }
        }
        table
    }

    fn figure_cells(&self, row: &Row<'_>) -> [Cell; 5] {
        let event = self.graph.event();
        [
            row.self_cost.map_or(Cell::Empty, |it| raw_cell(event, it.cost)),
            raw_cell(event, row.total.cost),
            exact_cell(row.self_figure(), row.total),
            row.calls.map_or(Cell::Empty, Cell::plain),
            row.primitive_calls.map_or(Cell::Empty, Cell::plain),
        ]
    }

    fn unit_cell(&self) -> Cell {
        Cell::text(self.graph.event().unit.to_string())
    }

    /// The functions, each with its callers and callees.
    pub(crate) fn json(&self) -> impl Serialize {
        let event = self.graph.event();
        let function = |row| {
            let ends = |side| {
                self.neighbours(row, side).iter().map(|end| RowJson::new(end, event)).collect()
            };
            let (callers, callees) = (ends(Side::Callers), ends(Side::Callees));
            FunctionJson { row: RowJson::new(row, event), callers, callees }
        };
        let functions = self.rows.iter().map(function).collect();
        Functions { head: Head::of(self.graph), functions }
    }
}

#[derive(Serialize)]
struct FunctionJson<'p> {
    #[serde(flatten)]
    row: RowJson<'p>,
    callers: Vec<RowJson<'p>>,
    callees: Vec<RowJson<'p>>,
}

#[derive(Serialize)]
struct RowJson<'p> {
    #[serde(flatten)]
    name: Name<'p>,
    #[serde(rename = "self")]
    self_cost: Option<Number>,
    total: Number,
    exact: bool,
    calls: Option<u64>,
    primitive_calls: Option<u64>,
}

impl<'p> RowJson<'p> {
    fn new(row: &Row<'p>, event: &Event) -> Self {
        Self {
            name: row.function.into(),
            self_cost: row.self_cost.map(|it| number(event, it.cost)),
            total: number(event, row.total.cost),
            exact: row.self_figure().exact && row.total.exact,
            calls: row.calls,
            primitive_calls: row.primitive_calls,
        }
    }
}
