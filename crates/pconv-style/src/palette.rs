//! The colours of frames and boxes, in every picture.
//!
//! A function's hue is its package's. Changes are orange and blue, which stay apart in every common
//! colour blindness.

use crate::Color;
pub use crate::package_colors::PackageColors;

/// For frames that are no function.
pub const NEUTRAL: Color = Color(0xd9, 0xdb, 0xde);
/// The colour of the largest growth.
pub const WORSE: Color = Color(0xd5, 0x5e, 0x00);
/// The colour of the largest saving.
pub const BETTER: Color = Color(0x00, 0x72, 0xb2);
/// The colour of no change.
pub const UNCHANGED: Color = Color(0xec, 0xec, 0xec);

/// The colour of a change, given from -1 for the largest saving to 1 for the largest growth.
///
/// The scale is a square root, so that small changes show beside one large one.
pub fn of_change(amount: f64) -> Color {
    let amount = if amount.is_nan() { 0.0 } else { amount.clamp(-1.0, 1.0) };
    UNCHANGED.mixed(if amount > 0.0 { WORSE } else { BETTER }, amount.abs().sqrt())
}
