//! Cuts one chunk's lines into samples.

use pconv_model::StringId;

use super::Layout;
use super::frame::{Frame, SourceLine};
use super::heading::Heading;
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
    pub(super) fn new(layout: Layout, options: Options) -> Self {
        Self { samples: Samples::new(options), remarks: Vec::new(), layout, roots: Vec::new() }
    }

    pub(super) fn parse(&mut self, chunk: &Chunk<'_>) {
        self.roots.clear();
        let mut state = State::Between;
        let mut last = (0, &[][..]);
        for (offset, line) in chunk.lines() {
            last = (offset, line);
            // Nearly every line is one more frame of a chain.
            if matches!(state, State::Open(Open { has_chain: true, .. }))
                && line.starts_with(b"\t")
                && self.samples.push_frame(line)
            {
                continue;
            }
            if let Err(error) = self.line(&mut state, offset, line) {
                self.remarks.push((offset, Remark::Fatal(error)));
                return;
            }
        }
        if chunk.is_last {
            self.check_end(&mut state, last, chunk.bytes.ends_with(b"\n"));
        }
        if let Err(error) = self.close(&mut state) {
            self.remarks.push((last.0, Remark::Fatal(error)));
        }
    }

    fn line<'a>(&mut self, state: &mut State<'a>, offset: usize, line: &'a [u8]) -> Result<()> {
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
                    && Frame::parse(&String::from_utf8_lossy(line)).is_some() =>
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
                    self.samples.push_frame(frame);
                }
                *state = State::Open(Open { offset, line, heading, has_chain: false });
            }
        }
        Ok(())
    }

    fn frame(&mut self, state: &mut State<'_>, offset: usize, line: &[u8]) {
        let is_frame = Frame::parse(&String::from_utf8_lossy(line)).is_some();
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
                self.samples.push_frame(line);
            }
            State::Open(open) => {
                // Before a chain, an address in the heading is one of data.
                if !std::mem::replace(&mut open.has_chain, true) {
                    self.samples.discard();
                }
                self.samples.push_frame(line);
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
    fn check_end(&mut self, state: &mut State<'_>, (offset, line): (usize, &[u8]), is_ended: bool) {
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
