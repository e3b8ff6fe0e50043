//! What the commands for run records share: their flags, and the way from files to outputs.

use std::path::Path;

use anyhow::{Context as _, Result};
use pconv_emit_svg::chart::Chart;
use pconv_emit_text::{Report, Table, write_csv};
use pconv_parse::{Context, Options, Source};
use serde_json::Value;

use crate::input::{Progress, name_of, open};
use crate::messages::Messages;
use crate::output::OutputFormat::{self, Csv, Html, Json, Markdown, Png, Svg, Text};
use crate::output::Outputs;

/// The formats of [`Findings`], the default first.
pub(crate) const FORMATS: &[OutputFormat] = &[Text, Markdown, Csv, Json, Html, Svg, Png];

/// Rows of a table that people read, unless `--restrict` says otherwise.
pub(crate) const DEFAULT_LIMIT: usize = 100;

/// What a record says, in each form that can be written.
pub(crate) trait Findings {
    /// The report, with at most `limit` rows in a table.
    fn report(&self, limit: usize) -> Report;
    /// The main table, for CSV.
    fn table(&self, limit: usize) -> Table;
    fn json(&self, limit: usize) -> Value;
    fn charts(&self) -> Vec<Chart>;
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub(crate) struct RecordArgs {
    /// Show the first N rows of each table; -1 shows all [default: 100, and all in CSV and JSON]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = "Output")]
    pub(crate) restrict: Option<i64>,
    /// Read what is whole of a damaged or cut-off input
    #[arg(long, help_heading = "Input")]
    pub(crate) lenient: bool,
}

impl RecordArgs {
    pub(crate) fn write(&self, findings: &dyn Findings, outputs: &Outputs<'_>) -> Result<()> {
        let rows = self.restrict.map(|rows| usize::try_from(rows).unwrap_or(usize::MAX));
        let limit = |default| rows.unwrap_or(default);
        outputs.write(|target, out| match target.format {
            Json => target.write_json(&findings.json(limit(usize::MAX)), out),
            Csv => Ok(write_csv(&findings.table(limit(usize::MAX)), out)?),
            Svg | Png => target.write_picture(&Chart::stack(findings.charts()).to_svg(), out),
            format => {
                let charts = if format == Html { findings.charts() } else { Vec::new() };
                let charts: Vec<String> = charts.iter().map(Chart::to_svg).collect();
                target.write_report(&findings.report(limit(DEFAULT_LIMIT)), &charts, out)
            }
        })
    }

    pub(crate) fn reader<'a>(&self, messages: &'a Messages) -> Reader<'a> {
        Reader { options: Options { lenient: self.lenient, ..Options::default() }, messages }
    }
}

/// Runs the steps of reading, and puts the file's name before their errors and warnings.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) options: Options,
    pub(crate) messages: &'a Messages,
}

impl Reader<'_> {
    pub(crate) fn file<T>(
        self,
        path: &Path,
        progress: &Progress,
        read: impl FnOnce(Source<'_>, &mut Context) -> pconv_parse::Result<T>,
    ) -> Result<T> {
        let source = open(path, progress).with_context(|| name_of(path))?;
        self.step(Some(path), |context| read(source, context))
    }

    /// A step that concerns `path`, or else all inputs.
    pub(crate) fn step<T>(
        self,
        path: Option<&Path>,
        step: impl FnOnce(&mut Context) -> pconv_parse::Result<T>,
    ) -> Result<T> {
        let mut context = Context::new(self.options);
        let result = step(&mut context);
        let prefix = path.map_or(String::new(), |path| format!("{}: ", name_of(path)));
        context
            .into_warnings()
            .iter()
            .for_each(|warning| self.messages.warn(format!("{prefix}{warning}")));
        result.map_err(|error| anyhow::anyhow!("{prefix}{error}"))
    }
}

/// The sentence under a table that `--restrict` has cut.
pub(crate) fn note_on_limit(shown: usize, of: usize, what: &str) -> String {
    format!("Listed: {shown} of {of} {what}. -r -1 lists all.")
}
