//! Annotated source for programs: the lines that have costs, as CSV and JSON.

use pconv_model::LineCost;
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use super::annotation::Annotation;
use crate::cells::{exact_cell, optional_cell, raw_cell};
use crate::document::{Cell, Column, Table};
use crate::json::{Functions, Name};

#[derive(Serialize)]
struct FunctionJson<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(rename = "self")]
    self_cost: Number,
    total: Number,
    exact: bool,
    lines: Vec<LineJson<'a>>,
}

#[derive(Serialize)]
struct LineJson<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(rename = "self")]
    self_cost: Number,
    total: Number,
    exact: bool,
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
                    raw_cell(event, cost.self_cost),
                    raw_cell(event, cost.total.cost),
                    exact_cell(cost.total),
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
            self_cost: number(event, cost.self_cost),
            total: number(event, cost.total.cost),
            exact: cost.total.exact,
            calls: cost.calls,
            source: self.text(cost.file, cost.line),
        };
        let function_json = |&node: &usize| {
            let figures = self.graph.node(node);
            FunctionJson {
                name: self.graph.identity(node).into(),
                self_cost: number(event, figures.self_cost),
                total: number(event, figures.total.cost),
                exact: figures.total.exact,
                lines: self.lines(node).iter().map(line_json).collect(),
            }
        };
        Functions::new(&self.graph, self.nodes.iter().map(function_json).collect())
    }
}
