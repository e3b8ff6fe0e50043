//! The report of a comparison: the verdict and the causes first, and the tables after them.

use std::io::{self, Write};

use pconv_diff::{Comparison, Status};
use pconv_model::with_separators;

use super::outcome::Outcome;
use super::tables::{Tables, every_function};
use super::{json, suite, verdict, words};
use crate::document::{Block, Report, Table};
use crate::json::write_json;
use crate::{Reportable, Request};

impl Reportable for Outcome<'_> {
    fn report(&self, request: Request) -> Report {
        let mut report = Report::new(self.headline().unwrap_or("Profile comparison".to_owned()));
        for remark in self.comparison.health() {
            report.paragraph(&*remark.message);
        }
        if !self.explanations.is_empty() {
            report.push(Block::List(self.explanations.clone()));
        }
        let doubt = self.doubt();
        if !doubt.is_empty() {
            report.paragraph(doubt.join(" "));
        }
        if !self.packages.is_empty() {
            report.facts(self.packages.clone());
        }
        let tests = suite::facts(&self.comparison);
        if !tests.is_empty() {
            report.facts(tests);
        }
        report.facts(self.facts());
        // Someone who reads only the comment must learn of these too.
        let warnings = self.comparison.warnings().iter().cloned().chain(self.fixed_time_warning());
        for warning in warnings.filter(|_| request.is_markdown) {
            report.paragraph(format!("Warning: {warning}."));
        }

        report.fold(format!("Functions: {}", census(&self.comparison)));
        let tables = Tables::new(&self.comparison, request);
        if let Some(verdict) = &self.verdict {
            tables.add_findings(&mut report, "Regressions", &verdict.regressions);
            if verdict.doubt().is_some() {
                tables.add_findings(
                    &mut report,
                    "Over the limit, but not surely",
                    &verdict.doubtful,
                );
            }
            tables.add_excused(&mut report, &verdict.excused);
            report.paragraph(verdict::rule(verdict));
        }
        if !request.is_markdown {
            report.facts([("Functions", census(&self.comparison))]);
        }
        tables.add_changes(&mut report);
        report
    }

    fn table(&self, _: Request) -> Table {
        every_function(&self.comparison, self.verdict.as_ref())
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        let document = json::document(&self.comparison, self.verdict.as_ref(), &self.causes);
        write_json(&document.map_err(io::Error::other)?, out)
    }
}

impl Outcome<'_> {
    fn facts(&self) -> Vec<(String, String)> {
        let comparison = &self.comparison;
        let sides = self.names.as_ref().zip(comparison.run_counts()).zip(words::spread(comparison));
        let sides = sides.map(|((name, runs), spread)| match runs {
            1 => name.clone(),
            _ => format!("{name} (median of {runs} runs, from {spread})"),
        });
        let mut facts = vec![
            words::total(comparison),
            ("Base".to_owned(), sides.base),
            ("New".to_owned(), sides.new),
        ];
        facts.extend(words::idle(comparison).map(|text| ("Idle".to_owned(), text)));
        if self.verdict.as_ref().is_some_and(|it| it.is_over_by_machine) {
            facts.extend(words::machine(comparison).map(|text| ("Machine".to_owned(), text)));
        }
        facts
    }
}

fn census(comparison: &Comparison<'_>) -> String {
    let with = |status: Status| {
        let number = comparison.changes().iter().filter(|change| change.status == status).count();
        format!("{} {}", with_separators(number as u64), words::status(status))
    };
    [Status::Changed, Status::Added, Status::Removed, Status::Same].map(with).join(", ")
}
