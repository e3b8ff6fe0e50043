//! The colours of frames, in every flame graph and treemap.
//!
//! A function's colour depends on nothing but its names: the hue on its module, and the shade on
//! itself. Changes are orange and blue, which stay apart in every common colour blindness.

use pconv_model::{Identity, NO_STACK, UNTRACED};

use crate::Color;
use crate::modules::{BUILT_IN, module};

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

/// The fill of a function's frames.
pub fn of_function(identity: Identity<'_>) -> Color {
    let [first, second] = scatter(identity.name);
    match module(identity) {
        _ if matches!(identity.name, UNTRACED | NO_STACK) => NEUTRAL,
        Some(module) => shade_of(module, first, second),
        // With no module to tell, the traditional reds to yellows.
        None => Color::hsl(0.02 + first * 0.115, 0.9, 0.64 + second * 0.1),
    }
}

/// The middle shade of a module's functions.
pub fn of_module(module: &str) -> Color {
    shade_of(module, 0.5, 0.5)
}

fn shade_of(module: &str, tint: f64, lightness: f64) -> Color {
    match module {
        // They are everywhere, and should not pass for one of the user's modules.
        BUILT_IN => Color::hsl(0.58, 0.2, 0.72 + lightness * 0.1),
        _ => shade(scatter(module)[0] + (tint - 0.5) * 0.025, lightness),
    }
}

fn shade(hue: f64, lightness: f64) -> Color {
    // The eye tells few greens apart, so they get less of the circle.
    const STOPS: [f64; 9] = [0.0, 24.0, 44.0, 80.0, 160.0, 198.0, 228.0, 290.0, 360.0];
    let position = hue.rem_euclid(1.0) * 8.0;
    let stop = (position as usize).min(7);
    let degrees = STOPS[stop] + (STOPS[stop + 1] - STOPS[stop]) * (position - stop as f64);
    // Greens glare, and blues are dark behind black text.
    let (saturation, darkest) = match degrees {
        ..62.0 => (0.85, 0.71),
        ..185.0 => (0.48, 0.63),
        _ => (0.7, 0.74),
    };
    Color::hsl(degrees / 360.0, saturation, darkest + lightness * 0.1)
}

/// Two numbers from 0 to 1 that look unrelated for different texts. The hash is FNV-1a with a final
/// mix, written out because the colours must not change with a library's version.
fn scatter(text: &str) -> [f64; 2] {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let mixed = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [48, 32].map(|shift| f64::from((mixed >> shift) as u16) / 65_536.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_text_reads_on_every_shade() {
        for hue in (0..100).map(|step| f64::from(step) / 100.0) {
            assert!(shade(hue, 0.0).contrast(Color::BLACK) >= 7.0, "hue {hue}");
        }
    }
}
