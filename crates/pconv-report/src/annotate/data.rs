//! Annotated source for programs: the lines that have costs, as CSV and JSON.

use pconv_model::LineCost;
use serde::Serialize;

use super::annotation::Annotation;
use crate::cells::{exact_cell, optional_cell, raw_cell};
use crate::document::{Cell, Column, Table};
use crate::json::{Costs, Functions, Head, Name};

#[derive(Serialize)]
struct FunctionJson<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(flatten)]
    costs: Costs,
    lines: Vec<LineJson<'a>>,
}

#[derive(Serialize)]
struct LineJson<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(flatten)]
    costs: Costs,
    calls: Option<u64>,
    source: Option<&'a str>,
}

impl<'p> Annotation<'p> {
    pub(super) fn lines_table(&self) -> Table {
        let headings =
            ["name", "file", "line", "self", "total", "exact", "calls", "unit", "source"];
        let mut table = Table::new(headings.map(Column::text));
        let event = self.graph.event();
        for &node in &self.nodes {
            for cost in self.lines(node) {
                table.push([
                    Cell::text(self.graph.identity(node).name),
                    optional_cell(cost.file),
                    cost.line.map_or(Cell::Empty, Cell::plain),
                    raw_cell(event, cost.self_cost.cost),
                    raw_cell(event, cost.total.cost),
                    exact_cell(cost.self_cost, cost.total),
                    cost.calls.map_or(Cell::Empty, Cell::plain),
                    Cell::text(event.unit.to_string()),
                    optional_cell(self.text(cost.file, cost.line).map(str::trim)),
                ]);
            }
        }
        table
    }

    pub(super) fn json(&self) -> impl Serialize {
        let event = self.graph.event();
        let line_json = |cost: &LineCost<'p>| LineJson {
            file: cost.file,
            line: cost.line,
            costs: Costs::new(event, cost.self_cost, cost.total),
            calls: cost.calls,
            source: self.text(cost.file, cost.line),
        };
        let function_json = |&node: &usize| {
            let figures = self.graph.node(node);
            FunctionJson {
                name: self.graph.identity(node).into(),
                costs: Costs::new(event, figures.self_figure(), figures.total),
                lines: self.lines(node).iter().map(line_json).collect(),
            }
        };
        let functions = self.nodes.iter().map(function_json).collect();
        Functions { head: Head::of(self.graph), functions }
    }
}
