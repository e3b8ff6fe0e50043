//! V8's `.cpuprofile`, from `node --cpu-prof`, Deno and Chrome's developer tools.
//!
//! It holds a call tree, and the node and time of each sample. The tree is a list of `nodes` with
//! child ids or, in files from before 2016, a nested `head`.

use foldhash::HashMap;
use pconv_model::{
    Cost, Event, Header, Identity, Profile, StackId, StacksBuilder, Unit, apportion,
};
use pconv_schemas::frame::ANONYMOUS;
use serde::Deserialize;

use crate::{Context, Error, Result, Source, columns, frames, json};

const TIME: usize = 0;
const SAMPLES: usize = 1;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    /// The inspector's reply wraps the profile.
    profile: Option<Box<File>>,
    nodes: Vec<Node>,
    head: Option<Nested>,
    start_time: f64,
    end_time: f64,
    samples: Vec<i64>,
    /// By sample, the microseconds since the one before.
    time_deltas: Vec<f64>,
    timestamps: Vec<f64>,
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
struct CallFrame {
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
    ticks: u32,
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
    source.has_json_key(&["nodes", "head", "timeDeltas", "timestamps", "samples", "profile"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let text = &json::read_text(source, context)?;
    if memchr::memmem::find(text.as_bytes(), b"\"selfSize\":").is_some() {
        return Err(Error::new("this is a V8 heap profile; record with `node --cpu-prof`"));
    }
    let mut file: File = json::decode(text)?;
    if let Some(inner) = file.profile.take() {
        file = *inner;
    }
    if let Some(head) = file.head.take() {
        file.nodes = flatten(head);
        (file.start_time, file.end_time) = (file.start_time * 1e6, file.end_time * 1e6);
    }
    if file.nodes.is_empty() {
        return Err(Error::new("this JSON has no `nodes`, so it is no V8 profile"));
    }

    for node in &mut file.nodes {
        node.call_frame.url = frames::path_of(&node.call_frame.url).into_owned();
    }
    let frames = file.nodes.iter().map(|node| &node.call_frame);
    let names =
        columns::distinct_names(frames.map(|it| (it.identity(), from_one(it.column_number))));
    for (node, name) in file.nodes.iter_mut().zip(names) {
        if let Some(name) = name {
            node.call_frame.function_name = name;
        }
    }

    let mut tree = Tree::new(&file.nodes, context)?;
    let costs = if file.samples.is_empty() {
        costs_of_hits(&file)?
    } else {
        costs_of_samples(&file, &tree.indexes, context)?
    };
    for (index, costs) in costs.into_iter().enumerate().filter(|(_, costs)| costs[SAMPLES] > 0) {
        tree.add(index, costs, context.options.functions_only)?;
    }
    let events = vec![Event::new("time", Unit::MICROSECONDS), Event::new("samples", Unit::Samples)];
    let mut profile = Header::new("cpuprofile", events);
    profile.default_event = if tree.has_time { TIME } else { SAMPLES };
    Ok(tree.builder.finish(profile)?.sorted())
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

/// By node, with no list of samples: every hit takes an equal part of the run.
fn costs_of_hits(file: &File) -> Result<Vec<[Cost; 2]>> {
    let hits: Vec<Cost> = file.nodes.iter().map(|node| node.hit_count.into()).collect();
    let duration = whole_micros(file.end_time - file.start_time)?.max(0);
    Ok(apportion(duration, &hits).zip(&hits).map(|(time, &hits)| [time, hits]).collect())
}

/// By node. A sample lasts until the next, and the last until the end of the run.
fn costs_of_samples(
    file: &File,
    indexes: &HashMap<i64, usize>,
    context: &mut Context,
) -> Result<Vec<[Cost; 2]>> {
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

    let mut costs = vec![[0_i64; 2]; file.nodes.len()];
    for (&(time, sample), end) in samples.iter().zip(ends) {
        let id = file.samples[sample];
        match indexes.get(&id) {
            Some(&node) => {
                costs[node][TIME] = costs[node][TIME].saturating_add(end - time);
                costs[node][SAMPLES] += 1;
            }
            None => {
                context.damaged(Error::new(format!("samples[{sample}]: there is no node {id}")))?
            }
        }
    }
    Ok(costs)
}

/// Interns the stacks of the nodes that have samples.
struct Tree<'a> {
    nodes: &'a [Node],
    indexes: HashMap<i64, usize>,
    parents: Vec<Option<usize>>,
    stacks: Vec<Option<StackId>>,
    builder: StacksBuilder,
    has_time: bool,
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
        let (stacks, builder) = (vec![None; nodes.len()], StacksBuilder::default());
        Ok(Self { nodes, indexes, parents, stacks, builder, has_time: false })
    }

    fn add(&mut self, index: usize, costs: [Cost; 2], functions_only: bool) -> Result<()> {
        self.has_time |= costs[TIME] > 0;
        let (node, caller) = (&self.nodes[index], self.caller(index)?);
        let (mut lines, mut ticks) = (vec![None], vec![1]);
        if !functions_only && !node.position_ticks.is_empty() {
            let of_lines = node.position_ticks.iter();
            (lines, ticks) = of_lines.map(|at| (line(at.line), Cost::from(at.ticks))).unzip();
        }
        let shares = apportion(costs[TIME], &ticks).zip(apportion(costs[SAMPLES], &ticks));
        for (line, (time, samples)) in lines.into_iter().zip(shares) {
            let location = self.builder.symbols.add_frame(node.call_frame.identity(), line);
            let stack = self.builder.child(caller, location);
            self.builder.add(stack, TIME, time)?;
            self.builder.add(stack, SAMPLES, samples)?;
        }
        Ok(())
    }

    /// The stack above a node, without V8's own `(root)`.
    fn caller(&mut self, index: usize) -> Result<Option<StackId>> {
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
            let frame =
                self.builder.symbols.add_frame(self.nodes[node].call_frame.identity(), None);
            stack = Some(self.builder.child(stack, frame));
            self.stacks[node] = stack;
        }
        Ok(stack)
    }
}

impl CallFrame {
    fn identity(&self) -> Identity<'_> {
        let name = if self.function_name.is_empty() { ANONYMOUS } else { &self.function_name };
        let file = self.url.as_str();
        let line = from_one(self.line_number);
        Identity { name, file: Some(file).filter(|file| !file.is_empty()), line, object: None }
    }
}

/// A line or column that V8 counts from 0, as editors count it.
fn from_one(number: Option<i64>) -> Option<u32> {
    line(number?.checked_add(1)?)
}

fn line(number: i64) -> Option<u32> {
    u32::try_from(number).ok().filter(|&line| line > 0)
}
