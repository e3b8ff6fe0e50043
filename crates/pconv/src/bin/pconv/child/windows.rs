//! Ctrl-C on Windows. The console sends it to every process that it has, so nothing is passed on.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGBREAK, SIGINT};

/// The standard library cannot wait for a process with a time limit, so it is asked this often.
const POLL: Duration = Duration::from_millis(10);

pub(super) struct Signals {
    is_interrupted: Arc<AtomicBool>,
}

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGBREAK] {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))?;
        }
        Ok(Self { is_interrupted })
    }

    pub(super) fn interruption(&mut self) -> Option<i32> {
        self.is_interrupted.load(Ordering::SeqCst).then_some(SIGINT)
    }

    pub(super) fn wait_and_pass_on(&mut self, _: &Child, deadline: Instant) {
        std::thread::sleep(POLL.min(deadline.saturating_duration_since(Instant::now())));
    }
}

pub(super) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}
