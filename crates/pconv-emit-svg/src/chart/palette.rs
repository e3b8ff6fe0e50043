//! The colours of charts.

use pconv_style::Color;

/// Neighbours differ in lightness as well as hue. Red is left for [`ALERT`].
const SERIES: [u32; 12] = [
    0x3b75af, 0xf2a541, 0x3f9b6d, 0xa98bd3, 0x7cc7e8, 0x8f5b3a, 0xe58fb8, 0x1f6f78, 0xc9cf52,
    0x5b4a9e, 0x9bd8b0, 0xb8860b,
];

/// How many series can be told apart by colour.
pub const DISTINCT: usize = SERIES.len();
/// Nearly black, for text and totals.
pub const INK: Color = Color(0x22, 0x22, 0x22);
/// Grey, for "all others".
pub const MUTED: Color = Color(0xb9, 0xbe, 0xc4);
/// Red, for peaks, limits and failures.
pub const ALERT: Color = Color(0xd0, 0x31, 0x2d);
/// Dark blue, for means and medians.
pub const CALM: Color = Color(0x14, 0x33, 0x8f);

pub(super) const GRID: Color = Color(0xe6, 0xe8, 0xeb);
pub(super) const FAINT_INK: Color = Color(0x5c, 0x62, 0x69);

/// The colour of the series at `index`. Colours repeat after [`DISTINCT`].
pub fn series(index: usize) -> Color {
    let [_, red, green, blue] = SERIES[index % SERIES.len()].to_be_bytes();
    Color(red, green, blue)
}
