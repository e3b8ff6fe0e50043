//! Follows the JSON around the events, piece by piece, to find where their array starts and to keep
//! the few other members that are read.

const KEY: &[u8] = b"traceEvents";
/// The keys of the objects and arrays that are kept.
const KEPT: [&str; 2] = ["samples", "stackFrames"];
/// No key of interest is as long.
const LONG_KEY: usize = 32;
/// The key under which viztracer says whether its ring buffer dropped the earliest events.
const OVERFLOW: &[u8] = b"overflow";

/// The state of the text outside the array of events.
#[derive(Default)]
pub(super) struct Envelope {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the latest string, which is enough to tell whether it is a key of interest.
    string: Vec<u8>,
    /// Those of [`KEPT`] that were met, each with its text.
    kept: Vec<(&'static str, Vec<u8>)>,
    /// The last of them is still open.
    is_keeping: bool,
    pub(super) has_overflowed: bool,
}

impl Envelope {
    /// Reads up to and including the bracket that opens the events, and gives the length of that.
    /// `None` if all of `bytes` is outside them.
    pub(super) fn find_events(&mut self, bytes: &[u8]) -> Option<usize> {
        for (offset, &byte) in bytes.iter().enumerate() {
            if self.depth == 1 && !self.is_in_string && matches!(byte, b'{' | b'[') {
                self.open_member();
            }
            if self.is_keeping
                && let Some((_, text)) = self.kept.last_mut()
            {
                text.push(byte);
            }
            if self.is_in_string {
                self.read_in_string(byte);
                continue;
            }
            match byte {
                b'"' => {
                    self.is_in_string = true;
                    self.string.clear();
                }
                b'[' if self.depth == 0 || (self.depth == 1 && self.string == KEY) => {
                    self.string.clear();
                    return Some(offset + 1);
                }
                b't' if self.depth == 2 && self.string == OVERFLOW => self.has_overflowed = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    self.is_keeping &= self.depth > 1;
                }
                _ => {}
            }
        }
        None
    }

    fn open_member(&mut self) {
        if let Some(key) = KEPT.into_iter().find(|key| key.as_bytes() == self.string) {
            self.kept.push((key, Vec::new()));
            self.is_keeping = true;
        }
    }

    /// The text of a member that is in [`KEPT`].
    pub(super) fn kept(&self, key: &str) -> Option<&[u8]> {
        self.kept.iter().find(|(name, _)| *name == key).map(|(_, text)| &text[..])
    }

    fn read_in_string(&mut self, byte: u8) {
        if byte == b'"' && !self.is_escaped {
            self.is_in_string = false;
        } else if self.string.len() < LONG_KEY {
            self.string.push(byte);
        }
        self.is_escaped = byte == b'\\' && !self.is_escaped;
    }

    /// Whether the object around the events is open.
    pub(super) fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether one of that object's keys or values is open.
    pub(super) fn is_in_member(&self) -> bool {
        self.depth > 1 || self.is_in_string
    }
}
