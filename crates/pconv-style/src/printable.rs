//! Text from users' files, made safe to show.

use std::borrow::Cow;

/// Spells out the characters that a terminal would obey instead of showing: line breaks, the
/// escape character and other controls, and the marks that reverse the direction of text.
///
/// ```
/// assert_eq!(pconv_style::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    // With no early exit, this check of the usual case is vectorised.
    let is_plain = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Whether [`printable`] spells a character out.
pub fn is_unprintable(character: char) -> bool {
    let breaks_line = matches!(character, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || breaks_line || sets_direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_controls_and_keeps_the_rest() {
        assert_eq!(printable("\t\r\u{7f}\u{9b}\u{202e}"), r"\t\r\u{7f}\u{9b}\u{202e}");
        assert_eq!(printable(r#"C:\src\"größe" 関数"#), r#"C:\src\"größe" 関数"#);
    }
}
