//! The text of each stack, in bytewise order.

use std::io;

use pconv_model::{
    Body, Cost, Error, Frame, FrameTree, Identity, Lists, Naming, Profile, StackId, StacksBuilder,
    TreeShape,
};

use super::frame::{self, collapsed_keeps_lines, is_bare};

/// Gives the text of each stack that has a cost, in order. `visit` may append to it.
pub(super) fn for_each_stack(
    profile: &Profile,
    event: usize,
    mut visit: impl FnMut(&mut Vec<u8>, Cost) -> io::Result<()>,
) -> io::Result<()> {
    let as_read = with_frames_as_read(profile).map_err(io::Error::other)?;
    let texts = match as_read.as_ref().map(Profile::symbols) {
        Some(frames) => frames.function_ids().map(|id| frames.identity(id).name.into()).collect(),
        None => frame::texts(profile.symbols(), is_bare(profile)),
    };
    let tree = FrameTree::new(as_read.as_ref().unwrap_or(profile), event, TreeShape::default());
    let text_of = |frame: &Frame| texts[frame.function.index()].as_bytes();
    // The roots are the children of one more frame, past the last.
    let top = tree.frames.len();
    let parents = tree.frames.iter().map(|frame| frame.parent.unwrap_or(top));
    let children = Lists::new(top + 1, parents.zip(0_u32..));

    let mut line = Vec::new();
    let mut pending = Vec::new();
    let open = |parent: usize, start: usize, pending: &mut Vec<Entry>| {
        let first = pending.len();
        for frame in children[parent].iter().rev().map(|&frame| frame as usize) {
            let has_line = tree.frames[frame].self_cost != 0;
            let has_callees = !children[frame].is_empty();
            pending.extend(has_line.then_some(Entry { frame, start, goes_on: false }));
            pending.extend(has_callees.then_some(Entry { frame, start, goes_on: true }));
        }
        let bytes = |entry: &Entry| {
            text_of(&tree.frames[entry.frame]).iter().chain(entry.goes_on.then_some(&b';'))
        };
        pending[first..].sort_by(|a, b| bytes(b).cmp(bytes(a)));
    };
    open(top, 0, &mut pending);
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
            open(frame, line.len(), &mut pending);
        } else {
            visit(&mut line, tree.frames[frame].self_cost)?;
        }
    }
    Ok(())
}

/// If collapsed stacks gave the profile executing lines or marks such as `_[j]`, a copy in which each
/// frame that is to be written is a function, named by its text.
fn with_frames_as_read(profile: &Profile) -> Result<Option<Profile>, Error> {
    let symbols = profile.symbols();
    let with_lines = collapsed_keeps_lines(profile);
    let has_marks = profile.header().traits.naming == Naming::WithPlace
        && symbols.locations().iter().any(|location| location.context.is_some());
    let stacks = match profile.body() {
        Body::Stacks(stacks) if with_lines || has_marks => stacks,
        _ => return Ok(None),
    };
    let mut builder = StacksBuilder::default();
    let mut frames = Vec::with_capacity(symbols.locations().len());
    for &location in symbols.locations() {
        let text = frame::of_location(symbols, location, with_lines);
        frames.push(builder.symbols.add_frame(Identity::named(&text), None));
    }
    let mut copies: Vec<StackId> = Vec::with_capacity(stacks.nodes().len());
    for (index, node) in stacks.nodes().iter().enumerate() {
        let parent = node.parent.map(|parent| copies[parent.index()]);
        let copy = builder.child(parent, frames[node.location.index()]);
        builder.copy_costs(copy, stacks, index)?;
        copies.push(copy);
    }
    builder.finish(profile.header().clone()).map(Some)
}

/// A frame's own line, or the lines that go on from it. Another frame's may sort between the two.
struct Entry {
    frame: usize,
    /// Where the frame starts in the line.
    start: usize,
    goes_on: bool,
}
