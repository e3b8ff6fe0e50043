//! Removes half-written temporary files when the process is interrupted.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// Every temporary file made so far. Those that were renamed or removed are simply not there.
static STAGED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Makes a temporary file that neither Ctrl-C nor a closed terminal leaves behind.
pub(super) fn guard(create: impl FnOnce() -> io::Result<PathBuf>) -> io::Result<()> {
    let mut staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
    if staged.is_empty() {
        watch_signals()?;
    }
    staged.push(create()?);
    Ok(())
}

/// Those of `signals` that the process does not ignore. Catching the others would undo `nohup`.
#[cfg(target_os = "linux")]
pub(crate) fn not_ignored(signals: impl IntoIterator<Item = i32>) -> impl Iterator<Item = i32> {
    let status = procfs::process::Process::myself().and_then(|myself| myself.status());
    let ignored = status.map_or(0, |status| status.sigign);
    signals.into_iter().filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}

/// Only Linux tells safe code what is ignored, so elsewhere the signal of `nohup` is left alone.
#[cfg(all(unix, not(target_os = "linux")))]
pub(crate) fn not_ignored(signals: impl IntoIterator<Item = i32>) -> impl Iterator<Item = i32> {
    signals.into_iter().filter(|&signal| signal != signal_hook::consts::SIGHUP)
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    let caught = not_ignored([SIGHUP, SIGINT, SIGTERM, SIGXFSZ]);
    let mut signals = signal_hook::iterator::Signals::new(caught)?;
    let clean_up = move || {
        // Merely catching SIGXFSZ turns a file size limit into an ordinary write error.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
            staged.iter().for_each(|path| drop(std::fs::remove_file(path)));
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(clean_up).map(drop)
}

#[cfg(not(unix))]
fn watch_signals() -> io::Result<()> {
    Ok(())
}
