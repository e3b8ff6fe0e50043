//! The kinds of events that have no stacks, so that a trace with nothing else can say what it holds.

use crate::{Error, Result};

/// The phases of each kind, and its name.
const KINDS: [(&str, &str); 6] = [
    ("benSTpF", "asynchronous spans"),
    ("C", "counters"),
    ("iIR", "instant events"),
    ("stf", "flows"),
    ("NODVv", "snapshots of objects or memory"),
    ("P", "samples of raw addresses"),
];

/// Which phases were passed over, with a bit for each ASCII letter.
#[derive(Clone, Copy, Default)]
pub(super) struct Unread(u128);

impl Unread {
    #[inline]
    pub(super) fn add(&mut self, phase: &[u8]) {
        if let [letter @ 0..128] = phase {
            self.0 |= 1 << letter;
        }
    }

    pub(super) fn add_all(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// For a trace with no spans and no samples: an error, unless it is empty.
    pub(super) fn refuse(self) -> Result<()> {
        let mut kinds = Vec::new();
        for (phases, kind) in KINDS {
            if phases.bytes().any(|letter| self.0 & (1 << letter) != 0) {
                kinds.push(kind);
            }
        }
        if kinds.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!(
            "this trace holds only {}, which have no named stacks; open it in Perfetto, or record \
             `X` events too",
            kinds.join(" and ")
        )))
    }
}
