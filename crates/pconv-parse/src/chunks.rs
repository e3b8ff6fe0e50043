//! Parses a stream of text records on all cores, in bounded memory.
//!
//! Each worker takes the next chunk, cut at a record boundary, and parses it on its own. It then
//! waits for its turn and merges its result, so merging sees the chunks in input order. Where the
//! chunks are cut depends on the input alone, never on the number of threads.

use std::io::Read;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Place, Result};

/// The longest line, or record of several lines. A stack of 100,000 frames is far shorter.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// Small enough to stay in a core's cache between reading, parsing and merging.
const CHUNK_BYTES: usize = 256 << 10;
/// One thread reads and one merges at a time, so more workers only cost memory.
const MAX_WORKERS: usize = 8;

/// Whole records of the input.
pub struct Chunk<'a> {
    /// The text. It ends with a line break, unless it is the end of the input.
    pub bytes: &'a [u8],
    /// Nothing of the input comes after it.
    pub(crate) is_last: bool,
    /// The number of its first line. Known only in merging; 0 before.
    first_line: u64,
}

impl Chunk<'_> {
    /// In merging, the line that holds the byte at `offset`. This counts lines, so it is for errors.
    pub fn place(&self, offset: usize) -> Place {
        Place::Line(self.first_line + count_lines(&self.bytes[..offset.min(self.bytes.len())]))
    }

    /// Each line with its offset, without its line break. A `\r` before that stays.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let unfinished =
            (!self.bytes.is_empty() && !self.bytes.ends_with(b"\n")).then_some(self.bytes.len());
        let mut next = 0;
        memchr::memchr_iter(b'\n', self.bytes).chain(unfinished).map(move |end| {
            let start = std::mem::replace(&mut next, end + 1);
            (start, &self.bytes[start..end])
        })
    }
}

/// What is left when every chunk is merged.
pub struct Finished<W> {
    /// Each worker's state. Which worker had which chunk differs from run to run.
    pub(crate) workers: Vec<W>,
    /// The last line of the input.
    pub(crate) last_line: Place,
    /// Reading broke off, as in a cut-off gzip file, after the records that were merged.
    pub broken_off: Option<Error>,
}

/// The boundary for formats whose records are lines: the end of the last whole one.
pub fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', bytes).map(|newline| newline + 1)
}

