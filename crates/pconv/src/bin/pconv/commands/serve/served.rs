//! Reads the inputs and makes what the server hands out.

use std::path::PathBuf;

use hyper::body::Bytes;
use pconv::records::{Record, Records};
use pconv::{
    CompareOptions, DrawOptions, ErrorKind, Format, Report, Result, Session, Snapshot, Unfiltered,
};

use super::folder;
use super::query::Query;
use crate::console::Console;
use crate::flags::input::InputArgs;
use crate::flags::unused;

/// What to serve: the flags, resolved.
pub(super) struct Served {
    pub(super) inputs: Vec<PathBuf>,
    /// What to compare the one input with.
    pub(super) base: Option<PathBuf>,
    pub(super) input: InputArgs,
    pub(super) draw: DrawOptions,
    pub(super) comparing: CompareOptions,
    /// The most rows of a report's tables.
    pub(super) rows: Option<usize>,
}

/// What the inputs turned out to be, and what is kept of them for filters.
pub(super) enum Source {
    Profile(Box<Unfiltered>),
    /// Its runs may be many, so they are read again for each filter.
    Comparison {
        base: PathBuf,
        new: PathBuf,
    },
    Record,
}

impl Served {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.base)
    }

    /// Reads the inputs as they are now. Their messages go to `session`, and so into the page.
    pub(super) fn read(
        &self,
        console: &Console,
        session: &Session,
    ) -> Result<(Box<dyn Report>, Source)> {
        let read = self.input.options(session)?;
        if let (Some(base), [new]) = (&self.base, &self.inputs[..]) {
            unused::warn_for_comparison(&[Format::Html], false, console);
            let comparison = read.compare(base, new, &self.comparing)?;
            let source = Source::Comparison { base: base.clone(), new: new.clone() };
            return Ok((Box::new(comparison.with_drawing(self.draw.clone())), source));
        }
        let inputs = folder::newest_records(&self.inputs, session);
        if let Some(record) = self.record_to_report(&inputs, read.has_filters(), session) {
            let report = |lenient| Records::new(session).lenient(lenient).report(&record);
            // A running program writes its log in blocks, which seldom end with a row.
            let report = match report(self.input.damage.lenient) {
                Err(error) if error.kind() == ErrorKind::Truncated => report(true).or(Err(error)),
                report => report,
            };
            return Ok((Box::new(report?), Source::Record));
        }
        unused::warn_for_profile(&[Format::Html], console);
        if self.rows.is_some() {
            console.warn("--restrict has no effect on the explorer, which lists every function");
        }
        let unfiltered = read.open_unfiltered(&inputs)?;
        let profile = read.filter(&unfiltered)?.with_drawing(self.draw.clone());
        Ok((Box::new(profile), Source::Profile(Box::new(unfiltered))))
    }

    /// What [`read`](Self::read) would give if the filters of `query` had been flags.
    pub(super) fn filter(
        &self,
        source: &Source,
        query: &Query,
        session: &Session,
    ) -> anyhow::Result<Box<dyn Report>> {
        let input = self.input.with_filters(&query.focus, &query.ignore, &query.hide);
        let read = input.options(session)?;
        let draw = self.draw.clone();
        Ok(match source {
            Source::Profile(unfiltered) => Box::new(read.filter(unfiltered)?.with_drawing(draw)),
            Source::Comparison { base, new } => {
                Box::new(read.compare(base, new, &self.comparing)?.with_drawing(draw))
            }
            Source::Record => {
                anyhow::bail!("the report of a run record has no functions to filter")
            }
        })
    }

    /// The record that the inputs are, unless a flag shows that they are wanted as a profile.
    /// Empty files are left out of it, since csp writes its two files at different times.
    fn record_to_report(
        &self,
        inputs: &[PathBuf],
        has_filters: bool,
        session: &Session,
    ) -> Option<Record> {
        let is_empty =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
        let (empty, written): (Vec<_>, Vec<_>) = inputs.iter().cloned().partition(is_empty);
        let record = self.input.record(&written, session)?;
        if has_filters && record.has_functions() {
            return None;
        }
        for path in empty {
            session.note(format!("{} is still empty", path.display()));
        }
        Some(record)
    }
}

/// The inputs at one moment. All answers share its bytes.
pub(super) struct View {
    /// Differs when the page does, also between two runs of the server.
    pub(super) version: String,
    pub(super) html: Bytes,
    /// As `-t json` writes it. `None` until the inputs could be read.
    pub(super) json: Option<Bytes>,
}

impl From<Snapshot> for View {
    fn from(Snapshot { version, html, json, .. }: Snapshot) -> Self {
        Self { version, html: html.into(), json: json.map(Bytes::from) }
    }
}
