//! V8's `.heapprofile`, from `node --heap-prof` and the allocation sampling of Chrome's developer tools.
//!
//! It holds a call tree in which each node has the bytes that it allocated. V8 has scaled those up from
//! its samples already.

use pconv_model::{Event, Header, Profile, Sample, Unit};
use serde::Deserialize;

use crate::cpuprofile::CallFrame;
use crate::source_maps::Originals;
use crate::{Context, Error, Result, Source, frames, json, json_keys};

/// The frames that V8 keeps of an allocation's stack.
const MOST_FRAMES: u32 = 128;

#[derive(Deserialize)]
struct File {
    /// The inspector's reply wraps the profile.
    profile: Option<Box<File>>,
    head: Option<Node>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    call_frame: CallFrame,
    self_size: f64,
    #[serde(default)]
    children: Vec<Node>,
}

impl Node {
    /// This node and all below it.
    fn all(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(&node.children);
            Some(node)
        })
    }
}

/// Old CPU profiles have a `head` too, but their nodes count hits, and they have a start time.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    if !source.has_json_key(&["head", "profile"]) {
        return false;
    }
    let mut keys = json_keys::tokens(source.text_head()).filter_map(|(_, key)| key);
    match keys.find(|&key| key == b"selfSize" || key == b"hitCount") {
        Some(key) => key == b"selfSize",
        None => !source.has_json_key(&["startTime", "profile"]),
    }
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let file: File = json::decode(&json::read_text(source, context)?)?;
    let Some(head) = file.profile.map_or(file.head, |inner| inner.head) else {
        return Err(Error::new("this JSON has no `head`, so it is no V8 heap profile"));
    };
    let all_frames = head.all().map(|node| (node.call_frame.frame(), None));
    let originals = Originals::of(all_frames, context);
    let bytes = Event::new("bytes", Unit::Bytes);
    let mut sink = context.sample_sink();
    let mut waiting = vec![(&head, None)];
    while let Some((node, mut stack)) = waiting.pop() {
        let frame = node.call_frame.frame();
        if stack.is_some() || frame.name != "(root)" {
            let location = originals.intern(frame, None, &mut sink.stacks.symbols, context.options);
            stack = Some(sink.stacks.child(stack, location));
        }
        if node.self_size != 0.0 {
            let stack = stack.unwrap_or_else(|| sink.stacks.stack([]));
            sink.add(Sample::of(stack), &[(0, bytes.cost(node.self_size)?)])?;
        }
        waiting.extend(node.children.iter().map(|child| (child, stack)));
    }
    let profile = frames::finish(sink, Header::new("heapprofile", vec![bytes]))?;
    Ok(profile.with_cut_stacks_marked(MOST_FRAMES)?)
}
