//! Interns the stacks, threads and labels that a chunk's events refer to.

use foldhash::HashMap;
use pconv_model::{
    FunctionId, Identity, LabelsId, Location, Sample, SampleSink, StackId, TRUNCATED, Thread,
    ThreadId, When,
};

use super::chunk::{Chunk, Value};
use super::names;

/// The fields that name what was allocated or waited for.
const CLASS_FIELDS: [&str; 3] = ["objectClass", "monitorClass", "parkedClass"];

/// What has been made of a chunk's constants, by their keys. Keys hold only within their chunk.
#[derive(Default)]
pub(super) struct Constants {
    wants_lines: bool,
    /// How many frames the recorder kept of the stacks that it cut.
    pub(super) frame_limit: Option<u32>,
    stacks: HashMap<u64, StackId>,
    functions: HashMap<u64, Option<FunctionId>>,
    threads: HashMap<u64, Option<ThreadId>>,
    classes: HashMap<u64, Option<LabelsId>>,
    states: HashMap<u64, Option<LabelsId>>,
}

impl Constants {
    pub(super) fn new(wants_lines: bool) -> Self {
        Self { wants_lines, ..Self::default() }
    }

    /// The sample of an event, at the moment when the event began.
    pub(super) fn sample(
        &mut self,
        chunk: &Chunk<'_>,
        event: Value<'_>,
        sink: &mut SampleSink,
    ) -> Sample {
        let key = event.number("stackTrace").unwrap_or(0);
        let stack = match self.stacks.get(&key) {
            Some(&stack) => stack,
            None => {
                let stack = self.stack(event.get("stackTrace"), sink);
                self.stacks.insert(key, stack);
                stack
            }
        };
        let time = event.number("startTime").and_then(|ticks| chunk.header.time(ticks as i64));
        let thread = self.thread(event, "sampledThread", sink);
        Sample {
            stack,
            when: time.map_or(When::Unknown, When::At),
            thread: thread.or_else(|| self.thread(event, "eventThread", sink)),
            labels: self.labels(event, sink),
        }
    }

    fn stack(&mut self, trace: Option<Value<'_>>, sink: &mut SampleSink) -> StackId {
        let symbols = &mut sink.stacks.symbols;
        let frames = trace.and_then(|trace| trace.items("frames")).unwrap_or_default();
        let mut path = Vec::with_capacity(frames.len() + 1);
        if trace.is_some_and(|trace| trace.is("truncated")) && !frames.is_empty() {
            path.push(symbols.add_frame(Identity::named(TRUNCATED), None));
            self.frame_limit = self.frame_limit.max(u32::try_from(frames.len()).ok());
        }
        for frame in frames.into_iter().rev() {
            let function = *(self.functions.entry(frame.number("method").unwrap_or(0)))
                .or_insert_with(|| names::function(frame.get("method"), symbols));
            let Some(function) = function else { continue };
            let line = if self.wants_lines { frame.number("lineNumber") } else { None };
            // An unknown line is 0 or -1.
            let line =
                line.map(|line| line as i32).filter(|&line| line > 0).map(|line| line as u32);
            path.push(symbols.add_location(Location::at(function, line)));
        }
        sink.stacks.stack(path)
    }

    /// The thread in a field of an event.
    pub(super) fn thread(
        &mut self,
        event: Value<'_>,
        field: &str,
        sink: &mut SampleSink,
    ) -> Option<ThreadId> {
        *self.threads.entry(event.number(field)?).or_insert_with(|| {
            let thread = event.get(field)?;
            let name = thread.text("javaName").or_else(|| thread.text("osName"));
            // A virtual thread has no id of the system's.
            let id = thread.number("osThreadId").filter(|&id| id != 0);
            let id = id.or(thread.number("javaThreadId")).map(|id| id.to_string());
            let name = name.as_deref().filter(|name| !name.is_empty());
            Some(sink.thread(Thread::new(name, id.as_deref())))
        })
    }

    fn labels(&mut self, event: Value<'_>, sink: &mut SampleSink) -> Option<LabelsId> {
        if let Some(key) = event.number("state") {
            return *self.states.entry(key).or_insert_with(|| {
                let state = event.text("state")?.trim_start_matches("STATE_").to_ascii_lowercase();
                sink.labels([("state", &*state)])
            });
        }
        let (holder, field) = match CLASS_FIELDS.into_iter().find(|field| event.has(field)) {
            Some(field) => (event, field),
            // An old object has its class in a record of its own.
            None => (event.get("object")?, "type"),
        };
        *self.classes.entry(holder.number(field)?).or_insert_with(|| {
            let class = names::class_name(&holder.get(field)?.text("name")?);
            sink.labels([("class", &*class)])
        })
    }
}
