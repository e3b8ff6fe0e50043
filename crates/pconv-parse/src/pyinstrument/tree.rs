//! The output of `pyinstrument -r json`: nested frames, each with its total time in seconds.
//!
//! It nests two levels for each Python frame, far deeper than serde may recurse.

use pconv_model::{Event, Header, Profile, StackId, StacksBuilder};
use pconv_schemas::frame::{Frame, is_marker};

use crate::json_scan::{Scanner, Stop, number, unescaped};
use crate::{Context, Error, Place, Result, frames};

/// What pyinstrument puts above the roots if there are several.
const ROOT: &str = "[root]";

#[derive(Default)]
struct Node<'a> {
    parent: Option<usize>,
    /// Where it starts in the text.
    offset: usize,
    function: &'a [u8],
    file: &'a [u8],
    line: &'a [u8],
    time: &'a [u8],
}

impl<'a> Node<'a> {
    /// The HTML report has the name, the file and the line in one text, with zeros between them.
    fn read_identifier(&mut self, mut rest: &'a [u8]) {
        const ZERO: &[u8] = br"\u0000";
        for part in [&mut self.function, &mut self.file, &mut self.line] {
            let end = memchr::memmem::find(rest, ZERO).unwrap_or(rest.len());
            *part = &rest[..end];
            rest = rest.get(end + ZERO.len()..).unwrap_or_default();
        }
    }
}

pub(super) fn parse(text: &str, context: &mut Context) -> Result<Profile> {
    let mut scanner = Scanner::new(text.as_bytes(), 0);
    let nodes = read_file(&mut scanner).map_err(|stop| {
        let error = match stop {
            Stop::End => Error::truncated("its JSON is not closed"),
            Stop::Unexpected => Error::new("bad JSON"),
        };
        error.at(Place::Byte(scanner.offset().min(text.len()) as u64))
    })?;

    let event = Event::seconds("time");
    let mut builder = StacksBuilder::default();
    let mut stacks: Vec<Option<StackId>> = Vec::with_capacity(nodes.len());
    let mut own_times = Vec::with_capacity(nodes.len());
    for node in &nodes {
        let Some(seconds) = number(node.time).filter(|&seconds| seconds >= 0.0) else {
            return Err(Error::new("a frame has no `time`").at(Place::Byte(node.offset as u64)));
        };
        let total = event.cost(seconds)?;
        own_times.push(total);
        if let Some(parent) = node.parent {
            // Each time is rounded on its own, so the children's may add up to a little more.
            own_times[parent] = (own_times[parent] - total).max(0);
        }

        let caller = node.parent.and_then(|parent| stacks[parent]);
        let name = unescaped(node.function);
        if is_marker(&name) || name == ROOT {
            stacks.push(caller);
            continue;
        }
        let file = unescaped(node.file);
        let frame = Frame {
            file: Some(&*file).filter(|file| !file.is_empty()),
            defined_on: number(node.line).map(|line| line as u32).filter(|&line| line > 0),
            ..Frame::named(&name)
        };
        let location = frames::intern(frame, &mut builder.symbols, context.options);
        stacks.push(Some(builder.child(caller, location)));
    }
    for (stack, own_time) in stacks.into_iter().zip(own_times).filter(|&(_, time)| time > 0) {
        let stack = stack.unwrap_or_else(|| builder.stack([]));
        builder.add(stack, 0, own_time)?;
    }
    Ok(builder.finish(Header::new("pyinstrument", vec![event]))?.sorted())
}

/// The frames, parents first.
fn read_file<'a>(scanner: &mut Scanner<'a>) -> Result<Vec<Node<'a>>, Stop> {
    let mut nodes = Vec::new();
    scanner.open(b'{')?;
    while let Some(key) = scanner.key()? {
        // A run with no samples has `null`.
        if matches!(key, b"root_frame" | b"frame_tree") && scanner.peek()? == b'{' {
            read_tree(scanner, &mut nodes)?;
        } else {
            scanner.value()?;
        }
    }
    if scanner.peek().is_ok() { Err(Stop::Unexpected) } else { Ok(nodes) }
}

fn read_tree<'a>(scanner: &mut Scanner<'a>, nodes: &mut Vec<Node<'a>>) -> Result<(), Stop> {
    let mut current = enter(scanner, nodes, None)?;
    loop {
        // The node whose list of children the scanner is in, after this key.
        let parent = match scanner.key()? {
            Some(b"children") => {
                scanner.open(b'[')?;
                current
            }
            Some(key) => {
                let value = scanner.value()?;
                match key {
                    b"function" => nodes[current].function = value,
                    b"file_path" => nodes[current].file = value,
                    b"line_no" => nodes[current].line = value,
                    b"identifier" => nodes[current].read_identifier(value),
                    b"time" => nodes[current].time = value,
                    _ => {}
                }
                continue;
            }
            None => match nodes[current].parent {
                Some(parent) => parent,
                None => return Ok(()),
            },
        };
        current =
            if scanner.has_more(b']')? { enter(scanner, nodes, Some(parent))? } else { parent };
    }
}

fn enter(
    scanner: &mut Scanner<'_>,
    nodes: &mut Vec<Node<'_>>,
    parent: Option<usize>,
) -> Result<usize, Stop> {
    nodes.push(Node { parent, offset: scanner.offset(), ..Node::default() });
    scanner.open(b'{')?;
    Ok(nodes.len() - 1)
}
