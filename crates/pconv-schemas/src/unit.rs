//! A unit in formats whose costs are whole numbers. With three decimals it is `samples / 10^3`.

use pconv_model::{Event, Unit};

const DECIMALS_MARK: &str = " / 10^";

/// The text for costs that count 10^-`decimals` of `unit`.
pub fn write(unit: &Unit, decimals: u8) -> String {
    if decimals == 0 { unit.to_string() } else { format!("{unit}{DECIMALS_MARK}{decimals}") }
}

/// The name of the unit and the decimals in such a text.
pub fn read(text: &str) -> (&str, u8) {
    let (unit, decimals) = text.rsplit_once(DECIMALS_MARK).unwrap_or((text, "0"));
    (unit, decimals.parse().unwrap_or(0).min(Event::MAX_DECIMALS))
}
