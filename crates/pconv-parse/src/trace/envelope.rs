//! Follows the JSON around the events, piece by piece, to find where their array starts.

const KEY: &[u8] = b"traceEvents";

/// The state of the text outside the array of events.
#[derive(Default)]
pub(super) struct Envelope {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the latest string, which is enough to tell whether it is [`KEY`].
    string: Vec<u8>,
}

impl Envelope {
    /// Reads up to and including the bracket that opens the events, and gives the length of that.
    /// `None` if all of `bytes` is outside them.
    pub(super) fn find_events(&mut self, bytes: &[u8]) -> Option<usize> {
        for (offset, &byte) in bytes.iter().enumerate() {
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
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        None
    }

    fn read_in_string(&mut self, byte: u8) {
        if byte == b'"' && !self.is_escaped {
            self.is_in_string = false;
        } else if self.string.len() <= KEY.len() {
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
