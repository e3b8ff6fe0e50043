//! The values by which pconv knows its own files in the Firefox Profiler's format.

/// The names and colours of the categories. A frame's category is its function's origin, and the
/// profiler wants one that is grey.
pub const CATEGORIES: [(&str, &str); 3] =
    [("Runtime", "grey"), ("Own code", "orange"), ("Libraries", "blue")];

/// The milliseconds between single samples that were recorded without their times.
pub const MADE_UP_INTERVAL: f64 = 0.001;
