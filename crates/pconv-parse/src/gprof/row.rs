//! One line of a report's call graph.
//!
//! ```text
//!                 0.09    0.04      60/60          main [1]            a caller
//! [2]     52.0    0.09    0.04      60+120     down [2]                the entry's own row
//!                 0.04    0.00      60/180         leaf <cycle 1> [3]  a callee
//! ```
//!
//! Columns differ from system to system and overflow, so words count and positions do not.

use crate::native::is_decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row<'a> {
    pub(super) index: u32,
    /// Empty for a cycle as a whole.
    pub(super) name: &'a str,
    pub(super) is_own: bool,
    pub(super) is_in_cycle: bool,
    /// False for `(3)`: a function that the report leaves out.
    pub(super) has_entry: bool,
    /// Seconds in the function and in its callees. Calls inside a cycle have neither.
    pub(super) times: Option<[f64; 2]>,
    pub(super) calls: Option<u64>,
    /// The number after `+`.
    pub(super) recursive_calls: u64,
}

impl<'a> Row<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (text, index) = line.trim().rsplit_once(char::is_whitespace)?;
        let between = |open, close| index.strip_prefix(open)?.strip_suffix(close)?.parse().ok();
        let (has_entry, index) = (index.starts_with('['), between('[', ']').or(between('(', ')'))?);

        let mut rest = text.trim_end();
        // Past 9,999 the leading index loses its `]`.
        let is_index = |word: &str| {
            let digits = word.strip_prefix('[').map(|word| word.trim_end_matches(']'));
            digits.filter(|digits| is_decimal(digits.as_bytes())).map(drop)
        };
        let is_own = take(&mut rest, is_index).is_some();
        if is_own {
            take(&mut rest, fraction)?;
        }
        let times = match take(&mut rest, fraction) {
            Some(own) => Some([own, take(&mut rest, fraction)?]),
            None if is_own => return None,
            None => None,
        };
        let (calls, recursive_calls) = take(&mut rest, counts).unzip();
        let cycle = rest.rfind("<cycle ").filter(|_| rest.ends_with('>'));
        let (name, is_in_cycle) = (rest[..cycle.unwrap_or(rest.len())].trim_end(), cycle.is_some());
        let recursive_calls = recursive_calls.unwrap_or(0);
        Some(Self { index, name, is_own, is_in_cycle, has_entry, times, calls, recursive_calls })
    }
}

/// Takes the first word if `read` accepts it, and more words follow.
fn take<T>(text: &mut &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let (word, rest) = text.split_once(char::is_whitespace)?;
    let value = read(word)?;
    *text = rest.trim_start();
    Some(value)
}

fn fraction(word: &str) -> Option<f64> {
    let (whole, _) = word.split_once(['.', ','])?;
    // VTune finds the callees' time by subtraction, which in a cycle can leave less than none.
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let value: f64 =
        word.replace(',', ".").parse().ok().filter(|_| is_decimal(digits.as_bytes()))?;
    Some(value.max(0.0))
}

/// `60`, `60/180` of all calls to the callee, or `60+120` with recursive ones.
fn counts(word: &str) -> Option<(u64, u64)> {
    let (calls, second) = word.split_once(['/', '+']).unwrap_or((word, "0"));
    let second: u64 = second.parse().ok()?;
    Some((calls.parse().ok()?, if word.contains('+') { second } else { 0 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_read_by_their_words() {
        let row =
            Row::parse("[10000  1.5  0,25  0.50  60+120  f(int [3]) <cycle 2> [10000]").unwrap();
        assert_eq!((row.index, row.name, row.is_own), (10_000, "f(int [3])", true));
        assert_eq!((row.times, row.calls, row.recursive_calls), (Some([0.25, 0.5]), Some(60), 120));
        let row = Row::parse("     3/6   mcount (41)").unwrap();
        assert_eq!(
            (row.name, row.has_entry, row.times, row.calls),
            ("mcount", false, None, Some(3))
        );
        assert_eq!(Row::parse("[3] 9.1 1.7 0.0 1+5 <cycle 1 as a whole> [3]").unwrap().name, "");
        assert_eq!(Row::parse("   [2] down    [3] leaf"), None);
    }
}
