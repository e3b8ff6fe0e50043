//! What the profilers of native code have in common in naming a frame.

use pconv_model::base_name;

/// The name of code that has neither a symbol nor an object.
pub(crate) const UNKNOWN: &str = "[unknown]";

/// The name for all code of an object that has no symbol: `[libc.so.6]`.
pub(crate) fn unnamed_in(object: Option<&str>) -> String {
    match object {
        None => UNKNOWN.to_owned(),
        Some(object) if object.starts_with('[') => object.to_owned(),
        Some(object) => format!("[{}]", base_name(object)),
    }
}

pub(crate) fn is_hex(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_hexdigit)
}

pub(crate) fn is_decimal(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}
