//! `pconv formats`: what is read, what is written, and what each output keeps.

use anyhow::Result;
use pconv_emit_text::{Cell, Column, Report, Shorten, Table, write_csv};
use pconv_parse::Format;
use serde::Serialize;

use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat};
use crate::render::keeps::Keeps;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv formats
  pconv formats -t json";

/// List the formats that pconv reads and writes, and what each output keeps
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    output: OutputArgs,
}

/// What is known of one name that `-f` or `-t` takes.
#[derive(Default, Serialize)]
struct Entry {
    name: String,
    read: bool,
    written: bool,
    aliases: &'static [&'static str],
    written_by: Option<&'static str>,
    endings: Vec<&'static str>,
    /// `None` unless it is written as data.
    keeps: Option<Vec<&'static str>>,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    formats: &'a [Entry],
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    use OutputFormat::{Csv, Markdown, Text};
    let outputs = args.output.plan(&[Text, Markdown, Csv, OutputFormat::Json], &[], messages)?;
    let entries = entries();
    outputs.write(|target, out| match target.format {
        OutputFormat::Json => target.write_json(&Json { schema: 1, formats: &entries }, out),
        Csv => Ok(write_csv(&whole_table(&entries), out)?),
        _ => target.write_report(&report(&entries), &[], out),
    })?;
    Ok(Status::Done)
}

fn entries() -> Vec<Entry> {
    let readable = |format: &Format| Entry {
        name: format.name.to_owned(),
        read: true,
        aliases: format.aliases,
        written_by: Some(format.written_by),
        ..Entry::default()
    };
    let mut entries: Vec<Entry> = Format::profiles().map(readable).collect();
    for &format in OutputFormat::ALL {
        let name = format.to_string();
        let index = entries.iter().position(|entry| entry.name == name).unwrap_or_else(|| {
            entries.push(Entry { name, ..Entry::default() });
            entries.len() - 1
        });
        let entry = &mut entries[index];
        entry.written = true;
        entry.endings = format.endings().collect();
        entry.keeps = Keeps::of(format).map(kept_things);
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries
}

fn kept_things(keeps: Keeps) -> Vec<&'static str> {
    let things = [
        (keeps.call_counts, "calls"),
        (keeps.stacks, "stacks"),
        (keeps.lines, "lines"),
        (keeps.objects, "objects"),
        (keeps.events, "events"),
    ];
    things.into_iter().filter_map(|(is_kept, thing)| is_kept.then_some(thing)).collect()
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
