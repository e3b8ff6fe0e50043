//! The cost of a source line.

use pconv_model::{Event, LineCost};

/// A line of a function, and what it cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    file: Option<String>,
    number: Option<u32>,
    self_cost: f64,
    total: f64,
    is_exact: bool,
    calls: Option<u64>,
}

impl Line {
    pub(super) fn new(cost: &LineCost<'_>, event: &Event, has_totals: bool) -> Self {
        Self {
            file: cost.file.map(str::to_owned),
            number: cost.line,
            self_cost: event.value(cost.self_cost.cost),
            total: event.value(cost.total.cost),
            is_exact: cost.total.exact && (has_totals || cost.line.is_none()),
            calls: cost.calls,
        }
    }

    /// The line's file, which differs from the function's where code was inlined.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line's number. `None` holds the cost that the profiler put on no line.
    pub fn number(&self) -> Option<u32> {
        self.number
    }

    /// The cost in the line itself.
    pub fn self_cost(&self) -> f64 {
        self.self_cost
    }

    /// The cost in the line and in what it calls. V8 gives calls no line, so there this is only
    /// the self cost, and [not exact](Self::is_exact) if the function makes calls.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// Whether the input determines the total. If not, it is an estimate.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// How many calls the line made, if it made any and they were counted.
    pub fn calls(&self) -> Option<u64> {
        self.calls
    }
}
