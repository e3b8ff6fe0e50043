//! Colours, and the contrast between them.

use std::fmt;
use std::sync::LazyLock;

/// An sRGB colour. It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub u8, pub u8, pub u8);

/// The contrast that WCAG 2 asks of ordinary text.
const READABLE: f64 = 4.5;

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

impl Color {
    /// Black.
    pub const BLACK: Self = Self(0, 0, 0);
    /// White.
    pub const WHITE: Self = Self(255, 255, 255);

    /// A colour from hue, saturation and lightness, each from 0 to 1.
    pub(crate) fn hsl(hue: f64, saturation: f64, lightness: f64) -> Self {
        Self::from_channels(hsl_channels(hue, saturation, lightness))
    }

    /// A colour from red, green and blue, each from 0 to 1.
    pub(crate) fn from_channels(channels: [f64; 3]) -> Self {
        let [red, green, blue] = channels.map(|channel| (channel * 255.0).round() as u8);
        Self(red, green, blue)
    }

    fn channels(self) -> [f64; 3] {
        [self.0, self.1, self.2].map(|channel| f64::from(channel) / 255.0)
    }

    /// The colour that lies `amount` of the way to `other`.
    pub fn mixed(self, other: Self, amount: f64) -> Self {
        let (from, to) = (self.channels(), other.channels());
        Self::from_channels([0, 1, 2].map(|n| from[n] + (to[n] - from[n]) * amount))
    }

    /// The WCAG 2 contrast ratio, from 1 to 21.
    pub fn contrast(self, other: Self) -> f64 {
        let (a, b) = (self.luminance() + 0.05, other.luminance() + 0.05);
        a.max(b) / a.min(b)
    }

    fn luminance(self) -> f64 {
        /// By a channel's value, its light. Every box and arrow asks for several, and `powf` is slow.
        static LINEAR: LazyLock<[f64; 256]> = LazyLock::new(|| {
            std::array::from_fn(|value| {
                let c = value as f64 / 255.0;
                if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
            })
        });
        let [red, green, blue] = [self.0, self.1, self.2].map(|value| LINEAR[usize::from(value)]);
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// White or black, whichever reads well on this colour. One of them always does.
    pub fn text_on(self) -> Self {
        if self.contrast(Self::WHITE) >= READABLE { Self::WHITE } else { Self::BLACK }
    }

    /// This colour, darkened until it reads well as text on white.
    pub fn readable_on_white(self) -> Self {
        let mut shades = (0..20).map(|step| self.mixed(Self::BLACK, f64::from(step) / 20.0));
        shades.find(|shade| shade.contrast(Self::WHITE) >= READABLE).unwrap_or(Self::BLACK)
    }
}

pub(crate) fn hsl_channels(hue: f64, saturation: f64, lightness: f64) -> [f64; 3] {
    let reach = saturation * lightness.min(1.0 - lightness);
    [0.0, 8.0, 4.0].map(|offset: f64| {
        let turn = (offset + hue * 12.0).rem_euclid(12.0);
        lightness - reach * (turn - 3.0).min(9.0 - turn).clamp(-1.0, 1.0)
    })
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = *b"#rrggbb";
        for (index, channel) in [self.0, self.1, self.2].into_iter().enumerate() {
            text[2 * index + 1] = HEX_DIGITS[usize::from(channel / 16)];
            text[2 * index + 2] = HEX_DIGITS[usize::from(channel % 16)];
        }
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}
