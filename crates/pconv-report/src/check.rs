//! A profile against the ceilings of a budget, for `pconv check`.

use std::io::{self, Write};

use pconv_diff::Check;
use pconv_model::Event;
use pconv_schemas::archive::number;
use pconv_style::percent;
use serde_json::{Value, json};

use crate::document::{Cell, Column, Report, Table};
use crate::json::{EventName, SCHEMA, write_json};
use crate::words::count;
use crate::{Reportable, Request};

/// How a profile fared against each ceiling.
pub struct Checks<'a> {
    /// The inputs' name.
    pub name: &'a str,
    /// What the ceilings are on.
    pub event: &'a Event,
    /// One for each ceiling.
    pub checks: &'a [Check],
}

impl Checks<'_> {
    /// A sentence for each ceiling that was exceeded.
    pub fn breaches(&self) -> Vec<String> {
        let sentence = |check: &Check| {
            let measure = check.measure.name();
            let (actual, ceiling) = (actual(check), ceiling(check));
            let (event, subject) = (&check.event.name, subject(check));
            format!("over budget: {subject} has {measure} {actual}, over {ceiling} ({event})")
        };
        self.checks.iter().filter(|check| check.is_breach()).map(sentence).collect()
    }
}

impl Reportable for Checks<'_> {
    fn report(&self, _: Request) -> Report {
        let ceilings = count(self.checks.len(), "ceiling");
        let mut report = Report::new(match self.breaches().len() {
            0 => format!("Budget met by {}: {ceilings}", self.name),
            over => format!("Budget exceeded by {}: {over} of {ceilings}", self.name),
        });
        report.facts([("Event", self.event.to_string())]);
        report.table(table(self.checks));
        report
    }

    fn table(&self, _: Request) -> Table {
        table(self.checks)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        let document = json!({
            "schema": SCHEMA,
            "event": EventName::from(self.event),
            "passed": self.breaches().is_empty(),
            "checks": Value::from_iter(self.checks.iter().map(as_json)),
        });
        write_json(&document, out)
    }
}

fn subject(check: &Check) -> String {
    match (&check.pattern, &check.function) {
        (None, _) => "the profile".to_owned(),
        (Some(pattern), Some(function)) if pattern != function => {
            format!("{function} ('{pattern}')")
        }
        (Some(pattern), _) => format!("'{pattern}'"),
    }
}

fn actual(check: &Check) -> String {
    let share = check.share.map(|share| format!(" ({})", percent(share))).unwrap_or_default();
    check.actual.show_short(&check.event) + &share
}

fn ceiling(check: &Check) -> String {
    if check.share.is_some() { check.ceiling.clone() } else { check.event.show_short(check.limit) }
}

fn table(checks: &[Check]) -> Table {
    let [result, measure, subject_column] = ["Result", "Measure", "Of"].map(Column::text);
    let [actual_column, limit] = ["Actual", "Ceiling"].map(Column::number);
    let mut table = Table::new([result, measure, actual_column, limit, subject_column]);
    for check in checks {
        table.push([
            Cell::text(if check.is_breach() { "OVER" } else { "ok" }),
            Cell::text(check.measure.name()),
            Cell::number(actual(check), check.event.value(check.actual.cost)),
            Cell::number(ceiling(check), check.event.value(check.limit)),
            Cell::text(subject(check)),
        ]);
    }
    table
}

fn as_json(check: &Check) -> Value {
    json!({
        "match": check.pattern,
        "function": check.function,
        "measure": check.measure.name(),
        "actual": number(&check.event, check.actual.cost),
        "exact": check.actual.exact,
        "limit": number(&check.event, check.limit),
        "passed": !check.is_breach(),
    })
}
