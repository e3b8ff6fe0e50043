//! The tables of a comparison.

use pconv_diff::{Change, Comparison, Excuse, Excused, Finding, Sides, Status, Verdict, Watched};
use pconv_model::{CALLS, Cost, Event, Identity, Unit, with_separators};
use pconv_style::shorten;

use super::words::{self, NAME_LENGTH};
use crate::Request;
use crate::cells::{identity_cells, raw_cell};
use crate::document::{Cell, Column, Report, Table};
use crate::words::FunctionNames;

const TEXT_ROWS: usize = 20;
const MARKDOWN_ROWS: usize = 10;
/// Callers are many and say the same thing, so they get this fraction of the rows.
const CALLER_ROWS_DIVISOR: usize = 2;

pub(super) struct Tables<'a> {
    comparison: &'a Comparison<'a>,
    /// By function.
    identities: Vec<Identity<'a>>,
    names: FunctionNames<'a>,
    rows: usize,
    is_markdown: bool,
    /// The event is calls, so that self cost and calls are one figure.
    counts_calls: bool,
}

impl<'a> Tables<'a> {
    pub(super) fn new(comparison: &'a Comparison<'a>, request: Request) -> Self {
        let is_markdown = request.is_markdown;
        let rows = request.rows.unwrap_or(if is_markdown { MARKDOWN_ROWS } else { TEXT_ROWS });
        let identities = comparison.identities();
        let names = FunctionNames::new(identities.iter().copied());
        Self {
            comparison,
            identities,
            names,
            rows,
            is_markdown,
            counts_calls: comparison.event().name == CALLS,
        }
    }

    /// A table of figures about functions. Names stand first in Markdown, and in text last, where
    /// a long one disturbs nothing.
    fn table(&self, headings: &[&str], rows: Vec<(String, Vec<String>)>) -> Table {
        let at = if self.is_markdown { 0 } else { headings.len() };
        let mut columns: Vec<Column> = headings.iter().copied().map(Column::number).collect();
        columns.insert(at, Column::text("Function"));
        let mut table = Table::new(columns);
        for (name, mut figures) in rows {
            figures.insert(at, name);
            table.push(figures.into_iter().map(Cell::text));
        }
        table
    }

    fn name(&self, function: usize) -> String {
        let name = self.names.name(&self.comparison.label(function), self.identities[function]);
        if self.is_markdown { shorten(&name, NAME_LENGTH).into_owned() } else { name }
    }

    /// The change in one of a function's costs, which says so if the function came or went.
    fn delta(&self, event: &Event, change: &Change<'_>, costs: Sides<Cost>) -> String {
        match change.status {
            Status::Added | Status::Removed => {
                format!(
                    "{} ({})",
                    words::signed(event, costs.delta()),
                    words::status(change.status)
                )
            }
            _ => words::delta(event, costs),
        }
    }

    pub(super) fn add_findings(&self, report: &mut Report, heading: &str, findings: &[Finding]) {
        if findings.is_empty() {
            return;
        }
        let comparison = self.comparison;
        let event = comparison.event();
        let mut rows = Vec::new();
        for (place, &Finding { watched, costs, .. }) in findings.iter().enumerate() {
            let (name, delta) = match watched.function() {
                // The total comes last, and is shown however many functions there are.
                None if watched == Watched::Run => {
                    ("(the total, with idle time)".to_owned(), words::delta(event, costs))
                }
                None => ("(the total)".to_owned(), words::delta(event, costs)),
                Some(_) if place >= self.rows => continue,
                Some(n) => (self.name(n), self.delta(event, &comparison.changes()[n], costs)),
            };
            let cost = if matches!(watched, Watched::SelfCost(_)) { "self" } else { "total" };
            let Sides { base, new } = costs.map(|cost| event.show_short(cost));
            let share = format!("{:+.1}%", comparison.share(costs.delta()) * 100.0);
            rows.push((name, vec![cost.to_owned(), base, new, delta, share]));
        }
        let left_out = findings.len() - rows.len();
        let headings = ["Cost", "Base", "New", "Change", "Of base total"];
        report.heading(heading).table(self.table(&headings, rows));
        add_remainder(report, left_out);
    }

    /// Names what was taken off the costs that would have failed the gate.
    pub(super) fn add_excused(&self, report: &mut Report, excused: &[Excused]) {
        let event = self.comparison.event();
        let mut rows = Vec::new();
        for &Excused { watched, costs, amount, excuse, .. } in excused.iter().take(self.rows) {
            let Some(function) = watched.function() else { continue };
            let reason = match excuse {
                Excuse::Moved => "work that moved, or that a saving pays for",
                Excuse::Pause => "a garbage collection that fell elsewhere",
            };
            let Sides { base, new } = costs.map(|cost| event.show_short(cost));
            rows.push((
                self.name(function),
                vec![base, new, event.show_short(amount), reason.to_owned()],
            ));
        }
        if !rows.is_empty() {
            let left_out = excused.len() - rows.len();
            let table = self.table(&["Base", "New", "Taken off", "As"], rows);
            report.heading("Growth that does not count").table(table);
            add_remainder(report, left_out);
        }
    }

