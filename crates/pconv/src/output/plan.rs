//! Checks the outputs, before any input is read, and then writes every one.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv_report::Reportable;
use same_file::Handle;

use super::sink::Sink;
use crate::error::{Error, wrong_usage};
use crate::format::Format;
use crate::input::opener::is_stdin;
use crate::render::formats::OutputFormat;
use crate::render::target::{DEFAULT_SCALE, KeptPage, Target};
use crate::session::Session;

/// Where to write, and as what. The default is standard output, in the report's first format.
///
/// For one file, [`Report::save`](crate::Report::save) is shorter. These options write several at
/// once, and check them before any input is read.
#[derive(Clone, Debug, Default)]
pub struct OutputOptions {
    paths: Vec<PathBuf>,
    format: Option<Format>,
    scale: Option<f64>,
    rows: Option<usize>,
    is_terminal: bool,
    terminal_width: Option<usize>,
}

/// Outputs that have been checked, for [`Report::write_to`](crate::Report::write_to).
///
/// Files change only once every one of them is whole. A closed pipe is no error.
pub struct Outputs<'a> {
    outputs: Vec<Output<'a>>,
    /// A writer of the program's own, which takes the place of every path.
    writer: Option<RefCell<&'a mut dyn Write>>,
    pub(crate) session: &'a Session,
}

struct Output<'a> {
    /// `None` for standard output.
    path: Option<PathBuf>,
    is_gzip: bool,
    target: Target<'a>,
}

impl OutputOptions {
    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or with `-` standard output. Its ending names its format, and `.gz` compresses.
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.paths.push(path.as_ref().to_owned());
        self
    }

    /// The format of every output, whatever its ending.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// The pixels of a PNG for each point of the picture. The default is 1.5.
    pub fn scale(mut self, factor: f64) -> Self {
        self.scale = Some(factor);
        self
    }

    /// The most rows in the tables of a comparison or of a run record's report.
    pub fn rows(mut self, rows: usize) -> Self {
        self.rows = Some(rows);
        self
    }

    /// Says that standard output is a terminal, so text fits its width and binary is refused.
    pub fn terminal(mut self, width: Option<usize>) -> Self {
        self.is_terminal = true;
        self.terminal_width = width;
        self
    }

    /// Checks the outputs of a report that has `formats`, its default first. None may be among the
    /// `inputs` that are yet to be read.
    pub fn plan<'a>(
        &self,
        formats: &[Format],
        inputs: &[PathBuf],
        session: &'a Session,
    ) -> crate::error::Result<Outputs<'a>> {
        self.checked(formats, inputs, session).map_err(Error::new)
    }

    fn checked<'a>(
        &self,
        formats: &[Format],
        inputs: &[PathBuf],
        session: &'a Session,
    ) -> Result<Outputs<'a>> {
        let scale = self.scale.unwrap_or(DEFAULT_SCALE);
        if !(scale.is_finite() && scale > 0.0) {
            return Err(wrong_usage("expected a scale above 0"));
        }
        let default =
            *formats.first().ok_or_else(|| wrong_usage("expected at least one format"))?;
        let standard_output = [PathBuf::from("-")];
        let paths = if self.paths.is_empty() { &standard_output } else { &self.paths[..] };
        let mut outputs = Vec::new();
        for path in paths {
            let chosen = self.format.or_else(|| Format::of_file(path));
            let format = chosen.unwrap_or(default);
            check_format(format, formats)?;
            let target = Target { scale, rows: self.rows, ..Target::new(format, session) };
            if is_stdin(path) {
                outputs.push(self.standard_output(target)?);
                continue;
            }
            check_file(path, inputs)?;
            let (ending, is_gzip) = ending(path);
            let is_device = path.exists() && !path.is_file();
            if let Some(ending) = &ending
                && chosen.is_none()
                && formats.len() > 1
                && !is_device
            {
                let name = path.file_name().unwrap_or_default().display();
                session.note(format!(
                    "the ending .{ending} names no format, so {name} is written as {format}; -t \
                     chooses another"
                ));
            }
            if self.format.is_none() && formats.contains(&Format::Flamegraph) {
                note_misleading_name(path, format, session);
            }
            let is_png =
                target.is_png || (format != Format::Svg && ending.as_deref() == Some("png"));
            // pprof's own format is compressed already.
            let is_gzip = is_gzip && format != Format::Pprof;
            outputs.push(Output {
                path: Some(path.clone()),
                is_gzip,
                target: Target { is_png, ..target },
            });
        }
        Ok(Outputs { outputs, writer: None, session })
    }

    fn standard_output<'a>(&self, target: Target<'a>) -> Result<Output<'a>> {
        if self.is_terminal && OutputFormat::of(target.format).is_binary {
            let advice = "give -o FILE or redirect standard output";
            return Err(wrong_usage(format!("{} is not for a terminal; {advice}", target.format)));
        }
        let width = self.terminal_width;
        Ok(Output { path: None, is_gzip: false, target: Target { width, ..target } })
    }
}

