//! Python's pstats dumps.
//!
//! A dump is one dict from `(file, line, name)` to `(primitive calls, calls, self, cumulative,
//! callers)`, in marshal's format or, where someone pickled `stats.stats`, in pickle's.

mod marshal;
mod marshalled;
mod note;
mod pickled;
mod table;

use pconv_model::Profile;

use crate::pickle::PICKLE_START;
use crate::{Context, Result, Source};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    is_pickle(source.head())
        || match *source.head() {
            [0xfb] | [0xfb | b'{', b'0'] => true,
            // A dict whose first key is a tuple, with or without the bit for back-references.
            [0xfb | b'{', key, ..] => matches!(key & 0x7f, b'(' | b')'),
            _ => false,
        }
}

fn is_pickle(head: &[u8]) -> bool {
    // Protocols 0 and 1 have no header; they start with an empty dict and its memo entry.
    matches!(
        head,
        [PICKLE_START, 2..=5, ..] | [b'(', b'd', b'p', b'0' | b'1', ..] | [b'}', b'q', 0 | 1, ..]
    )
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_bytes(context)?;
    let table =
        if is_pickle(&bytes) { pickled::read(&bytes)? } else { marshalled::read(&bytes, context)? };
    table.finish(context)
}
