//! Writes numbers, which are most of a callgrind file.

/// Appends a number in decimal.
///
/// Lengths vary from one number to the next, so a loop over the digits would mostly mispredict its
/// end. Numbers of up to eight digits are instead spelled out in one word, a digit in each byte.
#[inline(always)]
pub(crate) fn push_number(text: &mut Vec<u8>, number: u64) {
    if number >= 100_000_000 {
        text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        return;
    }
    // Each step halves every group of digits, and puts the leading half in the lower bits. For such
    // small numbers, `* 5243 >> 19` divides by 100, and `* 103 >> 10` by 10.
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 5243) >> 19) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (twos - 10 * tens) << 8;

    let leading_zeros = (digits.trailing_zeros() as usize / 8).min(7);
    let characters = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros);
    text.extend_from_slice(&characters.to_le_bytes());
    text.truncate(text.len() - leading_zeros);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_rust_writes_them() {
        let each_half = (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_001]);
        for number in each_half.chain([100_000_000, u64::MAX]) {
            let mut text = b"=".to_vec();
            push_number(&mut text, number);
            assert_eq!(text, format!("={number}").as_bytes());
        }
    }
}
