//! Annotated source for programs: the lines that have costs, as CSV and JSON.

use pconv_model::LineCost;
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use super::annotation::Annotation;
use crate::cells::{exact_cell, optional_cell, raw_cell};
use crate::document::{Cell, Column, Table};
use crate::json::{Costs, Functions, Head, HottestLine, Name};

#[derive(Serialize)]
struct FunctionJson<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(flatten)]
    costs: Costs,
    charged: Option<Number>,
    hot_line: Option<HottestLine<'a>>,
    lines: Vec<LineJson<'a>>,
}

#[derive(Serialize)]
struct LineJson<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(rename = "self")]
    self_cost: Number,
    total: Option<Number>,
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
            let has_totals = self.has_totals(node);
            for cost in self.lines(node) {
                let has_total = has_totals || cost.line.is_none();
                table.push([
                    Cell::text(self.graph.identity(node).name),
                    optional_cell(cost.file),
                    cost.line.map_or(Cell::Empty, Cell::plain),
                    raw_cell(event, cost.self_cost.cost),
                    if has_total { raw_cell(event, cost.total.cost) } else { Cell::Empty },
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
        let line_json = |cost: &LineCost<'p>, has_totals: bool| LineJson {
            file: cost.file,
            line: cost.line,
            self_cost: number(event, cost.self_cost.cost),
            total: (has_totals || cost.line.is_none()).then(|| number(event, cost.total.cost)),
            exact: cost.self_cost.exact && cost.total.exact,
            calls: cost.calls,
            source: self.text(cost.file, cost.line),
        };
        let function_json = |&node: &usize| {
            let figures = self.graph.node(node);
            let has_totals = self.has_totals(node);
            FunctionJson {
                name: self.graph.identity(node).into(),
                costs: Costs::new(event, figures.self_figure(), figures.total),
                charged: self.charged[node].map(|charged| number(event, charged.cost)),
                hot_line: self.hot_line(node).map(|line| HottestLine::new(event, line)),
                lines: self.lines(node).iter().map(|it| line_json(it, has_totals)).collect(),
            }
        };
        let functions = self.nodes.iter().map(function_json).collect();
        Functions { head: Head::of(self.graph), functions }
    }
}
