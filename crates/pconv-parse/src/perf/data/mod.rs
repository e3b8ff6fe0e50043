//! The `perf.data` that `perf record` writes.
//!
//! It has addresses, not names. Beside the samples it records what each process mapped, so an address
//! becomes an offset in a file. Reading has two stages:
//!
//! 1. [`records`] gives the records in the order of their times, and [`samples`] applies them. Each
//!    sample's [`chains`] of addresses, for which DWARF stacks need an [`unwinder`], go into a [`tree`].
//! 2. [`names`] looks up each distinct address of the tree once, in the files of its object.
//!
//! Events are named as in the text of `perf script`, which is run instead where only perf can decode
//! the samples.

mod attributes;
mod chains;
mod compressed;
mod layout;
mod machine;
mod names;
mod objects;
mod records;
mod samples;
mod tree;
mod unwinder;

use std::io::{self, Read};

use linux_perf_data::{Endianness, Feature, PerfFile, PerfFileReader};
use pconv_model::Profile;

use self::attributes::{Attribute, why_only_perf_reads};
use self::layout::{BIG_ENDIAN_MAGIC, Bytes, Layout, MAGIC};
use self::objects::{KERNEL, Objects};
use self::records::{Outcome, Records};
use self::samples::Samples;
use self::unwinder::Processor;
use crate::error::{MAX_EVENTS, too_many_events};
use crate::resolver::FileBytes;
use crate::{Context, Error, MAX_WHOLE_BYTES, Result, Source};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.head().starts_with(MAGIC) || source.head().starts_with(BIG_ENDIAN_MAGIC)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    // Most of a DWARF recording is copies of the stack, of which little is looked at. So the file is
    // mapped rather than read, unless it is compressed or comes through a pipe.
    let mapped = context.resolver.as_ref().and_then(|resolver| resolver.mapped_input());
    let recording = match mapped.filter(|file| file.starts_with(source.head())) {
        Some(file) => file,
        None if source.size_hint() > MAX_WHOLE_BYTES => {
            let reason = format!("it is over {} GiB", MAX_WHOLE_BYTES >> 30);
            return through_perf(source.into_bytes(), &reason, context);
        }
        None => FileBytes::new(source.read_bytes(context)?),
    };
    let (data, file) = match layout::check(&recording, context)? {
        Layout::File(data, file) => (data, PerfFileReader::parse_file(file).map(|it| it.perf_file)),
        Layout::Stream(data) => {
            let file = PerfFileReader::parse_pipe(&recording[..data.end]).map(|it| it.perf_file);
            (data, file)
        }
        Layout::NeedsPerf(reason) => return through_perf(&*recording, reason, context),
    };
    let file = file.map_err(unreadable)?;
    // The file of a perf that was killed does not say, and was most likely recorded here.
    let processor = Processor::named(file.arch().ok().flatten().unwrap_or(std::env::consts::ARCH));
    let descriptions = file.event_attributes();
    let can_unwind = processor.is_some();
    if let Some(reason) =
        descriptions.iter().find_map(|it| why_only_perf_reads(&it.attr, can_unwind))
    {
        return through_perf(&*recording, reason, context);
    }
    if descriptions.len() > MAX_EVENTS {
        return Err(too_many_events());
    }
    if file.features().has_feature(Feature::DIR_FORMAT) {
        return Err(Error::new(
            "this is one part of a folder that perf recorded; run `perf script -i FOLDER | pconv`",
        ));
    }

    let numbered = descriptions.iter().enumerate();
    let attributes: Vec<_> =
        numbered.map(|(number, it)| Attribute::new(it, number, file.endian())).collect();
    let mut samples = Samples::new(&attributes, processor, objects(&file), context);
    let is_big_endian = file.endian() == Endianness::BigEndian;
    let data = Bytes { all: &recording[data], is_big_endian };
    let apply = |records: &[_], context: &mut Context| samples.add_records(records, context);
    match Records::new(descriptions, &attributes).read(data, context, apply)? {
        Outcome::Read => {
            let command = file.cmdline().ok().flatten().map(|words| words.join(" "));
            samples.finish(command, context)
        }
        Outcome::NeedsPerf(reason) => through_perf(&*recording, reason, context),
    }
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
