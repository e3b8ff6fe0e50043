//! perf: it is attached to pconv, whose children inherit its counters.
//!
//! As the command's parent, perf would change its `PATH`, write to its standard error, and end it with
//! SIGTERM on Ctrl-C. pconv only waits meanwhile, and so adds next to no samples of its own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{bail, ensure};

use super::setting::{Companion, Prepared, Setting};
use crate::commands::run::launch::{Launch, find_program};
use crate::console::Console;

pub(in crate::commands::run) const HOW_TO_GET: &str =
    "on Linux, install perf (the package linux-perf, linux-tools-generic or perf)";

/// A timer works in virtual machines too, and gives times. perf's usual 8 KiB of stack cut many
/// stacks of Rust and C++. With twice that, a busy core writes 8 MB a second.
const SAMPLING: &str = "--event cpu-clock --freq 499 --call-graph dwarf,16384";
/// The recording is read at once, so it needs no build ids. Watching BPF delays perf's end by a second.
const BOOKKEEPING: &str = "--no-buildid --no-buildid-cache --no-bpf-event";
/// perf starts with its counters off, takes orders on standard input, and answers on standard output.
const CONTROL: &str = "--delay -1 --control fd:0,1";
/// The usual buffer holds 32 samples and overflows on a busy machine, but not everyone may have more.
const BUFFERS: [&[&str]; 2] = [&["--mmap-pages", "4M"], &[]];
/// About four minutes of one busy core.
const MOST_BYTES: u64 = 2 << 30;

struct Perf {
    process: Child,
    file: PathBuf,
    started: Instant,
    is_full: bool,
}

pub(super) fn prepare(_: &mut Launch, setting: &Setting) -> Prepared {
    let is_there = cfg!(target_os = "linux") && find_program("perf").is_some();
    ensure!(is_there, "perf is missing; {HOW_TO_GET}, or give `--with samply`");
    let (file, log) = (setting.profiles().join("perf.data"), setting.folder.join("log"));
    for buffer in BUFFERS {
        let mut perf = Perf::spawn(buffer, &file, &log)?;
        if perf.order("enable").is_ok() {
            return Ok(Some(Box::new(perf)));
        }
        drop(perf);
        let _ = fs::remove_file(&file);
    }
    let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    let reason = log.lines().map(str::trim).find(|line| !line.is_empty() && *line != "Error:");
    bail!(
        "perf cannot record here ({}); allow it with `sudo sysctl kernel.perf_event_paranoid=1`, \
         and in a container with `--cap-add PERFMON`, or give `--with callgrind`",
        reason.unwrap_or("it gave no reason").trim_end_matches('.')
    )
}

impl Perf {
    fn spawn(buffer: &[&str], file: &Path, log: &Path) -> io::Result<Self> {
        let mut perf = Command::new("perf");
        perf.arg("record").args([SAMPLING, BOOKKEEPING, CONTROL].join(" ").split(' ')).args(buffer);
        perf.arg("--pid").arg(std::process::id().to_string()).arg("--output").arg(file);
        perf.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(log)?);
        // Ctrl-C is for the command, which may have work to do before it ends.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut perf, 0);
        let process = perf.spawn()?;
        Ok(Self { process, file: file.to_owned(), started: Instant::now(), is_full: false })
    }

    /// Returns once perf has obeyed.
    fn order(&mut self, word: &str) -> io::Result<()> {
        let pipes = self.process.stdin.as_mut().zip(self.process.stdout.as_mut());
        let (orders, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        orders.write_all(format!("{word}\n").as_bytes())?;
        let mut answer = String::new();
        BufReader::new(answers).read_line(&mut answer)?;
        if answer.contains("ack") { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl Companion for Perf {
    fn each_second(&mut self, console: &Console) {
        if !self.is_full && self.file.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
            self.is_full = true;
            let _ = self.order("disable");
            console.warn(format!(
                "perf has written {} GiB, so native code is recorded only for the first {} seconds",
                MOST_BYTES >> 30,
                self.started.elapsed().as_secs()
            ));
        }
    }
}

impl Drop for Perf {
    /// perf finishes its file when it is interrupted.
    fn drop(&mut self) {
        // Waiting would close the pipe of orders, on which perf 6.1 fails and drops its data.
        let _orders = self.process.stdin.take();
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process};
            let _ = kill_process(Pid::from_child(&self.process), Signal::INT);
        }
        let _ = self.process.wait();
    }
}
