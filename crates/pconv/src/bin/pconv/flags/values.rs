//! Reads the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Reads one of the names in a table, and gives the value beside it.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    table: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value_of = move |name: String| table.iter().find(|row| row.0 == name).map(|row| row.1);
    PossibleValuesParser::new(table.iter().map(|row| row.0))
        .try_map(move |name| value_of(name).ok_or("unknown value"))
}

/// Reads a finite number above zero.
pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

/// Reads a percentage, with or without its sign.
pub(crate) fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|n: &f64| n.is_finite() && *n >= 0.0).ok_or("expected a percentage of 0 or more")
}

/// The number of rows that `--restrict` asks for. A negative one means all.
pub(crate) fn row_limit(restrict: i64) -> usize {
    usize::try_from(restrict).unwrap_or(usize::MAX)
}

/// Checks a value by setting it on options of the library, so that clap can report a mistake.
pub(crate) fn accepted_by<T: Default + 'static>(
    set: fn(T, &str) -> pconv::Result<T>,
) -> impl Fn(&str) -> pconv::Result<String> + Clone + Send + Sync {
    move |text| set(T::default(), text).map(|_| text.to_owned())
}

/// Checks a glob.
pub(crate) fn glob(text: &str) -> pconv::Result<String> {
    accepted_by(pconv::ReadOptions::focus)(text)
}

/// Sets each value of a repeated flag on `options`.
pub(crate) fn with_each<T>(
    options: T,
    values: &[String],
    set: fn(T, &str) -> pconv::Result<T>,
) -> pconv::Result<T> {
    values.iter().try_fold(options, |options, value| set(options, value))
}
