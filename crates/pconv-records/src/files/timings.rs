//! Reads the files that csp's profiler wrote.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};

use super::reader::Reader;
use crate::csp::{SortKey, Timings, TimingsReader, sorted};
use crate::kind::Kind;

/// Reads `files` as one set of timings, with its nodes in order.
pub fn read_timings(files: &[PathBuf], sort: SortKey, reader: Reader<'_>) -> Result<Timings> {
    reader.host.start_reading(files);
    let mut timings = TimingsReader::default();
    for file in files {
        if file.is_dir() {
            bail!("{}: this is a folder; name the files in it, as in DIR/*.csv", file.display());
        }
        reader.file(file, |source, context| {
            Kind::NodeTimings.refuse_other(&source)?;
            timings.read(source, context)
        })?;
    }
    let timings = reader.step(files, |context| timings.finish(context))?;
    sorted(timings, sort)
        .context("only a node CSV has percentiles to sort by; give one, or another --sort")
}
