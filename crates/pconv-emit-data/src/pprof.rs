//! pprof's protocol buffer, compressed with gzip as Go writes it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use pconv_model::{
    Event, FunctionId, Label, Profile, Row, Stacks, SymbolTable, Tags, Thread, Unit, When,
    base_name,
};
use pconv_schemas::{namesakes, pprof as wire};
use prost::Message;

/// Writes every event of the profile's `stacks`. pprof shows `event` first.
pub fn write_pprof(
    profile: &Profile,
    stacks: &Stacks,
    event: usize,
    out: impl Write,
) -> io::Result<()> {
    let stored: Vec<Event> = profile.events().iter().map(stored_as).collect();
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    let mut strings = Strings::new();
    let mut message = tables(profile, &stored, event, &mut strings);
    let no_tags = Tags::default();
    let tags = profile.samples().map_or(&no_tags, |samples| samples.tags());
    let labels = Labels::new(tags, &mut strings);
    if !labels.of_threads.iter().all(Vec::is_empty) {
        message.comment.push(strings.index(wire::THREADS_AS_LABELS));
    }
    message.string_table = strings.0.strings().map(str::to_owned).collect();
    out.write_all(&message.encode_to_vec())?;

    // Messages that follow each other are read as one, so the samples need not all be in memory.
    let mut message = wire::Profile::default();
    for (row, costs) in sums(stacks, stored.len()) {
        let events = profile.events().iter().zip(&stored);
        let values = costs
            .into_iter()
            .zip(events)
            .map(|(cost, (event, stored))| event.convert(cost, stored));
        message.sample = vec![wire::Sample {
            location_id: stacks.frames(row.stack).map(|location| id(location.index())).collect(),
            value: values.collect::<Result<_, _>>().map_err(io::Error::other)?,
            label: labels.of(&row),
        }];
        out.write_all(&message.encode_to_vec())?;
    }
    out.into_inner()?.finish()?.flush()
}

/// The costs of each stack, thread and set of labels, in an order that does not depend on whether
/// another output had the times kept.
fn sums(stacks: &Stacks, events: usize) -> impl Iterator<Item = (Row, Vec<i64>)> {
    let mut sums = BTreeMap::new();
    for event in 0..events {
        for (row, cost) in stacks.rows(event).filter(|&(_, cost)| cost != 0) {
            let key = (row.stack, row.thread, row.labels);
            sums.entry(key).or_insert_with(|| vec![0; events])[event] += cost;
        }
    }
    sums.into_iter().map(|((stack, thread, labels), costs)| {
        (Row { stack, when: When::Unknown, thread, labels }, costs)
    })
}

/// The labels of each thread and of each set, as they are written.
struct Labels {
    of_threads: Vec<Vec<wire::Label>>,
    of_sets: Vec<Vec<wire::Label>>,
}

impl Labels {
    fn new(tags: &Tags, strings: &mut Strings) -> Self {
        let mut stored = |label: &Label| {
            let key = strings.index(&label.key);
            match (&label.unit, label.value.parse()) {
                (Some(unit), Ok(num)) => {
                    wire::Label { key, str: 0, num, num_unit: strings.index(unit) }
                }
                _ => wire::Label { key, str: strings.index(&label.value), num: 0, num_unit: 0 },
            }
        };
        let of_sets =
            tags.label_sets().iter().map(|set| set.iter().map(&mut stored).collect()).collect();
        // Threads that were read from labels are among those still.
        let names_thread =
            |key| wire::THREAD_NAME_KEYS.contains(key) || wire::THREAD_ID_KEYS.contains(key);
        let keys = tags.keys();
        let has_labels = keys.iter().any(names_thread);
        let mut of_threads = Vec::new();
        for thread in tags.threads() {
            // pprof has no processes, so where they tell threads apart they become part of the name.
            let name = match thread.process_name {
                Some(_) => Some(Thread { id: None, ..thread.clone() }.to_string()),
                None => thread.name.clone(),
            };
            let parts = [(wire::THREAD_NAME_KEYS[0], &name), (wire::THREAD_ID_KEYS[0], &thread.id)];
            let known = parts.iter().filter_map(|&(key, value)| Some((key, value.as_deref()?)));
            of_threads.push(known.filter(|_| !has_labels).map(|it| stored(&it.into())).collect());
        }
        Self { of_threads, of_sets }
    }

