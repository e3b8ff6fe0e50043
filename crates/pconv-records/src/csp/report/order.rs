//! The order of the node types.

use crate::csp::{Node, Timings};

/// What to sort node types by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SortKey {
    /// The time in all executions.
    #[default]
    TotalTime,
    /// The number of executions.
    Executions,
    /// The longest execution.
    MaxTime,
    /// The name.
    Name,
    /// The mean execution.
    Mean,
    /// The median.
    P50,
    /// The 90th percentile.
    P90,
    /// The 99th percentile.
    P99,
}

impl SortKey {
    /// What sorts from large to small, if the input has it. Ties go by name.
    fn of(self, Node { time, .. }: &Node) -> Option<f64> {
        Some(match self {
            Self::TotalTime => time.total,
            Self::Executions => time.count as f64,
            Self::MaxTime => time.max,
            Self::Name => 0.0,
            Self::Mean => time.mean(),
            Self::P50 => time.percentiles?[0],
            Self::P90 => time.percentiles?[1],
            Self::P99 => time.percentiles?[2],
        })
    }
}

/// The timings with their nodes in order, or `None` if the input lacks the key.
pub(crate) fn sorted(mut timings: Timings, sort: SortKey) -> Option<Timings> {
    if timings.nodes.iter().any(|node| sort.of(node).is_none()) {
        return None;
    }
    let key = |node: &Node| sort.of(node).unwrap_or_default();
    timings.nodes.sort_by(|a, b| key(b).total_cmp(&key(a)).then_with(|| a.name.cmp(&b.name)));
    Some(timings)
}
