//! Checks a recording's layout before `linux-perf-data` reads its header.
//!
//! That crate allocates whatever a size or a count in the file says, does not notice a stream that is
//! cut off, and cannot say where damage is. So every size is first held against the file's own.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use linux_perf_data::Feature;

use crate::{Context, Error, Place, Result};

pub(super) const MAGIC: &[u8] = b"PERFILE2";
pub(super) const BIG_ENDIAN_MAGIC: &[u8] = b"2ELIFREP";

/// Offsets in the header of a file. A section is an offset and a size.
const HEADER_SIZE: usize = 8;
const ATTRIBUTE_SIZE: usize = 16;
const ATTRIBUTES: usize = 24;
const DATA: usize = 40;
const EVENT_TYPES: usize = 56;
const FEATURES: Range<usize> = 72..HEADER_BYTES;
const HEADER_BYTES: usize = 104;
const SECTION_BYTES: usize = 16;
/// What `perf record -o -` writes has only the magic and this size before its records.
const STREAM_HEADER_BYTES: usize = 16;
pub(super) const RECORD_HEADER_BYTES: usize = 8;

const MMAP2: usize = 10;
const STREAMED_FEATURE: usize = 80;
const MMAP2_HAS_BUILD_ID: usize = 1 << 14;
const HAS_BUILD_ID_SIZE: usize = 1 << 15;
const MAX_BUILD_ID_BYTES: usize = 20;

/// Where the whole records of a recording are.
pub(super) enum Layout<'a> {
    File(Range<usize>, MendedFile<'a>),
    Stream(Range<usize>),
    /// Only perf can decode it, for this reason.
    NeedsPerf(&'static str),
}

/// A file, with its header rewritten so that the crate can read it.
pub(super) struct MendedFile<'a> {
    file: Cursor<&'a [u8]>,
    header: Vec<u8>,
}

impl Read for MendedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = usize::try_from(self.file.position()).unwrap_or(usize::MAX);
        let count = self.file.read(buffer)?;
        let rest_of_header = self.header.get(position..).unwrap_or_default();
        let mended = count.min(rest_of_header.len());
        buffer[..mended].copy_from_slice(&rest_of_header[..mended]);
        Ok(count)
    }
}

impl Seek for MendedFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

/// Bytes with the byte order of the machine that recorded them.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    pub(super) all: &'a [u8],
    pub(super) is_big_endian: bool,
}

impl<'a> Bytes<'a> {
    /// The number of `width` bytes, at most eight, at an offset.
    #[inline(always)]
    pub(super) fn number(self, at: usize, width: usize) -> Option<u64> {
        let bytes = self.all.get(at..at.checked_add(width)?)?;
        let mut word = [0; 8];
        if self.is_big_endian {
            word[8 - width..].copy_from_slice(bytes);
            Some(u64::from_be_bytes(word))
        } else {
            word[..width].copy_from_slice(bytes);
            Some(u64::from_le_bytes(word))
        }
    }

    #[inline(always)]
    pub(super) fn size(self, at: usize, width: usize) -> Option<usize> {
        self.number(at, width)?.try_into().ok()
    }

    pub(super) fn part(self, range: Range<usize>) -> Option<Self> {
        Some(Self { all: self.all.get(range)?, ..self })
    }

    /// The bytes that the section at an offset stands for, whether or not the file has them.
    fn section(self, at: usize) -> Option<Range<usize>> {
        let start = self.size(at, 8)?;
        Some(start..start.checked_add(self.size(at + 8, 8)?)?)
    }

    /// The text that starts at an offset and ends in a zero.
    pub(super) fn text(self, at: usize) -> Option<&'a [u8]> {
        self.all.get(at..)?.split(|&byte| byte == 0).next()
    }
}

/// Finds what is safe to read of a recording. Only lenient reading settles for a part.
pub(super) fn check<'a>(recording: &'a [u8], context: &mut Context) -> Result<Layout<'a>> {
    let is_big_endian = recording.starts_with(BIG_ENDIAN_MAGIC);
    if !is_big_endian && !recording.starts_with(MAGIC) {
        return Err(Error::new("a perf.data must start with PERFILE2"));
    }
    let bytes = Bytes { all: recording, is_big_endian };
    if bytes.size(HEADER_SIZE, 8) != Some(STREAM_HEADER_BYTES) {
        return check_file(bytes, context);
    }
    match walk_records(bytes, STREAM_HEADER_BYTES..recording.len(), context)? {
        Walked::NeedsPerf(reason) => Ok(Layout::NeedsPerf(reason)),
        Walked::WholeUpTo(end) => Ok(Layout::Stream(STREAM_HEADER_BYTES..end)),
    }
}

