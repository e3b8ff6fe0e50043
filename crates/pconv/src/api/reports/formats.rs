//! What is read, what is written, and what each output keeps.

use std::collections::BTreeMap;

use pconv_report::formats::{Entry, Formats};

use crate::api::report::{Report, TABLE_FORMATS};
use crate::error::Result;
use crate::format::Format;
use crate::output::plan::Outputs;
use crate::render::formats::OUTPUT_FORMATS;
use crate::render::losses::Capabilities;

/// The formats that pconv reads and writes, as `pconv formats` lists them.
#[derive(Clone, Copy, Debug)]
pub struct FormatList;

impl FormatList {
    /// The formats of the list itself, the default first.
    pub const FORMATS: &'static [Format] = TABLE_FORMATS;

    /// Each name that [`ReadOptions::format`](crate::ReadOptions::format) takes, with its aliases.
    pub fn inputs() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        pconv_parse::Format::profiles().map(|format| (format.name, format.aliases))
    }
}

impl Report for FormatList {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let mut entries = BTreeMap::<&str, Entry>::new();
        for input in pconv_parse::Format::profiles() {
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
        let named = |(name, entry): (&str, Entry)| Entry { name: name.to_owned(), ..entry };
        outputs.write_report(&Formats(entries.into_iter().map(named).collect()))
    }
}
