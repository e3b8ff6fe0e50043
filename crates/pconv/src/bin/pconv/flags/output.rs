//! The flags that say where to write, and in which format.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pconv::{Format, OutputOptions, Outputs, Report};

use super::values::positive;
use crate::console::Console;
use crate::errors::wrong_usage;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to FILE, in the format of its ending. Repeat it for several outputs [default: standard
    /// output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Vec<PathBuf>,
    /// The output format, which overrides the ending of -o
    #[arg(short, long, value_name = "FORMAT", value_parser = format_parser(Format::ALL))]
    pub(crate) to: Option<Format>,
    /// How large to draw a PNG, in pixels for each point of the picture [default: 1.5]
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    scale: Option<f64>,
    /// Open the written files in the default application
    #[arg(long)]
    open: bool,
}

/// Reads `-t`. Every format is accepted, so that the error can be ours, and help shows `offered`.
pub(crate) fn format_parser(offered: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let value = |format: &Format| {
        PossibleValue::new(format.name()).aliases(format.aliases()).hide(!offered.contains(format))
    };
    PossibleValuesParser::new(Format::ALL.iter().map(value))
        .try_map(|name| Format::named(&name).ok_or("unknown format"))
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

    /// Whether no flag says where or what to write.
    pub(crate) fn is_bare(&self) -> bool {
        self.output.is_empty() && self.to.is_none()
    }

    /// The formats that `-t` or the endings name.
    pub(crate) fn named_formats(&self) -> Vec<Format> {
        match self.to {
            Some(format) => vec![format],
            None => self.output.iter().filter_map(Format::of_file).collect(),
        }
    }

    fn options(&self, rows: Option<usize>) -> OutputOptions {
        let mut options = self.output.iter().fold(OutputOptions::new(), OutputOptions::path);
        if let Some(format) = self.to {
            options = options.format(format);
        }
        if let Some(factor) = self.scale {
            options = options.scale(factor);
        }
        if let Some(rows) = rows {
            options = options.rows(rows);
        }
        if io::stdout().is_terminal() {
            let size = terminal_size::terminal_size_of(io::stdout());
            options = options.terminal(size.map(|(width, _)| width.0.into()));
        }
        options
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

    /// The same for a report on a profile. Plain `pconv` writes that profile in any other format.
    pub(crate) fn plan_for_profile<'a>(
        &self,
        formats: &[Format],
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        if let Some(other) = self.named_formats().iter().find(|it| !formats.contains(it)) {
            let known: Vec<&str> = formats.iter().map(|format| format.name()).collect();
            return Err(wrong_usage(format!(
                "this command does not write {other}; run plain `pconv FILE -o NAME{}`, or give -t \
                 one of: {}",
                other.endings()[0],
                known.join(", ")
            )));
        }
        self.plan(formats, inputs, console)
    }

    /// The same beside a command that keeps standard output. `None` if no output is asked for.
    pub(crate) fn plan_beside_command<'a>(
        &self,
        formats: &[Format],
        console: &'a Console,
    ) -> Result<Option<Destination<'a>>> {
        if self.output.is_empty() && self.to.is_some() {
            return Err(wrong_usage("standard output is the command's, so -t needs -o FILE"));
        }
        if self.output.is_empty() && !self.open {
            return Ok(None);
        }
        let outputs = self.plan(formats, &[], console)?;
        outputs.check_writable()?;
        Ok(Some(outputs))
    }

    /// The same for a report whose tables have at most `rows` rows.
    pub(crate) fn plan_with_rows<'a>(
        &self,
        rows: Option<usize>,
        formats: &[Format],
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        let outputs = self.options(rows).plan(formats, inputs, &console.session)?;
        if self.open && outputs.paths().next().is_none() {
            return Err(wrong_usage("--open needs a file; give -o, as in -o report.html"));
        }
        if self.scale.is_some() && !outputs.has_png() {
            console.warn("--scale has no effect on an output that is not a PNG");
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

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.outputs.paths().try_for_each(|path| check_writable(path, "-o"))
    }

    /// Writes a report to each output.
    pub(crate) fn write(&self, report: &dyn Report) -> Result<()> {
        report.write_to(&self.outputs)?;
        for path in self.outputs.paths().filter(|_| self.open) {
            if let Err(error) = open::that_detached(path) {
                self.console.warn(format!("{}: no application opens it: {error}", path.display()));
            }
        }
        Ok(())
    }
}

/// Fails as writing would if the file of `flag` cannot be made, for a command that must not run in
/// vain.
pub(crate) fn check_writable(path: &Path, flag: &str) -> Result<()> {
    // Opening a pipe could wait for ever.
    if path.is_file() || !path.exists() {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        if let Err(error) = tempfile::tempfile_in(folder) {
            anyhow::bail!("cannot write {}: {}; give another {flag}", path.display(), error.kind());
        }
    }
    Ok(())
}
