//! Warnings, notes and errors for the user.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use pconv_emit_text::printable;
use pconv_model::with_separators;

/// Where everything that is not data goes. Each text is said once.
#[derive(Debug, Default)]
pub(crate) struct Messages {
    /// Print to standard error. Otherwise messages are only kept.
    is_loud: bool,
    said: Mutex<(HashSet<String>, Vec<String>)>,
}

impl Messages {
    /// Messages on standard error, unless `quiet`.
    pub(crate) fn on_stderr(quiet: bool) -> Self {
        Self { is_loud: !quiet, ..Self::default() }
    }

    pub(crate) fn is_loud(&self) -> bool {
        self.is_loud
    }

    /// Something may be wrong with the result.
    pub(crate) fn warn(&self, text: impl Into<String>) {
        self.say("warning", AnsiColor::Yellow, text.into());
    }

    /// Something that pconv chose or left out.
    pub(crate) fn note(&self, text: impl Into<String>) {
        self.say("note", AnsiColor::Cyan, text.into());
    }

    /// Prints an error with its causes, even when quiet.
    pub(crate) fn error(error: &anyhow::Error) {
        print("error", AnsiColor::Red, &format!("{error:#}"));
    }

    /// The warnings and notes so far, in order.
    pub(crate) fn into_texts(self) -> Vec<String> {
        self.said.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    fn say(&self, kind: &str, color: AnsiColor, text: String) {
        let mut said = self.said.lock().unwrap_or_else(PoisonError::into_inner);
        if said.0.insert(text.clone()) {
            if self.is_loud {
                print(kind, color, &text);
            }
            said.1.push(text);
        }
    }
}

fn print(kind: &str, color: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    // Messages quote names from the input. There is nowhere to report a failure to print.
    let _ = writeln!(anstream::stderr(), "pconv: {style}{kind}:{style:#} {}", printable(text));
}

/// `3 runs`, `1 run`, `2 processes`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ss") { "es" } else { "s" };
    format!("{} {noun}{}", with_separators(number as u64), if number == 1 { "" } else { plural })
}
