//! Cuts one chunk's lines into samples.

use memchr::memmem;
use pconv_model::{SampleSink, StringId};

use super::frame::{Frame, SourceLine};
use super::heading::Heading;
use super::layout::Layout;
use super::samples::Samples;
use crate::chunks::Chunk;
use crate::error::excerpt;
use crate::{Error, Options, Result};

/// What the user must hear of a line.
pub(super) enum Remark {
    /// It is no part of a sample, and ends at this offset.
    Skipped(usize),
    Damaged(Error),
    Fatal(Error),
    /// The last stack ends with no empty line, in a function where no other does.
    MayBeCutOff,
}

pub(super) struct Worker {
    pub(super) samples: Samples,
    /// With the offset of the line in the chunk.
    pub(super) remarks: Vec<(usize, Remark)>,
    layout: Layout,
    /// Where in the chunk the line starts, and its paragraph ends.
    offset: usize,
    end: usize,
    /// The outermost functions of this chunk's samples.
    roots: Vec<StringId>,
}

/// Where in the text the worker is.
#[derive(Clone, Copy)]
enum State<'a> {
    Between,
    Open(Open<'a>),
    /// In a damaged sample, which has been reported.
    Broken,
}

#[derive(Clone, Copy, Default)]
struct Open<'a> {
    offset: usize,
    line: &'a [u8],
    heading: Heading<'a>,
    /// Frames have come on lines of their own.
    has_chain: bool,
}

impl Worker {
    pub(super) fn new(layout: Layout, options: Options, sink: SampleSink) -> Self {
        let samples = Samples::new(options, sink);
        Self { samples, remarks: Vec::new(), layout, offset: 0, end: 0, roots: Vec::new() }
    }

    pub(super) fn parse(&mut self, chunk: &Chunk<'_>) {
        self.roots.clear();
        if let Err(error) = self.paragraphs(chunk) {
            self.remarks.push((self.offset, Remark::Fatal(error)));
        }
    }

    /// With `-g` a paragraph is one sample. Nothing depends on that but speed.
    fn paragraphs(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        let bytes = chunk.bytes;
        let ends = memmem::find_iter(bytes, b"\n\n").map(|at| at + 1);
        let (mut start, mut before): (usize, &[u8]) = (0, &[]);
        for end in ends.chain([bytes.len()]) {
            let (mut state, remarks) = (State::Between, self.remarks.len());
            let paragraph = &bytes[start..end];
            (self.offset, self.end) = (start, end);
            self.lines(&mut state, bytes, common_suffix(paragraph, before))?;
            if chunk.is_last && end == bytes.len() && !paragraph.is_empty() {
                self.check_end(&mut state, bytes);
            }
            let is_chain = matches!(state, State::Open(Open { has_chain: true, .. }));
            before = if is_chain && self.remarks.len() == remarks { paragraph } else { &[] };
            self.close(&mut state)?;
            start = end + 1;
        }
        Ok(())
    }

