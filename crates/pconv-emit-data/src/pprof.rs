//! pprof's protocol buffer, compressed with gzip as Go writes it.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use pconv_model::{Event, FunctionId, Profile, StackId, Stacks, Unit, base_name};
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
    out.write_all(&tables(profile, &stored, event).encode_to_vec())?;

    // Messages that follow each other are read as one, so the samples need not all be in memory.
    let mut message = wire::Profile::default();
    for index in 0..stacks.nodes().len() {
        let costs = (0..stored.len()).map(|event| stacks.costs(event)[index]);
        if costs.clone().all(|cost| cost == 0) {
            continue;
        }
        let events = profile.events().iter().zip(&stored);
        let values = costs.zip(events).map(|(cost, (event, stored))| event.convert(cost, stored));
        let frames = stacks.frames(StackId::from_index(index));
        message.sample = vec![wire::Sample {
            location_id: frames.map(|location| id(location.index())).collect(),
            value: values.collect::<Result<_, _>>().map_err(io::Error::other)?,
            label: Vec::new(),
        }];
        out.write_all(&message.encode_to_vec())?;
    }
    out.into_inner()?.finish()?.flush()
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
    match event.unit {
        _ if event.decimals > 0 => {
            format!("{}{}{}", event.unit, wire::DECIMALS_MARK, event.decimals)
        }
        Unit::Samples if event.name == "samples" => Unit::Count.to_string(),
        _ => event.unit.to_string(),
    }
}

/// Ids start at 1.
fn id(index: usize) -> u64 {
    index as u64 + 1
}

/// Everything but the samples.
fn tables(profile: &Profile, events: &[Event], default_event: usize) -> wire::Profile {
    let symbols = profile.symbols();
    let functions: Vec<_> = symbols.function_ids().map(|id| symbols.identity(id)).collect();
    let objects: BTreeSet<&str> = functions.iter().filter_map(|function| function.object).collect();
    // The first mapping is taken for the program.
    let command = profile.header().command.as_deref().unwrap_or_default();
    let program = base_name(command.split(' ').next().unwrap_or_default());
    let mut objects = Vec::from_iter(objects);
    objects.sort_by_key(|&object| object != command && base_name(object) != program);
    let mapping_of: HashMap<&str, u64> = objects.iter().copied().zip(1..).collect();
    let mut strings = Strings::new();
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
    message.string_table = strings.table;
    message
}

struct Strings {
    table: Vec<String>,
    indexes: HashMap<String, i64>,
}

impl Strings {
    fn new() -> Self {
        Self { table: vec![String::new()], indexes: HashMap::from([(String::new(), 0)]) }
    }

    fn index(&mut self, text: &str) -> i64 {
        *self.indexes.entry(text.to_owned()).or_insert_with(|| {
            self.table.push(text.to_owned());
            self.table.len() as i64 - 1
        })
    }
}
