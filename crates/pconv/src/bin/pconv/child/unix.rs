//! Signals on Linux and macOS.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

use crate::status::SIGNALLED;

/// The signals that ask a program to stop.
const STOPPING: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
/// The others that are passed on.
const OTHERS: [i32; 3] = [SIGUSR1, SIGUSR2, SIGALRM];

pub(super) struct Signals {
    incoming: Receiver<i32>,
    /// The first of [`STOPPING`] that came.
    interruption: Option<i32>,
    /// `None` on a system without `cat`, where every signal is passed on.
    probe: Option<GroupProbe>,
}

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        // Catching a signal that `nohup` ignores would let it reach the command again.
        let caught = crate::interrupt::not_ignored(STOPPING.into_iter().chain(OTHERS));
        let mut signals = signal_hook::iterator::Signals::new(caught.chain([SIGCHLD]))?;
        let (sender, incoming) = mpsc::channel();
        let relay = move || signals.forever().try_for_each(|signal| sender.send(signal));
        std::thread::Builder::new().spawn(relay)?;
        Ok(Self { incoming, interruption: None, probe: GroupProbe::start().ok() })
    }

    pub(super) fn interruption(&mut self) -> Option<i32> {
        while let Ok(signal) = self.incoming.try_recv() {
            self.note(signal);
        }
        self.interruption
    }

    fn note(&mut self, signal: i32) {
        if STOPPING.contains(&signal) {
            self.interruption.get_or_insert(signal);
        }
    }

    /// Returns at `deadline` or after one signal, which may be the one that a child has ended.
    pub(super) fn wait_and_pass_on(&mut self, child: &Child, deadline: Instant) {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let Ok(signal) = self.incoming.recv_timeout(timeout) else { return };
        if signal == SIGCHLD {
            return;
        }
        self.note(signal);
        // The terminal sends Ctrl-C to the command too, and to many a second one means "now".
        let pid = Pid::from_child(child);
        let went_to_group = self.probe.as_mut().is_some_and(|probe| probe.died_of(signal));
        let has_it_already = went_to_group && getpgid(Some(pid)) == Ok(getpgrp());
        if !has_it_already && let Some(signal) = Signal::from_named_raw(signal) {
            // It fails only if the command has changed its user, and then nothing can be done.
            let _ = kill_process(pid, signal);
        }
    }
}

/// An idle `cat` in pconv's process group. A process cannot tell whether a signal was sent to it
/// alone or to its whole group, but in the second case the `cat` dies.
struct GroupProbe(Child);

impl GroupProbe {
    fn start() -> io::Result<Self> {
        let mut cat = Command::new("cat");
        cat.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        cat.spawn().map(Self)
    }

    /// It stays true for that signal, since a second Ctrl-C comes the way that the first did.
    fn died_of(&mut self, signal: i32) -> bool {
        // With a signal pending, it dies before it can answer.
        let (input, output) = (self.0.stdin.as_mut(), self.0.stdout.as_mut());
        let answers = input.is_some_and(|input| input.write_all(b"?").is_ok())
            && output.is_some_and(|output| output.read_exact(&mut [0]).is_ok());
        !answers && self.0.wait().is_ok_and(|status| status.signal() == Some(signal))
    }
}

impl Drop for GroupProbe {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
    }
}

pub(super) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| SIGNALLED + status.signal().unwrap_or(0))
}
