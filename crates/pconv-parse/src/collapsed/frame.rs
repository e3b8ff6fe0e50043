//! The frames of one collapsed stack.

use pconv_model::{LocationId, SymbolTable};
use pconv_schemas::collapsed::{unescape, unescape_path};
use pconv_schemas::frame::{Frame, is_marker};

use crate::{Options, frames};

/// The end of the frame that starts `stack`: its first `;`, except one followed by a space inside
/// balanced square brackets, as in Rust's `[u8; 32]`.
#[inline]
pub(super) fn frame_end(stack: &[u8]) -> usize {
    let first = memchr::memchr(b';', stack).unwrap_or(stack.len());
    if stack.get(first + 1) != Some(&b' ') {
        return first;
    }
    let mut depth = 0_usize;
    for (index, &byte) in stack.iter().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b';' if depth == 0 => return index,
            b';' if stack.get(index + 1) != Some(&b' ') => return first,
            _ => {}
        }
        // No type is this long, and looking further for each frame would take quadratic time.
        if depth > 0 && index > first + 4096 {
            return first;
        }
    }
    if depth == 0 { stack.len() } else { first }
}

/// Interns a frame. `None` if it is only a marker.
pub(super) fn intern(
    text: &str,
    symbols: &mut SymbolTable,
    options: Options,
) -> Option<LocationId> {
    if is_marker(text) {
        return None;
    }
    let frame = Frame::of_text(text);
    let name = unescape(frame.name);
    let file = frame.file.map(unescape_path);
    let object = frame.object.map(unescape_path);
    let frame = Frame { name: &name, file: file.as_deref(), object: object.as_deref(), ..frame };
    Some(frames::intern(frame, symbols, options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_end_outside_array_types() {
        let first = |stack: &'static str| &stack[..frame_end(stack.as_bytes())];
        assert_eq!(first("hash::<[[u8; 4]; 32]>;mix"), "hash::<[[u8; 4]; 32]>");
        assert_eq!(first("a; b"), "a");
        assert_eq!(first("open[; b;c]"), "open[");
        assert_eq!(first("[a;b]"), "[a");
    }
}
