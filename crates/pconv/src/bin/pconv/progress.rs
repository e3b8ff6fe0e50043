//! A progress bar, for long reading on a terminal only.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(700);

/// Counts the bytes read of all inputs.
#[derive(Default)]
pub(super) struct Progress(Mutex<Option<ProgressBar>>);

impl Progress {
    /// Clears the bar, and starts one for `paths` if there are any.
    pub(super) fn restart(&self, paths: Option<&[PathBuf]>) {
        let new = paths.filter(|_| io::stderr().is_terminal()).and_then(hidden_bar);
        if let Some(old) = std::mem::replace(&mut *self.bar(), new) {
            old.finish_and_clear();
        }
    }

    pub(super) fn advance(&self, bytes: usize) {
        if let Some(bar) = &*self.bar() {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(bytes as u64);
        }
    }

    /// Takes the bar off the screen while something is printed.
    pub(super) fn hide_during(&self, print: impl FnOnce()) {
        match &*self.bar() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hidden_bar(paths: &[PathBuf]) -> Option<ProgressBar> {
    let size = |path: &PathBuf| path.metadata().ok().filter(|m| m.is_file()).map(|m| m.len());
    let total: Option<u64> = paths.iter().map(size).sum();
    let template = match total {
        Some(_) => "reading {wide_bar} {bytes} of {total_bytes}",
        None => "reading {spinner} {bytes}",
    };
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
    Some(bar.with_style(ProgressStyle::with_template(template).ok()?))
}
