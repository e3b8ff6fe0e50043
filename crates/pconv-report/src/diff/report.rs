//! A comparison as tables.

use std::io::{self, Write};

use pconv_diff::{Basis, CALLS, Change, Comparison, Finding, Sides, Status, Verdict};
use pconv_model::{Cost, Event, Unit, with_separators};
use pconv_style::shorten;

use super::json;
use super::outcome::Outcome;
use super::words::{self, NAME_LENGTH};
use crate::document::{Cell, Column, Report, Table};
use crate::json::write_json;
use crate::words::count;
use crate::{Reportable, Request};

const TEXT_ROWS: usize = 20;
/// Few enough to read in a pull request without scrolling.
const MARKDOWN_ROWS: usize = 10;
/// Callers are many and say the same thing, so they get this fraction of the rows.
const CALLER_ROWS_DIVISOR: usize = 2;

struct Tables<'a> {
    comparison: &'a Comparison<'a>,
    rows: usize,
    is_markdown: bool,
    /// The event is calls, so that self cost and calls are one figure.
    counts_calls: bool,
}

impl Reportable for Outcome<'_> {
    fn report(&self, request: Request) -> Report {
        report(self, request)
    }

    fn table(&self, _: Request) -> Table {
        every_function(&self.comparison)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&json::document(&self.comparison, self.verdict.as_ref()), out)
    }
}

fn report(outcome: &Outcome<'_>, request: Request) -> Report {
    let Outcome { comparison, verdict, names } = outcome;
    let is_markdown = request.is_markdown;
    let rows = request.rows.unwrap_or(if is_markdown { MARKDOWN_ROWS } else { TEXT_ROWS });
    let tables =
        Tables { comparison, rows, is_markdown, counts_calls: comparison.event().name == CALLS };

    let mut report = Report::new(match verdict {
        Some(verdict) if verdict.passed() => format!("Gate passed: {}", words::outcome(verdict)),
        Some(verdict) => format!("Gate failed: {}", words::outcome(verdict)),
        None => "Profile comparison".to_owned(),
    });
    let side = |name: &str, runs: usize| match runs {
        1 => name.to_owned(),
        _ => format!("{name} (median of {runs} runs)"),
    };
    let runs = comparison.run_counts();
    let mut facts = vec![
        ("Base".to_owned(), side(&names.base, runs.base)),
        ("New".to_owned(), side(&names.new, runs.new)),
        words::total(comparison),
        ("Functions".to_owned(), census(comparison)),
    ];
    facts.extend(
        words::machine(comparison, verdict.as_ref().is_some_and(|verdict| verdict.is_excused))
            .map(|text| ("Machine".to_owned(), text)),
    );
    report.facts(facts);

    if let Some(verdict) = verdict {
        tables.add_findings(&mut report, "Regressions", &verdict.regressions);
        tables.add_findings(&mut report, "Over the limit, but within the noise", &verdict.doubtful);
        report.paragraph(basis(verdict));
    }
    tables.add_changes(&mut report);
    report
}

fn census(comparison: &Comparison<'_>) -> String {
    let with = |status: Status| {
        let number = comparison.changes().iter().filter(|change| change.status == status).count();
        format!("{} {}", with_separators(number as u64), status.name())
    };
    [Status::Changed, Status::Added, Status::Removed, Status::Same].map(with).join(", ")
}

fn basis(verdict: &Verdict) -> String {
    let gate = verdict.gate;
    let noise = match verdict.basis {
        Basis::Exact => "Counts are compared exactly.".to_owned(),
        Basis::SingleRun => "With one run a side, the noise is unknown.".to_owned(),
        Basis::Repeated { tests } => format!(
            "It needs {}% confidence, allowing for {} at once.",
            gate.confidence,
            count(tests, "test")
        ),
    };
    format!(
        "The gate fails if the total grows by over {0}%, or a function's own cost does and adds at \
         least {1}% of the base total. {noise}",
        gate.fail_over, gate.min_change
    )
}

