//! Annotated source for people: one table for each function and file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use pconv_model::LineCost;
use unicode_width::UnicodeWidthStr;

use super::annotation::Annotation;
use crate::cells::{cost_cells, count_cell, headline, optional_cell};
use crate::document::{Cell, Column, Report, Table};
use crate::json::write_json;
use crate::{Reportable, Request};

const TAB_STOP: usize = 4;

impl Reportable for Annotation<'_> {
    fn report(&self, _: Request) -> Report {
        let mut report = Report::new(self.title);
        report.facts(headline(self.graph, self.nodes.len(), self.candidates, Some(self.order)));
        let has_calls = self.graph.profile().has_calls();
        for &node in &self.nodes {
            let function = self.graph.identity(node);
            report.heading(format!("{}: {}", function.name, self.figures(node)));
            for lines in self.lines(node).chunk_by(|a, b| a.file == b.file) {
                let file = lines[0].file;
                // perf gives a function no file, and inlined code a function of its own.
                let is_own = file == function.file || function.file.is_none();
                let found = self.source(file).map(|source| source.path.clone());
                let path = found.as_deref().or(file).unwrap_or("unknown file");
                let heading = if is_own { path.to_owned() } else { format!("inlined from {path}") };
                let definition = function.line.filter(|&line| is_own && line > 0);
                let numbers = self.shown_lines(lines, definition, self.context);
                report.table(self.source_table(lines, &numbers, heading, has_calls));
            }
        }
        report
    }

    fn table(&self, _: Request) -> Table {
        self.lines_table()
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&self.json(), out)
    }
}

impl Annotation<'_> {
    fn figures(&self, node: usize) -> String {
        let node = self.graph.node(node);
        let show = |figure| {
            let [cost, share] = cost_cells(self.graph, figure);
            format!("{} ({})", cost.shown(), share.shown())
        };
        format!("self {}, total {}", show(node.self_figure()), show(node.total))
    }

    /// The lines that have costs and, where there is a source, those around them.
    fn shown_lines(
        &self,
        lines: &[LineCost<'_>],
        definition: Option<u32>,
        context: u32,
    ) -> BTreeSet<u32> {
        let mut shown: BTreeSet<u32> = lines.iter().filter_map(|cost| cost.line).collect();
        let Some(source) = self.source(lines[0].file) else { return shown };
        let last = u32::try_from(source.lines.len()).unwrap_or(u32::MAX);
        let mut done = 0;
        for line in shown.clone() {
            let end = line.saturating_add(context).min(last);
            // A gap of one line would take as much room as the line.
            let start = line.saturating_sub(context).max(1);
            let start = if done > 0 && start <= done + 2 { done + 1 } else { start };
            shown.extend(start..=end);
            done = end;
        }
        shown.extend(definition.filter(|&line| line <= last));
        shown
    }

    fn source_table(
        &self,
        lines: &[LineCost<'_>],
        numbers: &BTreeSet<u32>,
        heading: String,
        has_calls: bool,
    ) -> Table {
        let calls = has_calls.then_some("Calls");
        let figures = ["Self", "Total", "Total %"].into_iter().chain(calls);
        let columns = figures.clone().chain(["Line"]).map(Column::number);
        let mut table = Table::new(columns.chain([Column::text(heading)]));
        let mut push = |cost: Option<&LineCost<'_>>, line: Cell, text: Cell| {
            let mut cells = cost.map(|cost| self.line_cells(cost)).unwrap_or_default().to_vec();
            cells.truncate(figures.clone().count());
            table.push(cells.into_iter().chain([line, text]));
        };
        let by_line: BTreeMap<_, _> = lines.iter().map(|cost| (cost.line, cost)).collect();
        let file = lines[0].file;
        let mut previous = None;
        for &number in numbers {
            let is_after_gap = previous.replace(number).is_some_and(|line| line + 1 < number);
            if is_after_gap && self.source(file).is_some() {
                push(None, Cell::text("…"), Cell::Empty);
            }
            let text = optional_cell(self.text(file, Some(number)).map(expand_tabs));
            push(by_line.get(&Some(number)).copied(), Cell::plain(number), text);
        }
        if let Some(&rest) = by_line.get(&None) {
            push(Some(rest), Cell::Empty, Cell::text("(on no line)"));
        }
        table
    }

    fn line_cells(&self, cost: &LineCost<'_>) -> [Cell; 4] {
        let [own, _] = cost_cells(self.graph, cost.self_cost);
        let [total, share] = cost_cells(self.graph, cost.total);
        [
            if cost.self_cost.cost == 0 { Cell::Empty } else { own },
            total,
            share,
            count_cell(cost.calls),
        ]
    }
}

fn expand_tabs(line: &str) -> String {
    let to_next_stop =
        |piece: &str| piece.to_owned() + &" ".repeat(TAB_STOP - piece.width() % TAB_STOP);
    line.split('\t').map(to_next_stop).collect::<String>().trim_end().to_owned()
}
