//! Times as they are written. A double holds an epoch time only to a quarter of a microsecond,
//! which would show in the differences.

use crate::text::cells;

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
    let (whole, [b'.' | b',', decimals @ ..]) = leading_digits(text, 10)? else { return None };
    let (fraction, []) = leading_digits(decimals, 9)? else { return None };
    whole.checked_mul(SECOND)?.checked_add(fraction * Nanos::pow(10, 9 - decimals.len() as u32))
}

/// The value of one to `most` digits at the start of `text`, and what follows them.
#[inline]
fn leading_digits(text: &[u8], most: usize) -> Option<(Nanos, &[u8])> {
    let digits = text.iter().take(most).take_while(|byte| byte.is_ascii_digit());
    let (count, value) = digits
        .fold((0, 0), |(count, value), digit| (count + 1, value * 10 + Nanos::from(digit - b'0')));
    (count > 0).then(|| (value, &text[count..]))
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
