//! Resolves the output flags, before any input is read, and then writes every output.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;

use super::sink::Sink;
use super::{OutputFormat, Target};
use crate::input::{is_stdin, was_opened};
use crate::messages::Messages;
use crate::status::wrong_usage;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to FILE, in the format that its ending names; .gz compresses. Repeat it for several
    /// outputs [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Vec<PathBuf>,
    /// The output format, whatever the ending
    #[arg(short, long, value_name = "FORMAT")]
    pub(crate) to: Option<OutputFormat>,
    /// Pixels of a PNG for each point of the picture
    #[arg(long, value_name = "FACTOR", default_value_t = Target::DEFAULT_SCALE, value_parser = positive)]
    scale: f64,
    /// Open the written files in the default application
    #[arg(long)]
    pub(crate) open: bool,
}

/// Reads a finite number above zero.
pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

/// Where a command writes, and in which formats.
pub(crate) struct Outputs<'a> {
    targets: Vec<Target<'a>>,
    open: bool,
    messages: &'a Messages,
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

    /// Checks the outputs of a command that reads `inputs` and writes `formats`, its default first.
    pub(crate) fn plan<'a>(
        &self,
        formats: &[OutputFormat],
        inputs: &[PathBuf],
        messages: &'a Messages,
    ) -> Result<Outputs<'a>> {
        let standard_output = [PathBuf::from("-")];
        let paths = if self.output.is_empty() { &standard_output } else { &self.output[..] };
        let mut targets = Vec::new();
        for path in paths.iter().map(|path| Some(path.as_path()).filter(|path| !is_stdin(path))) {
            let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
            let chosen = self.to.or(OutputFormat::of_file(&name));
            let format = chosen.unwrap_or(formats[0]);
            if !formats.contains(&format) {
                let known: Vec<String> = formats.iter().map(ToString::to_string).collect();
                let advice = format!("give -t one of: {}", known.join(", "));
                return Err(wrong_usage(format!("this command does not write {format}; {advice}")));
            }
            let target = Target::new(path, format, messages).with_scale(self.scale);
            match path {
                Some(path) => check_file(path, inputs)?,
                None if format.is_binary() && io::stdout().is_terminal() => {
                    let advice = "give -o FILE or redirect standard output";
                    return Err(wrong_usage(format!("{format} is not for a terminal; {advice}")));
                }
                None => {}
            }
            let is_device = path.is_some_and(|path| path.exists() && !path.is_file());
            if let (None, Some(ending)) = (chosen, target.ending())
                && formats.len() > 1
                && !is_device
            {
                messages.note(format!(
                    "the ending .{ending} names no format, so {name} is written as {format}; -t \
                     chooses another"
                ));
            }
            targets.push(target);
        }
        if self.open && targets.iter().all(|target| target.path.is_none()) {
            return Err(wrong_usage("--open needs a file; give -o, as in -o report.html"));
        }
        Ok(Outputs { targets, open: self.open, messages })
    }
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
    pub(crate) fn formats(&self) -> impl Iterator<Item = OutputFormat> {
        self.targets.iter().map(|target| target.format)
    }

    /// Calls `render` for each output. Files change only once every one of them is whole.
    ///
    /// A closed pipe is no error, so that other outputs and a gate's status are not lost to `head`.
    pub(crate) fn write(
        &self,
        mut render: impl FnMut(&Target<'_>, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.spare_inputs()?;
        let mut sinks = Vec::new();
        for target in &self.targets {
            let mut sink = Sink::open(target.path.as_deref())?;
            sink.fill(target.is_gzip(), |out| render(target, out))?;
            sinks.push(sink);
        }
        // A page reads its source files while it is rendered.
        self.spare_inputs()?;
        sinks.into_iter().try_for_each(Sink::commit)?;
        for path in self.targets.iter().filter_map(|t| t.path.as_ref()).filter(|_| self.open) {
            if let Err(error) = open::that_detached(path).context("no application opens it") {
                self.messages.warn(format!("{}: {error:#}", path.display()));
            }
        }
        Ok(())
    }

    fn spare_inputs(&self) -> Result<()> {
        let mut paths = self.targets.iter().filter_map(|target| target.path.as_deref());
        paths.find(|path| was_opened(path)).map_or(Ok(()), |path| Err(also_an_input(path)))
    }
}
