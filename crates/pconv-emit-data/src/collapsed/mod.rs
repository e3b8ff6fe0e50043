//! Collapsed stacks: one `frame;frame;… weight` a line, root first.

mod frame;

use std::io::{self, Write};

use pconv_model::{Cost, Event, Frame, FrameTree, Profile, TreeShape, Unit};

/// Whether frames keep their executing lines. They do where they came as `name (file:line)`, so that
/// such a file loses nothing. From other formats each function is one frame.
pub fn collapsed_keeps_lines(profile: &Profile) -> bool {
    let symbols = profile.symbols();
    profile.header().format == "collapsed"
        && profile.has_lines()
        && symbols.function_ids().all(|id| symbols.function(id).line.is_none())
}

/// Writes one event of a profile that has stacks; see [`Profile::unfolded`].
///
/// Lines are sorted bytewise by their stacks. `docs/flame-graphs.md` describes frames and weights.
pub fn write_collapsed(profile: &Profile, event: usize, out: &mut dyn Write) -> io::Result<()> {
    // FlameGraph's and inferno's collapsers have set what is expected of perf's stacks.
    let is_bare = profile.header().format == "perf" && !profile.header().estimated_paths;
    let by_line = collapsed_keeps_lines(profile).then(|| profile.by_line());
    let by_line = by_line.transpose().map_err(io::Error::other)?;
    let line_mark = if by_line.is_some() { ':' } else { '@' };
    let profile = by_line.as_ref().unwrap_or(profile);
    let source = &profile.events()[event];
    let written = in_whole_units(source);
    if !is_bare {
        write_heading(&written, profile.header().estimated_paths, out)?;
    }
    let tree = FrameTree::new(profile, event, TreeShape::default());
    let texts = frame::texts(profile.symbols(), is_bare, line_mark);
    let text_of = |frame: &Frame| texts[frame.function.index()].as_bytes();
    let children = Children::new(&tree.frames);

    let mut line = Vec::new();
    let mut weights = Weights { source, written: &written, cost: 0, given: 0 };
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
            line.push(b' ');
            weights.append(tree.frames[frame].self_cost, &mut line)?;
            line.push(b'\n');
            out.write_all(&line)?;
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

/// The event as it is written. Other tools need whole weights, so a time loses its decimals.
fn in_whole_units(event: &Event) -> Event {
    let Unit::Time { nanos } = event.unit else { return event.clone() };
    let step = event.costs_per_unit().unsigned_abs();
    let nanos = if nanos.is_multiple_of(step) { nanos / step } else { 1 };
    Event::new(&event.name, Unit::Time { nanos })
}

/// A comment to pconv and inferno, and a stack with no weight to tools that know no comments.
fn write_heading(event: &Event, is_estimated: bool, out: &mut dyn Write) -> io::Result<()> {
    if event.unit == Unit::Samples && !is_estimated {
        return Ok(());
    }
    let (name, unit) = (frame::word(&event.name), frame::word(&event.unit.to_string()));
    let paths = if is_estimated { "estimated" } else { "recorded" };
    writeln!(out, "# pconv event={name} unit={unit} paths={paths} 0")
}

/// Converts costs so that rounding does not add up from line to line.
struct Weights<'a> {
    source: &'a Event,
    written: &'a Event,
    cost: Cost,
    given: Cost,
}

impl Weights<'_> {
    fn append(&mut self, cost: Cost, line: &mut Vec<u8>) -> io::Result<()> {
        self.cost += cost;
        let due = self.source.convert(self.cost, self.written).map_err(io::Error::other)?;
        let weight = due - std::mem::replace(&mut self.given, due);
        let step = self.written.costs_per_unit();
        if weight % step == 0 {
            return line.write_all(itoa::Buffer::new().format(weight / step).as_bytes());
        }
        let (sign, places) = (if weight < 0 { "-" } else { "" }, self.written.decimals.into());
        let number = format!("{sign}{}.{:0places$}", (weight / step).abs(), (weight % step).abs());
        line.write_all(number.trim_end_matches('0').as_bytes())
    }
}
