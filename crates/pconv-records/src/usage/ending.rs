//! How the monitored command ended.

/// A shell's status for a command that a signal ended is this plus the signal's number.
const SIGNALLED: i32 = 128;
/// The signals that end commands, by their numbers on Linux, where records are made.
const SIGNALS: [(i32, &str); 14] = [
    (1, "SIGHUP"),
    (2, "SIGINT"),
    (3, "SIGQUIT"),
    (4, "SIGILL"),
    (6, "SIGABRT"),
    (7, "SIGBUS"),
    (8, "SIGFPE"),
    (9, "SIGKILL"),
    (10, "SIGUSR1"),
    (11, "SIGSEGV"),
    (13, "SIGPIPE"),
    (14, "SIGALRM"),
    (15, "SIGTERM"),
    (24, "SIGXCPU"),
];

/// What a record says about the end of its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// Nothing: `monitor.sh` does not note it, and nor did the first releases of pconv.
    #[default]
    Unknown,
    /// The command was alive in the last row. It still runs, or else the monitor was killed.
    Running,
    /// It ended with this status, as a shell would give it.
    Status(i32),
}

impl Ending {
    /// The exit status, if it is known.
    pub fn status(self) -> Option<i32> {
        match self {
            Self::Status(status) => Some(status),
            Self::Unknown | Self::Running => None,
        }
    }

    /// What to tell first of a command that has not ended well. It goes on from "The command".
    pub fn trouble(self) -> Option<String> {
        match self {
            Self::Unknown | Self::Status(0) => None,
            Self::Running => Some("is still running, or its monitor was killed".to_owned()),
            Self::Status(status) => {
                Some(match SIGNALS.iter().find(|(number, _)| SIGNALLED + number == status) {
                    Some((_, signal)) => format!("was killed by {signal} (exit status {status})"),
                    None => format!("failed with exit status {status}"),
                })
            }
        }
    }
}
