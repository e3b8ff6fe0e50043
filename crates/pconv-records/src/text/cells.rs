//! Rows of separated values as a spreadsheet saves them.
//!
//! The profilers never quote, so their rows are not CSV: a quote in them is an ordinary character,
//! and a CSV reader would let it swallow the lines that follow. Each row is therefore read alone,
//! and as CSV only if all of it is well-formed.

use std::borrow::Cow;

pub(crate) const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// The cells of `row`, unquoted if the row is well-formed CSV and as written if not.
pub(crate) fn split(row: &str, separator: char) -> Vec<Cow<'_, str>> {
    unquoted(row, separator).unwrap_or_else(|| row.split(separator).map(Cow::from).collect())
}

fn unquoted(mut rest: &str, separator: char) -> Option<Vec<Cow<'_, str>>> {
    let mut cells = Vec::new();
    loop {
        let (cell, after) = match rest.strip_prefix('"') {
            Some(quoted) => {
                let end = closing_quote(quoted)?;
                (quoted[..end].replace("\"\"", "\"").into(), &quoted[end + 1..])
            }
            None => {
                let (cell, after) =
                    rest.split_at(rest.find([separator, '"']).unwrap_or(rest.len()));
                (cell.into(), after)
            }
        };
        cells.push(cell);
        if after.is_empty() {
            return Some(cells);
        }
        rest = after.strip_prefix(separator)?;
    }
}

fn closing_quote(quoted: &str) -> Option<usize> {
    let mut quotes = quoted.match_indices('"').map(|(at, _)| at).peekable();
    loop {
        let at = quotes.next()?;
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
}

/// Whether `row` has nothing but separators, quotes and spaces.
pub(crate) fn is_blank(row: &str) -> bool {
    row.chars().all(|c| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c))
}

/// Whether `row` is a comment, and not a row whose first cell a spreadsheet has spoilt.
#[inline]
pub(crate) fn is_comment(row: &str) -> bool {
    row.starts_with('#') && !row.split(SEPARATORS).next().is_some_and(is_error_value)
}

/// Whether `cell` is what a spreadsheet shows in place of a value: `#VALUE!`, `#NAME?` and their
/// kin in any language, `#N/A`, or the `###` of a narrow column.
#[inline]
pub(crate) fn is_error_value(cell: &str) -> bool {
    cell.trim_ascii().strip_prefix('#').is_some_and(|word| {
        let is_capitals = !word.contains(|c: char| c.is_lowercase() || c.is_whitespace());
        let is_overflow = word.len() >= 2 && word.bytes().all(|byte| byte == b'#');
        is_overflow || word == "NV" || is_capitals && word.contains(['!', '?', '/'])
    })
}

/// A finite number that is not negative, with a decimal point or a decimal comma.
#[inline]
pub(crate) fn amount(cell: &str) -> Option<f64> {
    let value: f64 = cell.parse().or_else(|_| cell.trim().replacen(',', ".", 1).parse()).ok()?;
    (value.is_finite() && value >= 0.0).then_some(value.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_count_only_in_well_formed_rows() {
        assert_eq!(split(r#""a, ""b""";;"0,5""#, ';'), [r#"a, "b""#, "", "0,5"]);
        assert_eq!(split(r#"a, "b" c,1"#, ','), ["a", r#" "b" c"#, "1"]);
        assert_eq!(split(r#""open,1"#, ','), [r#""open"#, "1"]);
        assert_eq!(split("a,", ','), ["a", ""]);
    }

    #[test]
    fn error_values_are_no_comments() {
        let spoilt = ["#VALUE!,a", "#N/A", "#NAME?;1", "####\tb", "#DIV/0!", "#WERT!"];
        assert_eq!(spoilt.map(is_comment), [false; 6]);
        assert_eq!(["#", "# WHY?", "#time,event", "### Run 2", "#a/b"].map(is_comment), [true; 5]);
    }

    #[test]
    fn amounts_are_finite_and_not_negative() {
        assert_eq!(["2,5E-01", " 0.25 "].map(amount), [Some(0.25); 2]);
        assert_eq!(["1.234,5", "NaN", "inf", "-1", ""].map(amount), [None; 5]);
    }
}
