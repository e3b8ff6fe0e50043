//! Java Flight Recorder files, from the JDK and from async-profiler.
//!
//! A recording is a series of chunks. Each stands alone, so only one is in memory at a time.

mod batches;
mod bytes;
mod chunk;
mod constants;
mod first_weights;
mod measures;
mod names;
mod samples;
mod thread_time;
mod types;

use std::io::Read;

use pconv_model::Profile;

use self::chunk::{Chunk, ChunkHeader, HEADER_BYTES, MAGIC};
use self::samples::Samples;
use crate::{Context, Error, MAX_WHOLE_BYTES, Place, Result, Source};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.head().starts_with(MAGIC)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut input = source.into_bytes();
    let mut samples = Samples::new(context);
    let mut body = Vec::new();
    let mut offset = 0;
    loop {
        let header = match read_chunk(&mut input, &mut body) {
            Ok(Some(header)) => header,
            Ok(None) => break,
            Err(error) if offset == 0 => return Err(error),
            Err(error) => {
                context.damaged(error.at(Place::Byte(offset)))?;
                break;
            }
        };
        offset += HEADER_BYTES as u64;
        if let Some(chunk) = Chunk::parse(header, &body, offset, context)? {
            samples.add_chunk(&chunk, context)?;
        }
        offset += body.len() as u64;
    }
    samples.finish(context)
}

/// Reads the next chunk's header, and as much of its body as there is. `None` at the end.
fn read_chunk(input: &mut impl Read, body: &mut Vec<u8>) -> Result<Option<ChunkHeader>> {
    let mut read = |count: u64, bytes: &mut Vec<u8>| {
        bytes.clear();
        input.take(count).read_to_end(bytes)
    };
    if read(HEADER_BYTES as u64, body)? == 0 {
        return Ok(None);
    }
    let header = ChunkHeader::parse(body)?;
    let size = if header.is_finished { header.size - HEADER_BYTES as u64 } else { MAX_WHOLE_BYTES };
    if size > MAX_WHOLE_BYTES {
        let limit = MAX_WHOLE_BYTES >> 30;
        return Err(Error::new(format!(
            "a chunk is damaged, or over the limit of {limit} GiB; record with a smaller chunk size"
        )));
    }
    read(size, body)?;
    Ok(Some(header))
}
