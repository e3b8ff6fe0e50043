//! The command's side of the pipeline: standard error, the progress bar and the process's files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use pconv_report::Level;
use pconv_style::printable;
use tempfile::NamedTempFile;

use super::interrupt;
use super::opened::OpenedFiles;
use super::progress::Progress;
use crate::host::{Host, Messages};

/// Where everything that is not data goes.
pub(crate) struct Console {
    is_quiet: bool,
    /// The flags on the command line, as `name` or `name=value`.
    given_flags: Vec<String>,
    messages: Messages,
    progress: Progress,
    opened: OpenedFiles,
}

impl Console {
    pub(crate) fn new(is_quiet: bool, given_flags: Vec<String>) -> Self {
        Self {
            is_quiet,
            given_flags,
            messages: Messages::default(),
            progress: Progress::default(),
            opened: OpenedFiles::default(),
        }
    }

    pub(crate) fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub(crate) fn warn(&self, text: impl Into<String>) {
        (self as &dyn Host).warn(text);
    }

    pub(crate) fn note(&self, text: impl Into<String>) {
        (self as &dyn Host).note(text);
    }

    /// Prints an error with its causes, even when quiet.
    pub(crate) fn error(&self, error: impl std::fmt::Display) {
        self.progress.hide_during(|| print("error", AnsiColor::Red, &format!("{error:#}")));
    }

    /// The flags on the command line, by their long names.
    pub(crate) fn given_flags(&self) -> impl Iterator<Item = &str> {
        self.given_flags.iter().map(|flag| flag.split_once('=').map_or(&**flag, |(name, _)| name))
    }

    /// The flags on the command line with their values, as arguments of another command.
    pub(crate) fn given_arguments_but(&self, left_out: &[&str]) -> Vec<String> {
        let flags = self.given_flags().zip(&self.given_flags);
        flags
            .filter(|(name, _)| !left_out.contains(name))
            .map(|(_, it)| format!("--{it}"))
            .collect()
    }

    /// Warns of those of `flags` that were given, since `job` accepts them and has no use for them.
    pub(crate) fn warn_of_unused(&self, flags: &[&str], job: &str) {
        for flag in self.given_flags().filter(|flag| flags.contains(flag)) {
            self.warn(format!("--{flag} has no effect on {job}"));
        }
    }
}

impl Host for Console {
    fn messages(&self) -> &Messages {
        &self.messages
    }

    fn show(&self, level: Level, text: &str) {
        if !self.is_quiet {
            self.progress.hide_during(|| match level {
                Level::Warning => print(level.name(), AnsiColor::Yellow, text),
                Level::Note => print(level.name(), AnsiColor::Cyan, text),
            });
        }
    }

    fn set_reading(&self, paths: Option<&[PathBuf]>) {
        self.progress.restart(paths.filter(|_| !self.is_quiet));
    }

    fn advance(&self, bytes: usize) {
        self.progress.advance(bytes);
    }

    fn note_opened(&self, path: &Path) {
        self.opened.add(path);
    }

    fn is_input(&self, path: &Path) -> bool {
        self.opened.contains(path)
    }

    fn stage(&self, create: &dyn Fn() -> io::Result<NamedTempFile>) -> io::Result<NamedTempFile> {
        interrupt::guard(create)
    }
}

/// The console for one input of many. It keeps that input's messages apart, for its page.
pub(crate) struct OfOneInput<'a> {
    console: &'a Console,
    messages: Messages,
}

impl<'a> OfOneInput<'a> {
    pub(crate) fn new(console: &'a Console) -> Self {
        Self { console, messages: Messages::default() }
    }
}

impl Host for OfOneInput<'_> {
    fn messages(&self) -> &Messages {
        &self.messages
    }

    fn show(&self, level: Level, text: &str) {
        (self.console as &dyn Host).say(level, text.to_owned());
    }

    fn set_reading(&self, paths: Option<&[PathBuf]>) {
        self.console.set_reading(paths);
    }

    fn advance(&self, bytes: usize) {
        self.console.advance(bytes);
    }

    fn note_opened(&self, path: &Path) {
        self.console.note_opened(path);
    }
}

fn print(kind: &str, color: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    // Messages quote names from the input. There is nowhere to report a failure to print.
    let _ = writeln!(anstream::stderr(), "pconv: {style}{kind}:{style:#} {}", printable(text));
}