impl Tables<'_> {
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
        let name = words::function(self.comparison, function);
        if self.is_markdown { shorten(&name, NAME_LENGTH).into_owned() } else { name }
    }

    /// The change in one of a function's costs, which says so if the function came or went.
    fn delta(&self, event: &Event, change: &Change<'_>, costs: Sides<Cost>) -> String {
        match change.status {
            Status::Added | Status::Removed => {
                format!("{} ({})", words::signed(event, costs.delta()), change.status.name())
            }
            _ => words::delta(event, costs),
        }
    }

    fn add_findings(&self, report: &mut Report, heading: &str, findings: &[Finding]) {
        let (comparison, event) = (self.comparison, self.comparison.event());
        let Some(first) = findings.first() else { return };
        let mut headings = vec!["Base", "New", "Change", "Of base total"];
        headings.extend(first.confidence.map(|_| "Confidence"));
        let row = |finding: &Finding| {
            let costs = finding.costs;
            let (name, delta) = match finding.function {
                Some(n) => (self.name(n), self.delta(event, &comparison.changes()[n], costs)),
                None => ("(the total)".to_owned(), words::delta(event, costs)),
            };
            let share = format!("{:+.1}%", comparison.share(costs.delta()) * 100.0);
            let mut figures =
                vec![event.show_short(costs.base), event.show_short(costs.new), delta, share];
            figures.extend(finding.confidence.map(words::confidence));
            (name, figures)
        };
        // The total comes last, and is shown however many functions there are.
        let shown =
            findings.iter().enumerate().filter(|(at, f)| *at < self.rows || f.function.is_none());
        let rows: Vec<_> = shown.map(|(_, finding)| row(finding)).collect();
        let left_out = findings.len() - rows.len();
        report.heading(heading).table(self.table(&headings, rows));
        add_remainder(report, left_out);
    }

    fn add_changes(&self, report: &mut Report) {
        let changes = self.comparison.changes();
        let is_own = |change: &Change<'_>| change.self_changed || !change.total_changed;
        let listed = (0..changes.len()).filter(|&n| changes[n].status != Status::Same);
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
        let (changes, event) = (self.comparison.changes(), self.comparison.event());
        let calls = Event::new(CALLS, Unit::Count);
        let has_calls = functions.iter().any(|&n| changes[n].calls().is_some());
        let mut headings = Vec::new();
        headings
            .extend(["Self", "Change", "Total", "Change"].iter().filter(|_| !self.counts_calls));
        headings.extend(["Calls", "Change"].iter().filter(|_| has_calls || self.counts_calls));
        let row = |&function: &usize| {
            let change = &changes[function];
            let own = change.self_cost();
            let mut figures = vec![event.show_short(own.new), self.delta(event, change, own)];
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
        let (event, total) = (self.comparison.event(), change.total());
        let mark = if change.is_exact() { "" } else { "~" };
        [event.show_short(total.new), self.plain_delta(event, change, total)]
            .map(|text| format!("{mark}{text}"))
    }

    fn caller_changes(&self, functions: &[usize]) -> Table {
        let row = |&function: &usize| {
            let cause = self.comparison.cause(function).map(|cause| self.name(cause));
            let name = self.name(function);
            let name = cause.map_or(name.clone(), |cause| format!("{name}, led by {cause}"));
            (name, self.total_cells(&self.comparison.changes()[function]).to_vec())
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
fn every_function(comparison: &Comparison<'_>) -> Table {
    let event = comparison.event();
    let texts = ["name", "file", "line", "object", "status"].map(Column::text);
    let figures = ["self", "total", "calls"].into_iter().flat_map(|figure| {
        ["base", "new", "change"].map(|side| Column::number(format!("{figure}_{side}")))
    });
    let mut table = Table::new(texts.into_iter().chain(figures).chain([Column::text("exact")]));
    let value = |cost: Cost| match event.decimals {
        0 => Cell::plain(cost),
        _ => Cell::plain(event.value(cost)),
    };
    for change in comparison.changes() {
        let (identity, three) = (change.identity, |c: Sides<Cost>| [c.base, c.new, c.delta()]);
        let text = |text: Option<&str>| text.map(Cell::text).unwrap_or_default();
        let line = identity.line.map(Cell::plain).unwrap_or_default();
        let status = Cell::text(change.status.name());
        let calls = change.calls().map(|calls| three(calls).map(Cell::plain)).unwrap_or_default();
        let costs = [change.self_cost(), change.total()].into_iter().flat_map(three).map(value);
        let names =
            [Cell::text(identity.name), text(identity.file), line, text(identity.object), status];
        let exact = Cell::text(change.is_exact().to_string());
        table.push(names.into_iter().chain(costs).chain(calls).chain([exact]));
    }
    table
}
