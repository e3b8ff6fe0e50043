//! Annotated source for people: one table for each function and file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use pconv_model::{Cost, Figure, LineCost, base_name, short_name};
use unicode_width::UnicodeWidthStr;

use super::annotation::Annotation;
use crate::cells::{cost_cells, count_cell, headline, optional_cell};
use crate::document::{Cell, Column, Report, Table};
use crate::json::write_json;
use crate::words::count;
use crate::{Reportable, Request};

const TAB_STOP: usize = 4;
/// How many characters of a line are shown. A line of a minified script has hundreds of thousands.
const LONGEST_LINE: usize = 300;
/// Code inlined from another file gets a table if it has one part in this many of its function's
/// total. An optimised Rust function has lines in dozens of files.
const LEAST_INLINED_PART: Cost = 100;
/// A line that only calls inlined code has no cost of its own, and may still be the culprit. So in
/// the own file of a function with such code, gaps of up to this many lines are shown.
const GAP_AMONG_INLINED: u32 = 30;

impl Reportable for Annotation<'_> {
    fn report(&self, _: Request) -> Report {
        let mut report = Report::new(self.title);
        report.facts(headline(self.graph, self.nodes.len(), self.candidates, Some(self.order)));
        for &node in &self.nodes {
            let name = short_name(self.graph.identity(node).name);
            report.heading(format!("{name}: {}", self.figures(node)));
            if let Some(hottest) = self.hottest_line(node) {
                report.facts([("Hottest line", hottest)]);
            }
            self.add_files(node, &mut report);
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
    fn cost_and_share(&self, figure: Figure) -> String {
        let [cost, share] = cost_cells(self.graph, figure);
        format!("{} ({})", cost.shown(), share.shown())
    }

    fn figures(&self, node: usize) -> String {
        let node = self.graph.node(node);
        let [own, total] = [node.self_figure(), node.total].map(|it| self.cost_and_share(it));
        format!("self {own}, total {total}")
    }

    /// The place, cost and text of the hottest line, unless the table shows it at a glance.
    fn hottest_line(&self, node: usize) -> Option<String> {
        const FEW_LINES: usize = 2;
        let hottest = self.hot_line(node).filter(|_| self.lines(node).len() > FEW_LINES)?;
        let file = hottest.file.map(|file| format!("{}:", base_name(file))).unwrap_or_default();
        let mut said = format!("{file}{}, {}", hottest.line, self.cost_and_share(hottest.charged));
        if let Some(text) = self.text(hottest.file, Some(hottest.line)) {
            said += &format!(": {}", expand_tabs(text.trim()));
        }
        Some(said)
    }

    /// Adds a table for each file that the function has lines in: its own, and then the others by
    /// falling cost.
    fn add_files(&self, node: usize, report: &mut Report) {
        let function = self.graph.identity(node);
        let hottest_file = self.hot_line(node).map(|line| line.file);
        // perf gives a function no file, and inlined code a function of its own.
        let is_own = |file: Option<&str>| file == function.file || function.file.is_none();
        let size = |lines: &[LineCost<'_>]| {
            lines.iter().map(|it| it.total.cost.saturating_abs()).fold(0, Cost::saturating_add)
        };
        let mut files: Vec<_> = self.lines(node).chunk_by(|a, b| a.file == b.file).collect();
        files.sort_by_key(|lines| Reverse((is_own(lines[0].file), size(lines))));

        let least = self.graph.node(node).total.cost.saturating_abs() / LEAST_INLINED_PART;
        let has_inlined = files.iter().any(|it| !is_own(it[0].file) && size(it) >= least);
        let mut left_out = 0;
        for lines in files {
            let file = lines[0].file;
            if !is_own(file) && hottest_file != Some(file) && size(lines) < least {
                left_out += 1;
                continue;
            }
            let found = self.source(file).map(|source| source.path.as_str());
            let path = found.or(file).unwrap_or("unknown file");
            let heading =
                if is_own(file) { path.to_owned() } else { format!("inlined from {path}") };
            let definition = function.line.filter(|&line| is_own(file) && line > 0);
            // A gap of one line would take as much room as the line.
            let gap = if is_own(file) && has_inlined { GAP_AMONG_INLINED } else { 1 };
            let numbers = self.shown_lines(lines, definition, gap);
            report.table(self.source_table(lines, &numbers, heading, self.has_totals(node)));
        }
        if left_out > 0 {
            let files = count(left_out, "more file");
            report.paragraph(format!(
                "Under 1% each is inlined from {files}. CSV and JSON have every line."
            ));
        }
    }

    /// The lines that have costs and, where there is a source, those around them and in gaps of up
    /// to `gap` lines.
    fn shown_lines(
        &self,
        lines: &[LineCost<'_>],
        definition: Option<u32>,
        gap: u32,
    ) -> BTreeSet<u32> {
        let context = self.context;
        let mut shown: BTreeSet<u32> = lines.iter().filter_map(|cost| cost.line).collect();
        let Some(source) = self.source(lines[0].file) else { return shown };
        let last = u32::try_from(source.lines.len()).unwrap_or(u32::MAX);
        let mut done = 0;
        for line in shown.clone() {
            let end = line.saturating_add(context).min(last);
            let start = line.saturating_sub(context).max(1);
            let start = if done > 0 && start <= done + 1 + gap { done + 1 } else { start };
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
        has_totals: bool,
    ) -> Table {
        let mut figures =
            if has_totals { vec!["Self", "Total", "Total %"] } else { vec!["Self", "Self %"] };
        if has_totals && self.graph.profile().has_calls() {
            figures.push("Calls");
        }
        let columns = figures.iter().copied().chain(["Line"]).map(Column::number);
        let mut table = Table::new(columns.chain([Column::text(heading)]));
        let mut push = |cost: Option<&LineCost<'_>>, line: Cell, text: Cell| {
            let mut cells = match cost {
                Some(cost) if has_totals => self.line_cells(cost).to_vec(),
                Some(cost) => cost_cells(self.graph, cost.self_cost).to_vec(),
                None => Vec::new(),
            };
            cells.resize(figures.len(), Cell::Empty);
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
        if let Some(&rest) = by_line.get(&None).filter(|it| has_totals || it.self_cost.cost != 0) {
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
    if let Some((end, _)) = line.char_indices().nth(LONGEST_LINE) {
        return expand_tabs(&line[..end]) + "…";
    }
    let to_next_stop =
        |piece: &str| piece.to_owned() + &" ".repeat(TAB_STOP - piece.width() % TAB_STOP);
    line.split('\t').map(to_next_stop).collect::<String>().trim_end().to_owned()
}
