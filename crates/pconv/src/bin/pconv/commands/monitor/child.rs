//! Starts the command, passes signals on to it, and learns of its end.

use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use rustix::process::{
    Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid,
};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::tree::Tree;

const FORWARDED: [Signal; 7] = [
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::USR1,
    Signal::USR2,
    Signal::ALARM,
];
/// `SI_KERNEL`, the `si_code` of a signal from the terminal.
const SENT_BY_KERNEL: i32 = 0x80;
/// Shells report death by a signal as this plus the signal's number.
const SIGNALLED: i32 = 128;

/// The running command.
pub(super) struct Child {
    pub(super) pid: i32,
    signals: Receiver<(i32, i32)>,
}

impl Child {
    /// Starts `program` with this process's standard streams.
    pub(super) fn spawn(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        // Orphans then stay in the tree. Where this is refused, they leave it.
        let _ = set_child_subreaper(Some(getpid()));

        // Catching a signal that `nohup` ignores would let it reach the command again.
        let caught = crate::interrupt::not_ignored(FORWARDED.map(Signal::as_raw));
        let mut incoming =
            SignalsInfo::<WithRawSiginfo>::new(caught.chain([Signal::CHILD.as_raw()]))?;
        let (sender, signals) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            incoming.forever().try_for_each(|info| sender.send((info.si_signo, info.si_code)))
        })?;

        let pid = Command::new(program).args(arguments).spawn()?.id() as i32;
        Ok(Self { pid, signals })
    }

    /// Waits until `deadline`, or gives the command's exit status if it ends before.
    pub(super) fn wait_until(&self, deadline: Instant) -> Option<u8> {
        loop {
            let timeout = deadline.saturating_duration_since(Instant::now());
            let (signal, code) = self.signals.recv_timeout(timeout).ok()?;
            if signal != Signal::CHILD.as_raw() {
                self.forward(signal, code);
            } else if let Some(status) = reap(self.pid) {
                return Some(status);
            }
        }
    }

    /// Waits for the adopted orphans that have ended, so that their time is counted.
    pub(super) fn reap_orphans(&self, tree: &Tree) {
        for orphan in tree.own_children().into_iter().filter(|&pid| pid != self.pid) {
            reap(orphan);
        }
    }

    fn forward(&self, signal: i32, code: i32) {
        let (Some(pid), Some(signal)) = (Pid::from_raw(self.pid), Signal::from_named_raw(signal))
        else {
            return;
        };
        // The terminal sends Ctrl-C to the command too, and a second one means "now" to many.
        let has_it_already =
            code == SENT_BY_KERNEL && [Signal::INT, Signal::QUIT].contains(&signal);
        if !has_it_already {
            // It fails only if the command has changed its user, and then nothing can be done.
            let _ = kill_process(pid, signal);
        }
    }
}

/// The exit status of the child `pid`, if it has ended.
fn reap(pid: i32) -> Option<u8> {
    let (_, status) = waitpid(Some(Pid::from_raw(pid)?), WaitOptions::NOHANG).ok()??;
    let signalled = || status.terminating_signal().map(|signal| SIGNALLED + signal);
    status.exit_status().or_else(signalled).map(|code| code as u8)
}
