//! Runs `perf script`, for the recordings that only perf can decode.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

/// What perf prints. If perf fails, the end of the text is an error with perf's own words.
pub(super) struct Script {
    perf: Child,
    text: ChildStdout,
    /// perf's standard error. A pipe could fill up and stall it.
    messages: File,
}

/// Starts perf on the input, or on a copy of `recording` if the input is a pipe or compressed.
pub(super) fn start(input: Option<&Path>, recording: &mut dyn Read) -> io::Result<Script> {
    let file = match input.and_then(open_plain) {
        Some(file) => file,
        None => {
            let mut copy = tempfile::tempfile()?;
            io::copy(recording, &mut copy)?;
            copy
        }
    };
    let messages = tempfile::tempfile()?;
    // perf takes `-` for a stream, but can seek in this. The copy needs no name, so it is never
    // left behind.
    let mut perf = Command::new("perf")
        .args(["script", "--input", "/proc/self/fd/0"])
        .stdin(file)
        .stdout(Stdio::piped())
        .stderr(messages.try_clone()?)
        .spawn()?;
    let text = perf.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    Ok(Script { perf, text, messages })
}

fn open_plain(path: &Path) -> Option<File> {
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let mut magic = [0; 8];
    file.read_exact(&mut magic).ok()?;
    matches!(&magic, b"PERFILE2" | b"2ELIFREP").then_some(file)
}

impl Read for Script {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        if count > 0 || buffer.is_empty() {
            return Ok(count);
        }
        let status = self.perf.wait()?;
        if status.success() {
            return Ok(0);
        }
        let mut bytes = Vec::new();
        self.messages.rewind()?;
        self.messages.read_to_end(&mut bytes)?;
        let messages = String::from_utf8_lossy(&bytes);
        let last = messages.trim().lines().next_back().unwrap_or("no message");
        Err(io::Error::other(format!(
            "`perf script` failed ({status}): {last}; run it yourself to see why"
        )))
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        // Both fail only if perf has ended already.
        let _ = self.perf.kill();
        let _ = self.perf.wait();
    }
}
