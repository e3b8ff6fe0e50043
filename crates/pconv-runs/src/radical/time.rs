//! Times as they are written. A double holds an epoch time only to a quarter of a microsecond,
//! which would show in the differences.

use crate::cells;

/// Nanoseconds, which reach the year 2262.
pub(super) type Nanos = i64;

pub(super) const SECOND: Nanos = 1_000_000_000;

/// Reads a number of seconds that is not negative.
#[inline]
pub(super) fn parse(text: &str) -> Option<Nanos> {
    parse_decimal(text.as_bytes()).or_else(|| {
        let nanos = (cells::amount(text)? * SECOND as f64).round();
        (nanos < Nanos::MAX as f64).then_some(nanos as Nanos)
    })
}

#[inline]
fn parse_decimal(text: &[u8]) -> Option<Nanos> {
    let point = text.iter().position(|byte| !byte.is_ascii_digit())?;
    let (whole @ [_, ..], [b'.' | b',', fraction @ ..]) = text.split_at(point) else { return None };
    if whole.len() > 10 || fraction.len() > 9 || !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let value =
        |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + Nanos::from(digit - b'0'));
    let fraction = value(fraction) * Nanos::pow(10, 9 - fraction.len() as u32);
    value(whole).checked_mul(SECOND)?.checked_add(fraction)
}

pub(super) fn in_seconds(time: Nanos) -> f64 {
    time as f64 / SECOND as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact() {
        assert_eq!(parse("1798216152.2815344"), Some(1_798_216_152_281_534_400));
        assert_eq!(["2,5", " 2.5", "25e-1", "2.5000000000"].map(parse), [Some(2_500_000_000); 4]);
        assert_eq!(["9999999999.0", "1.2.3", "-1.0", ""].map(parse), [None; 4]);
    }
}
