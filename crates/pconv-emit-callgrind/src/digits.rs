//! Numbers as text. They are most of a callgrind file.

/// Appends a number. Copying a few bytes out of `itoa`'s buffer costs a call to `memcpy` each time,
/// so the usual number is worked out in a register and stored whole.
#[inline(always)]
pub(crate) fn push_number<N: itoa::Integer + TryInto<u32>>(text: &mut Vec<u8>, number: N) {
    let Ok(small @ ..100_000_000) = number.try_into() else {
        return text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    };
    // Each step halves the width of the lanes. The multiplications divide by 100 and by 10.
    let fours = u64::from(small / 10_000) | u64::from(small % 10_000) << 32;
    let high = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = high | (fours - 100 * high) << 16;
    let high = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = high | (twos - 10 * high) << 8;

    let zeros = (digits.trailing_zeros() as usize / 8).min(7);
    let end = text.len() + 8 - zeros;
    text.extend_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
    text.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let every_half = (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_001]);
        for number in every_half.chain([100_000_000, -1, i64::MIN, i64::MAX]) {
            let mut text = b"x".to_vec();
            push_number(&mut text, number);
            assert_eq!(text, format!("x{number}").as_bytes());
        }
    }
}
