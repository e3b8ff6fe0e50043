//! The colours of charts.

use std::fmt;

/// A colour in a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(u32);

/// Neighbours differ in lightness as well as hue. Red is left for [`Colour::ALERT`].
const SERIES: [u32; 12] = [
    0x3b75af, 0xf2a541, 0x3f9b6d, 0xa98bd3, 0x7cc7e8, 0x8f5b3a, 0xe58fb8, 0x1f6f78, 0xc9cf52,
    0x5b4a9e, 0x9bd8b0, 0xb8860b,
];

impl Colour {
    /// How many series can be told apart by colour.
    pub const DISTINCT: usize = SERIES.len();
    /// Nearly black, for text and totals.
    pub const INK: Self = Self(0x222222);
    /// Grey, for "all others".
    pub const MUTED: Self = Self(0xb9bec4);
    /// Red, for peaks, limits and failures.
    pub const ALERT: Self = Self(0xd0312d);
    /// Dark blue, for means and medians.
    pub const CALM: Self = Self(0x14338f);

    pub(super) const GRID: Self = Self(0xe6e8eb);
    pub(super) const FAINT_INK: Self = Self(0x5c6269);

    /// The colour of the series at `index`. Colours repeat after [`Self::DISTINCT`].
    pub fn series(index: usize) -> Self {
        Self(SERIES[index % SERIES.len()])
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
