//! The Firefox Profiler's processed format, in which each thread has its own tables of columns.
//!
//! The `fxprof-processed-profile` crate writes the same version, but its functions have no file or
//! line, and its weights are 32-bit integers.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use pconv_model::{
    Event, FunctionId, Lane, LocationId, Origin, Packages, Profile, StackId, Stacks, Timeline, Unit,
};
use pconv_schemas::archive::number;
use pconv_schemas::firefox::CATEGORIES;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::thread_numbers::{self, Numbers};

/// The Firefox Profiler upgrades older versions when it opens them.
const VERSION: u32 = 55;
/// In `resourceTable.type`.
const LIBRARY: u8 = 1;

/// Writes the timeline of one event of a profile. `name` is the heading.
pub fn write_firefox(
    profile: &Profile,
    timeline: &Timeline<'_>,
    event: &Event,
    name: &str,
    mut out: impl Write,
) -> io::Result<()> {
    let categories = CATEGORIES
        .map(|(name, color)| json!({ "name": name, "color": color, "subcategories": ["Other"] }));
    let (start, end) = timeline.extent();
    let meta = json!({
        "categories": categories,
        "debug": false,
        "extensions": Fields::table(0, &["baseURL", "id", "name"])?,
        "interval": millis(timeline.interval()),
        "markerSchema": [],
        "pausedRanges": [],
        "preprocessedProfileVersion": VERSION,
        "processType": 0,
        "product": name,
        "profilingEndTime": millis(end),
        "profilingStartTime": millis(start),
        "sourceCodeIsNotOnSearchfox": true,
        "stackwalk": 1,
        "startTime": 0,
        "symbolicated": true,
        "usesOnlyOneStackType": true,
        "version": 24,
    });
    let symbols = profile.symbols();
    let mut objects: Vec<&str> =
        symbols.function_ids().filter_map(|id| symbols.identity(id).object).collect();
    objects.sort_unstable();
    objects.dedup();
    let libs = Value::from_iter(objects.iter().map(|path| library(path)));
    write!(out, "{{\"meta\":{meta},\n\"libs\":{libs},\n\"pages\":[],\"counters\":[],")?;

    out.write_all(b"\"threads\":[")?;
    let packages = Packages::of(profile);
    let lanes = timeline.lanes.iter().zip(thread_numbers::of(timeline));
    for (index, (lane, numbers)) in lanes.enumerate() {
        let tables = Tables::new(profile, timeline.stacks(), &packages, &objects);
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut out, &tables.thread(lane, numbers, event, name)?)?;
    }
    out.write_all(b"\n]}\n")
}

fn millis(nanos: i64) -> f64 {
    nanos as f64 / 1e6
}

/// A JSON object whose fields are already text. As [`Value`]s, a million rows would take a gigabyte.
#[derive(Default, Serialize)]
struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    /// A table whose columns hold only `null`.
    fn table(length: usize, columns: &[&str]) -> io::Result<Self> {
        let mut table = Self::default();
        table.set("length", length)?;
        for column in columns {
            table.set(column, vec![(); length])?;
        }
        Ok(table)
    }

    fn set(&mut self, key: &str, value: impl Serialize) -> io::Result<()> {
        self.0.insert(key.to_owned(), to_raw_value(&value)?);
        Ok(())
    }

    fn set_column(&mut self, key: &str, values: impl Iterator<Item: Serialize>) -> io::Result<()> {
        self.set(key, values.collect::<Vec<_>>())
    }
}

fn library(path: &str) -> Value {
    let name = pconv_model::base_name(path);
    json!({
        "name": name, "path": path, "debugName": name, "debugPath": path,
        "breakpadId": "", "codeId": null, "arch": null,
    })
}

/// Numbers values in the order of their first use.
struct Numbering<T> {
    values: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }

    fn of(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

/// What one thread uses of the profile.
struct Tables<'p> {
    profile: &'p Profile,
    all_stacks: &'p Stacks,
    packages: &'p Packages,
    /// The profile's libraries, sorted.
    libs: &'p [&'p str],
    stacks: Numbering<StackId>,
    frames: Numbering<LocationId>,
    functions: Numbering<FunctionId>,
    resources: Numbering<&'p str>,
    strings: Numbering<&'p str>,
}

