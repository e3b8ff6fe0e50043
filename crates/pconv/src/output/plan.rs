//! Checks the outputs, before any input is read, and then writes every one.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use same_file::Handle;

use super::sink::Sink;
use crate::error::wrong_usage;
use crate::format::Format;
use crate::host::Host;
use crate::input::opener::is_stdin;
use crate::render::formats::OutputFormat;
use crate::render::target::{DEFAULT_SCALE, Target};

/// Where to write, and as what.
#[derive(Clone, Debug)]
pub(crate) struct OutputOptions {
    /// None, or `-`, is standard output.
    pub(crate) paths: Vec<PathBuf>,
    /// With `None`, each path's ending decides.
    pub(crate) format: Option<Format>,
    pub(crate) scale: f64,
    /// The most rows of a report's tables.
    pub(crate) rows: Option<usize>,
    /// `None` unless standard output is a terminal.
    pub(crate) terminal: Option<Terminal>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Terminal {
    /// In columns, if it is known.
    pub(crate) width: Option<usize>,
}

/// Outputs that have been checked.
pub(crate) struct Outputs<'a> {
    outputs: Vec<Output<'a>>,
    host: &'a dyn Host,
}

struct Output<'a> {
    /// `None` for standard output.
    path: Option<PathBuf>,
    is_gzip: bool,
    target: Target<'a>,
}

impl OutputOptions {
    /// One file, in the format that its ending names.
    pub(crate) fn file(path: PathBuf) -> Self {
        Self { paths: vec![path], format: None, scale: DEFAULT_SCALE, rows: None, terminal: None }
    }

    /// The format that the options name for a path, if any.
    pub(crate) fn format_of(&self, path: &Path) -> Option<Format> {
        let of_ending = || OutputFormat::of_file(&path.file_name()?.to_string_lossy());
        self.format.or_else(|| Some(of_ending()?.format))
    }

    /// Checks the outputs of a command that reads `inputs` and writes `formats`, its default first.
    pub(crate) fn plan<'a>(
        &self,
        formats: &[Format],
        inputs: &[PathBuf],
        host: &'a dyn Host,
    ) -> Result<Outputs<'a>> {
        let standard_output = [PathBuf::from("-")];
        let paths = if self.paths.is_empty() { &standard_output } else { &self.paths[..] };
        let mut outputs = Vec::new();
        for path in paths {
            let chosen = self.format_of(path);
            let format = chosen.unwrap_or(formats[0]);
            check_format(format, formats)?;
            let target = Target { scale: self.scale, rows: self.rows, ..Target::new(format, host) };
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
                host.note(format!(
                    "the ending .{ending} names no format, so {name} is written as {format}; -t \
                     chooses another"
                ));
            }
            if self.format.is_none() && formats.contains(&Format::Flamegraph) {
                note_misleading_name(path, format, host);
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
        Ok(Outputs { outputs, host })
    }

    fn standard_output<'a>(&self, target: Target<'a>) -> Result<Output<'a>> {
        if self.terminal.is_some() && OutputFormat::of(target.format).is_binary {
            let advice = "give -o FILE or redirect standard output";
            return Err(wrong_usage(format!("{} is not for a terminal; {advice}", target.format)));
        }
        let width = self.terminal.and_then(|terminal| terminal.width);
        Ok(Output { path: None, is_gzip: false, target: Target { width, ..target } })
    }
}

/// `flame.svg` looks like the name of a flame graph, but its ending is that of a call graph.
fn note_misleading_name(path: &Path, format: Format, host: &dyn Host) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if matches!(format, Format::Svg | Format::Png) && name.to_lowercase().contains("flame") {
        host.note(format!(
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
        "this command does not write {format}; run plain `pconv FILE -o NAME{}`, or give -t one of: {}",
        OutputFormat::of(format).endings[0],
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

impl Outputs<'_> {
    pub(crate) fn formats(&self) -> impl Iterator<Item = Format> {
        self.outputs.iter().map(|output| output.target.format)
    }

    /// The outputs that are not standard output.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().filter_map(|output| output.path.as_deref())
    }

    /// Calls `render` for each output. Files change only once every one of them is whole.
    ///
    /// A closed pipe is no error, so that other outputs and a gate's status are not lost to `head`.
    pub(crate) fn write(
        &self,
        mut render: impl FnMut(&Target<'_>, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.refuse_inputs()?;
        let mut sinks = Vec::new();
        // A page holds the messages so far, which must not be those about other outputs.
        let is_page = |output: &&Output<'_>| output.target.format == Format::Html;
        let (pages, others): (Vec<_>, Vec<_>) = self.outputs.iter().partition(is_page);
        for output in pages.into_iter().chain(others) {
            let mut sink = Sink::open(output.path.as_deref(), self.host)?;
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
        match self.paths().find(|path| self.host.is_input(path)) {
            Some(path) => Err(also_an_input(path)),
            None => Ok(()),
        }
    }
}
