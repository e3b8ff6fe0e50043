//! pprof's protobuf format, as `profile.proto` specifies it.

mod labels;
mod tables;
mod wire;

use foldhash::HashSet;
use pconv_model::{Event, Header, Profile, Row, Unit, When};
use pconv_schemas::pprof::{BASE_LABEL, ESTIMATED_PATHS, PYTHON_SAMPLER, Sample};
use prost::Message;

use self::labels::Labels;
use self::tables::{Tables, has_comment, string};
use self::wire::{Field, SAMPLE, STRING};
use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Context, Error, Place, Result, Source};

/// Protobuf has no magic number. The first fields must be a profile's, and must not be text: a line
/// break is a valid key too.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let (mut whole, mut is_binary) = (0, false);
    for field in wire::fields(source.head()).take(4) {
        match field {
            Ok(field) if field.is_known() => {
                whole += 1;
                is_binary |= field.whole.iter().any(|&byte| byte <= 0x08 || byte == 0x12);
            }
            Err(error) if error.is_truncation() => break,
            _ => return false,
        }
    }
    is_binary && (whole >= 2 || source.head().len() < 32)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_bytes(context)?;
    let end = Place::Byte(bytes.len() as u64);
    let profile = all_but_samples(&bytes, context)?;
    let mut header = header(&profile).map_err(|error| error.at(end))?;
    let mut tables = Tables::new(&profile, context.options).map_err(|error| error.at(end))?;

    if has_comment(&profile, PYTHON_SAMPLER) {
        context.evidence.is_from_run = true;
        context.evidence.follows_tasks = true;
    }

    let mut sink = context.sample_sink();
    let mut labels = Labels::new(&profile);
    let base_label = profile.string_table.iter().position(|text| text == BASE_LABEL);
    let mut samples_by_event = vec![0; header.events.len()];
    let (mut sample, mut frames) = (Sample::default(), Vec::new());
    for field in wire::fields(&bytes).flatten().filter(|field| field.number == SAMPLE) {
        sample.clear();
        let read = decode_sample(&field, &mut sample, header.events.len()).and_then(|has_cost| {
            let ids = if has_cost { &sample.location_id[..] } else { &[] };
            tables.stack(ids, &mut sink.stacks.symbols, &mut frames)?;
            has_cost.then(|| labels.intern(&sample.label, &mut sink)).transpose()
        });
        match read {
            Ok(Some((thread, labels))) => {
                let stack = sink.stacks.stack(frames.iter().copied());
                let row = Row { stack, when: When::Unknown, thread, labels };
                let is_base =
                    sample.label.iter().any(|label| Some(label.key as usize) == base_label);
                for (event, &value) in
                    sample.value.iter().enumerate().filter(|(_, value)| **value != 0)
                {
                    samples_by_event[event] += 1;
                    if is_base {
                        let base = header.events[event].base.get_or_insert(0);
                        *base = base.saturating_add(value.saturating_abs());
                    }
                    sink.add(row, &[(event, value)]).map_err(|e| Error::from(e).at(field.place))?;
                }
            }
            Ok(None) => {}
            Err(error) => context.damaged(error.at(field.place))?,
        }
    }
    if profile.function.is_empty() && !profile.location.is_empty() {
        context.warn("it has addresses and no names; add them with `pprof -proto PROGRAM FILE`");
    }
    if let Some(base) = header.events[header.default_event].base {
        let base = header.events[header.default_event].show(base);
        context
            .warn(format!("it is a difference of two profiles, so shares are of its base, {base}"));
    }
    context.samples_by_event = samples_by_event;
    let finished = sink.finish(header)?.sorted();
    note_samples(&profile, &finished, context);
    Ok(finished)
}

/// A sampler of time states its period, from which the number of its samples follows.
fn note_samples(file: &pconv_schemas::pprof::Profile, profile: &Profile, context: &mut Context) {
    let unit = file.period_type.as_ref().and_then(|kind| string(file, kind.unit).ok());
    let Some(unit @ Unit::Time { .. }) = unit.map(Unit::named).filter(|_| file.period > 1) else {
        return;
    };
    for (index, event) in profile.events().iter().enumerate() {
        if event.unit == unit && event.decimals == 0 && !profile.is_signed(index) {
            let samples = profile.total(index).cost / file.period;
            context.evidence.samples.insert(event.name.clone(), samples.unsigned_abs());
        }
    }
}

/// Samples may come before the tables that they refer to, so they wait for a second pass.
fn all_but_samples(bytes: &[u8], context: &mut Context) -> Result<pconv_schemas::pprof::Profile> {
    let mut profile = pconv_schemas::pprof::Profile::default();
    for field in wire::fields(bytes) {
        let merged = field.and_then(|field| match field.number {
            SAMPLE => Ok(()),
            STRING => {
                profile.string_table.push(String::from_utf8_lossy(field.payload).into_owned());
                Ok(())
            }
            _ => profile.merge(field.whole).map_err(|error| undecodable(&error).at(field.place)),
        });
        merged.or_else(|error| context.damaged(error))?;
        if profile.sample_type.len() > MAX_EVENTS {
            return Err(too_many_events());
        }
    }
    // Protobuf reads two messages in a row as one, in which each table has every id twice.
    let mut ids = HashSet::default();
    if !profile.location.iter().all(|location| ids.insert(location.id)) {
        return Err(Error::new(
            "it holds several concatenated profiles; give them as separate inputs",
        ));
    }
    Ok(profile)
}

/// Gives whether the sample has any cost.
fn decode_sample(field: &Field<'_>, sample: &mut Sample, events: usize) -> Result<bool> {
    sample.merge(field.payload).map_err(|error| undecodable(&error))?;
    if sample.value.len() != events {
        let values = sample.value.len();
        return Err(Error::new(format!("a sample has {values} value(s) for {events} type(s)")));
    }
    Ok(sample.value.iter().any(|&value| value != 0))
}

fn undecodable(error: &prost::DecodeError) -> Error {
    Error::new(format!("the file is damaged ({error})"))
}

fn header(profile: &pconv_schemas::pprof::Profile) -> Result<Header> {
    let mut events = Vec::new();
    for kind in &profile.sample_type {
        let (name, unit) = (string(profile, kind.r#type)?, string(profile, kind.unit)?);
        let (unit, decimals) = pconv_schemas::unit::read(unit);
        let unit = match Unit::named(unit) {
            Unit::Count if name == "samples" => Unit::Samples,
            unit => unit,
        };
        let name = if name.is_empty() { unit.to_string() } else { name.into() };
        events.push(Event { decimals, ..Event::new(name, unit) });
    }
    let last = events.len().checked_sub(1).ok_or_else(|| {
        Error::new("it has no sample types, so the file is truncated, or is no pprof profile")
    })?;
    let default = string(profile, profile.default_sample_type)?;
    let default_event = events.iter().position(|event| event.name == default).unwrap_or(last);
    let program = string(profile, profile.mapping.first().map_or(0, |main| main.filename))?;
    let command = (!program.is_empty()).then(|| program.to_owned());
    let estimated_paths = has_comment(profile, ESTIMATED_PATHS);
    Ok(Header { default_event, command, estimated_paths, ..Header::new("pprof", events) })
}
