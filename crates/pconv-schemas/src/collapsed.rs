//! pconv's first line in collapsed stacks, and its stand-ins for characters that would break a frame.

use std::borrow::Cow;
use std::fmt;

use pconv_model::{Event, Unit};

const OPENING: &str = "# pconv ";
/// The Greek question mark, which looks like `;` and ends no frame.
const SEMICOLON: char = '\u{37e}';
/// Where Unicode's pictures of the control characters start. That of the space follows them.
const FIRST_PICTURE: char = '␀';
/// Stands for a space where one would be misread.
pub const SPACE: char = '␠';
/// They stand for the parentheses of a path in which those do not pair up.
const OPENING_PARENTHESIS: char = '⦅';
const CLOSING_PARENTHESIS: char = '⦆';
/// Python's `profile` module gives builtins an empty file, which differs from none.
const EMPTY_PATH: &str = "\"\"";

/// The line `# pconv event=time unit=nanoseconds paths=estimated 0`.
///
/// It is a comment to pconv and inferno, and a stack with no weight to tools that know no comments.
#[derive(Clone, Debug)]
pub struct Heading {
    /// What the weights measure.
    pub event: Event,
    /// The stacks were estimated from a call graph.
    pub estimated_paths: bool,
}

impl Heading {
    /// `None` for any other line.
    pub fn read(line: &[u8]) -> Option<Self> {
        let words = str::from_utf8(line.strip_prefix(OPENING.as_bytes())?).ok()?;
        let words = words.split_ascii_whitespace();
        let value = |key| words.clone().find_map(|word| word.strip_prefix(key)).map(unescape);
        Some(Self {
            event: Event::new(value("event=")?, Unit::named(&value("unit=")?)),
            estimated_paths: value("paths=").is_some_and(|paths| paths == "estimated"),
        })
    }
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |text: &str| escape(text).replace(' ', &SPACE.to_string());
        let (name, unit) = (word(&self.event.name), word(&self.event.unit.to_string()));
        let paths = if self.estimated_paths { "estimated" } else { "recorded" };
        write!(f, "{OPENING}event={name} unit={unit} paths={paths} 0")
    }
}

/// A text with stand-ins for `;` and the control characters.
pub fn escape(text: &str) -> String {
    let stand_in = |c| match c {
        ';' => SEMICOLON,
        '\0'..' ' => char::from_u32(u32::from(FIRST_PICTURE) + u32::from(c)).unwrap_or(c),
        _ => c,
    };
    text.chars().map(stand_in).collect()
}

/// Undoes every stand-in.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let original = |c| match c {
        SEMICOLON => ';',
        OPENING_PARENTHESIS => '(',
        CLOSING_PARENTHESIS => ')',
        FIRST_PICTURE..=SPACE => char::from((u32::from(c) - u32::from(FIRST_PICTURE)) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(original).collect() }
}

/// A path that can stand between the parentheses after a name.
pub fn escape_path(path: &str) -> String {
    if path.is_empty() {
        return EMPTY_PATH.to_owned();
    }
    let depth = path.bytes().try_fold(0_usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let mut text = escape(path);
    // `(in libc.so)` names an object.
    if let Some(rest) = text.strip_prefix("in ") {
        text = format!("in{SPACE}{rest}");
    }
    if depth == Some(0) {
        return text;
    }
    let text = text.replace('(', &OPENING_PARENTHESIS.to_string());
    text.replace(')', &CLOSING_PARENTHESIS.to_string())
}

/// Undoes [`escape_path`].
pub fn unescape_path(text: &str) -> Cow<'_, str> {
    unescape(if text == EMPTY_PATH { "" } else { text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_are_those_of_stored_files() {
        for (path, text) in
            [("", "\"\""), ("a;b\n", "a\u{37e}b␊"), ("in x", "in␠x"), (")(", "⦆⦅"), ("(a)", "(a)")]
        {
            assert_eq!(escape_path(path), text);
            assert_eq!(unescape_path(text), path);
        }
    }
}
