//! Puts a recording's records in the order of their times.
//!
//! perf writes what each processor recorded in turn, so a sample may come before the record of the
//! mapping that it lies in.

use std::borrow::Cow;

use foldhash::HashMap;
use linux_perf_data::AttributeDescription;
use linux_perf_data::linux_perf_event_reader::{
    Endianness, RawEventRecord, RecordParseInfo, RecordType,
};

use super::attributes::Attribute;
use super::compressed::Unpacker;
use super::layout::{self, Bytes, RECORD_HEADER_BYTES};
use crate::{Context, Error, Result};

/// The types of the records in which `perf record -z` packs the others. The second is perf 6.16's.
const COMPRESSED: u32 = 81;
const COMPRESSED_WITH_SIZE: u32 = 83;

/// Once unpacked records take this much, the earlier half is applied. What is left is more than perf
/// writes in one turn of a hundred processors.
const MAX_UNPACKED_BYTES: usize = 128 << 20;

/// A record that the kernel made.
pub(super) struct Record<'a> {
    pub(super) kind: RecordType,
    misc: u16,
    /// The event that it belongs to.
    pub(super) attribute: usize,
    time: u64,
    body: Cow<'a, [u8]>,
}

impl Record<'_> {
    pub(super) fn body(&self, layout: RecordParseInfo) -> Bytes<'_> {
        Bytes { all: &self.body, is_big_endian: layout.endian == Endianness::BigEndian }
    }

    pub(super) fn raw(&self, layout: RecordParseInfo) -> RawEventRecord<'_> {
        RawEventRecord::new(self.kind, self.misc, (*self.body).into(), layout)
    }

    fn memory(&self) -> usize {
        size_of::<Self>() + self.body.len()
    }
}

pub(super) enum Outcome {
    Read,
    /// Only perf can decode a record that was compressed, for this reason.
    NeedsPerf(&'static str),
}

pub(super) struct Records<'a> {
    attributes: &'a [Attribute],
    /// By the id that the kernel gave an event on one processor.
    attribute_of: HashMap<u64, usize>,
    waiting: Vec<Record<'a>>,
}

impl<'a> Records<'a> {
    pub(super) fn new(descriptions: &[AttributeDescription], attributes: &'a [Attribute]) -> Self {
        let mut attribute_of = HashMap::default();
        for (attribute, description) in descriptions.iter().enumerate() {
            attribute_of.extend(description.event_ids.iter().map(|&id| (id, attribute)));
        }
        Self { attributes, attribute_of, waiting: Vec::new() }
    }

    /// Hands the records in `data`, whose sizes have been checked, to `apply`, some at a time.
    pub(super) fn read(
        mut self,
        mut data: Bytes<'a>,
        context: &mut Context,
        mut apply: impl FnMut(&[Record<'a>], &mut Context) -> Result<()>,
    ) -> Result<Outcome> {
        let mut packed = Vec::new();
        while let Some(record) = split_record(&mut data) {
            let body = record.part(RECORD_HEADER_BYTES..record.all.len()).unwrap_or(record);
            match kind_of(record).0 {
                COMPRESSED => packed.extend_from_slice(body.all),
                COMPRESSED_WITH_SIZE => {
                    let part = body.size(0, 8).and_then(|size| body.part(8..size.checked_add(8)?));
                    packed.extend_from_slice(part.map_or(&[], |part| part.all));
                }
                _ => self.add(record, body.all.into()),
            }
        }

        let mut unpacker = Unpacker::new(&packed);
        let mut unpacked = Vec::new();
        let mut waiting_bytes = 0;
        while unpacker.has_more() {
            let mut damage = unpacker.unpack_block(&mut unpacked).err();
            let mut rest = Bytes { all: &unpacked, ..data };
            while let Some(record) = split_record(&mut rest) {
                if layout::check_record(record).is_none() {
                    damage = Some(Error::new("a compressed record is damaged"));
                    break;
                }
                if let Some(reason) = layout::why_only_perf_reads(kind_of(record).0 as usize) {
                    return Ok(Outcome::NeedsPerf(reason));
                }
                self.add(record, record.all[RECORD_HEADER_BYTES..].to_vec().into());
                waiting_bytes += size_of::<Record<'_>>() + record.all.len();
            }
            if let Some(error) = damage {
                context.damaged(error)?;
                break;
            }
            unpacked.drain(..unpacked.len() - rest.all.len());
            if waiting_bytes > MAX_UNPACKED_BYTES {
                self.waiting.sort_by_key(|record| record.time);
                let half = self.waiting.len() / 2;
                apply(&self.waiting[..half], context)?;
                self.waiting.drain(..half);
                waiting_bytes = self.waiting.iter().map(Record::memory).sum();
            }
        }
        self.waiting.sort_by_key(|record| record.time);
        apply(&self.waiting, context)?;
        Ok(Outcome::Read)
    }

    fn add(&mut self, whole: Bytes<'_>, body: Cow<'a, [u8]>) {
        let kind = kind_of(whole);
        if kind.is_user_type() {
            return;
        }
        let misc = whole.number(4, 2).unwrap_or(0) as u16;
        let mut record = Record { kind, misc, attribute: 0, time: 0, body };
        if self.attributes.len() > 1 {
            // perf sees to it that the id is at the same place in the records of all events.
            let id = record.raw(self.attributes[0].layout).id();
            record.attribute = id.and_then(|id| self.attribute_of.get(&id).copied()).unwrap_or(0);
        }
        // What perf found when it began has no time, and so comes first.
        record.time = record.raw(self.attributes[record.attribute].layout).timestamp().unwrap_or(0);
        self.waiting.push(record);
    }
}

fn kind_of(record: Bytes<'_>) -> RecordType {
    RecordType(record.number(0, 4).unwrap_or(0) as u32)
}

/// Takes the first record off, if all of it is there.
fn split_record<'a>(records: &mut Bytes<'a>) -> Option<Bytes<'a>> {
    let record = records.part(0..records.size(6, 2)?)?;
    records.all = &records.all[record.all.len()..];
    Some(record)
}
