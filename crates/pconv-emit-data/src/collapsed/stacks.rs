//! The text of each stack, in bytewise order.

use std::io;

use pconv_model::{Cost, Frame, FrameTree, Profile, TreeShape};

use super::{collapsed_keeps_lines, frame, is_bare};

/// Gives the text of each stack that has a cost, in order. `visit` may append to it.
pub(super) fn for_each_stack(
    profile: &Profile,
    event: usize,
    mut visit: impl FnMut(&mut Vec<u8>, Cost) -> io::Result<()>,
) -> io::Result<()> {
    let by_line = collapsed_keeps_lines(profile).then(|| profile.by_line());
    let by_line = by_line.transpose().map_err(io::Error::other)?;
    let line_mark = if by_line.is_some() { ':' } else { '@' };
    let profile = by_line.as_ref().unwrap_or(profile);
    let tree = FrameTree::new(profile, event, TreeShape::default());
    let texts = frame::texts(profile.symbols(), is_bare(profile), line_mark);
    let text_of = |frame: &Frame| texts[frame.function.index()].as_bytes();
    let children = Children::new(&tree.frames);

    let mut line = Vec::new();
    let mut pending = Vec::new();
    let open = |parent: Option<usize>, start: usize, pending: &mut Vec<Entry>| {
        let first = pending.len();
        for frame in children.of(parent) {
            let has_line = tree.frames[frame].self_cost != 0;
            let has_callees = children.of(Some(frame)).next().is_some();
            pending.extend(has_line.then_some(Entry { frame, start, goes_on: false }));
            pending.extend(has_callees.then_some(Entry { frame, start, goes_on: true }));
        }
        let bytes = |entry: &Entry| {
            text_of(&tree.frames[entry.frame]).iter().chain(entry.goes_on.then_some(&b';'))
        };
        pending[first..].sort_by(|a, b| bytes(b).cmp(bytes(a)));
    };
    open(None, 0, &mut pending);
    while let Some(Entry { frame, start, goes_on }) = pending.pop() {
        let text = text_of(&tree.frames[frame]);
        line.truncate(start);
        if start == 0 && text.starts_with(b"#") {
            // In the first column it would start a comment.
            line.push(b' ');
        }
        line.extend_from_slice(text);
        if goes_on {
            line.push(b';');
            open(Some(frame), line.len(), &mut pending);
        } else {
            visit(&mut line, tree.frames[frame].self_cost)?;
        }
    }
    Ok(())
}

/// A frame's own line, or the lines that go on from it. Another frame's may sort between the two.
struct Entry {
    frame: usize,
    /// Where the frame starts in the line.
    start: usize,
    goes_on: bool,
}

/// The children of each frame, as linked lists.
struct Children {
    /// By frame; then the first root.
    first: Vec<Option<u32>>,
    next: Vec<Option<u32>>,
}

impl Children {
    fn new(frames: &[Frame]) -> Self {
        let mut first = vec![None; frames.len() + 1];
        let link = |(frame, index): (&Frame, u32)| {
            first[frame.parent.unwrap_or(frames.len())].replace(index)
        };
        let next = frames.iter().zip(0..).map(link).collect();
        Self { first, next }
    }

    fn of(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let first = self.first[parent.unwrap_or(self.next.len())];
        std::iter::successors(first, |&frame| self.next[frame as usize]).map(|frame| frame as usize)
    }
}