    pub(super) fn add_changes(&self, report: &mut Report) {
        let changes = self.comparison.changes();
        let is_own = |change: &Change<'_>| change.self_changed || !change.total_changed;
        // A function with a sample or two may be on one side only by chance.
        let has_changed = |change: &Change<'_>| {
            change.self_changed
                || change.total_changed
                || (change.status != Status::Same
                    && (change.calls().is_some() || self.comparison.machine_slowdown().is_none()))
        };
        let listed = (0..changes.len()).filter(|&n| has_changed(&changes[n]));
        let (mut own, mut callers): (Vec<usize>, Vec<usize>) = listed.partition(|&n| {
            is_own(&changes[n]) || matches!(changes[n].status, Status::Added | Status::Removed)
        });
        if own.is_empty() && callers.is_empty() {
            report.paragraph("No function changed.");
        }
        // A difference that is only noise must not push a real one out of the table.
        own.sort_by_key(|&n| !changes[n].self_changed);
        callers.sort_by_key(|&n| std::cmp::Reverse(changes[n].total().delta().unsigned_abs()));
        if !own.is_empty() {
            let heading =
                if self.counts_calls { "Changes in calls" } else { "Changes in self cost" };
            report.heading(heading).table(self.own_changes(&own[..own.len().min(self.rows)]));
            add_remainder(report, own.len().saturating_sub(self.rows));
        }
        if !callers.is_empty() && !self.counts_calls {
            let shown = &callers[..callers.len().min(self.rows.div_ceil(CALLER_ROWS_DIVISOR))];
            report.heading("Changes through callees").table(self.caller_changes(shown));
            add_remainder(report, callers.len() - shown.len());
        }
    }

    fn own_changes(&self, functions: &[usize]) -> Table {
        let changes = self.comparison.changes();
        let event = self.comparison.event();
        let calls = Event::new(CALLS, Unit::Count);
        let has_calls = functions.iter().any(|&n| changes[n].calls().is_some());
        let mut headings = Vec::new();
        headings
            .extend(["Self", "Change", "Total", "Change"].iter().filter(|_| !self.counts_calls));
        headings.extend(["Calls", "Change"].iter().filter(|_| has_calls || self.counts_calls));
        let row = |&function: &usize| {
            let change = &changes[function];
            let own = change.self_cost();
            let mark = if change.is_self_exact() { "" } else { "~" };
            let figures = [event.show_short(own.new), self.delta(event, change, own)];
            let mut figures = figures.map(|text| format!("{mark}{text}")).to_vec();
            if !self.counts_calls {
                figures.extend(self.total_cells(change));
                figures.extend(change.calls().into_iter().flat_map(|counts| {
                    [calls.show_short(counts.new), self.plain_delta(&calls, change, counts)]
                }));
            }
            figures.resize(headings.len(), String::new());
            (self.name(function), figures)
        };
        self.table(&headings, functions.iter().map(row).collect())
    }

    /// Like [`delta`](Self::delta), without saying again that the function came or went.
    fn plain_delta(&self, event: &Event, change: &Change<'_>, costs: Sides<Cost>) -> String {
        match change.status {
            Status::Added | Status::Removed => words::signed(event, costs.delta()),
            _ => words::delta(event, costs),
        }
    }

    fn total_cells(&self, change: &Change<'_>) -> [String; 2] {
        let event = self.comparison.event();
        let total = change.total();
        let mark = if change.is_exact() { "" } else { "~" };
        [event.show_short(total.new), self.plain_delta(event, change, total)]
            .map(|text| format!("{mark}{text}"))
    }

    fn caller_changes(&self, functions: &[usize]) -> Table {
        let row = |&function: &usize| {
            (self.name(function), self.total_cells(&self.comparison.changes()[function]).to_vec())
        };
        self.table(&["Total", "Change"], functions.iter().map(row).collect())
    }
}

fn add_remainder(report: &mut Report, left_out: usize) {
    if left_out > 0 {
        report
            .paragraph(format!("And {} more; -r -1 lists all.", with_separators(left_out as u64)));
    }
}

/// Every function with its figures on both sides, for spreadsheets.
///
/// CSV has no place for a heading, so each row ends with the verdict, if there is a gate.
pub(super) fn every_function(comparison: &Comparison<'_>, verdict: Option<&Verdict>) -> Table {
    let event = comparison.event();
    let texts = ["name", "file", "line", "object", "status"].map(Column::text);
    let figures = ["self", "total", "calls"].into_iter().flat_map(|figure| {
        ["base", "new", "change"].map(|side| Column::number(format!("{figure}_{side}")))
    });
    let mut columns: Vec<Column> = texts.into_iter().chain(figures).collect();
    columns.push(Column::text("exact"));
    if verdict.is_some() {
        columns.push(Column::text("verdict"));
    }
    let mut table = Table::new(columns);
    let three = |costs: Sides<Cost>| [costs.base, costs.new, costs.delta()];
    for change in comparison.changes() {
        let mut row = Vec::from(identity_cells(change.identity));
        row.push(Cell::text(change.status.name()));
        for costs in [change.self_cost(), change.total()] {
            row.extend(three(costs).map(|cost| raw_cell(event, cost)));
        }
        row.extend(change.calls().map(|calls| three(calls).map(Cell::plain)).unwrap_or_default());
        row.push(Cell::text((change.is_exact() && change.is_self_exact()).to_string()));
        row.extend(verdict.map(|verdict| Cell::text(verdict.outcome().name())));
        table.push(row);
    }
    table
}