/// `flame.svg` looks like the name of a flame graph, but its ending is that of a call graph.
fn note_misleading_name(path: &Path, format: Format, session: &Session) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if matches!(format, Format::Svg | Format::Png) && name.to_lowercase().contains("flame") {
        session.note(format!(
            "{name} is written as a call graph; for a flame graph add -t flamegraph, or name it \
             NAME.flame.{format}"
        ));
    }
}

/// Refuses a format that is not among `formats`.
pub(crate) fn check_format(format: Format, formats: &[Format]) -> Result<()> {
    if formats.contains(&format) {
        return Ok(());
    }
    let known: Vec<String> = formats.iter().map(ToString::to_string).collect();
    Err(wrong_usage(format!(
        "this report cannot be written as {format}; give -t, or the ending of -o, one of: {}",
        known.join(", ")
    )))
}

/// A file's extension in lower case, looking past a last `.gz`, and whether there was one.
fn ending(path: &Path) -> (Option<String>, bool) {
    let is_gzip = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
    let plain = if is_gzip { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    (plain.extension().map(|it| it.to_string_lossy().to_ascii_lowercase()), is_gzip)
}

fn check_file(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let shown = path.display();
    if path.is_dir() {
        return Err(wrong_usage(format!("{shown} is a folder; give -o the name of a file")));
    }
    // Only regular files are opened: opening a pipe could wait for ever.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(output) = handle(path) else { return Ok(()) };
    let of_input =
        |input: &PathBuf| if is_stdin(input) { Handle::stdin().ok() } else { handle(input) };
    if inputs.iter().filter_map(of_input).any(|input| input == output) {
        return Err(also_an_input(path));
    }
    Ok(())
}

fn also_an_input(path: &Path) -> anyhow::Error {
    wrong_usage(format!("{} is also an input; write to another file", path.display()))
}

impl<'a> Outputs<'a> {
    /// One output, which goes to a writer of the program's own.
    pub(crate) fn into_writer(
        format: Format,
        out: &'a mut dyn Write,
        session: &'a Session,
    ) -> Self {
        let output = Output { path: None, is_gzip: false, target: Target::new(format, session) };
        Self { outputs: vec![output], writer: Some(RefCell::new(out)), session }
    }

    /// What a server hands out in each of `formats`: the page is put in `page`, and the JSON is
    /// written to `json`.
    pub(crate) fn live(
        formats: &[Format],
        page: &'a Cell<Option<KeptPage>>,
        json: &'a mut dyn Write,
        rows: Option<usize>,
        session: &'a Session,
    ) -> Self {
        let mut outputs = Vec::new();
        for &format in formats {
            let mut target = Target::new(format, session);
            if format == Format::Html {
                target = Target { rows, live: Some(page), ..target };
            }
            outputs.push(Output { path: None, is_gzip: false, target });
        }
        Self { outputs, writer: Some(RefCell::new(json)), session }
    }

    /// The format of each output.
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.outputs.iter().map(|output| output.target.format)
    }

    /// The outputs that are not standard output.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().filter_map(|output| output.path.as_deref())
    }

    /// Whether any output is a PNG, be it of a call graph, a flame graph or a chart.
    pub fn has_png(&self) -> bool {
        self.outputs.iter().any(|output| output.target.is_png)
    }

    /// Writes the same bytes to each output. This is how a program writes a report of its own.
    pub fn write_bytes(&self, bytes: &[u8]) -> crate::error::Result<()> {
        self.write(|_, out| Ok(out.write_all(bytes)?))
    }

    pub(crate) fn write_report(&self, report: &dyn Reportable) -> crate::error::Result<()> {
        self.write(|target, out| target.write_report(report, out))
    }

    /// Calls `render` for each output.
    pub(crate) fn write(
        &self,
        mut render: impl FnMut(&Target<'_>, &mut dyn Write) -> Result<()>,
    ) -> crate::error::Result<()> {
        let Some(writer) = &self.writer else {
            return self.write_files(render).map_err(Error::new);
        };
        for output in &self.outputs {
            render(&output.target, &mut **writer.borrow_mut()).map_err(Error::new)?;
        }
        Ok(())
    }

    /// A closed pipe is no error, so that other outputs and a gate's status are not lost to `head`.
    fn write_files(
        &self,
        mut render: impl FnMut(&Target<'_>, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.refuse_inputs()?;
        let mut sinks = Vec::new();
        // A page holds the messages so far, which must not be those about other outputs.
        let is_page = |output: &&Output<'_>| output.target.format == Format::Html;
        let (pages, others): (Vec<_>, Vec<_>) = self.outputs.iter().partition(is_page);
        for output in pages.into_iter().chain(others) {
            let mut sink = Sink::open(output.path.as_deref(), self.session)?;
            sink.fill(output.is_gzip, |out| render(&output.target, out))?;
            sinks.push(sink);
        }
        // A page reads its source files while it is rendered.
        self.refuse_inputs()?;
        for sink in sinks {
            sink.commit()?;
        }
        Ok(())
    }

    fn refuse_inputs(&self) -> Result<()> {
        match self.paths().find(|path| self.session.opener.opened.contains(path)) {
            Some(path) => Err(also_an_input(path)),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Outputs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outputs")
            .field("paths", &Vec::from_iter(self.paths()))
            .finish_non_exhaustive()
    }
}