/// Runs `parse` on the chunks in parallel, and `merge` on each after it, in input order.
///
/// `boundary` gives the end of the last whole record in its argument. `new_worker` makes the state
/// that `parse` leaves its results in. The first error from `merge` stops all work.
pub fn process<W: Send>(
    input: impl Read + Send,
    boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    new_worker: impl Fn() -> W + Sync,
    parse: impl Fn(&mut W, &Chunk<'_>) + Sync,
    merge: impl FnMut(&mut W, &Chunk<'_>) -> Result<()> + Send,
) -> Result<Finished<W>> {
    let feed = Mutex::new(Feed { input, carry: Vec::new(), next: 0, ended: false, failure: None });
    let turn = Mutex::new(Turn { merge, next: 0, lines: 0, open_line: false, failure: None });
    let turn_passed = Condvar::new();
    let workers = Mutex::new(Vec::new());

    let take = |buffer: &mut Vec<u8>| lock(&feed).take(buffer, &boundary);
    let work = |mut buffer: Vec<u8>, mut taken: Option<Taken>| {
        let mut worker = new_worker();
        while let Some(Taken { number, length, is_last }) =
            taken.take().or_else(|| take(&mut buffer))
        {
            let mut chunk = Chunk { bytes: &buffer[..length], is_last, first_line: 0 };
            parse(&mut worker, &chunk);
            let lines = count_lines(chunk.bytes);
            let waiting = turn_passed.wait_while(lock(&turn), |turn| turn.next != number);
            let mut turn = waiting.unwrap_or_else(PoisonError::into_inner);
            if turn.failure.is_none() {
                chunk.first_line = turn.lines + 1;
                turn.failure = (turn.merge)(&mut worker, &chunk).err();
            }
            let failed = turn.failure.is_some();
            turn.next += 1;
            turn.lines += lines;
            turn.open_line = !chunk.bytes.ends_with(b"\n");
            drop(turn);
            turn_passed.notify_all();
            if failed {
                lock(&feed).ended = true;
            }
        }
        lock(&workers).push(worker);
    };

    let mut buffer = Vec::new();
    let first = take(&mut buffer);
    if lock(&feed).ended {
        // A small input is done before a thread could start.
        work(buffer, first);
    } else {
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(MAX_WORKERS) {
                scope.spawn(|_| work(Vec::new(), None));
            }
            work(buffer, first);
        });
    }

    let (mut feed, mut turn) = (lock(&feed), lock(&turn));
    let next_line = Place::Line(turn.lines + 1);
    match (turn.failure.take(), feed.failure.take()) {
        (Some(error), _) => Err(error),
        (None, Some(Failure::TooLong)) => Err(Error::new(format!(
            "a line or record is over the limit of {} MiB; check that this is a profile",
            MAX_RECORD_BYTES >> 20
        ))
        .at(next_line)),
        (None, failure) => Ok(Finished {
            workers: std::mem::take(&mut *lock(&workers)),
            last_line: Place::Line((turn.lines + u64::from(turn.open_line)).max(1)),
            broken_off: match failure {
                Some(Failure::Read(error)) => Some(error.at(next_line)),
                _ => None,
            },
        }),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

struct Turn<M> {
    merge: M,
    next: usize,
    lines: u64,
    open_line: bool,
    failure: Option<Error>,
}

enum Failure {
    TooLong,
    Read(Error),
}

struct Taken {
    number: usize,
    length: usize,
    is_last: bool,
}

struct Feed<R> {
    input: R,
    /// The start of a record that the last chunk left over.
    carry: Vec<u8>,
    next: usize,
    ended: bool,
    failure: Option<Failure>,
}

impl<R: Read> Feed<R> {
    /// Reads the next chunk into the start of `buffer`.
    fn take(
        &mut self,
        buffer: &mut Vec<u8>,
        boundary: impl Fn(&[u8]) -> Option<usize>,
    ) -> Option<Taken> {
        if self.ended {
            return None;
        }
        let mut filled = self.carry.len();
        let mut wanted = CHUNK_BYTES.max(2 * filled);
        buffer.resize(buffer.len().max(wanted), 0);
        buffer[..filled].copy_from_slice(&self.carry);
        let length = loop {
            self.fill(&mut buffer[..wanted], &mut filled);
            match boundary(&buffer[..filled]).filter(|&end| end > 0) {
                _ if self.ended && self.failure.is_none() => break filled,
                Some(end) => break end,
                None if self.ended => break 0,
                None if filled >= MAX_RECORD_BYTES => {
                    (self.ended, self.failure) = (true, Some(Failure::TooLong));
                    break 0;
                }
                None => wanted = (2 * wanted).min(MAX_RECORD_BYTES),
            }
            buffer.resize(buffer.len().max(wanted), 0);
        };
        if length == 0 {
            return None;
        }
        self.carry.clear();
        self.carry.extend_from_slice(&buffer[length..filled]);
        self.next += 1;
        let is_last = self.ended && self.failure.is_none();
        Some(Taken { number: self.next - 1, length, is_last })
    }

    /// Reads until `buffer` is full, so that a pipe is cut at the same places as a file.
    fn fill(&mut self, buffer: &mut [u8], filled: &mut usize) {
        while *filled < buffer.len() && !self.ended {
            match self.input.read(&mut buffer[*filled..]) {
                Ok(0) => self.ended = true,
                Ok(read) => *filled += read,
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => {
                    (self.ended, self.failure) = (true, Some(Failure::Read(error.into())))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_merge_in_order_and_know_their_lines() {
        let text: String = (1..=200_000).map(|line| format!("{line}\n")).collect();
        let mut merged = Vec::new();
        let merge = |(): &mut (), chunk: &Chunk<'_>| {
            let (offset, line) = chunk.lines().last().unwrap();
            let number = str::from_utf8(line).unwrap().parse().unwrap();
            assert_eq!(chunk.place(offset), Place::Line(number));
            merged.extend_from_slice(chunk.bytes);
            Ok(())
        };
        let finished = process(text.as_bytes(), after_last_line, || (), |_, _| (), merge).unwrap();
        assert_eq!(finished.last_line, Place::Line(200_000));
        assert_eq!(merged, text.as_bytes());
    }

    #[test]
    fn an_endless_line_is_refused() {
        let endless = std::io::repeat(b'x');
        let result = process(endless, after_last_line, || (), |_, _| (), |_, _| Ok(()));
        assert!(result.err().unwrap().to_string().contains("64 MiB"));
    }
}
