//! `pconv formats`: what is read, what is written, and what each output keeps.

use anyhow::Result;
use pconv_parse::Format;
use pconv_report::formats::{Entry, Formats};

use crate::cli::console::Console;
use crate::cli::flags::output::{OutputArgs, TABLE_FORMATS};
use crate::cli::status::Status;
use crate::render::formats::OUTPUT_FORMATS;
use crate::render::losses::Capabilities;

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

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    args.output.plan(TABLE_FORMATS, &[], console)?.write_report(&Formats(entries()))?;
    Ok(Status::Done)
}

fn entries() -> Vec<Entry> {
    let mut entries = std::collections::BTreeMap::<&str, Entry>::new();
    for input in Format::profiles() {
        let entry = entries.entry(input.name).or_default();
        entry.read = true;
        entry.aliases = input.aliases;
        entry.written_by = Some(input.written_by);
    }
    for output in OUTPUT_FORMATS {
        let entry = entries.entry(output.name).or_default();
        entry.written = true;
        entry.endings = output.endings;
        entry.keeps = output.keeps.map(Capabilities::words);
    }
    entries.into_iter().map(|(name, entry)| Entry { name: name.to_owned(), ..entry }).collect()
}
