//! Chrome's trace events, for Perfetto: a `B` and an `E` event for each stay of a frame.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};

use pconv_model::{FunctionId, Identity, Move, Profile, Thread, Timeline};
use pconv_schemas::trace::{CATEGORY, FILE, LINE, OBJECT};
use serde_json::{Map, Value, json};

use crate::thread_numbers::{self, Numbers};

/// Perfetto nests spans no deeper than this, and shows the deeper ones as roots.
pub const MAX_TRACE_DEPTH: u32 = 512;

/// Writes the timeline of a profile. `name` is that of the processes that have none of their own.
pub fn write_trace(
    profile: &Profile,
    timeline: &Timeline<'_>,
    name: &str,
    mut out: impl Write,
) -> io::Result<()> {
    let mut separator = "";
    out.write_all(b"{\"traceEvents\":[")?;
    let mut frames: HashMap<FunctionId, [String; 2]> = HashMap::new();
    let mut named_processes = Vec::new();
    for (lane, Numbers { pid, tid }) in timeline.lanes.iter().zip(thread_numbers::of(timeline)) {
        let mut names = Vec::new();
        if !named_processes.contains(&pid) {
            named_processes.push(pid);
            let own_name = lane.thread.and_then(|thread| thread.process_name.as_deref());
            names.push(("process_name", own_name.unwrap_or(name).to_owned()));
        }
        names.extend(lane.thread.and_then(|it| thread_name(it, tid)).map(|it| ("thread_name", it)));
        for (kind, name) in names {
            let args = json!({ "name": name });
            write!(out, "{separator}\n{{\"ph\":\"M\",\"pid\":{pid},\"tid\":{tid},")?;
            write!(out, "\"name\":\"{kind}\",\"args\":{args}}}")?;
            separator = ",";
        }

        let place = format!("\"pid\":{pid},\"tid\":{tid}");
        timeline.walk(&lane.slices, |step| {
            let (Move::Enter(stay) | Move::Leave(stay)) = step;
            let [start, end] = frames
                .entry(stay.function)
                .or_insert_with(|| fields(profile.symbols().identity(stay.function)));
            let (phase, time, fields) = match step {
                Move::Enter(_) => ('B', Micros(stay.start), start),
                Move::Leave(_) => ('E', Micros(stay.end), end),
            };
            write!(out, ",\n{{\"ph\":\"{phase}\",{place},\"ts\":{time},{fields}}}")
        })?;
    }
    out.write_all(b"\n]}\n")
}

/// The thread's name, with its own id if the trace has another for it.
fn thread_name(thread: &Thread, tid: u32) -> Option<String> {
    let has_own_id = thread.id.as_ref().is_none_or(|id| *id == tid.to_string());
    if has_own_id { thread.name.clone() } else { Some(thread.within_process().to_string()) }
}

/// The fields that name a function where it starts and where it ends. Its place is in `args`.
fn fields(identity: Identity<'_>) -> [String; 2] {
    let mut args = Map::new();
    args.extend(identity.file.map(|file| (FILE.to_owned(), file.into())));
    args.extend(identity.line.map(|line| (LINE.to_owned(), line.into())));
    args.extend(identity.object.map(|object| (OBJECT.to_owned(), object.into())));
    let name = format!("\"name\":{}", Value::from(identity.name));
    let start = format!("\"cat\":\"{CATEGORY}\",{name}");
    // speedscope takes an end and a start that look alike and have the same time for one empty
    // span. So an end has `args` only where its start has none.
    if args.is_empty() {
        [start, format!("{name},\"args\":{{}}")]
    } else {
        [format!("{start},\"args\":{}", Value::Object(args)), name]
    }
}

/// Writes nanoseconds as microseconds, exactly.
struct Micros(i64);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.max(0);
        match nanos % 1000 {
            0 => write!(f, "{}", nanos / 1000),
            rest => write!(f, "{}.{rest:03}", nanos / 1000),
        }
    }
}
