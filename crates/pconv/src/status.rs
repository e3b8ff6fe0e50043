//! How a command ends.

use std::process::ExitCode;

/// The outcome of a command that has said all it has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done,
    /// Bad input or I/O.
    Failed,
    WrongUsage,
    GateFailed,
    /// The status of a command that pconv ran.
    Passed(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Done => 0,
            Status::Failed => 1,
            Status::WrongUsage => 2,
            Status::GateFailed => 3,
            Status::Passed(code) => code,
        })
    }
}

/// An error in the command line itself, which exits with 2 where other errors exit with 1.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongUsage(String);

/// A [`WrongUsage`] error.
pub(crate) fn wrong_usage(message: impl Into<String>) -> anyhow::Error {
    WrongUsage(message.into()).into()
}
