//! A chunk: a header, and then records that each start with their size and type.
//!
//! Besides events, the records are metadata, which declares the types, and checkpoints, which hold the
//! constants that events refer to: stacks, methods, threads and so on. Both may come after the events.

use std::borrow::Cow;

use foldhash::HashMap;

use super::bytes::{Bytes, Text};
use super::types::{Encoding, Field, Type, Types};
use crate::{Context, Error, Place, Result};

pub(super) const MAGIC: &[u8] = b"FLR\0";
pub(super) const HEADER_BYTES: usize = 68;

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;

#[derive(Clone, Copy)]
pub(super) struct ChunkHeader {
    /// With the header.
    pub(super) size: u64,
    /// False if the process was killed, or is still writing.
    pub(super) is_finished: bool,
    start_nanos: i64,
    start_ticks: i64,
    ticks_per_second: i64,
}

impl ChunkHeader {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
            return Err(Error::new("a chunk must start with FLR"));
        }
        let Some(bytes) = bytes.first_chunk::<HEADER_BYTES>() else {
            return Err(Error::truncated("it ends inside the header of a chunk"));
        };
        match u16::from_be_bytes([bytes[4], bytes[5]]) {
            1 | 2 => {}
            other => {
                return Err(Error::new(format!(
                    "this is version {other} of the flight recorder's format, and pconv reads 1 \
                     and 2; record with OpenJDK 8u262 or later, or with async-profiler"
                )));
            }
        }
        let number = |at: usize| i64::from_be_bytes(std::array::from_fn(|byte| bytes[at + byte]));
        let has_metadata = number(24) != 0;
        let header = Self {
            size: number(8) as u64,
            is_finished: has_metadata && bytes[64] == 0,
            start_nanos: number(32),
            start_ticks: number(48),
            ticks_per_second: number(56),
        };
        if header.is_finished && (header.size < HEADER_BYTES as u64 || header.ticks_per_second <= 0)
        {
            return Err(Error::new("the header of a chunk is damaged"));
        }
        Ok(header)
    }

    /// Nanoseconds since 1970.
    pub(super) fn time(&self, ticks: i64) -> Option<i64> {
        self.nanos(ticks.checked_sub(self.start_ticks)?)?.checked_add(self.start_nanos)
    }

    /// The length of so many ticks.
    pub(super) fn nanos(&self, ticks: i64) -> Option<i64> {
        let nanos =
            (i128::from(ticks) * 1_000_000_000).checked_div(self.ticks_per_second.into())?;
        i64::try_from(nanos).ok()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// In the input.
    pub(super) place: Place,
    pub(super) type_id: u64,
    body: Bytes<'a>,
}

impl Record<'_> {
    pub(super) fn is_event(&self) -> bool {
        !matches!(self.type_id, METADATA | CHECKPOINT)
    }
}

/// The records of a chunk, up to the first whose size is wrong.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    rest: &'a [u8],
    offset: u64,
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    #[inline]
    fn next(&mut self) -> Option<Record<'a>> {
        let size = usize::try_from(Bytes(self.rest).number()?).ok()?;
        let (record, rest) = self.rest.split_at_checked(size)?;
        let mut body = Bytes(record);
        body.number()?;
        let type_id = body.number()?;
        let place = Place::Byte(self.offset);
        *self = Self { rest, offset: self.offset + size as u64 };
        Some(Record { place, type_id, body })
    }
}

pub(super) struct Chunk<'a> {
    pub(super) header: ChunkHeader,
    pub(super) records: Records<'a>,
    pub(super) types: Types<'a>,
    /// False if some of it was lost, and with it perhaps the stacks of its samples.
    pub(super) is_whole: bool,
    /// By type and key. They are decoded when they are asked for, and most never are.
    constants: HashMap<(u64, u64), Bytes<'a>>,
}

impl<'a> Chunk<'a> {
    /// `body` follows the header, and is at `offset` in the input. `None` if lenient reading has to
    /// skip all of it.
    pub(super) fn parse(
        header: ChunkHeader,
        body: &'a [u8],
        offset: u64,
        context: &mut Context,
    ) -> Result<Option<Self>> {
        let records = Records { rest: body, offset };
        let mut walked = records;
        let mut metadata = None;
        let mut checkpoints = Vec::new();
        for record in &mut walked {
            match record.type_id {
                METADATA => metadata = Some(record),
                CHECKPOINT => checkpoints.push(record),
                _ => {}
            }
        }
        let is_cut = !header.is_finished || ((HEADER_BYTES + body.len()) as u64) < header.size;
        let damage = if !header.is_finished {
            Some(Error::truncated("the process had not finished writing it"))
        } else if is_cut {
            Some(Error::truncated("it ends inside a chunk"))
        } else {
            (!walked.rest.is_empty()).then(|| Error::new("a record has a wrong size"))
        };
        let is_whole = damage.is_none();
        if let Some(error) = damage {
            context.damaged(error.at(Place::Byte(walked.offset)))?;
        }

        let Some(types) = metadata.and_then(|record| Types::parse(record.body)) else {
            if is_whole {
                let place = metadata.map_or(Place::Byte(offset), |record| record.place);
                context.damaged(Error::new("a chunk's metadata is damaged").at(place))?;
            }
            return Ok(None);
        };
        let mut chunk = Self { header, records, types, is_whole, constants: HashMap::default() };
        for record in checkpoints {
            if chunk.add_constants(record.body).is_none() {
                context.damaged(Error::new("a checkpoint is damaged").at(record.place))?;
                chunk.is_whole = false;
            }
        }
        Ok(Some(chunk))
    }