    /// Reads a paragraph whose last `shared` bytes are those of the chain before.
    fn lines<'a>(&mut self, state: &mut State<'a>, bytes: &'a [u8], shared: usize) -> Result<()> {
        while self.offset < self.end {
            let rest = &bytes[self.offset..self.end];
            let is_in_chain = matches!(state, State::Open(Open { has_chain: true, .. }));
            // Samples in a row mostly have the same outer frames, which are not read again.
            if is_in_chain && rest.len() < shared && self.samples.repeat_tail(rest.len()) {
                break;
            }
            let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            if !(is_in_chain && line.starts_with(b"\t") && self.push_frame(line)) {
                self.line(state, line)?;
            }
            self.offset += line.len() + 1;
        }
        Ok(())
    }

    #[inline]
    fn push_frame(&mut self, text: &[u8]) -> bool {
        self.samples.push_frame(text, self.end - self.offset)
    }

    fn line<'a>(&mut self, state: &mut State<'a>, line: &'a [u8]) -> Result<()> {
        let offset = self.offset;
        if line.trim_ascii().is_empty() {
            return self.close(state);
        }
        if line.starts_with(b"\t") {
            self.frame(state, offset, line);
            return Ok(());
        }
        if self.samples.has_frames()
            && let Some(source) = SourceLine::parse(&String::from_utf8_lossy(line))
        {
            self.samples.set_source(&source);
            return Ok(());
        }
        // `-F +srccode` starts its lines with a bar.
        if line.starts_with(b"#") || line.starts_with(b"|") {
            return Ok(());
        }
        let heading = Heading::parse(line);
        let is_indented = line.starts_with(b" ");
        match *state {
            // perf pads a heading only where no chain follows, so here a tab has become spaces.
            State::Open(open)
                if is_indented
                    && !heading.has_time
                    && !open.line.starts_with(b" ")
                    && Frame::has_address(line) =>
            {
                self.frame(state, offset, line);
            }
            State::Open(open)
                if (open.has_chain || open.heading.frame.is_none()) && Frame::is_untabbed(line) =>
            {
                self.frame(state, offset, line);
            }
            _ if heading.is_side_band => self.close(state)?,
            // Registers and the like stand after the chain, in place of the empty line.
            State::Open(Open { has_chain: true, .. }) if is_indented && !heading.is_certain() => {
                self.close(state)?;
            }
            _ if self.layout.has_times && !heading.has_time => self.skip(offset, line),
            _ => {
                self.close(state)?;
                if let Some(frame) = heading.frame {
                    self.push_frame(frame);
                }
                *state = State::Open(Open { offset, line, heading, has_chain: false });
            }
        }
        Ok(())
    }

    fn frame(&mut self, state: &mut State<'_>, offset: usize, line: &[u8]) {
        let is_frame = Frame::has_address(line);
        match state {
            State::Broken => {}
            State::Open(Open { has_chain: true, .. }) if !is_frame => {
                let cause = format!("a frame must start with its address: {}", excerpt(line));
                self.break_off(state, offset, Error::new(cause));
            }
            _ if !is_frame => self.skip(offset, line),
            State::Between if self.layout.has_headings => {
                let cause = "this frame is in no sample: an empty or damaged line stands above it";
                self.break_off(state, offset, Error::new(cause));
            }
            State::Between => {
                *state = State::Open(Open { offset, has_chain: true, ..Open::default() });
                self.push_frame(line);
            }
            State::Open(open) => {
                // Before a chain, an address in the heading is one of data.
                if !std::mem::replace(&mut open.has_chain, true) {
                    self.samples.discard();
                }
                self.push_frame(line);
            }
        }
    }

    fn close(&mut self, state: &mut State<'_>) -> Result<()> {
        match std::mem::replace(state, State::Between) {
            State::Open(open) if open.has_chain || open.heading.is_certain() => {
                self.roots.extend(self.samples.outermost());
                self.samples.close(&open.heading)?;
            }
            State::Open(open) => self.skip(open.offset, open.line),
            State::Between | State::Broken => {}
        }
        Ok(())
    }

    /// perf ends every line, and every chain with an empty line. Editors and shells drop those, so
    /// their absence alone proves nothing.
    fn check_end(&mut self, state: &mut State<'_>, bytes: &[u8]) {
        let (is_ended, whole) =
            (bytes.ends_with(b"\n"), bytes.strip_suffix(b"\n").unwrap_or(bytes));
        let offset = memchr::memrchr(b'\n', whole).map_or(0, |newline| newline + 1);
        let line = &whole[offset..];
        let text = String::from_utf8_lossy(line);
        let is_whole_frame = |text: &str| {
            Frame::parse(text).is_some_and(|frame| frame.has_origin() || !self.layout.has_objects)
        };
        let is_whole = match *state {
            State::Broken => return,
            State::Between => is_ended || matches!(line, [] | [b'\r'] | [b'#', ..]),
            State::Open(_) if SourceLine::parse(&text).is_some() => true,
            State::Open(Open { has_chain: true, .. }) => is_ended || is_whole_frame(&text),
            State::Open(Open { heading: Heading { frame: Some(frame), .. }, .. }) => {
                is_ended || is_whole_frame(&String::from_utf8_lossy(frame))
            }
            State::Open(Open { heading, .. }) if !heading.is_certain() => is_ended,
            State::Open(_) => !self.layout.has_chains && (is_ended || !self.layout.has_objects),
        };
        if !is_whole {
            self.remarks.retain(|&(at, _)| at != offset);
            self.break_off(state, offset, Error::truncated("it ends inside a sample"));
        } else if let State::Open(Open { has_chain: true, .. }) = state
            && !self.roots.is_empty()
            && self.samples.outermost().is_some_and(|root| !self.roots.contains(&root))
        {
            self.remarks.push((offset, Remark::MayBeCutOff));
        }
    }

    fn skip(&mut self, offset: usize, line: &[u8]) {
        self.remarks.push((offset, Remark::Skipped(offset + line.len())));
    }

    fn break_off(&mut self, state: &mut State<'_>, offset: usize, error: Error) {
        self.samples.discard();
        self.remarks.push((offset, Remark::Damaged(error)));
        *state = State::Broken;
    }
}

/// How many bytes two texts share at their end, rounded down to whole blocks.
fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    // Whole blocks compile to vector comparisons, and a line is longer than one.
    const BLOCK: usize = 32;
    let [a, b] = [a, b].map(|text| text.as_rchunks::<BLOCK>().1.iter().rev());
    a.zip(b).take_while(|(a, b)| a == b).count() * BLOCK
}
