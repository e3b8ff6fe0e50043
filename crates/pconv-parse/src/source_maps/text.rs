//! JavaScript text, addressed by line and column as V8 and source maps address it.

use std::borrow::Cow;

pub(super) struct Text<'a> {
    /// All ASCII. Another character is a `?` for each of its UTF-16 code units, so that columns are
    /// byte offsets even on a line of megabytes.
    ascii: Cow<'a, str>,
    line_starts: Vec<usize>,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut ascii = Cow::Borrowed(text);
        if !text.is_ascii() {
            let unit = |unit: u16| match unit {
                0..0x80 => char::from(unit as u8),
                // JavaScript also ends a line at Unicode's line and paragraph separators.
                0x2028 | 0x2029 => '\n',
                _ => '?',
            };
            ascii = text.encode_utf16().map(unit).collect();
        }
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', ascii.as_bytes()).map(|end| end + 1));
        Self { ascii, line_starts }
    }

    /// A line, counted from 0. It is empty past the end of the text.
    pub(super) fn line(&self, line: u32) -> &str {
        let Some(&start) = self.line_starts.get(line as usize) else { return "" };
        let end = self.line_starts.get(line as usize + 1).map_or(self.ascii.len(), |next| next - 1);
        &self.ascii[start..end]
    }

    /// The rest of a line, from a column on.
    pub(super) fn from(&self, line: u32, column: u32) -> &str {
        self.line(line).get(column as usize..).unwrap_or("")
    }

    /// Up to `most` characters of a line, which end before a column.
    pub(super) fn before(&self, line: u32, column: u32, most: usize) -> &str {
        let end = column as usize;
        self.line(line).get(end.saturating_sub(most)..end).unwrap_or("")
    }
}

pub(super) fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// The identifier or keyword that `code` starts with, which may be empty.
pub(super) fn identifier(code: &str) -> &str {
    &code[..code.find(|character| !is_in_identifier(character)).unwrap_or(code.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_code_units() {
        let text = Text::new("a\r\n'é😀';f()\u{2028}g()");
        assert_eq!(text.from(1, 6), "f()");
        assert_eq!(text.line(2), "g()");
        assert_eq!((text.from(1, 99), text.line(3)), ("", ""));
    }
}
