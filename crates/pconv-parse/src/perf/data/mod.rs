//! The `perf.data` that `perf record` writes.
//!
//! It has addresses, not names. Beside the samples it records what each process mapped, so an address
//! becomes an offset in a file, and the resolver has that file's symbols. Functions and events are
//! named as in the text of `perf script`, which is run instead where only perf can decode the samples.

mod attributes;
mod layout;
mod machine;
mod objects;
mod samples;

use std::io::{self, Cursor, Read};

use linux_perf_data::{Endianness, Feature, PerfFile, PerfFileReader, PerfFileRecord};
use pconv_model::Profile;

use self::attributes::{Attribute, why_only_perf_reads};
use self::layout::{BIG_ENDIAN_MAGIC, Bytes, Layout, MAGIC};
use self::objects::{KERNEL, Objects};
use self::samples::Samples;
use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Context, Error, MAX_WHOLE_BYTES, Result, Source};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.head().starts_with(MAGIC) || source.head().starts_with(BIG_ENDIAN_MAGIC)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    if source.size_hint() > MAX_WHOLE_BYTES {
        let reason = format!("it is over {} GiB", MAX_WHOLE_BYTES >> 30);
        return through_perf(source.into_bytes(), &reason, context);
    }
    let mut recording = source.read_bytes(context)?;
    let header = recording[..recording.len().min(layout::HEADER_BYTES)].to_vec();
    let reader = match layout::check(&mut recording, context)? {
        Layout::File => PerfFileReader::parse_file(Cursor::new(&recording)),
        Layout::Stream => PerfFileReader::parse_pipe(Cursor::new(&recording)),
        Layout::NeedsPerf(reason) => return through_perf(Cursor::new(recording), reason, context),
    };
    let PerfFileReader { perf_file: mut file, mut record_iter } = reader.map_err(unreadable)?;
    let descriptions = file.event_attributes();
    if let Some(reason) = descriptions.iter().find_map(|it| why_only_perf_reads(&it.attr)) {
        // The check has rewritten the header for the crate.
        recording[..header.len()].copy_from_slice(&header);
        return through_perf(Cursor::new(recording), reason, context);
    }
    if descriptions.len() > MAX_EVENTS {
        return Err(too_many_events());
    }
    if file.features().has_feature(Feature::DIR_FORMAT) {
        return Err(Error::new(
            "this is one part of a folder that perf recorded; run `perf script -i FOLDER | pconv`",
        ));
    }

    let attributes = descriptions.iter().zip(0..).map(|(it, number)| Attribute::new(it, number));
    let mut samples = Samples::new(attributes.collect(), objects(&file), context);
    while let Some(record) = record_iter.next_record(&mut file).map_err(unreadable)? {
        if let PerfFileRecord::EventRecord { attr_index, record } = record {
            samples.add_record(attr_index, record, context)?;
        }
    }
    let command = file.cmdline().ok().flatten().map(|words| words.join(" "));
    samples.finish(command, context)
}

fn unreadable(error: linux_perf_data::Error) -> Error {
    Error::new(format!("its header cannot be read ({error}); try `perf script | pconv`"))
}

/// The objects of a recording, of which only the build ids are known before its records are read.
fn objects(file: &PerfFile) -> Objects {
    let all = file.feature_section_data(Feature::BUILD_ID).unwrap_or_default();
    let section = Bytes { all, is_big_endian: file.endian() == Endianness::BigEndian };
    let mut objects = Objects::default();
    for (path, build_id) in layout::build_ids(section) {
        let path = String::from_utf8_lossy(path);
        // Where perf found the kernel's own file, it lists the kernel under that path.
        let is_kernel = pconv_model::base_name(&path).starts_with("vmlinux");
        let path = if is_kernel { KERNEL.to_owned() } else { path.into_owned() };
        objects.build_ids.insert(path, build_id.to_vec());
    }
    objects
}

fn through_perf(mut recording: impl Read, reason: &str, context: &mut Context) -> Result<Profile> {
    let started = match &context.resolver {
        Some(resolver) => resolver.perf_script(&mut recording),
        None => Err(io::ErrorKind::NotFound.into()),
    };
    drop(recording);
    let mut text = started.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::new(format!(
            "{reason}, so it takes perf to read it, and perf is not installed; install it, or run \
             `perf script > out.perf` where it was recorded"
        )),
        _ => Error::new(format!("{reason}, so it takes perf to read it, which failed: {error}")),
    })?;
    crate::perf::parse(Source::open(&mut text, 0)?, context)
}
