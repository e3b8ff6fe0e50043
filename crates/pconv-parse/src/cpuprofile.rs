//! V8's `.cpuprofile`, from `node --cpu-prof`, Deno and Chrome's developer tools.
//!
//! It holds a call tree, and the node and time of each sample. The tree is a list of `nodes` with
//! child ids or, in files from before 2016, a nested `head`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use pconv_model::{
    Cost, Event, Header, Profile, Sample, SampleSink, StackId, ThreadId, Unit, When, apportion,
};
use pconv_schemas::frame::{ANONYMOUS, Frame};
use serde::Deserialize;

use crate::source_maps::{Originals, Running};
use crate::{Context, Error, Options, Result, Source, frames, json};

/// V8 keeps this many frames of a stack, and no flag raises that.
const MOST_FRAMES: u32 = 255;

const TIME: usize = 0;
const SAMPLES: usize = 1;

/// A profile of one thread. Its times are microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Recording {
    /// The inspector's reply wraps the profile.
    profile: Option<Box<Recording>>,
    nodes: Vec<Node>,
    head: Option<Nested>,
    start_time: f64,
    end_time: f64,
    samples: Vec<i64>,
    /// By sample, the time since the one before.
    time_deltas: Vec<f64>,
    timestamps: Vec<f64>,
    /// By node, line and column, the number of samples. A trace has them in place of `positionTicks`.
    #[serde(skip)]
    ticks: BTreeMap<(i64, i64, i64), u32>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: i64,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: u32,
    #[serde(default)]
    children: Vec<i64>,
    parent: Option<i64>,
    #[serde(default)]
    position_ticks: Vec<LineTicks>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CallFrame {
    function_name: String,
    url: String,
    /// From 0, as the column is.
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Deserialize)]
struct LineTicks {
    /// From 1.
    line: i64,
    /// From 1, or 0 if it is not known.
    #[serde(skip)]
    column: i64,
    ticks: u32,
}

