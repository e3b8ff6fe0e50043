//! A progress bar, for long reading on a terminal only.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::messages::Messages;

const PATIENCE: Duration = Duration::from_millis(700);

/// Counts the bytes read of all inputs. The default shows nothing.
#[derive(Default)]
pub(crate) struct Progress(Option<ProgressBar>);

impl Progress {
    pub(crate) fn new(paths: &[PathBuf], messages: &Messages) -> Self {
        if !messages.is_loud() || !io::stderr().is_terminal() {
            return Self(None);
        }
        let size = |path: &PathBuf| path.metadata().ok().filter(|m| m.is_file()).map(|m| m.len());
        let total: Option<u64> = paths.iter().map(size).sum();
        let template = match total {
            Some(_) => "reading {wide_bar} {bytes} of {total_bytes}",
            None => "reading {spinner} {bytes}",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self(ProgressStyle::with_template(template).ok().map(|style| bar.with_style(style)))
    }

    pub(super) fn watch<R: Read>(&self, reader: R) -> Watched<'_, R> {
        Watched { reader, bar: self.0.as_ref() }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

pub(super) struct Watched<'a, R> {
    reader: R,
    bar: Option<&'a ProgressBar>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        if let Some(bar) = self.bar {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(read as u64);
        }
        Ok(read)
    }
}