fn check_file<'a>(bytes: Bytes<'a>, context: &mut Context) -> Result<Layout<'a>> {
    if bytes.all.len() < HEADER_BYTES {
        return Err(Error::truncated("it ends inside its header"));
    }
    let bad_header = || Error::new("its header is damaged");
    let attributes = bytes.section(ATTRIBUTES).ok_or_else(bad_header)?;
    let mut data = bytes.section(DATA).filter(follows_header).ok_or_else(bad_header)?;
    if attributes.end.max(data.start) > bytes.all.len() {
        return Err(Error::truncated("it ends before its first record"));
    }
    let attribute_size = check_attributes(bytes, attributes.clone()).ok_or_else(bad_header)?;

    // perf states the size of the data, and writes the features, only when it ends in good order.
    let is_finished = !data.is_empty();
    if !is_finished {
        context.damaged(Error::truncated("`perf record` was killed, or is still running"))?;
        data.end = bytes.all.len();
    }
    let end = match walk_records(bytes, data.clone(), context)? {
        Walked::NeedsPerf(reason) => return Ok(Layout::NeedsPerf(reason)),
        Walked::WholeUpTo(end) => end,
    };
    let mut has_features = is_finished && data.end <= bytes.all.len();
    if has_features && let Err(error) = check_features(bytes, data.end) {
        context.damaged(error.at(Place::Byte(data.end as u64)))?;
        has_features = false;
    }

    let mut header = bytes.all[..HEADER_BYTES].to_vec();
    let mut set = |at: usize, number: usize| {
        let number = number as u64;
        let word = if bytes.is_big_endian { number.to_be_bytes() } else { number.to_le_bytes() };
        header[at..at + 8].copy_from_slice(&word);
    };
    // Without the events' descriptions, the crate finds the ids that tell one event's samples from
    // another's only in this old section, which is laid out as the attributes are.
    set(EVENT_TYPES, attributes.start);
    set(EVENT_TYPES + 8, attributes.len());
    set(ATTRIBUTE_SIZE, attribute_size - SECTION_BYTES);
    set(HEADER_SIZE, HEADER_BYTES);
    if end < data.end || !has_features {
        set(DATA + 8, end - data.start);
        // The crate looks for the table of features right after the data.
        header[FEATURES].fill(0);
    }
    Ok(Layout::File(data.start..end, MendedFile { file: Cursor::new(bytes.all), header }))
}

/// Gives the size of an attribute, together with the section of its ids.
fn check_attributes(bytes: Bytes<'_>, attributes: Range<usize>) -> Option<usize> {
    let size = bytes.size(ATTRIBUTE_SIZE, 8).filter(|&size| size > SECTION_BYTES)?;
    let mut unclaimed = bytes.all.len();
    for number in 0..attributes.len() / size {
        let start = attributes.start + number * size;
        check_stated_size(bytes, start)?;
        let ids = bytes.section(start + size - SECTION_BYTES)?;
        unclaimed = unclaimed.checked_sub(ids.len())?;
    }
    (attributes.len() >= size && follows_header(&attributes)).then_some(size)
}

/// An attribute states its own size, which tells its version. After a size between two versions, the
/// crate would lose its place and read a count from bytes that were not checked.
fn check_stated_size(bytes: Bytes<'_>, attribute: usize) -> Option<()> {
    let size = bytes.size(attribute.checked_add(4)?, 4)?;
    matches!(size, 64 | 72 | 80 | 96 | 104 | 112 | 120 | 128..).then_some(())
}

/// The header is rewritten after the check, so nothing that was checked may lie in it.
fn follows_header(section: &Range<usize>) -> bool {
    section.start >= HEADER_BYTES
}