    fn add_constants(&mut self, mut bytes: Bytes<'a>) -> Option<()> {
        // Its time, its duration, the way to the checkpoint before, and why it was written.
        for _ in 0..3 {
            bytes.number()?;
        }
        bytes.byte()?;
        for _ in 0..bytes.count()? {
            let kind = self.types.with_id(bytes.number()?)?;
            for _ in 0..bytes.count()? {
                let key = bytes.number()?;
                let value = bytes;
                self.types.skip(kind, &mut bytes, 0)?;
                // Where a key comes again, as for a renamed thread, the JDK keeps the first.
                self.constants.entry((kind.id, key)).or_insert(value);
            }
        }
        bytes.0.is_empty().then_some(())
    }

    /// The event in a record. `None` if it is damaged.
    pub(super) fn event(&self, record: Record<'a>) -> Option<Value<'_>> {
        let kind = self.types.with_id(record.type_id)?;
        let mut end = record.body;
        self.types.skip(kind, &mut end, 0)?;
        Some(Value { chunk: self, kind, bytes: record.body })
    }

    fn constant<'c>(&'c self, kind: &'c Type<'c>, key: u64) -> Option<Value<'c>> {
        Some(Value { chunk: self, kind, bytes: *self.constants.get(&(kind.id, key))? })
    }
}

/// A value in a chunk. What it lacks, or has as null, is `None`.
#[derive(Clone, Copy)]
pub(super) struct Value<'c> {
    chunk: &'c Chunk<'c>,
    kind: &'c Type<'c>,
    bytes: Bytes<'c>,
}

impl<'c> Value<'c> {
    fn find(self, name: &str) -> Option<(&'c Field<'c>, Bytes<'c>)> {
        let mut bytes = self.bytes;
        for field in &self.kind.fields {
            if field.name == name {
                return Some((field, bytes));
            }
            self.chunk.types.skip_field(field, &mut bytes, 0)?;
        }
        None
    }

    /// Whether its type has this field.
    pub(super) fn has(self, name: &str) -> bool {
        self.kind.fields.iter().any(|field| field.name == name)
    }

    /// A field that is a whole number or a boolean, or the key of the constant that it refers to.
    pub(super) fn number(self, name: &str) -> Option<u64> {
        self.find(name)?.1.number()
    }

    pub(super) fn is(self, name: &str) -> bool {
        self.number(name).is_some_and(|flag| flag != 0)
    }

    pub(super) fn get(self, name: &str) -> Option<Self> {
        let (field, mut bytes) = self.find(name)?;
        let kind = self.chunk.types.of(field);
        if field.is_constant {
            self.chunk.constant(kind, bytes.number()?)
        } else {
            Some(Self { kind, bytes, ..self })
        }
    }

    /// The values of a field that is an array of them.
    pub(super) fn items(self, name: &str) -> Option<Vec<Self>> {
        let (field, mut bytes) = self.find(name).filter(|(field, _)| field.is_array)?;
        let kind = self.chunk.types.of(field);
        let count = bytes.count()?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(Self { kind, bytes, ..self });
            self.chunk.types.skip(kind, &mut bytes, 0)?;
        }
        Some(items)
    }

    /// A field that is a string, or a constant that only wraps one, as a symbol does.
    pub(super) fn text(self, name: &str) -> Option<Cow<'c, str>> {
        let mut value = self.get(name)?;
        if let [only] = &value.kind.fields[..] {
            value = value.get(&only.name)?;
        }
        if value.kind.encoding != Encoding::Text {
            return None;
        }
        let text = match value.bytes.text()? {
            Text::Constant(key) => self.chunk.constant(value.kind, key)?.bytes.text()?,
            text => text,
        };
        match text {
            Text::Inline(text) => Some(text),
            Text::Null | Text::Constant(_) => None,
        }
    }
}
