//! Removes half-written temporary files when the process is interrupted.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

/// Every temporary file made so far. Those that were renamed or removed are simply not there.
static STAGED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Makes a temporary file that Ctrl-C does not leave behind.
pub(super) fn guard(
    create: impl FnOnce() -> io::Result<NamedTempFile>,
) -> io::Result<NamedTempFile> {
    let mut staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
    if staged.is_empty() && crate::cli::owns_the_process() {
        watch_signals()?;
    }
    let file = create()?;
    staged.push(file.path().to_owned());
    Ok(file)
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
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
