//! The flags that say where to write, and in which format.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pconv_report::Reportable;

use super::values::positive;
use crate::cli::console::Console;
use crate::error::wrong_usage;
use crate::format::Format::{self, Csv, Html, Json, Markdown, Png, Svg, Text};
use crate::output::plan::{OutputOptions, Outputs, Terminal};
use crate::render::formats::{OUTPUT_FORMATS, OutputFormat, all_formats};
use crate::render::target::{DEFAULT_SCALE, Target};

/// The formats of a report that has only tables, the default first.
pub(crate) const TABLE_FORMATS: &[Format] = &[Text, Markdown, Csv, Json];
/// The formats of the summary, which has no one table for CSV.
pub(crate) const SUMMARY_FORMATS: &[Format] = &[Text, Markdown, Json];
/// The formats of a report that has charts too.
pub(crate) const CHART_FORMATS: &[Format] = &[Text, Markdown, Csv, Json, Html, Svg, Png];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to FILE, in the format of its ending. Repeat it for several outputs [default: standard
    /// output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Vec<PathBuf>,
    /// The output format, whatever the ending
    #[arg(short, long, value_name = "FORMAT", value_parser = format_parser(&all_formats()))]
    pub(crate) to: Option<Format>,
    /// Pixels of a PNG for each point of the picture
    #[arg(long, value_name = "FACTOR", default_value_t = DEFAULT_SCALE, value_parser = positive)]
    scale: f64,
    /// Open the written files in the default application
    #[arg(long)]
    open: bool,
}

/// Reads `-t`. Every format is accepted, so that the error can be ours, and help shows `offered`.
pub(crate) fn format_parser(offered: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let value = |row: &OutputFormat| {
        let is_hidden = !offered.contains(&row.format);
        PossibleValue::new(row.name).aliases(row.aliases.iter().copied()).hide(is_hidden)
    };
    PossibleValuesParser::new(OUTPUT_FORMATS.iter().map(value))
        .try_map(|name| OutputFormat::named(&name).map(|row| row.format).ok_or("unknown format"))
}

impl OutputArgs {
    /// The folder of `-o DIR/`.
    pub(crate) fn folder(&self) -> Option<&Path> {
        let [only] = &self.output[..] else { return None };
        only.to_string_lossy().ends_with(std::path::is_separator).then_some(only)
    }

    /// The same flags with one output.
    pub(crate) fn with_path(&self, path: PathBuf) -> Self {
        Self { output: vec![path], ..self.clone() }
    }

    pub(crate) fn options(&self) -> OutputOptions {
        let width =
            || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        OutputOptions {
            paths: self.output.clone(),
            format: self.to,
            scale: self.scale,
            rows: None,
            terminal: io::stdout().is_terminal().then(|| Terminal { width: width() }),
        }
    }

    /// Checks the outputs of a command that reads `inputs` and writes `formats`, its default first.
    pub(crate) fn plan<'a>(
        &self,
        formats: &[Format],
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        self.plan_with_rows(None, formats, inputs, console)
    }

    /// The same for a report whose tables have at most `rows` rows.
    pub(crate) fn plan_with_rows<'a>(
        &self,
        rows: Option<usize>,
        formats: &[Format],
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        let outputs = OutputOptions { rows, ..self.options() }.plan(formats, inputs, console)?;
        if self.open && outputs.paths().next().is_none() {
            return Err(wrong_usage("--open needs a file; give -o, as in -o report.html"));
        }
        if !formats.contains(&Png) {
            console.warn_of_unused(&["scale"], "this command, which writes no PNG");
        }
        Ok(Destination { outputs, open: self.open, console })
    }
}

/// Checked outputs, which are opened after they are written if `--open` asks for that.
pub(crate) struct Destination<'a> {
    outputs: Outputs<'a>,
    open: bool,
    console: &'a Console,
}

impl Destination<'_> {
    pub(crate) fn formats(&self) -> impl Iterator<Item = Format> {
        self.outputs.formats()
    }

    /// Fails as writing would if a file cannot be made, for a command that must not run in vain.
    #[cfg(target_os = "linux")]
    pub(crate) fn check_writable(&self) -> Result<()> {
        // Opening a pipe could wait for ever.
        for path in self.outputs.paths().filter(|path| path.is_file() || !path.exists()) {
            let folder =
                path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
            if let Err(error) = tempfile::tempfile_in(folder) {
                anyhow::bail!("cannot write {}: {}; give another -o", path.display(), error.kind());
            }
        }
        Ok(())
    }

    /// Calls `render` for each output.
    pub(crate) fn write(
        &self,
        render: impl FnMut(&Target<'_>, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.outputs.write(render)?;
        for path in self.outputs.paths().filter(|_| self.open) {
            if let Err(error) = open::that_detached(path) {
                self.console.warn(format!("{}: no application opens it: {error}", path.display()));
            }
        }
        Ok(())
    }

    /// Writes a report to each output.
    pub(crate) fn write_report(&self, report: &dyn Reportable) -> Result<()> {
        self.write(|target, out| target.write_report(report, out))
    }
}