enum Walked {
    WholeUpTo(usize),
    NeedsPerf(&'static str),
}

fn walk_records(bytes: Bytes<'_>, data: Range<usize>, context: &mut Context) -> Result<Walked> {
    let mut at = data.start;
    while at < data.end {
        let record = bytes.size(at + 6, 2).and_then(|size| bytes.part(at..at + size));
        let error = match record {
            None => Error::truncated("it ends inside a record"),
            Some(record) if at + record.all.len() > data.end || check_record(record).is_none() => {
                Error::new("a record is damaged")
            }
            Some(record) => {
                if let Some(reason) = record.size(0, 4).and_then(why_only_perf_reads) {
                    return Ok(Walked::NeedsPerf(reason));
                }
                at += record.all.len();
                continue;
            }
        };
        context.damaged(error.at(Place::Byte(at as u64)))?;
        break;
    }
    Ok(Walked::WholeUpTo(at))
}

pub(super) fn why_only_perf_reads(record_type: usize) -> Option<&'static str> {
    match record_type {
        22 => Some("its call chains were recorded in two parts"),
        66 => Some("it is a stream of tracepoints"),
        71 => Some("it holds a hardware trace"),
        _ => None,
    }
}

pub(super) fn check_record(record: Bytes<'_>) -> Option<()> {
    /// The kernel's types count from 1 and perf's own from 64, and neither is near this.
    const MAX_TYPE: usize = 255;
    let body = record.part(RECORD_HEADER_BYTES..record.all.len())?;
    match record.size(0, 4)? {
        MMAP2 if record.size(4, 2)? & MMAP2_HAS_BUILD_ID != 0 => {
            (body.size(32, 1)? <= MAX_BUILD_ID_BYTES).then_some(())
        }
        STREAMED_FEATURE => {
            check_feature(Feature(body.number(0, 8)? as u32), body.part(8..body.all.len())?)
        }
        other => (1..=MAX_TYPE).contains(&other).then_some(()),
    }
}

/// The features follow the data: a table with a section for each bit that the header sets.
fn check_features(bytes: Bytes<'_>, table: usize) -> Result<()> {
    let is_set = |&bit: &usize| {
        bytes.number(FEATURES.start + bit / 64 * 8, 8).is_some_and(|it| it >> (bit % 64) & 1 != 0)
    };
    let mut unclaimed = bytes.all.len();
    for (row, bit) in (0..FEATURES.len() * 8).filter(is_set).enumerate() {
        let place = bytes.section(table + row * SECTION_BYTES);
        let is_misplaced = place.as_ref().is_some_and(|it| !it.is_empty() && !follows_header(it));
        let Some(section) = place.and_then(|it| bytes.part(it)) else {
            return Err(Error::truncated("the build ids and event names at its end are cut off"));
        };
        let is_sound = check_feature(Feature(bit as u32), section).is_some();
        if is_misplaced || !is_sound || section.all.len() > unclaimed {
            return Err(Error::new("the build ids and event names at its end are damaged"));
        }
        unclaimed -= section.all.len();
    }
    Ok(())
}

fn check_feature(feature: Feature, section: Bytes<'_>) -> Option<()> {
    let mut end: usize = 0;
    if feature == Feature::CMDLINE {
        end = section.size(0, 4)?;
    } else if feature == Feature::EVENT_DESC {
        // Each event has its attribute, the number of its ids, its name and then the ids.
        let attribute_size = section.size(4, 4)?;
        end = 8;
        for _ in 0..section.size(0, 4)? {
            check_stated_size(section, end)?;
            end = end.checked_add(attribute_size)?;
            let ids = section.size(end, 4)?.checked_mul(8)?;
            let name = section.size(end + 4, 4)?;
            end = (end + 8).checked_add(name)?.checked_add(ids)?;
        }
    }
    (end <= section.all.len()).then_some(())
}

/// The paths and build ids in the feature that lists them.
///
/// The crate's own table takes a compressed module, such as `xfs.ko.xz`, for the kernel itself.
pub(super) fn build_ids(mut section: Bytes<'_>) -> impl Iterator<Item = (&[u8], &[u8])> {
    const ID: usize = RECORD_HEADER_BYTES + 4;
    const PATH: usize = ID + MAX_BUILD_ID_BYTES + 4;
    std::iter::from_fn(move || {
        let record = section.part(0..section.size(6, 2)?)?;
        section.all = &section.all[record.all.len()..];
        let mut size = MAX_BUILD_ID_BYTES;
        if record.size(4, 2)? & HAS_BUILD_ID_SIZE != 0 {
            size = size.min(record.size(ID + MAX_BUILD_ID_BYTES, 1)?);
        }
        Some((record.text(PATH)?, record.part(ID..ID + size)?.all))
    })
}
