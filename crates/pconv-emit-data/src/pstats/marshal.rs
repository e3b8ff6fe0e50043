//! The part of Python's marshal format, version 4, that a pstats table needs.

/// Set on a type code, it makes the object a target for back-references.
const FLAG_REF: u8 = 0x80;
const DIGIT_BITS: u32 = 15;

/// The number by which an object that was written once can be written again.
#[derive(Clone, Copy)]
pub(super) struct Reference(u32);

#[derive(Default)]
pub(super) struct Marshal {
    bytes: Vec<u8>,
    shared: u32,
}

impl Marshal {
    /// Writes an object with `write`, so that it can be referred to.
    pub(super) fn share(&mut self, write: impl FnOnce(&mut Self)) -> Reference {
        // Python numbers a container before its members.
        let start = self.bytes.len();
        let reference = Reference(self.shared);
        self.shared += 1;
        write(self);
        self.bytes[start] |= FLAG_REF;
        reference
    }

    pub(super) fn refer(&mut self, reference: Reference) {
        self.bytes.push(b'r');
        self.bytes.extend(reference.0.to_le_bytes());
    }

    /// Keys and values follow in turn, up to [`end_dict`](Self::end_dict).
    pub(super) fn begin_dict(&mut self) {
        self.bytes.push(b'{');
    }

    pub(super) fn end_dict(&mut self) {
        self.bytes.push(b'0');
    }

    /// The members follow.
    pub(super) fn begin_tuple(&mut self, members: u8) {
        self.bytes.extend([b')', members]);
    }

    pub(super) fn integer(&mut self, value: u64) {
        if let Ok(small) = i32::try_from(value) {
            self.bytes.push(b'i');
            self.bytes.extend(small.to_le_bytes());
            return;
        }
        let digits = (value.ilog2() + 1).div_ceil(DIGIT_BITS);
        self.bytes.push(b'l');
        self.bytes.extend(digits.to_le_bytes());
        for place in 0..digits {
            let digit = (value >> (place * DIGIT_BITS)) & ((1 << DIGIT_BITS) - 1);
            self.bytes.extend((digit as u16).to_le_bytes());
        }
    }

    pub(super) fn float(&mut self, value: f64) {
        self.bytes.push(b'g');
        self.bytes.extend(value.to_le_bytes());
    }

    pub(super) fn string(&mut self, text: &str) {
        self.bytes.push(b'u');
        self.bytes.extend((text.len() as u32).to_le_bytes());
        self.bytes.extend(text.as_bytes());
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_counts_are_written_in_digits_of_15_bits() {
        let mut marshal = Marshal::default();
        marshal.integer((1 << 31) + 5);
        assert_eq!(marshal.into_bytes(), b"l\x03\0\0\0\x05\0\0\0\x02\0");
    }
}
