//! The snapshots of the heap that Valgrind's massif takes.
//!
//! A snapshot is some `key=value` lines and, if it is detailed, a tree. The tree is upside down: its
//! root is the allocator, and a node's children are its callers. Each line is `nCHILDREN: BYTES frame`.
//!
//! The same block is in many snapshots, so they are never added up: each is an event of its own.

use foldhash::HashMap;
use pconv_model::{
    Cost, Event, Header, Identity, LocationId, Profile, StacksBuilder, Unit, with_separators,
};

use super::frame;
use crate::error::{MAX_EVENTS, excerpt};
use crate::{Context, Error, Options, Place, Result, Source, frames};

/// Valgrind records at most 500 frames.
const MAX_DEPTH: usize = 1000;
/// The frames that massif keeps of a stack without `--depth`.
const USUAL_DEPTH: u32 = 30;
/// Stands for the callers that massif lumps together as too small.
const BELOW_THRESHOLD: &str = "(below threshold)";

struct Snapshot<'a> {
    number: u64,
    /// The bytes that the program asked for.
    heap: Cost,
    /// Those, the allocator's overhead and the stacks. massif finds the peak by this.
    total: Cost,
    is_peak: bool,
    /// Parents first. Empty unless the snapshot is detailed.
    tree: Vec<Node<'a>>,
}

struct Node<'a> {
    depth: usize,
    /// What none of its callers accounts for.
    own_bytes: Cost,
    text: &'a str,
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let has_line = |start: &[u8]| source.head_lines().take(100).any(|line| line.starts_with(start));
    has_line(b"cmd:") && has_line(b"time_unit:")
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_text(context)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = Lines { rest: &text, number: 0 };
    let (command, depth) = read_heading(&mut lines)?;
    let mut snapshots = Vec::new();
    while !lines.is_at_end() {
        match read_snapshot(&mut lines) {
            Ok(snapshot) => snapshots.push(snapshot),
            Err(error) => {
                context.damaged(error.at(Place::Line(lines.number)))?;
                lines.skip_to_snapshot();
            }
        }
    }

    let mut detailed: Vec<&Snapshot<'_>> =
        snapshots.iter().filter(|it| !it.tree.is_empty()).collect();
    let Some(&peak) = detailed.iter().max_by_key(|it| (it.is_peak, it.total)) else {
        return Err(Error::new(
            "no snapshot says where memory was allocated; record with --detailed-freq=1",
        ));
    };
    if !peak.is_peak {
        context.warn(
            "no snapshot is marked as the peak, so the largest detailed one is shown; either the \
             program freed nothing after its peak, or the file is cut off before it",
        );
    }
    warn_of_larger(peak, &snapshots, context);
    if detailed.len() >= MAX_EVENTS {
        detailed.drain(..=detailed.len() - MAX_EVENTS);
        context.warn(format!("only the peak and the last {} snapshots are read", detailed.len()));
    }

    let mut stacks = Stacks { options: context.options, depth, ..Stacks::default() };
    let description = Some(format!("the heap in snapshot {}", peak.number));
    let mut events = vec![Event { description, ..Event::new("peak", Unit::Bytes) }];
    stacks.add(peak, 0)?;
    for snapshot in detailed {
        let name = format!("snapshot_{}", snapshot.number);
        if events.iter().any(|event| event.name == name) {
            context.damaged(Error::new(format!("there are two snapshots {}", snapshot.number)))?;
            continue;
        }
        stacks.add(snapshot, events.len())?;
        events.push(Event::new(name, Unit::Bytes));
    }
    context.evidence.frame_limit = stacks.has_cut_one.then_some(depth);
    frames::finish(stacks.builder, Header { command, ..Header::new("massif", events) })
}

/// massif notices a peak only when memory is freed, so it misses a heap that grows to the end.
fn warn_of_larger(peak: &Snapshot<'_>, snapshots: &[Snapshot<'_>], context: &mut Context) {
    let Some(largest) = snapshots.iter().max_by_key(|it| it.heap) else { return };
    // By default massif itself may be 1% off.
    if largest.total > peak.total && largest.heap - peak.heap > peak.heap / 50 {
        let advice = if largest.tree.is_empty() {
            "it has no stacks, so record with --detailed-freq=1".to_owned()
        } else {
            format!("--event snapshot_{} shows it", largest.number)
        };
        context.warn(format!(
            "the peak shown has {} bytes, but snapshot {} has {}; {advice}",
            with_separators(peak.heap),
            largest.number,
            with_separators(largest.heap)
        ));
    }
}

/// Reads up to `time_unit:`, and gives the first line of the command and the limit on frames.
fn read_heading(lines: &mut Lines<'_>) -> Result<(Option<String>, u32)> {
    let (mut command, mut depth) = (None, USUAL_DEPTH);
    loop {
        let line = lines.next().map_err(|_| Error::new("it has no line time_unit:"))?;
        if line.starts_with("time_unit:") {
            return Ok((command, depth));
        } else if let Some(rest) = line.strip_prefix("cmd:") {
            command = Some(rest.trim().to_owned());
        } else if line.starts_with("desc: xtree") {
            return Err(Error::new(
                "this is a report of --xtree-memory, not a series of snapshots; give \
                 --xtree-memory-file a name that ends in .kcg, and pass that",
            ));
        } else if let Some(flags) = line.strip_prefix("desc:") {
            let stated = flags.split(' ').rev().find_map(|flag| flag.strip_prefix("--depth="));
            depth = stated.and_then(|number| number.parse().ok()).unwrap_or(depth);
        }
    }
}

