//! Text and numbers as they are written into SVG.

use std::fmt::{self, Display, Write};

/// Displays text so that it stays text in an element or a quoted attribute.
///
/// Control characters, other than tabs and line ends, and the code points that XML forbids become
/// U+FFFD.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(out)
    }
}

impl Escaped<'_> {
    /// The same as `write!`, without its cost.
    pub(crate) fn write_to(self, out: &mut impl Write) -> fmt::Result {
        let is_plain = |byte: u8| matches!(byte, b' ' | b'%' | b'('..=b';' | b'?'..=b'~');
        // With no early exit, this looks at many bytes at once.
        if self.0.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            return out.write_str(self.0);
        }
        let mut written = 0;
        for (offset, c) in self.0.char_indices() {
            let substitute = match c {
                '&' => "&amp;",
                '<' => "&lt;",
                '>' => "&gt;",
                '"' => "&quot;",
                '\'' => "&#39;",
                // Parsers turn these into spaces in attributes unless they are references.
                '\t' => "&#9;",
                '\n' => "&#10;",
                '\r' => "&#13;",
                _ if is_replaced(c) => "\u{fffd}",
                _ => continue,
            };
            out.write_str(&self.0[written..offset])?;
            out.write_str(substitute)?;
            written = offset + c.len_utf8();
        }
        out.write_str(&self.0[written..])
    }
}

/// Whether [`Escaped`] writes U+FFFD in place of `c`.
pub(crate) fn is_replaced(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Displays a coordinate with at most two decimals and no exponent. NaN is written as 0.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(out)
    }
}

impl Number {
    /// The same as `write!`, without its cost.
    pub(crate) fn write_to(self, out: &mut impl Write) -> fmt::Result {
        // `round` is a call into the C library, and a flame graph has some 200,000 numbers.
        let hundredths = (self.0 * 100.0 + 0.5_f64.copysign(self.0)) as i64;
        if hundredths < 0 {
            out.write_char('-')?;
        }
        let magnitude = hundredths.unsigned_abs();
        out.write_str(itoa::Buffer::new().format(magnitude / 100))?;
        let digit = |value: u64| char::from(b'0' + (value % 10) as u8);
        if !magnitude.is_multiple_of(100) {
            out.write_char('.')?;
            out.write_char(digit(magnitude / 10))?;
        }
        if !magnitude.is_multiple_of(10) {
            out.write_char(digit(magnitude))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_xml_parser_reads_the_text_back() {
        let text = Escaped("<a href=\"x\">&'é']]>\n\t\0\u{1b}\u{ffff}");
        let xml = format!("<t a=\"{text}\" b='{text}'>{text}</t>");
        let document = roxmltree::Document::parse(&xml).unwrap();
        let element = document.root_element();
        let expected = Some("<a href=\"x\">&'é']]>\n\t\u{fffd}\u{fffd}\u{fffd}");
        assert_eq!(element.text(), expected);
        assert_eq!(element.attribute("a"), expected);
        assert_eq!(element.attribute("b"), expected);
    }

    #[test]
    fn numbers_are_short() {
        let numbers = [0.0, -0.001, 12.0, 1.5, -0.05, 2.999, 1e9, f64::NAN];
        let written = numbers.map(|number| Number(number).to_string());
        assert_eq!(written, ["0", "0", "12", "1.5", "-0.05", "3", "1000000000", "0"]);
    }
}
