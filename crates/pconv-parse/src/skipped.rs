//! Lines that are no part of a format, such as a title or a warning from the profiler.

use crate::error::excerpt;
use crate::{Context, Place};

/// Counts such lines, for one warning that shows the first.
#[derive(Default)]
pub(crate) struct Skipped {
    count: u64,
    first: Option<String>,
}

impl Skipped {
    pub(crate) fn add(&mut self, line: &[u8], place: impl FnOnce() -> Place) {
        self.count += 1;
        self.first.get_or_insert_with(|| format!("{}: {}", place(), excerpt(line.trim_ascii())));
    }

    /// The place and text of the first.
    pub(crate) fn first(&self) -> Option<&str> {
        self.first.as_deref()
    }

    /// `why` completes "skipped 2 line(s) …".
    pub(crate) fn warn(&self, why: &str, context: &mut Context) {
        if let Some(first) = &self.first {
            context.warn(format!("skipped {} line(s) {why}, first {first}", self.count));
        }
    }
}
