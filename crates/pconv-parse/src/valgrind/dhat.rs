//! The JSON of Valgrind's DHAT, and of Rust's `dhat` crate: figures for each stack that allocated.

use pconv_model::{Cost, Event, Header, LocationId, Profile, StacksBuilder, Unit};
use serde::Deserialize;

use super::frame;
use crate::{Context, Error, Result, Source, frames, json};

const VERSION: u32 = 2;
/// The frames that Valgrind keeps of a stack without `--num-callers`.
const USUAL_FRAMES: u32 = 12;

#[derive(Deserialize)]
struct File {
    #[serde(rename = "dhatFileVersion")]
    version: u32,
    /// `heap`, `copy` or `ad-hoc`; the crate puts `rust-` before it.
    mode: String,
    #[serde(rename = "cmd")]
    command: Option<String>,
    #[serde(rename = "pps")]
    points: Vec<ProgramPoint>,
    #[serde(rename = "ftbl")]
    frames: Vec<String>,
}

/// The fields have DHAT's names, which [`MEASURES`] explains.
#[derive(Deserialize)]
struct ProgramPoint {
    tb: u64,
    tbk: u64,
    gb: Option<u64>,
    gbk: Option<u64>,
    eb: Option<u64>,
    ebk: Option<u64>,
    rb: Option<u64>,
    wb: Option<u64>,
    /// Rows of the table of frames, innermost first.
    fs: Vec<usize>,
}

struct Measure {
    name: &'static str,
    unit: Unit,
    of: fn(&ProgramPoint) -> Option<u64>,
}

/// A point's own maximum is left out. The maxima come at different times, so they do not add up.
static MEASURES: [Measure; 8] = [
    Measure { name: "bytes", unit: Unit::Bytes, of: |point| Some(point.tb) },
    Measure { name: "blocks", unit: Unit::Count, of: |point| Some(point.tbk) },
    Measure { name: "peak", unit: Unit::Bytes, of: |point| point.gb },
    Measure { name: "peak_blocks", unit: Unit::Count, of: |point| point.gbk },
    Measure { name: "end", unit: Unit::Bytes, of: |point| point.eb },
    Measure { name: "end_blocks", unit: Unit::Count, of: |point| point.ebk },
    Measure { name: "read", unit: Unit::Bytes, of: |point| point.rb },
    Measure { name: "written", unit: Unit::Bytes, of: |point| point.wb },
];

/// In ad hoc mode the program itself says what it counts.
static AD_HOC_MEASURES: [Measure; 2] = [
    Measure { name: "units", unit: Unit::Count, of: |point| Some(point.tb) },
    Measure { name: "events", unit: Unit::Count, of: |point| Some(point.tbk) },
];

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(&["dhatFileVersion"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let file: File = json::decode(&json::read_text(source, context)?)?;
    if file.version != VERSION {
        return Err(Error::new(format!(
            "this is version {} of DHAT's format, and pconv reads version {VERSION}; record with \
             Valgrind 3.17 or later",
            file.version
        )));
    }
    let known: &[Measure] =
        if file.mode.ends_with("ad-hoc") { &AD_HOC_MEASURES } else { &MEASURES };
    let is_stated =
        |it: &&Measure| file.points.first().is_none_or(|point| (it.of)(point).is_some());
    let measures: Vec<&Measure> = known.iter().filter(is_stated).collect();

    let mut builder = StacksBuilder::default();
    let mut locations: Vec<Option<LocationId>> = vec![None; file.frames.len()];
    for point in &file.points {
        if let Some(row) = point.fs.iter().find(|&&row| row >= file.frames.len()) {
            context
                .damaged(Error::new(format!("a stack has frame {row}, which is not in ftbl")))?;
            continue;
        }
        // As in massif, the cost goes to the function that asked for the memory.
        let is_allocator = |row: &&usize| frame::is_replaced_allocator(&file.frames[**row]);
        let callers = &point.fs[point.fs.iter().take_while(is_allocator).count()..];
        let mut path = Vec::with_capacity(callers.len());
        for &row in callers.iter().rev() {
            let intern = || frame::intern(&file.frames[row], &mut builder.symbols, context.options);
            path.push(*locations[row].get_or_insert_with(intern));
        }
        // The file does not state the limit. Rust's crate trims the start of whole stacks too.
        let length = u32::try_from(point.fs.len()).unwrap_or(u32::MAX);
        if length >= USUAL_FRAMES
            && !file.mode.starts_with("rust-")
            && path.first().is_some_and(|&first| frame::is_cut_at(first, &builder.symbols))
        {
            path.insert(0, builder.truncated_frame());
            let limit = context.evidence.frame_limit.get_or_insert(length);
            *limit = length.min(*limit);
        }
        let stack = builder.stack(path);
        for (event, measure) in measures.iter().enumerate() {
            let cost = Cost::try_from((measure.of)(point).unwrap_or(0));
            builder.add(stack, event, cost.map_err(|_| pconv_model::Error::Overflow)?)?;
        }
    }
    let events = measures.iter().map(|it| Event::new(it.name, it.unit.clone())).collect();
    frames::finish(builder, Header { command: file.command, ..Header::new("dhat", events) })
}
