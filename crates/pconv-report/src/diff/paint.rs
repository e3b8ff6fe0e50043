//! How change is marked in both kinds of call graph.

use pconv_model::Cost;
use pconv_style::palette;
use pconv_style::{Color, LegendEntry};

/// Changed calls are at least this far along the colour scale, since thin lines look pale.
const LEAST_EDGE_AMOUNT: f64 = 0.4;

/// The sign of a change, for those who cannot tell the colours apart.
pub(super) fn arrow(delta: Cost) -> char {
    if delta > 0 { '▲' } else { '▼' }
}

/// The colour of a call that changed, from -1 for the largest saving to 1 for the largest growth.
pub(super) fn edge_color(amount: f64) -> Color {
    palette::of_change(amount.abs().max(LEAST_EDGE_AMOUNT).copysign(amount))
}

pub(super) fn legend() -> Vec<LegendEntry> {
    let entry =
        |amount, text: &str| LegendEntry { color: palette::of_change(amount), text: text.into() };
    vec![entry(1.0, "▲ grew"), entry(-1.0, "▼ shrank"), entry(0.0, "unchanged")]
}
