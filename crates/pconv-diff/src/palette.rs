//! The colours of change: orange and blue, which stay apart in every common colour blindness.

use pconv_style::Color;

use crate::Comparison;

/// No change smaller than this share of the base total gets the strongest colour, so that a
/// comparison with nothing but noise looks pale.
const LEAST_SCALE: f64 = 0.1;

/// The colour of the largest growth.
pub const WORSE: Color = Color(0xd5, 0x5e, 0x00);
/// The colour of the largest saving.
pub const BETTER: Color = Color(0x00, 0x72, 0xb2);
/// The colour of no change.
pub const UNCHANGED: Color = Color(0xec, 0xec, 0xec);

/// The colour of a change, given from -1 for the largest saving to 1 for the largest growth.
///
/// The scale is a square root, so that small changes show beside one large one.
pub fn change_color(amount: f64) -> Color {
    let amount = if amount.is_nan() { 0.0 } else { amount.clamp(-1.0, 1.0) };
    UNCHANGED.mixed(if amount > 0.0 { WORSE } else { BETTER }, amount.abs().sqrt())
}

impl Comparison<'_> {
    /// The change of self cost that gets the strongest colour.
    pub fn color_scale(&self) -> f64 {
        let largest = self.changes().first().map_or(0, |change| change.self_cost().delta());
        (largest as f64).abs().max(LEAST_SCALE * self.whole).max(1.0)
    }
}