impl LineTicks {
    fn running(&self) -> Option<Running> {
        Some(Running { line: line(self.line)?, column: line(self.column) })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Nested {
    id: Option<i64>,
    function_name: String,
    url: String,
    /// From 1, as the column is.
    line_number: i64,
    column_number: i64,
    hit_count: u32,
    children: Vec<Nested>,
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(&["nodes", "head", "timeDeltas", "timestamps", "profile"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut recording: Recording = json::decode(&json::read_text(source, context)?)?;
    if let Some(inner) = recording.profile.take() {
        recording = *inner;
    }
    let mut sink = context.sample_sink();
    let has_time = recording.add_to(&mut sink, None, context)?;
    let mut header = Header::new("cpuprofile", events());
    header.default_event = if has_time { TIME } else { SAMPLES };
    Ok(frames::finish(sink, header)?.with_cut_stacks_marked(MOST_FRAMES)?)
}

/// The events that a [`Recording`] has costs in, as the first of its sink.
pub(crate) fn events() -> Vec<Event> {
    vec![Event::new("time", Unit::MICROSECONDS), Event::new("samples", Unit::Samples)]
}

impl Recording {
    /// One with no samples yet, for a trace that has them in chunks.
    pub(crate) fn starting_at(start_time: f64) -> Self {
        Self { start_time, ..Self::default() }
    }

    /// Notes where each sample of a trace's next chunk was taken. Only a recent V8 gives columns.
    pub(crate) fn note_positions(&mut self, chunk: &Self, lines: &[i64], columns: &[i64]) {
        for (index, (&node, &line)) in chunk.samples.iter().zip(lines).enumerate() {
            let column = columns.get(index).copied().unwrap_or(0);
            let ticks = self.ticks.entry((node, line, column)).or_default();
            *ticks = ticks.saturating_add(1);
        }
    }

    /// Adds the next chunk of a trace, which has its times beside it.
    pub(crate) fn append(&mut self, chunk: Self, time_deltas: &[f64], end_time: f64) {
        self.nodes.extend(chunk.nodes);
        self.samples.extend(chunk.samples);
        self.time_deltas.extend(time_deltas);
        self.end_time = self.end_time.max(end_time);
    }

    pub(crate) fn has_samples(&self) -> bool {
        !self.samples.is_empty()
    }

    /// Hands over the samples, and gives whether any took time.
    pub(crate) fn add_to(
        mut self,
        sink: &mut SampleSink,
        thread: Option<ThreadId>,
        context: &mut Context,
    ) -> Result<bool> {
        if let Some(head) = self.head.take() {
            self.nodes = flatten(head);
            self.start_time *= 1e6;
            self.end_time *= 1e6;
        }
        if self.nodes.is_empty() {
            return Err(Error::new("this JSON has no `nodes`, so it is no V8 profile"));
        }
        // A sample in a function without a script has the position of some caller.
        for node in self.nodes.iter_mut().filter(|node| !node.call_frame.url.is_empty()) {
            let of_node = (node.id, i64::MIN, i64::MIN)..=(node.id, i64::MAX, i64::MAX);
            for (&(_, line, column), &ticks) in self.ticks.range(of_node) {
                node.position_ticks.push(LineTicks { line, column, ticks });
            }
        }
        let mut tree = Tree::new(&self.nodes, context)?;
        let hits = match self.has_samples() {
            true => hits_of_samples(&self, &tree.indexes, context)?,
            false => hits_of_counts(&self)?,
        };
        let mut sums = vec![[0_i64; 2]; self.nodes.len()];
        for hit in &hits {
            for (sum, cost) in sums[hit.node].iter_mut().zip(hit.costs) {
                *sum = sum.checked_add(cost).ok_or(pconv_model::Error::Overflow)?;
            }
        }
        let mut leaves = Vec::with_capacity(sums.len());
        for (node, &costs) in sums.iter().enumerate() {
            leaves.push(tree.leaves(node, costs, sink)?);
        }
        for hit in hits {
            let shares = &mut leaves[hit.node];
            for (event, mut cost) in hit.costs.into_iter().enumerate() {
                // V8 does not say which of a node's samples were on which line.
                while let Some((stack, share)) = shares[event].last_mut().filter(|_| cost > 0) {
                    let part = cost.min(*share);
                    let sample = Sample { when: hit.when, thread, ..Sample::of(*stack) };
                    sink.add(sample, &[(event, part)])?;
                    cost -= part;
                    *share -= part;
                    shares[event].pop_if(|(_, share)| *share == 0);
                }
            }
        }
        Ok(sums.iter().any(|costs| costs[TIME] > 0))
    }
}

/// A sample or, where the samples are not listed, all those of a node.
struct Hit {
    node: usize,
    when: When,
    costs: [Cost; 2],
}

fn flatten(head: Nested) -> Vec<Node> {
    let (mut nodes, mut waiting) = (Vec::new(), vec![(head, None)]);
    while let Some((nested, parent)) = waiting.pop() {
        let Nested { id, function_name, url, line_number, column_number, hit_count, children } =
            nested;
        let id = id.unwrap_or(-1 - nodes.len() as i64);
        let [line_number, column_number] = [line_number, column_number].map(|n| n.checked_sub(1));
        let call_frame = CallFrame { function_name, url, line_number, column_number };
        nodes.push(Node { id, call_frame, hit_count, parent, ..Node::default() });
        waiting.extend(children.into_iter().map(|child| (child, Some(id))));
    }
    nodes
}

fn whole_micros(time: f64) -> Result<Cost> {
    Ok(Event::new("", Unit::MICROSECONDS).cost(time)?)
}

/// With no list of samples, every hit takes an equal part of the run.
fn hits_of_counts(file: &Recording) -> Result<Vec<Hit>> {
    let counts: Vec<Cost> = file.nodes.iter().map(|node| node.hit_count.into()).collect();
    let duration = whole_micros(file.end_time - file.start_time)?.max(0);
    let mut hits = Vec::new();
    for (node, (time, &count)) in apportion(duration, &counts).zip(&counts).enumerate() {
        if count > 0 {
            hits.push(Hit { node, when: When::Unknown, costs: [time, count] });
        }
    }
    Ok(hits)
}

/// A sample lasts until the next, and the last until the end of the run.
fn hits_of_samples(
    file: &Recording,
    indexes: &HashMap<i64, usize>,
    context: &mut Context,
) -> Result<Vec<Hit>> {
    let since_start = file.time_deltas.iter().scan(0.0, |sum, delta| {
        *sum += delta;
        Some(*sum)
    });
    let times = since_start.chain(file.timestamps.iter().map(|time| time - file.start_time));
    let mut times = times.map(whole_micros).collect::<Result<Vec<_>>>()?;
    let (count, end) = (file.samples.len(), whole_micros(file.end_time - file.start_time)?);
    if times.is_empty() {
        times.extend((0..count as Cost).map(|sample| end.max(0) / count as Cost * sample));
    } else if times.len() < count {
        context.damaged(Error::new(format!("it has {count} samples and {} times", times.len())))?;
    }

    // V8 takes some samples out of turn, which shows as negative deltas.
    let mut samples: Vec<(Cost, usize)> = times.into_iter().zip(0..count).collect();
    samples.sort_unstable();
    let (Some(&(first, _)), Some(&(last, _))) = (samples.first(), samples.last()) else {
        return Ok(Vec::new());
    };
    let span = last.max(end).checked_sub(first).ok_or(pconv_model::Error::Overflow)?;
    let mean = span / (samples.len() as Cost - 1).max(1);
    let end = if end >= last { end } else { last.saturating_add(mean) };
    let ends = samples.iter().skip(1).map(|&(time, _)| time).chain([end]);

    let start = whole_micros(file.start_time)?;
    let mut hits = Vec::with_capacity(samples.len());
    for (&(time, sample), end) in samples.iter().zip(ends) {
        let id = file.samples[sample];
        match indexes.get(&id) {
            Some(&node) => {
                let nanoseconds = start.checked_add(time).and_then(|it| it.checked_mul(1000));
                let when = nanoseconds.map_or(When::Unknown, When::At);
                hits.push(Hit { node, when, costs: [end - time, 1] });
            }
            None => {
                context.damaged(Error::new(format!("samples[{sample}]: there is no node {id}")))?
            }
        }
    }
    Ok(hits)
}

/// Interns the stacks of the nodes that have samples.
struct Tree<'a> {
    nodes: &'a [Node],
    indexes: HashMap<i64, usize>,
    parents: Vec<Option<usize>>,
    stacks: Vec<Option<StackId>>,
    originals: Originals<'a>,
    options: Options,
}

impl<'a> Tree<'a> {
    fn new(nodes: &'a [Node], context: &mut Context) -> Result<Self> {
        let indexes: HashMap<_, _> = nodes.iter().map(|node| node.id).zip(0..).collect();
        let mut parents = vec![None; nodes.len()];
        for node in nodes {
            let children = node.children.iter().map(|&child| (node.id, child));
            for (parent, child) in children.chain(node.parent.map(|parent| (parent, node.id))) {
                match (indexes.get(&parent), indexes.get(&child)) {
                    (Some(&parent), Some(&child)) => parents[child] = Some(parent),
                    _ => context.damaged(Error::new(format!(
                        "node {parent} is the parent of node {child}, but one of them is missing"
                    )))?,
                }
            }
        }
        let stacks = vec![None; nodes.len()];
        let wants_lines = !context.options.functions_only;
        let frames = nodes.iter().flat_map(|node| {
            let frame = node.call_frame.frame();
            let ticks = node.position_ticks.iter().filter(move |_| wants_lines);
            ticks.map(move |at| (frame, at.running())).chain([(frame, None)])
        });
        let originals = Originals::of(frames, context);
        Ok(Self { nodes, indexes, parents, stacks, originals, options: context.options })
    }

    /// By event, the stack of each of a node's executing lines, with its share of the node's cost.
    fn leaves(
        &mut self,
        index: usize,
        costs: [Cost; 2],
        sink: &mut SampleSink,
    ) -> Result<[Vec<(StackId, Cost)>; 2]> {
        if costs[SAMPLES] == 0 {
            return Ok(Default::default());
        }
        let node = &self.nodes[index];
        let caller = self.caller(index, sink)?;
        let (mut lines, mut ticks) = (vec![None], vec![1]);
        if !self.options.functions_only && !node.position_ticks.is_empty() {
            let of_lines = node.position_ticks.iter();
            (lines, ticks) = of_lines.map(|at| (at.running(), Cost::from(at.ticks))).unzip();
        }
        let mut stacks = Vec::with_capacity(lines.len());
        for running in lines {
            let frame = node.call_frame.frame();
            let location =
                self.originals.intern(frame, running, &mut sink.stacks.symbols, self.options);
            stacks.push(sink.stacks.child(caller, location));
        }
        Ok(costs.map(|cost| stacks.iter().copied().zip(apportion(cost, &ticks)).collect()))
    }

    /// The stack above a node, without V8's own `(root)`.
    fn caller(&mut self, index: usize, sink: &mut SampleSink) -> Result<Option<StackId>> {
        let (mut unknown, mut stack) = (Vec::new(), None);
        let mut next = self.parents[index];
        while let Some(node) = next.filter(|_| stack.is_none()) {
            (stack, next) = (self.stacks[node], self.parents[node]);
            let is_root = next.is_none() && self.nodes[node].call_frame.function_name == "(root)";
            if stack.is_none() && !is_root {
                unknown.push(node);
            }
            if unknown.len() > self.nodes.len() {
                let id = self.nodes[node].id;
                return Err(Error::new(format!(
                    "node {id} is its own ancestor: the file is damaged"
                )));
            }
        }
        for node in unknown.into_iter().rev() {
            let frame = self.nodes[node].call_frame.frame();
            let location =
                self.originals.intern(frame, None, &mut sink.stacks.symbols, self.options);
            stack = Some(sink.stacks.child(stack, location));
            self.stacks[node] = stack;
        }
        Ok(stack)
    }
}

impl CallFrame {
    pub(crate) fn frame(&self) -> Frame<'_> {
        let name = if self.function_name.is_empty() { ANONYMOUS } else { &self.function_name };
        Frame {
            file: Some(self.url.as_str()).filter(|url| !url.is_empty()),
            defined_on: from_one(self.line_number),
            column: from_one(self.column_number),
            ..Frame::named(name)
        }
    }
}

/// A line or column that V8 counts from 0, as editors count it.
fn from_one(number: Option<i64>) -> Option<u32> {
    line(number?.checked_add(1)?)
}

fn line(number: i64) -> Option<u32> {
    u32::try_from(number).ok().filter(|&line| line > 0)
}