fn read_snapshot<'a>(lines: &mut Lines<'a>) -> Result<Snapshot<'a>> {
    let number = lines.number_of("snapshot=")? as u64;
    lines.value_of("time=")?;
    let heap = lines.number_of("mem_heap_B=")?;
    let overhead = lines.number_of("mem_heap_extra_B=")?;
    let total = heap.saturating_add(overhead).saturating_add(lines.number_of("mem_stacks_B=")?);
    let kind = lines.value_of("heap_tree=")?;
    let tree = match kind {
        "empty" => Vec::new(),
        "detailed" | "peak" => read_tree(lines)?,
        _ => return Err(lines.unexpected("empty, detailed or peak", kind)),
    };
    Ok(Snapshot { number, heap, total, is_peak: kind == "peak", tree })
}

fn read_tree<'a>(lines: &mut Lines<'a>) -> Result<Vec<Node<'a>>> {
    let mut tree: Vec<Node<'a>> = Vec::new();
    // The nodes above the next one, each with the number of its children that are still to come.
    let mut open: Vec<(usize, u32)> = Vec::new();
    loop {
        let line = lines.next()?;
        let is_whole = lines.has_line_end() || line.ends_with([')', '?', '.']);
        let Some((children, bytes, text)) = split_node(line).filter(|_| is_whole) else {
            return Err(lines.unexpected("a node such as 'n1: 400 0x4005D4: main'", line));
        };
        if let Some((parent, to_come)) = open.last_mut() {
            *to_come -= 1;
            tree[*parent].own_bytes -= bytes;
            if tree[*parent].own_bytes < 0 {
                return Err(Error::new("a function's callers have more bytes than it has"));
            }
        }
        if open.len() > MAX_DEPTH {
            return Err(Error::new(format!("a stack is over the limit of {MAX_DEPTH} frames")));
        }
        tree.push(Node { depth: open.len(), own_bytes: bytes, text });
        open.push((tree.len() - 1, children));
        while open.pop_if(|(_, to_come)| *to_come == 0).is_some() {}
        if open.is_empty() {
            return Ok(tree);
        }
    }
}

fn split_node(line: &str) -> Option<(u32, Cost, &str)> {
    let (children, rest) = line.strip_prefix('n')?.split_once(": ")?;
    let (bytes, text) = rest.split_once(' ')?;
    Some((children.parse().ok()?, bytes.parse().ok().filter(|&bytes| bytes >= 0)?, text))
}

/// The lines that are neither empty nor comments.
struct Lines<'a> {
    /// Starts at the line end of the last line that was read.
    rest: &'a str,
    number: u64,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Result<&'a str> {
        while !self.rest.is_empty() {
            let rest = if self.number == 0 { self.rest } else { &self.rest[1..] };
            let line;
            (line, self.rest) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
            self.number += 1;
            let line = line.trim_ascii();
            if !line.is_empty() && !line.starts_with('#') {
                return Ok(line);
            }
        }
        Err(Error::truncated("it ends inside a snapshot"))
    }

    fn has_line_end(&self) -> bool {
        !self.rest.is_empty()
    }

    /// A comment does not count as the end, since massif writes one only to start a snapshot.
    fn is_at_end(&self) -> bool {
        self.rest.trim_ascii_start().is_empty()
    }

    fn skip_to_snapshot(&mut self) {
        let skipped;
        (skipped, self.rest) =
            self.rest.split_at(self.rest.find("\nsnapshot=").unwrap_or(self.rest.len()));
        self.number += skipped.matches('\n').count() as u64;
    }

    fn value_of(&mut self, key: &str) -> Result<&'a str> {
        let line = self.next()?;
        line.strip_prefix(key).ok_or_else(|| self.unexpected(key, line))
    }

    fn number_of(&mut self, key: &str) -> Result<Cost> {
        let value = self.value_of(key)?;
        let number = value.parse().ok().filter(|&number| number >= 0);
        number.ok_or_else(|| self.unexpected("a number", value))
    }

    fn unexpected(&self, expected: &str, found: &str) -> Error {
        if self.has_line_end() {
            Error::new(format!("expected {expected}, not {}", excerpt(found.as_bytes())))
        } else {
            Error::truncated("it ends inside a line")
        }
    }
}

fn is_below_threshold(text: &str) -> bool {
    text.starts_with("in ") && text.contains("below massif's threshold")
}

/// Turns trees the right way up.
#[derive(Default)]
struct Stacks<'a> {
    builder: StacksBuilder,
    options: Options,
    /// The most frames that massif kept.
    depth: u32,
    has_cut_one: bool,
    known: HashMap<&'a str, LocationId>,
}

impl<'a> Stacks<'a> {
    fn add(&mut self, snapshot: &Snapshot<'a>, event: usize) -> Result<()> {
        // Innermost first. The root is no function.
        let mut path: Vec<LocationId> = Vec::new();
        for node in &snapshot.tree {
            if node.depth > 0 {
                path.truncate(node.depth - 1);
                path.push(self.location(node.text));
            }
            if node.own_bytes > 0 {
                let is_cut = path.len() >= self.depth as usize
                    && !is_below_threshold(node.text)
                    && path.last().is_some_and(|&it| frame::is_cut_at(it, &self.builder.symbols));
                self.has_cut_one |= is_cut;
                let root = is_cut.then(|| self.builder.truncated_frame());
                let stack = self.builder.stack(root.into_iter().chain(path.iter().rev().copied()));
                self.builder.add(stack, event, node.own_bytes)?;
            }
        }
        Ok(())
    }

    fn location(&mut self, text: &'a str) -> LocationId {
        let symbols = &mut self.builder.symbols;
        *self.known.entry(text).or_insert_with(|| {
            if is_below_threshold(text) {
                symbols.add_frame(Identity::named(BELOW_THRESHOLD), None)
            } else {
                frame::intern(text, symbols, self.options)
            }
        })
    }
}
