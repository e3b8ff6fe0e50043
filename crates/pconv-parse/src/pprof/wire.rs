//! The top-level fields of a protobuf message.
//!
//! prost decodes each on its own. That gives damage its place, lets strings be bad UTF-8, and keeps
//! only one sample in memory at a time.

use prost::decode_length_delimiter as decode_varint;

use crate::{Error, Place, Result};

/// The field numbers of `Profile` that are not simply merged.
pub(super) const SAMPLE: usize = 2;
pub(super) const STRING: usize = 6;

const VARINT: usize = 0;
const FIXED_64: usize = 1;
const DELIMITED: usize = 2;
const FIXED_32: usize = 5;
const MAX_VARINT_BYTES: usize = 10;

pub(super) struct Field<'a> {
    pub(super) number: usize,
    pub(super) place: Place,
    /// With its key and length: a `Profile` of this one field.
    pub(super) whole: &'a [u8],
    pub(super) payload: &'a [u8],
    wire_type: usize,
}

impl Field<'_> {
    /// Whether `Profile` has a field of this number and type.
    pub(super) fn is_known(&self) -> bool {
        matches!(
            (self.number, self.wire_type),
            (1..=6 | 11 | 13, DELIMITED) | (7..=10 | 12..=15, VARINT)
        )
    }
}

/// The fields in order. An error is the last item.
pub(super) fn fields(bytes: &[u8]) -> impl Iterator<Item = Result<Field<'_>>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let rest = bytes.get(offset..).filter(|rest| !rest.is_empty())?;
        let place = Place::Byte(offset as u64);
        let field = field(rest, place).map_err(|error| error.at(place));
        offset += field.as_ref().map_or(rest.len(), |field| field.whole.len());
        Some(field)
    })
}

fn field(bytes: &[u8], place: Place) -> Result<Field<'_>> {
    let cut_off = || Error::truncated("the field that starts here has no end");
    let damaged = || Error::new("this is no protobuf field, so the file is damaged");
    let varint = |rest: &mut &[u8]| {
        let is_short = rest.len() < MAX_VARINT_BYTES;
        decode_varint(rest).map_err(|_| if is_short { cut_off() } else { damaged() })
    };
    let mut rest = bytes;
    let key = varint(&mut rest)?;
    let (number, wire_type) = (key >> 3, key & 7);
    let length = match wire_type {
        _ if number == 0 => return Err(damaged()),
        VARINT => varint(&mut rest).map(|_| 0)?,
        DELIMITED => varint(&mut rest)?,
        FIXED_64 => 8,
        FIXED_32 => 4,
        _ => return Err(damaged()),
    };
    let payload = rest.get(..length).ok_or_else(cut_off)?;
    let whole = &bytes[..bytes.len() - rest.len() + length];
    Ok(Field { number, place, whole, payload, wire_type })
}
