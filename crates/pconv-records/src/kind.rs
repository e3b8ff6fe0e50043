//! The kinds of run record, and how a file's content tells them.

use pconv_model::Profile;
use pconv_parse::pickle::PICKLE_START;
use pconv_parse::{Claim, Context, Error, Format, Result, Source};

use crate::csp::{self, TimingsReader};
use crate::radical::{self, SessionReader};
use crate::usage;

/// A kind of run record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A RADICAL `.prof` file.
    StateLog,
    /// csp's node CSV, JSON reply or pickle.
    NodeTimings,
    /// csp's cycle CSV.
    CycleTimings,
    /// One of the files of `monitor.sh` or `pconv monitor`.
    Usage,
}

impl Kind {
    /// The kind of record that a file holds, or `None` for anything else, such as a profile.
    pub fn of(source: &Source<'_>) -> Option<Self> {
        if csp::sniff_nodes(source) {
            Some(Self::NodeTimings)
        } else if csp::sniff_cycles(source) {
            Some(Self::CycleTimings)
        } else if radical::sniff(source) {
            Some(Self::StateLog)
        } else if usage::sniff(source) {
            Some(Self::Usage)
        } else {
            None
        }
    }

    /// Completes "this is …".
    pub fn description(self) -> &'static str {
        match self {
            Self::StateLog => "a RADICAL state log",
            Self::NodeTimings => "a record of csp's node timings",
            Self::CycleTimings => "a list of csp's cycle times",
            Self::Usage => "a record of memory and CPU use",
        }
    }

    /// The subcommand that reports on it.
    pub fn command(self) -> &'static str {
        match self {
            Self::StateLog => "durations",
            Self::NodeTimings | Self::CycleTimings => "timings",
            Self::Usage => "usage",
        }
    }

    /// Whether it has anything that can stand for functions.
    pub fn has_functions(self) -> bool {
        matches!(self, Self::StateLog | Self::NodeTimings)
    }

    /// Reads one file of this kind, which messages call `name`, as a profile.
    pub fn read_profile(
        self,
        name: &str,
        source: Source<'_>,
        context: &mut Context,
    ) -> Result<Profile> {
        match self {
            Self::StateLog => {
                let mut reader = SessionReader::default();
                reader.read(name, source, context)?;
                Ok(reader.finish(context)?.to_profile()?)
            }
            Self::NodeTimings => {
                let mut reader = TimingsReader::default();
                reader.read(source, context)?;
                let timings = reader.finish(context)?;
                context.warnings.extend(csp::nesting_note(&timings));
                Ok(timings.to_profile()?)
            }
            Self::CycleTimings | Self::Usage => Err(self.no_functions()),
        }
    }

    pub(crate) fn no_functions(self) -> Error {
        let (what, command) = (self.description(), self.command());
        Error::new(format!("this is {what}, which has no functions; use `pconv {command}`"))
    }

    /// An error that names the right subcommand, if `source` is a profile or a record for another
    /// subcommand. What cannot be told from its start is left to this kind's reader.
    pub(crate) fn refuse_other(self, source: &Source<'_>) -> Result<()> {
        if let Some(other) = Self::of(source) {
            if other.command() == self.command() {
                return Ok(());
            }
            let (what, command) = (other.description(), other.command());
            return Err(Error::new(format!("this is {what}; use `pconv {command}`")));
        }
        let Some(format) = Format::detect(source) else { return Ok(()) };
        let may_be_ours = match format.claim {
            Claim::Sure => false,
            Claim::AnyPickle => {
                self == Self::NodeTimings && source.head().starts_with(&[PICKLE_START])
            }
            Claim::Loose => true,
        };
        if may_be_ours {
            return Ok(());
        }
        Err(Error::new(format!(
            "this is a profile in the {} format, which `pconv {}` does not read; use \
             `pconv FILE` or `pconv top`",
            format.name,
            self.command()
        )))
    }
}
