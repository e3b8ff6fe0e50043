//! Walks JSON token by token, where serde cannot be used: in a piece of a stream, which may end
//! anywhere, and in a tree that is deeper than the call stack may grow.

use std::borrow::Cow;

/// Why a [`Scanner`] cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The text ends inside a value.
    End,
    /// The byte at the scanner's offset does not belong there.
    Unexpected,
}

pub(crate) struct Scanner<'a> {
    bytes: &'a [u8],
    offset: usize,
    /// An object or array has just been opened, so no comma comes next.
    is_first: bool,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, offset, is_first: false }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    /// Goes to the next byte that is not white space.
    #[inline]
    pub(crate) fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match self.bytes.get(self.offset) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.offset += 1,
                Some(&byte) => return Ok(byte),
                None => return Err(Stop::End),
            }
        }
    }

    #[inline]
    pub(crate) fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.peek()? != byte {
            return Err(Stop::Unexpected);
        }
        self.offset += 1;
        Ok(())
    }

    /// Enters an object or an array.
    #[inline]
    pub(crate) fn open(&mut self, bracket: u8) -> Result<(), Stop> {
        self.is_first = true;
        self.expect(bracket)
    }

    /// Whether the object or array has another member. If not, this leaves it through `bracket`.
    #[inline]
    pub(crate) fn has_more(&mut self, bracket: u8) -> Result<bool, Stop> {
        let is_first = std::mem::take(&mut self.is_first);
        if self.peek()? == bracket {
            self.offset += 1;
            return Ok(false);
        }
        if !is_first {
            self.expect(b',')?;
        }
        Ok(true)
    }

    /// The next key of the object, or `None` at its end.
    #[inline]
    pub(crate) fn key(&mut self) -> Result<Option<&'a [u8]>, Stop> {
        if !self.has_more(b'}')? {
            return Ok(None);
        }
        let key = self.string()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// The text of the next value, without quotes if it is a string. In an object or array, only the
    /// depth of the brackets is checked.
    #[inline]
    pub(crate) fn value(&mut self) -> Result<&'a [u8], Stop> {
        match self.peek()? {
            b'"' => self.string(),
            b'{' | b'[' => self.nested(),
            _ => self.word(),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<&'a [u8], Stop> {
        self.expect(b'"')?;
        let start = self.offset;
        loop {
            self.offset += quote_or_backslash(self.bytes.get(self.offset..).ok_or(Stop::End)?)?;
            if self.bytes[self.offset] == b'"' {
                self.offset += 1;
                return Ok(&self.bytes[start..self.offset - 1]);
            }
            self.offset += 2;
        }
    }

    /// A number, `true`, `false` or `null`.
    #[inline]
    fn word(&mut self) -> Result<&'a [u8], Stop> {
        let rest = &self.bytes[self.offset..];
        let ends_word = |&byte: &u8| byte <= b'"' || matches!(byte, b',' | b'}' | b']');
        match rest.iter().position(ends_word) {
            None => Err(Stop::End),
            Some(0) => Err(Stop::Unexpected),
            Some(length) => {
                self.offset += length;
                Ok(&rest[..length])
            }
        }
    }

    fn nested(&mut self) -> Result<&'a [u8], Stop> {
        let start = self.offset;
        let mut depth = 0_usize;
        loop {
            match self.peek()? {
                b'"' => {
                    self.string()?;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.offset += 1;
            if depth == 0 {
                return Ok(&self.bytes[start..self.offset]);
            }
        }
    }
}

/// Most strings are keys of a few bytes, for which a call of `memchr` costs more than it saves.
#[inline]
fn quote_or_backslash(bytes: &[u8]) -> Result<usize, Stop> {
    const SHORT: usize = 8;
    let near = bytes.iter().take(SHORT).position(|byte| matches!(byte, b'"' | b'\\'));
    near.or_else(|| memchr::memchr2(b'"', b'\\', bytes)).ok_or(Stop::End)
}

/// What a string from [`Scanner::value`] says. One with an escape that is no character stays as it is.
pub(crate) fn unescaped(string: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(string);
    if !text.contains('\\') {
        return text;
    }
    serde_json::from_str(&format!("\"{text}\"")).map_or(text, Cow::Owned)
}

/// The number that a value from [`Scanner::value`] holds.
pub(crate) fn number(value: &[u8]) -> Option<f64> {
    str::from_utf8(value).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The value of a key in the text of an object.
pub(crate) fn field<'a>(object: &'a [u8], wanted: &str) -> Option<&'a [u8]> {
    let mut scanner = Scanner::new(object, 0);
    scanner.open(b'{').ok()?;
    loop {
        let key = scanner.key().ok()??;
        let value = scanner.value().ok()?;
        if key == wanted.as_bytes() {
            return Some(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OBJECT: &[u8] = br#"{"a": "x\"}\\", "b" : [1, {"c": "]"}], "d":-1.5e3}"#;

    fn members(text: &[u8]) -> Result<usize, Stop> {
        let mut scanner = Scanner::new(text, 0);
        let mut count = 0;
        scanner.open(b'{')?;
        while scanner.key()?.is_some() {
            scanner.value()?;
            count += 1;
        }
        Ok(count)
    }

    #[test]
    fn brackets_and_quotes_in_strings_are_text() {
        assert_eq!(unescaped(field(OBJECT, "a").unwrap()), "x\"}\\");
        assert_eq!(field(OBJECT, "c"), None);
        assert_eq!(field(OBJECT, "d").and_then(number), Some(-1500.0));
    }

    #[test]
    fn a_cut_differs_from_damage() {
        assert_eq!(members(OBJECT), Ok(3));
        for length in 0..OBJECT.len() {
            assert_eq!(members(&OBJECT[..length]), Err(Stop::End), "{length}");
        }
        for text in [r#"{"a":1 "b":2}"#, r#"{"a":,}"#, "{a:1}", r#"{,"a":1}"#] {
            assert_eq!(members(text.as_bytes()), Err(Stop::Unexpected), "{text}");
        }
    }
}
