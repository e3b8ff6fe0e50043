//! The embedded font, DejaVu Sans, and the room that text takes in it.
//!
//! DejaVu Sans is wider than the fonts that viewers put in its place, so text that fits by these
//! measures also fits where the font is not installed.

use std::borrow::Cow;
use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::metrics::GlyphMetrics;
use skrifa::prelude::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use unicode_width::UnicodeWidthChar;

use crate::xml;

/// The value of `font-family` in every picture. It is safe in a double-quoted attribute and in CSS.
pub const FAMILY: &str = "'DejaVu Sans',Verdana,Arial,sans-serif";

/// How far the baseline lies below the middle of a line of text, as a share of the font size.
pub const BASELINE_BELOW_MIDDLE: f64 = 0.35;

const ELLIPSIS: char = '…';

/// The width of one terminal column in a font that stands in for a missing glyph, as a share of
/// the font size. It is also the width of the box that a PNG shows for such a glyph.
const FALLBACK_COLUMN_WIDTH: f64 = 0.6;

/// A face of the embedded font.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Font {
    /// The normal weight.
    Regular,
    /// `font-weight="bold"`.
    Bold,
}

impl Font {
    /// The width of `text` at the font size `size`, as [`xml::Escaped`] writes it.
    pub fn width(self, text: &str, size: f64) -> f64 {
        let metrics = self.metrics();
        text.chars().map(|c| metrics.advance(c)).sum::<f64>() * size
    }

    /// `text` if it fits in `max_width`, else as much of its start as fits before an ellipsis.
    /// The result is empty where not even one character fits.
    pub fn truncate(self, text: &str, size: f64, max_width: f64) -> Cow<'_, str> {
        let metrics = self.metrics();
        let room = max_width / size;
        let room_before_ellipsis = room - metrics.advance(ELLIPSIS);
        let mut used = 0.0;
        let mut kept = 0;
        for (offset, c) in text.char_indices() {
            used += metrics.advance(c);
            if used <= room_before_ellipsis {
                kept = offset + c.len_utf8();
            } else if used > room && kept == 0 {
                return Cow::Borrowed("");
            } else if used > room {
                return Cow::Owned(format!("{}{ELLIPSIS}", &text[..kept]));
            }
        }
        Cow::Borrowed(text)
    }

    /// The TrueType file. Each place that this were inlined in would get its own copy of the fonts.
    #[inline(never)]
    pub(crate) fn data(self) -> &'static [u8] {
        match self {
            Self::Regular => dejavu::sans::regular(),
            Self::Bold => dejavu::sans::bold(),
        }
    }

    fn metrics(self) -> &'static Metrics {
        static REGULAR: LazyLock<Metrics> = LazyLock::new(|| Metrics::new(Font::Regular));
        static BOLD: LazyLock<Metrics> = LazyLock::new(|| Metrics::new(Font::Bold));
        match self {
            Self::Regular => &REGULAR,
            Self::Bold => &BOLD,
        }
    }
}

/// Glyph advances, as shares of the font size.
struct Metrics {
    glyphs: Charmap<'static>,
    advances: GlyphMetrics<'static>,
    units_per_em: f64,
    ascii: [f64; 128],
}

impl Metrics {
    fn new(font: Font) -> Self {
        let font = FontRef::new(font.data()).expect("the embedded font is valid");
        let (size, location) = (Size::unscaled(), LocationRef::default());
        let mut metrics = Self {
            glyphs: font.charmap(),
            advances: font.glyph_metrics(size, location),
            units_per_em: font.metrics(size, location).units_per_em.into(),
            ascii: [0.0; 128],
        };
        metrics.ascii = std::array::from_fn(|code| metrics.look_up(char::from(code as u8)));
        metrics
    }

    fn advance(&self, c: char) -> f64 {
        self.ascii.get(c as usize).copied().unwrap_or_else(|| self.look_up(c))
    }

    fn look_up(&self, c: char) -> f64 {
        let shown = if c.is_ascii_whitespace() { ' ' } else { c };
        let shown = if xml::is_replaced(c) { char::REPLACEMENT_CHARACTER } else { shown };
        match self.glyphs.map(shown).and_then(|glyph| self.advances.advance_width(glyph)) {
            Some(advance) => f64::from(advance) / self.units_per_em,
            None => shown.width().unwrap_or(1) as f64 * FALLBACK_COLUMN_WIDTH,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_is_the_sum_of_advances() {
        // A digit is 1303 units wide in the regular face and 1425 in the bold, of 2048 to the em.
        assert_eq!(Font::Regular.width("123", 2048.0), 3.0 * 1303.0);
        assert_eq!(Font::Bold.width("123", 2048.0), 3.0 * 1425.0);
    }

    #[test]
    fn missing_wide_glyphs_get_at_least_an_em() {
        assert!(Font::Regular.width("関数", 10.0) >= 20.0);
    }

    #[test]
    fn truncated_text_fits() {
        let text = "größte_関数_of_all";
        let whole = Font::Regular.width(text, 10.0);
        for max_width in (0..200).map(f64::from) {
            let cut = Font::Regular.truncate(text, 10.0, max_width);
            assert!(Font::Regular.width(&cut, 10.0) <= max_width);
            assert_eq!(cut == text, whole <= max_width);
            assert!(text.starts_with(cut.trim_end_matches(ELLIPSIS)));
        }
        // Three digits take 19.1 and the ellipsis 10.
        assert_eq!(Font::Regular.truncate("1234567890", 10.0, 30.0), "123…");
    }
}
