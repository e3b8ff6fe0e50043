//! What is read, what is written, and what each output keeps, for `pconv formats`.

use std::io::{self, Write};

use serde::Serialize;

use crate::document::{Cell, Column, Report, Shorten, Table};
use crate::json::{SCHEMA, write_json};
use crate::{Reportable, Request};

/// What is known of one name that `-f` or `-t` takes.
#[derive(Default, Serialize)]
pub struct Entry {
    /// The name.
    pub name: String,
    /// Whether it is an input format.
    pub read: bool,
    /// Whether it is an output format.
    pub written: bool,
    /// Other names that `-f` takes.
    pub aliases: &'static [&'static str],
    /// The profilers that write it.
    pub written_by: Option<&'static str>,
    /// The endings that choose it.
    pub endings: &'static [&'static str],
    /// `None` unless it is written as data.
    pub keeps: Option<Vec<&'static str>>,
}

/// Every format, in the order of their names.
pub struct Formats(pub Vec<Entry>);

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    formats: &'a [Entry],
}

impl Reportable for Formats {
    fn report(&self, _: Request) -> Report {
        report(&self.0)
    }

    fn table(&self, _: Request) -> Table {
        whole_table(&self.0)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&Document { schema: SCHEMA, formats: &self.0 }, out)
    }
}

fn report(entries: &[Entry]) -> Report {
    let whole = |heading| Column::text(heading).shortened(Shorten::Never);
    let mut read = Table::new([whole("Format"), whole("Also"), Column::text("Written by")]);
    let mut written = Table::new([whole("Format"), whole("Keeps"), Column::text("Endings")]);
    for entry in entries {
        let name = || entry.name.clone();
        if let Some(writers) = entry.written_by {
            read.push([name(), entry.aliases.join(", "), writers.to_owned()].map(Cell::Text));
        }
        if entry.written {
            let keeps = entry.keeps.as_ref().map_or("(a view)".to_owned(), |k| k.join(", "));
            written.push([name(), keeps, entry.endings.join(" ")].map(Cell::Text));
        }
    }
    let mut report = Report::new("");
    report.heading("Read (found from the content, or named with -f)").table(read);
    report.paragraph(
        "State logs, node timings and resource records are read by durations, timings and usage.",
    );
    report.heading("Written (chosen by the ending of -o, or with -t)").table(written);
    report.paragraph(
        "Every input converts to every output, and all but the views keep each function's self \
         cost and the total. The rest is kept as listed, if the input has it: call counts, whole \
         stacks, costs by line, each function's executable or library, and more events than one. \
         Costs by line also survive from any format to itself.",
    );
    report
}

fn whole_table(entries: &[Entry]) -> Table {
    let headings = ["name", "read", "written", "aliases", "written_by", "endings", "keeps"];
    let mut table = Table::new(headings.map(Column::text));
    for entry in entries {
        let texts = [
            entry.name.clone(),
            entry.read.to_string(),
            entry.written.to_string(),
            entry.aliases.join(" "),
            entry.written_by.unwrap_or_default().to_owned(),
            entry.endings.join(" "),
            entry.keeps.as_deref().unwrap_or_default().join(" "),
        ];
        table.push(texts.map(Cell::Text));
    }
    table
}
