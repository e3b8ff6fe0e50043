//! The kinds of run record.

/// A kind of run record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// A RADICAL `.prof` file.
    StateLog,
    /// csp's node CSV, JSON reply or pickle.
    NodeTimings,
    /// csp's cycle CSV.
    CycleTimings,
    /// One of the files of `monitor.sh` or `pconv monitor`.
    Usage,
}

impl RecordKind {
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

    pub(crate) fn may_be_pickled(self) -> bool {
        matches!(self, Self::NodeTimings | Self::CycleTimings)
    }
}
