//! The fields of one event, and the times in them.

use crate::json_scan::{self, Scanner, Stop};

/// Times lie within this many nanoseconds of zero, 146 years, so that no difference overflows.
pub(super) const MAX_TIME: i64 = (1 << 62) - 1;

/// The text of an event's values. Those that it lacks are empty.
#[derive(Default)]
pub(super) struct Fields<'a> {
    pub(super) phase: &'a [u8],
    pub(super) name: &'a [u8],
    pub(super) category: &'a [u8],
    pub(super) process: &'a [u8],
    pub(super) thread: &'a [u8],
    pub(super) time: &'a [u8],
    pub(super) duration: &'a [u8],
    pub(super) id: &'a [u8],
    pub(super) args: &'a [u8],
}

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn read(scanner: &mut Scanner<'a>) -> Result<Self, Stop> {
        let mut fields = Self::default();
        scanner.open(b'{')?;
        while let Some(key) = scanner.key()? {
            let value = scanner.value()?;
            match key {
                b"ph" => fields.phase = value,
                b"name" => fields.name = value,
                b"cat" => fields.category = value,
                b"pid" => fields.process = value,
                b"tid" => fields.thread = value,
                b"ts" => fields.time = value,
                b"dur" => fields.duration = value,
                b"id" => fields.id = value,
                b"args" => fields.args = value,
                _ => {}
            }
        }
        Ok(fields)
    }

    /// Writes the text that tells this event's thread from others: its ids, with a zero between them.
    pub(super) fn thread_key(&self, key: &mut Vec<u8>) {
        key.clear();
        key.extend_from_slice(self.process);
        key.push(0);
        key.extend_from_slice(self.thread);
    }
}

/// Reads microseconds. A float would lose the fraction of a time that counts from 1970.
#[inline]
pub(super) fn nanoseconds(text: &[u8]) -> Option<i64> {
    let time = plain_decimal(text).or_else(|| {
        json_scan::number(text).map(|microseconds| (microseconds * 1000.0).round() as i64)
    })?;
    (-MAX_TIME..=MAX_TIME).contains(&time).then_some(time)
}

/// A thousand times a number that has no sign and no exponent, rounded.
#[inline]
fn plain_decimal(text: &[u8]) -> Option<i64> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let fraction = match &text[digits..] {
        [] => &[],
        [b'.', fraction @ ..] if fraction.iter().all(u8::is_ascii_digit) => fraction,
        _ => return None,
    };
    if !(1..=16).contains(&digits) {
        return None;
    }
    let mut value = 0_u64;
    for &digit in &text[..digits] {
        value = 10 * value + u64::from(digit - b'0');
    }
    for place in 0..3 {
        value = 10 * value + fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
    }
    let rounds_up = fraction.get(3).is_some_and(|&digit| digit >= b'5');
    i64::try_from(value + u64::from(rounds_up)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_exact_to_the_nanosecond() {
        for (text, expected) in [
            ("1798284483982867.125", Some(1_798_284_483_982_867_125)),
            ("0.1", Some(100)),
            ("2.9999999", Some(3_000)),
            ("-1.5", Some(-1_500)),
            ("1.5e3", Some(1_500_000)),
            ("1798284483982867125", None),
            ("NaN", None),
            ("", None),
        ] {
            assert_eq!(nanoseconds(text.as_bytes()), expected, "{text}");
        }
    }
}
