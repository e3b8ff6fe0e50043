//! How a command ends.

use std::process::{self, ExitCode};

use super::console::Console;

/// Shells report death by a signal as this plus the signal's number.
pub(crate) const SIGNALLED: i32 = 128;

/// The outcome of a command that has said all it has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done,
    /// Bad input or I/O.
    Failed,
    WrongUsage,
    GateFailed,
    /// The status of a command that pconv ran.
    OfChild(i32),
}

impl Status {
    /// Prints each reason for which a gate failed. It has passed if there is none.
    pub(crate) fn of_gate(failures: &[String], console: &Console) -> Self {
        for failure in failures {
            console.error(failure);
        }
        if failures.is_empty() { Self::Done } else { Self::GateFailed }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Done => 0,
            Status::Failed => 1,
            Status::WrongUsage => 2,
            Status::GateFailed => 3,
            // On Windows a status has 32 bits, which an `ExitCode` cannot hold.
            Status::OfChild(code) => u8::try_from(code).unwrap_or_else(|_| process::exit(code)),
        })
    }
}
