//! The numbers and strings of a flight recording. Each reading gives `None` at the end of the bytes.

use std::borrow::Cow;

/// The bytes from some place in a chunk to the end of its record.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub(super) &'a [u8]);

pub(super) enum Text<'a> {
    Null,
    Inline(Cow<'a, str>),
    /// The key of a string among the constants.
    Constant(u64),
}

impl<'a> Bytes<'a> {
    #[inline]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Seven bits a byte, lowest first. Unlike in LEB128, the ninth byte is the last and has eight.
    #[inline]
    pub(super) fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        Some(number | u64::from(self.byte()?) << 56)
    }

    /// The number of items that follow, each of at least a byte.
    #[inline]
    pub(super) fn count(&mut self) -> Option<usize> {
        let count = usize::try_from(self.number()?).ok()?;
        (count <= self.0.len()).then_some(count)
    }

    pub(super) fn text(&mut self) -> Option<Text<'a>> {
        Some(match self.byte()? {
            0 => Text::Null,
            1 => Text::Inline("".into()),
            2 => Text::Constant(self.number()?),
            3 => Text::Inline(String::from_utf8_lossy(self.counted()?)),
            4 => {
                let units = (0..self.count()?).map(|_| self.number().map(|unit| unit as u16));
                Text::Inline(String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?).into())
            }
            5 => Text::Inline(self.counted()?.iter().map(|&byte| char::from(byte)).collect()),
            _ => return None,
        })
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ninth_byte_has_eight_bits() {
        assert_eq!(Bytes(&[0x81, 0x01]).number(), Some(129));
        assert_eq!(Bytes(&[0xff; 9]).number(), Some(u64::MAX));
        assert_eq!(Bytes(&[0xff; 8]).number(), None);
    }

    #[test]
    fn strings_come_in_three_encodings() {
        for bytes in [&[3, 2, 0xc3, 0xa9][..], &[4, 1, 0xe9, 0x01], &[5, 1, 0xe9]] {
            assert!(matches!(Bytes(bytes).text(), Some(Text::Inline(text)) if text == "é"));
        }
    }
}
