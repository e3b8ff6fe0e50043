//! The command's side of a session: standard error, the progress bar and temporary files.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use pconv::{Level, Observer, Session, printable};

use crate::given::GivenFlags;
use crate::interrupt;
use crate::progress::Progress;

/// Where everything that is not data goes.
#[derive(Clone)]
pub(crate) struct Console {
    pub(crate) session: Session,
    pub(crate) given: GivenFlags,
    printer: Arc<Printer>,
}

struct Printer {
    is_quiet: bool,
    progress: Progress,
}

impl Console {
    pub(crate) fn new(is_quiet: bool, given: GivenFlags) -> Self {
        let printer = Arc::new(Printer { is_quiet, progress: Progress::default() });
        Self { session: Session::with_observer(printer.clone()), given, printer }
    }

    /// The console for one input of many. It keeps that input's messages apart, for its page.
    pub(crate) fn fork(&self) -> Self {
        Self { session: self.session.fork(), ..self.clone() }
    }

    pub(crate) fn is_quiet(&self) -> bool {
        self.printer.is_quiet
    }

    pub(crate) fn warn(&self, text: impl Into<String>) {
        self.session.warn(text);
    }

    pub(crate) fn note(&self, text: impl Into<String>) {
        self.session.note(text);
    }

    /// Prints a message of another session.
    pub(crate) fn show(&self, level: Level, text: &str) {
        self.printer.message(level, text);
    }

    /// Prints an error, even when quiet.
    pub(crate) fn error(&self, text: impl AsRef<str>) {
        self.printer.print("error", AnsiColor::Red, text.as_ref());
    }

    /// Warns of `flags`, since `job` accepts them and has no use for them.
    pub(crate) fn warn_of(&self, flags: &GivenFlags, job: &str) {
        for flag in flags.iter() {
            self.warn(format!("--{} has no effect on {job}", flag.name));
        }
    }

    /// The same for those flags of the group `G` that were given.
    pub(crate) fn warn_of_unused<G: clap::Args>(&self, job: &str) {
        self.warn_of(&self.given.within::<G>(), job);
    }
}

impl Printer {
    fn print(&self, kind: &str, color: AnsiColor, text: &str) {
        let style = Style::new().bold().fg_color(Some(color.into()));
        // Messages quote names from the input.
        let text = printable(text);
        self.progress.hide_during(|| {
            // There is nowhere to report a failure to print.
            let _ = writeln!(anstream::stderr(), "pconv: {style}{kind}:{style:#} {text}");
        });
    }
}

impl Observer for Printer {
    fn message(&self, level: Level, text: &str) {
        let color = match level {
            Level::Warning => AnsiColor::Yellow,
            Level::Note => AnsiColor::Cyan,
        };
        if !self.is_quiet {
            self.print(level.name(), color, text);
        }
    }

    fn reading(&self, paths: Option<&[PathBuf]>) {
        self.progress.restart(paths.filter(|_| !self.is_quiet));
    }

    fn progress(&self, bytes: usize) {
        self.progress.advance(bytes);
    }

    fn temporary_file(&self, create: &mut dyn FnMut() -> io::Result<PathBuf>) -> io::Result<()> {
        interrupt::guard(create)
    }
}
