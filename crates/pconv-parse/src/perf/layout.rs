//! Which fields `perf script` was asked to print, as the head of the text shows.

use super::frame::Frame;
use super::heading::Heading;
use crate::Source;

/// The lines of the head, untrimmed, without the comments of `--header`.
pub(super) fn head_lines<'a>(source: &'a Source<'_>) -> impl Iterator<Item = &'a [u8]> {
    source.text_head().split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"#"))
}

/// What the first samples have, and so all should.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub(super) has_times: bool,
    pub(super) has_headings: bool,
    pub(super) has_chains: bool,
    pub(super) has_objects: bool,
    /// The time of the first sample. perf prints them in order.
    pub(super) start: Option<i64>,
}

impl Layout {
    pub(super) fn of(source: &Source<'_>) -> Self {
        let mut layout = Self::default();
        let mut before: &[u8] = &[];
        let mut is_chain = false;
        for line in head_lines(source).take(200) {
            let heading = Heading::parse(line);
            let may_follow =
                is_chain || (!before.is_empty() && Heading::parse(before).frame.is_none());
            is_chain = line.starts_with(b"\t") || (may_follow && Frame::is_untabbed(line));
            let text = String::from_utf8_lossy(heading.frame.filter(|_| !is_chain).unwrap_or(line));
            if let Some(frame) = Frame::parse(&text).filter(|_| is_chain || heading.frame.is_some())
            {
                layout.has_objects |= frame.has_origin();
                if is_chain && !std::mem::replace(&mut layout.has_chains, true) {
                    layout.has_headings |= !before.trim_ascii().is_empty();
                }
            }
            layout.has_times |= heading.has_time && !is_chain;
            if layout.start.is_none() && !is_chain && !heading.is_side_band {
                layout.start = heading.nanos();
            }
            before = line;
        }
        Self { has_headings: layout.has_headings || layout.has_times, ..layout }
    }
}
