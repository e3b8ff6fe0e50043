//! Times whole processes.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const ROUNDS: usize = 9;
/// In each round, a command is run again until this much time is spent.
const TURN: Duration = Duration::from_millis(100);
/// A first run of this many seconds is the only one.
const TOO_SLOW_TO_REPEAT: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The median of the runs' wall times.
    pub(crate) seconds: f64,
    /// The peak resident size of its largest process.
    pub(crate) megabytes: f64,
}

/// Times a command, which must succeed. Its output is thrown away.
pub(crate) fn measure(command: &mut Command) -> Result<Timing> {
    measure_in_turn([command]).map(|[timing]| timing)
}

/// Times commands turn by turn, so that a slow spell of the machine falls on all of them.
pub(crate) fn measure_in_turn<const N: usize>(
    mut commands: [&mut Command; N],
) -> Result<[Timing; N]> {
    let mut timings = [Timing { seconds: 0.0, megabytes: 0.0 }; N];
    let mut times = [const { Vec::new() }; N];
    for round in 0..ROUNDS {
        for ((command, timing), times) in commands.iter_mut().zip(&mut timings).zip(&mut times) {
            if round == 0 {
                *timing = first_run(command)?;
            }
            let turn = Instant::now();
            while timing.seconds < TOO_SLOW_TO_REPEAT && turn.elapsed() < TURN {
                times.push(seconds(command)?);
            }
        }
    }
    for (timing, times) in timings.iter_mut().zip(&mut times) {
        times.sort_by(f64::total_cmp);
        timing.seconds = times.get(times.len() / 2).copied().unwrap_or(timing.seconds);
    }
    Ok(timings)
}

/// Warms the caches, and finds the peak memory.
fn first_run(command: &Command) -> Result<Timing> {
    let peak = tempfile::NamedTempFile::new()?;
    let seconds = seconds(&mut under_gnu_time(command, peak.path()))?;
    let kibibytes: f64 = fs::read_to_string(peak.path())?.trim().parse()?;
    Ok(Timing { seconds, megabytes: kibibytes * 1024.0 / 1e6 })
}

fn seconds(command: &mut Command) -> Result<f64> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(start.elapsed().as_secs_f64())
}

/// Linux counts a parent's peak memory into its child's, so a small program must be the parent.
fn under_gnu_time(command: &Command, peak: &Path) -> Command {
    let mut time = Command::new("time");
    time.args(["-f", "%M", "-o"]).arg(peak).arg(command.get_program()).args(command.get_args());
    time.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    time.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    time
}