impl<'p> Tables<'p> {
    fn new(
        profile: &'p Profile,
        all_stacks: &'p Stacks,
        packages: &'p Packages,
        libs: &'p [&'p str],
    ) -> Self {
        Self {
            profile,
            all_stacks,
            packages,
            libs,
            stacks: Numbering::new(),
            frames: Numbering::new(),
            functions: Numbering::new(),
            resources: Numbering::new(),
            strings: Numbering::new(),
        }
    }

    /// Each table is made after those that refer to it.
    fn thread(
        mut self,
        lane: &Lane<'_>,
        numbers: Numbers,
        event: &Event,
        process: &str,
    ) -> io::Result<Fields> {
        let name = lane.thread.map(|it| it.name.clone().unwrap_or_else(|| it.to_string()));
        let facts = json!({
            "name": name.as_deref().unwrap_or(process),
            "isMainThread": numbers.pid == numbers.tid,
            "pid": numbers.pid.to_string(),
            "tid": numbers.tid,
            "processName": lane.thread.and_then(|it| it.process_name.as_deref()).unwrap_or(process),
            "processType": "default",
            "processStartupTime": 0,
            "processShutdownTime": null,
            "registerTime": 0,
            "unregisterTime": null,
            "pausedRanges": [],
            "markers": Fields::table(0, &["category", "data", "endTime", "name", "phase", "startTime"])?,
            "nativeSymbols": Fields::table(0, &["address", "functionSize", "libIndex", "name"])?,
        });
        let mut thread = Fields::default();
        for (key, value) in facts.as_object().into_iter().flatten() {
            thread.set(key, value)?;
        }
        thread.set("samples", self.samples(lane, event)?)?;
        thread.set("stackTable", self.stack_table()?)?;
        thread.set("frameTable", self.frame_table()?)?;
        thread.set("funcTable", self.function_table()?)?;
        thread.set("resourceTable", self.resource_table()?)?;
        thread.set("stringArray", self.strings.values)?;
        Ok(thread)
    }

    fn samples(&mut self, lane: &Lane<'_>, event: &Event) -> io::Result<Fields> {
        let mut stacks = Vec::new();
        let mut deltas = Vec::new();
        let mut weights = Vec::new();
        let mut before = 0;
        for (index, slice) in lane.slices.iter().enumerate() {
            stacks.push(Some(self.stack(slice.stack)));
            deltas.push(millis(slice.start.saturating_sub(before)));
            before = slice.start;
            weights.push(match event.in_seconds(slice.cost) {
                Some(seconds) => Value::from((seconds * 1e9).round() / 1e6),
                None => number(event, slice.cost).into(),
            });
            // The stack chart draws a sample up to the next, so a pause needs one with no stack,
            // and so does the end.
            if lane.slices.get(index + 1).is_none_or(|next| next.start > slice.end) {
                stacks.push(None);
                deltas.push(millis(slice.end - before));
                before = slice.end;
                weights.push(0.into());
            }
        }
        let weight_type = match event.unit {
            Unit::Time { .. } => "tracing-ms",
            Unit::Bytes => "bytes",
            _ => "samples",
        };
        let mut samples = Fields::table(stacks.len(), &[])?;
        samples.set("weightType", weight_type)?;
        samples.set("stack", stacks)?;
        samples.set("timeDeltas", deltas)?;
        samples.set("weight", weights)?;
        Ok(samples)
    }

    /// Numbers a stack after all those above it, as the format requires.
    fn stack(&mut self, stack: StackId) -> usize {
        let upwards = std::iter::successors(Some(stack), |&id| self.all_stacks.node(id).parent);
        let new: Vec<_> = upwards.take_while(|id| !self.stacks.numbers.contains_key(id)).collect();
        for id in new.into_iter().rev() {
            self.stacks.of(id);
        }
        self.stacks.of(stack)
    }

    fn stack_table(&mut self) -> io::Result<Fields> {
        let mut prefixes = Vec::new();
        let mut frames = Vec::new();
        for &stack in &self.stacks.values {
            let node = self.all_stacks.node(stack);
            prefixes.push(node.parent.map(|parent| self.stacks.numbers[&parent]));
            frames.push(self.frames.of(node.location));
        }
        let mut table = Fields::table(frames.len(), &[])?;
        table.set("prefix", prefixes)?;
        table.set("frame", frames)?;
        Ok(table)
    }

    fn frame_table(&mut self) -> io::Result<Fields> {
        let length = self.frames.values.len();
        let places = || self.frames.values.iter().map(|&at| self.profile.symbols().location(at));
        let category = |function| match self.packages.package(function).origin {
            Origin::Own => 1,
            Origin::Library => 2,
            Origin::Runtime => 0,
        };
        let mut table = Fields::table(length, &["nativeSymbol", "column"])?;
        table.set_column("func", places().map(|at| self.functions.of(at.function)))?;
        table.set_column("category", places().map(|at| category(at.function)))?;
        table.set_column("line", places().map(|at| at.line.filter(|_| at.file.is_none())))?;
        table.set("address", vec![-1; length])?;
        for column in ["inlineDepth", "subcategory", "innerWindowID"] {
            table.set(column, vec![0; length])?;
        }
        Ok(table)
    }

    fn function_table(&mut self) -> io::Result<Fields> {
        let length = self.functions.values.len();
        let symbols = self.profile.symbols();
        let all = || self.functions.values.iter().map(|&function| symbols.identity(function));
        let mut resource =
            |path: Option<&'p str>| path.map_or(-1, |it| self.resources.of(it) as i64);
        let mut table = Fields::table(length, &["columnNumber"])?;
        table.set_column("name", all().map(|it| self.strings.of(it.name)))?;
        table.set_column("fileName", all().map(|it| Some(self.strings.of(it.file?))))?;
        table.set_column("lineNumber", all().map(|it| it.line))?;
        table.set_column("resource", all().map(|it| resource(it.object)))?;
        for column in ["isJS", "relevantForJS"] {
            table.set(column, vec![false; length])?;
        }
        Ok(table)
    }

    fn resource_table(&mut self) -> io::Result<Fields> {
        let paths = &self.resources.values;
        let mut table = Fields::table(paths.len(), &["host"])?;
        table.set_column("lib", paths.iter().map(|path| self.libs.binary_search(path).ok()))?;
        table.set_column(
            "name",
            paths.iter().map(|it| self.strings.of(pconv_model::base_name(it))),
        )?;
        table.set("type", vec![LIBRARY; paths.len()])?;
        Ok(table)
    }
}
