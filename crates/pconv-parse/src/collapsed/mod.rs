//! Collapsed stacks: one `frame;frame;… weight` a line, root first.

mod frame;
mod sniff;
mod weights;

use foldhash::HashMap;
use pconv_model::{
    LocationId, MAX_STACK_DEPTH, Profile, Sample, SampleSink, StackId, Thread, ThreadFrame,
    ThreadId, Unit,
};

pub(crate) use self::sniff::sniff;

use pconv_schemas::collapsed::Heading;

use self::weights::{Columns, Weight};
use crate::chunks::{self, Chunk};
use crate::error::excerpt;
use crate::listings::{bcc, bpftrace};
use crate::{Context, Error, Options, Result, Source, frames, threads};

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    // These tools print collapsed stacks too, so their other output is often given that name.
    if bpftrace::sniff(&source) {
        return bpftrace::parse(source, context);
    } else if bcc::sniff(&source) {
        return bcc::parse(source, context);
    }
    let (columns, header) = weights::layout(&source);
    context.warnings.extend(doubts(&source, columns));
    let options = context.options;
    let empty = context.sample_sink();
    let (mut skipped, mut first_skipped) = (0, None);
    let merge = |worker: &mut Worker, chunk: &Chunk<'_>| {
        if let Some((offset, error)) = worker.failure.take() {
            return Err(error.at(chunk.place(offset)));
        }
        for (offset, error) in worker.damage.drain(..) {
            context.damaged_at(error, || chunk.place(offset))?;
        }
        skipped += std::mem::take(&mut worker.skipped);
        if let Some((offset, text)) = worker.first_skipped.take() {
            first_skipped.get_or_insert_with(|| format!("{}: {text}", chunk.place(offset)));
        }
        Ok(())
    };
    let unit = header.events.first().map(|event| &event.unit);
    let new_worker = || Worker {
        columns,
        unit: unit.cloned(),
        options,
        sink: empty.clone(),
        ..Worker::default()
    };
    let text = source.into_text();
    let finished =
        chunks::process(text, chunks::after_last_line, new_worker, Worker::parse, merge)?;
    finished.broken_off.map_or(Ok(()), |error| context.damaged(error))?;

    let mut sinks = finished.workers.into_iter().map(|worker| worker.sink);
    let mut sum = sinks.next().unwrap_or_default();
    for other in sinks {
        sum.join(&other, |event| event)?;
    }
    let profile = frames::finish(sum, header)?;
    match first_skipped {
        Some(first) if profile.symbols().function_count() == 0 && profile.samples().is_none() => {
            let expected = "no samples: no line ends in a space and a weight";
            return Err(Error::new(format!("{expected}; see {first}")));
        }
        Some(first) => {
            context.warn(format!("skipped {skipped} line(s) with no weight, first {first}"));
        }
        None => {}
    }
    Ok(profile)
}

/// Says where the start of a file could be read in another way.
fn doubts(source: &Source<'_>, columns: Columns) -> Option<String> {
    if columns == Columns::Differential {
        let way_out = "if names end in a number, put `# pconv event=samples unit=samples` first";
        return Some(format!("two weights on each line are read as before and after; {way_out}"));
    }
    let mut lines = source.head_lines().filter(|line| !line.starts_with(b"#"));
    let first = lines.next()?;
    let (frame, ..) = columns.split(first)?;
    let is_prose = frame.contains(&b' ') && !frame.iter().any(|byte| b";()<>".contains(byte));
    let mut stacks = lines.filter(|line| line.contains(&b';')).peekable();
    (is_prose && stacks.peek().is_some() && stacks.all(|stack| !stack.starts_with(frame))).then(
        || format!("{} is read as a stack; if it is a title, put # before it", excerpt(first)),
    )
}

#[derive(Default)]
struct Worker {
    columns: Columns,
    unit: Option<Unit>,
    options: Options,
    sink: SampleSink,
    /// By the text that names them.
    threads: HashMap<Box<[u8]>, ThreadId>,
    /// The thread whose ids are in the first frame of `path`.
    thread_of_root: Option<ThreadId>,
    /// `None` for a marker.
    frames: HashMap<Box<[u8]>, Option<LocationId>>,
    /// For each frame of the line before: where it ends, and the stack up to it.
    path: Vec<(usize, StackId)>,
    skipped: u64,
    first_skipped: Option<(usize, String)>,
    damage: Vec<(usize, Error)>,
    failure: Option<(usize, Error)>,
}