    fn of(&self, row: &Row) -> Vec<wire::Label> {
        let of_set = row.labels.map_or(&[][..], |id| &self.of_sets[id.index()]);
        let of_thread = row.thread.map_or(&[][..], |id| &self.of_threads[id.index()]);
        [of_set, of_thread].concat()
    }
}

/// pprof has whole numbers only, and knows four units of time.
fn stored_as(event: &Event) -> Event {
    match event.unit {
        Unit::Time { nanos: 1_000 | 1_000_000 | 1_000_000_000 } if event.decimals == 0 => {
            event.clone()
        }
        Unit::Time { .. } => Event::new(&event.name, Unit::NANOSECONDS),
        _ => event.clone(),
    }
}

fn unit_name(event: &Event) -> String {
    if event.unit == Unit::Samples && event.name == "samples" && event.decimals == 0 {
        return Unit::Count.to_string();
    }
    pconv_schemas::unit::write(&event.unit, event.decimals)
}

/// Ids start at 1.
fn id(index: usize) -> u64 {
    index as u64 + 1
}

/// Everything but the samples and the strings.
fn tables(
    profile: &Profile,
    events: &[Event],
    default_event: usize,
    strings: &mut Strings,
) -> wire::Profile {
    let symbols = profile.symbols();
    let functions: Vec<_> = symbols.function_ids().map(|id| symbols.identity(id)).collect();
    let objects: BTreeSet<&str> = functions.iter().filter_map(|function| function.object).collect();
    // The first mapping is taken for the program.
    let command = profile.header().command.as_deref().unwrap_or_default();
    let program = base_name(command.split(' ').next().unwrap_or_default());
    let mut objects = Vec::from_iter(objects);
    objects.sort_by_key(|&object| object != command && base_name(object) != program);
    let mapping_of: HashMap<&str, u64> = objects.iter().copied().zip(1..).collect();
    let mut message = wire::Profile::default();

    for event in events {
        let (r#type, unit) = (strings.index(&event.name), strings.index(&unit_name(event)));
        message.sample_type.push(wire::ValueType { r#type, unit });
    }
    message.default_sample_type = message.sample_type[default_event].r#type;
    if profile.header().estimated_paths {
        message.comment.push(strings.index(wire::ESTIMATED_PATHS));
    }
    for (index, object) in objects.iter().enumerate() {
        // pprof takes mappings with the same range for the same file.
        let memory_start = id(index) << 32;
        message.mapping.push(wire::Mapping {
            id: id(index),
            memory_start,
            memory_limit: memory_start + (1 << 31),
            file_offset: 0,
            filename: strings.index(object),
            has_functions: true,
            has_filenames: true,
            has_line_numbers: true,
            has_inline_frames: true,
        });
    }
    // pprof knows a function by its name alone.
    let qualifiers = namesakes::qualifiers(symbols, |_| ());
    if !qualifiers.is_empty() {
        message.comment.push(strings.index(wire::QUALIFIED_NAMES));
    }
    for (index, function) in functions.iter().enumerate() {
        let qualifier = qualifiers.get(&FunctionId::from_index(index)).filter(|it| !it.is_empty());
        // Were the two names the same, pprof would take `<module>` for a C++ template and cut it.
        let (name, system_name) = match qualifier {
            Some(qualifier) => (&*format!("{}{qualifier}", function.name), function.name),
            None => (function.name, ""),
        };
        message.function.push(wire::Function {
            id: id(index),
            name: strings.index(name),
            system_name: strings.index(system_name),
            filename: strings.index(function.file.unwrap_or_default()),
            start_line: function.line.unwrap_or(0).into(),
        });
    }
    for (index, location) in symbols.locations().iter().enumerate() {
        let function = location.function.index();
        // A line is always one of its function's file, so lines inlined from others have no number.
        let line = location.line.filter(|_| location.file.is_none()).unwrap_or(0);
        message.location.push(wire::Location {
            id: id(index),
            mapping_id: functions[function].object.map_or(0, |object| mapping_of[object]),
            address: 0,
            line: vec![wire::Line { function_id: id(function), line: line.into() }],
        });
    }
    message
}

/// The table of strings, which starts with the empty one.
struct Strings(SymbolTable);

impl Strings {
    fn new() -> Self {
        let mut table = SymbolTable::default();
        table.string("");
        Self(table)
    }

    fn index(&mut self, text: &str) -> i64 {
        self.0.string(text).index() as i64
    }
}
