//! Finds the note that pconv writes after the table.

use pconv_schemas::pstats::{Note, OPENING};

/// Marshal's type code and length of a string.
const STRING_HEAD: usize = 5;

/// Divides a file into its table and its note.
pub(super) fn split_off_note(bytes: &[u8]) -> (&[u8], Note) {
    let split = || {
        // A table ends in `0`, so the files of other writers are not searched.
        let start = memchr::memmem::rfind(bytes.strip_suffix(b"\n")?, OPENING.as_bytes())?;
        let (before, text) = bytes.split_at(start);
        let (table, [code, length @ ..]) = before.split_last_chunk::<STRING_HEAD>()?;
        let is_string = *code == b'u' && u32::from_le_bytes(*length) as usize == text.len();
        is_string.then(|| (table, Note::read(&String::from_utf8_lossy(text))))
    };
    split().unwrap_or_else(|| (bytes, Note::default()))
}