impl Worker {
    fn parse(&mut self, chunk: &Chunk<'_>) {
        let mut before: &[u8] = &[];
        for (offset, whole_line) in chunk.lines() {
            let line = whole_line.trim_ascii();
            if line.is_empty() || (line.starts_with(b"#") && self.is_comment(offset, whole_line)) {
                continue;
            }
            let Some((stack, first, second)) = self.columns.split(line) else {
                let is_unfinished = offset + whole_line.len() == chunk.bytes.len();
                self.skip(offset, line, is_unfinished);
                continue;
            };
            let (prefix, stack) = stack.split_at(threads::prefix_length(stack));
            let thread =
                (!prefix.is_empty()).then(|| self.thread(prefix, || threads::of_prefix(prefix)));
            let added = self.stack(stack, before).and_then(|id| {
                let sample = Sample { thread: thread.or(self.thread_of_root), ..Sample::of(id) };
                self.add(sample, 0, first)?;
                second.map_or(Ok(()), |second| self.add(sample, 1, second))
            });
            if let Err(error) = added {
                self.failure = Some((offset, error.into()));
                return;
            }
            before = stack;
        }
    }

    /// Looks at a line that starts with `#`. If indented, it is a stack where it has a weight.
    #[cold]
    fn is_comment(&mut self, offset: usize, whole_line: &[u8]) -> bool {
        let line = whole_line.trim_ascii();
        let heading = Heading::read(line);
        if let Some(other) = heading.as_ref().map(|heading| &heading.event.unit)
            && let Some(first) = self.unit.as_ref().filter(|&first| first != other)
        {
            let cause = format!("the unit changes from {first} to {other}");
            let error = Error::new(format!("{cause}; give the joined files as separate inputs"));
            self.failure.get_or_insert((offset, error));
        }
        whole_line.starts_with(b"#") || heading.is_some() || self.columns.split(line).is_none()
    }

    fn thread(&mut self, text: &[u8], parse: impl FnOnce() -> Thread) -> ThreadId {
        if let Some(&known) = self.threads.get(text) {
            return known;
        }
        let thread = self.sink.thread(parse());
        self.threads.insert(text.into(), thread);
        thread
    }

    /// Takes the ids out of a root such as `java-41/42`, and gives the frame that is left.
    fn read_root<'t>(&mut self, root: &'t [u8]) -> &'t [u8] {
        let Some(task) = ThreadFrame::of_task(root) else { return root };
        self.thread_of_root = Some(self.thread(root, || task.to_thread()));
        if self.options.keep_threads { &[] } else { task.name() }
    }

    fn add(
        &mut self,
        sample: Sample,
        event: usize,
        weight: Weight,
    ) -> Result<(), pconv_model::Error> {
        match weight {
            Weight::Whole(weight) => self.sink.add(sample, &[(event, weight)]),
            Weight::Fraction(weight) => self.sink.add_weight(sample, event, weight),
        }
    }

    #[cold]
    fn skip(&mut self, offset: usize, line: &[u8], is_unfinished: bool) {
        let damage = if weights::has_comma_weight(line) {
            Error::new("the weight has a comma; write it with a decimal point and no separators")
        } else if self.columns == Columns::Differential && Columns::One.split(line).is_some() {
            Error::new("one weight here, but two on the first lines; use the same on every line")
        } else if is_unfinished && line.contains(&b';') {
            Error::truncated("its last stack has no weight")
        } else {
            self.skipped += 1;
            self.first_skipped.get_or_insert_with(|| (offset, excerpt(line)));
            return;
        };
        self.damage.push((offset, damage));
    }

    /// Interns a stack. Neighbouring lines share most of their frames, which are not read again.
    fn stack(&mut self, stack: &[u8], before: &[u8]) -> Result<StackId, pconv_model::Error> {
        let shared = common_prefix(stack, before);
        // A frame is the same if its `;` and the byte after that are.
        self.path.truncate(self.path.partition_point(|&(end, _)| end + 1 < shared));
        let mut start = self.path.last().map_or(0, |&(end, _)| end + 1);
        if start == 0 {
            self.thread_of_root = None;
        }
        while start < stack.len() {
            let rest = &stack[start..];
            let end = start + frame::frame_end(rest);
            let mut text = stack[start..end].trim_ascii();
            if start == 0 {
                text = self.read_root(text);
            }
            if !text.is_empty()
                && let Some(frame) = self.frame(text)
            {
                let parent = self.path.last().map(|&(_, id)| id);
                self.path.push((end, self.sink.stacks.child(parent, frame)));
                if self.path.len() > MAX_STACK_DEPTH as usize {
                    return Err(pconv_model::Error::TooDeep);
                }
            }
            start = end + 1;
        }
        Ok(self.path.last().map_or_else(|| self.sink.stacks.stack([]), |&(_, id)| id))
    }

    #[inline]
    fn frame(&mut self, text: &[u8]) -> Option<LocationId> {
        if let Some(&known) = self.frames.get(text) {
            return known;
        }
        let symbols = &mut self.sink.stacks.symbols;
        let location = frame::intern(&String::from_utf8_lossy(text), symbols, self.options);
        self.frames.insert(text.into(), location);
        location
    }
}

/// How many bytes two texts share at their start.
#[inline]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    // Whole blocks compile to vector comparisons.
    const BLOCK: usize = 32;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let start = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}
