//! Times whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command is run until this much time is spent, at least once and at most [`MAX_RUNS`] times.
const BUDGET: Duration = Duration::from_millis(2500);
const MAX_RUNS: usize = 31;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The median of the runs' wall times.
    pub(crate) seconds: f64,
    /// The largest resident size of any run.
    pub(crate) megabytes: f64,
}

/// Times a command, which must succeed. Its output is thrown away.
pub(crate) fn measure(command: &mut Command) -> Result<Timing> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (started, mut times, mut bytes) = (Instant::now(), Vec::new(), 0);
    while times.len() < MAX_RUNS && (times.is_empty() || started.elapsed() < BUDGET) {
        let start = Instant::now();
        let usage = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
        times.push(start.elapsed().as_secs_f64());
        ensure!(usage.status.success(), "{command:?} failed: {}", usage.status);
        bytes = bytes.max(usage.rusage.maxrss);
    }
    times.sort_by(f64::total_cmp);
    Ok(Timing { seconds: times[(times.len() - 1) / 2], megabytes: bytes as f64 / 1e6 })
}
