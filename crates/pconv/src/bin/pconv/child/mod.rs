//! Runs a command for `run` and `monitor`, so that it behaves as if the shell had started it.
//!
//! The command stays in pconv's process group, and so keeps the terminal. pconv outlives the signals
//! that are meant for the command, and passes on those that the command did not get by itself.

#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

#[cfg(unix)]
use self::unix::{Signals, exit_code};
#[cfg(not(unix))]
use self::windows::{Signals, exit_code};
use crate::status::SIGNALLED;

/// The statuses that shells give a command that they cannot start.
const NOT_FOUND: i32 = 127;
const NOT_RUNNABLE: i32 = 126;

/// Starts commands, one at a time. From when it is made, Ctrl-C no longer ends pconv.
pub(crate) struct Supervisor {
    signals: Signals,
}

/// A running command.
pub(crate) struct Child<'a> {
    process: std::process::Child,
    signals: &'a mut Signals,
}

/// A command could not be started.
#[derive(Debug, thiserror::Error)]
#[error("cannot run {program}: {cause}; {}", self.advice())]
pub(crate) struct NotStarted {
    program: String,
    cause: io::Error,
}

/// The user asked pconv to stop, with this signal.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted(i32);

impl Supervisor {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self { signals: Signals::catch()? })
    }

    pub(crate) fn spawn(&mut self, command: &mut Command) -> Result<Child<'_>, NotStarted> {
        match command.spawn() {
            Ok(process) => Ok(Child { process, signals: &mut self.signals }),
            Err(cause) => {
                Err(NotStarted { program: command.get_program().display().to_string(), cause })
            }
        }
    }

    /// Fails if a signal has come that would have ended pconv.
    pub(crate) fn check_interruption(&mut self) -> Result<(), Interrupted> {
        self.signals.interruption().map_or(Ok(()), |signal| Err(Interrupted(signal)))
    }
}

impl Child<'_> {
    #[cfg(target_os = "linux")]
    pub(crate) fn pid(&self) -> i32 {
        self.process.id() as i32
    }

    /// Waits until `deadline`, or gives the command's exit status if it ends before.
    pub(crate) fn wait_until(&mut self, deadline: Instant) -> Option<i32> {
        loop {
            match self.process.try_wait() {
                Ok(Some(status)) => return Some(exit_code(status)),
                Ok(None) if Instant::now() >= deadline => return None,
                Ok(None) => self.signals.wait_and_pass_on(&self.process, deadline),
                // The process is no longer ours to wait for, so its status is lost.
                Err(_) => return Some(1),
            }
        }
    }

    /// Waits for the command's exit status, and calls `each_second` meanwhile.
    pub(crate) fn wait(mut self, mut each_second: impl FnMut()) -> i32 {
        loop {
            match self.wait_until(Instant::now() + Duration::from_secs(1)) {
                Some(status) => return status,
                None => each_second(),
            }
        }
    }
}

impl NotStarted {
    pub(crate) fn missing(program: String) -> Self {
        Self { program, cause: io::Error::new(io::ErrorKind::NotFound, "no such program") }
    }

    fn is_missing(&self) -> bool {
        self.cause.kind() == io::ErrorKind::NotFound
    }

    fn advice(&self) -> &'static str {
        if self.is_missing() {
            "check its name and PATH, or give its path; a shell line needs `-- sh -c 'LINE'`"
        } else {
            "make it executable, or put its interpreter before it"
        }
    }

    pub(crate) fn exit_code(&self) -> i32 {
        if self.is_missing() { NOT_FOUND } else { NOT_RUNNABLE }
    }
}

impl Interrupted {
    pub(crate) fn exit_code(&self) -> i32 {
        SIGNALLED + self.0
    }
}
