//! Symbols that are listed as text: the kernel's `kallsyms`, and a JIT's `perf-PID.map`.

use super::ranges::Ranges;
use super::symbol_map::{Binding, SymbolMap};

impl SymbolMap {
    /// Reads lines of `address type name`, perhaps followed by a tab and a module.
    ///
    /// The map is empty if the kernel hid the addresses, as it does from most users.
    pub fn of_kallsyms(text: &[u8]) -> Self {
        let mut map = Self::default();
        map.reserve(memchr::memchr_iter(b'\n', text).count() + 1, text.len());
        for line in lines(text) {
            let Some((address @ 1.., [kind, b' ', rest @ ..])) = split_number(line) else {
                continue;
            };
            let name = &rest[..memchr::memchr(b'\t', rest).unwrap_or(rest.len())];
            if b"tTwWdDbB".contains(kind) && !name.starts_with(b"$") {
                // No symbol has a size, so of several at one address the last is taken.
                map.add(address, 0, name, Binding::Global);
            }
        }
        map.finish();
        map
    }

    /// Reads lines of `address size name`. Where a JIT used memory again, the last line holds.
    pub fn of_jit_map(text: &[u8]) -> Self {
        let mut ranges = Ranges::default();
        for line in lines(text) {
            if let Some((start, rest)) = split_number(line)
                && let Some((size, name)) = split_number(rest)
            {
                ranges.insert(start..start.saturating_add(size), name.trim_ascii());
            }
        }
        let mut map = Self::default();
        for (range, name) in ranges.iter() {
            map.add(range.start, range.end - range.start, name, Binding::Global);
        }
        map.finish();
        map
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut next = 0;
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut next, end + 1)..end])
}

/// The hexadecimal number that a text starts with, and what follows its space.
fn split_number(text: &[u8]) -> Option<(u64, &[u8])> {
    const MAX_DIGITS: usize = 16;
    let text = text.strip_prefix(b"0x").unwrap_or(text);
    let mut number = 0;
    // The kernel lists over 100,000 symbols, and `from_str_radix` was most of the time they took.
    for (digits, &byte) in text.iter().enumerate().take(MAX_DIGITS + 1) {
        if byte == b' ' && digits > 0 {
            return Some((number, &text[digits + 1..]));
        }
        number = number << 4 | u64::from(char::from(byte).to_digit(16)?);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kallsyms_has_modules_and_may_be_hidden() {
        let map =
            SymbolMap::of_kallsyms(b"10 T _text\n10 t start\n18 r table\n20 t mount\t[xfs]\n");
        assert_eq!([0x19, 0x21].map(|at| map.at_address(at).unwrap()), ["start", "mount"]);
        assert_eq!(map.address_of("_text"), Some(0x10));
        assert!(SymbolMap::of_kallsyms(b"0000000000000000 T _text\n").is_empty());
    }

    #[test]
    fn a_jits_last_word_holds() {
        let map = SymbolMap::of_jit_map(b"10 10 old code\n0x14 0x4 JS:*f a.js:1:2\n30 1");
        let names = [0x13, 0x14, 0x18, 0x30].map(|at| map.at_address(at).unwrap_or("-".into()));
        assert_eq!(names, ["old code", "JS:*f a.js:1:2", "old code", "-"]);
    }
}
