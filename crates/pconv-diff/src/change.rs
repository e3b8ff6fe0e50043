//! What a function, or a call, costs on each side.

use pconv_model::{Cost, Figure, Identity};

use crate::Sides;
use crate::stats::middle;

/// A function's figures on one side. With repeated runs, each is the median.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures {
    /// Cost in the function itself.
    pub self_cost: Cost,
    /// False if a filter left that an estimate.
    pub is_self_exact: bool,
    /// Cost while it is anywhere on the stack.
    pub total: Figure,
    /// Its calls, if the profiler counts them.
    pub calls: Option<u64>,
}

/// The figures of all calls from one function to another, on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallFigures {
    /// Cost while such a call is on the stack.
    pub total: Figure,
    /// How many calls, if the profiler counts them.
    pub calls: Option<u64>,
}

impl Figures {
    /// The self cost, marked if it is an estimate.
    pub fn self_figure(&self) -> Figure {
        Figure { cost: self.self_cost, exact: self.is_self_exact }
    }

    /// The medians over `runs` runs, given those that have the function. In the others it costs
    /// nothing. `None` if no run has it.
    pub(crate) fn median(sightings: &[Self], runs: usize) -> Option<Self> {
        let first = sightings.first()?;
        if runs == 1 {
            return Some(*first);
        }
        let self_cost = middle(sightings.iter().map(|it| it.self_cost), runs);
        let cost = middle(sightings.iter().map(|it| it.total.cost), runs);
        let exact = sightings.iter().all(|it| it.total.exact);
        let is_counted = sightings.iter().all(|it| it.calls.is_some());
        let calls = is_counted.then(|| middle(sightings.iter().filter_map(|it| it.calls), runs));
        let is_self_exact = sightings.iter().all(|it| it.is_self_exact);
        Some(Self { self_cost, is_self_exact, total: Figure { cost, exact }, calls })
    }
}

/// What became of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Only the new side has it.
    Added,
    /// Only the base has it.
    Removed,
    /// Its calls differ, or its self cost or total does by more than the tolerance and the noise.
    Changed,
    /// None of those.
    Same,
}

impl Status {
    /// The word for it in every output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Same => "same",
        }
    }
}

/// One function on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change<'p> {
    /// The function as the new side has it, or else the base.
    pub identity: Identity<'p>,
    /// Its figures on the sides that have it.
    pub figures: Sides<Option<Figures>>,
    /// What became of it.
    pub status: Status,
    /// Its self cost differs by more than the tolerance and the noise.
    pub self_changed: bool,
    /// Its total does.
    pub total_changed: bool,
}

impl Change<'_> {
    /// The self cost, which is zero on a side without the function.
    pub fn self_cost(&self) -> Sides<Cost> {
        self.figures.map(|side| side.map_or(0, |figures| figures.self_cost))
    }

    /// The total, which is zero on a side without the function.
    pub fn total(&self) -> Sides<Cost> {
        self.figures.map(|side| side.map_or(0, |figures| figures.total.cost))
    }

    /// Whether the self costs of both sides are exact.
    pub fn is_self_exact(&self) -> bool {
        [self.figures.base, self.figures.new].iter().flatten().all(|figures| figures.is_self_exact)
    }

    /// Whether the totals of both sides are exact.
    pub fn is_exact(&self) -> bool {
        [self.figures.base, self.figures.new].iter().flatten().all(|figures| figures.total.exact)
    }

    /// The calls, which are zero on a side without the function, if both sides count them.
    pub fn calls(&self) -> Option<Sides<Cost>> {
        let calls = self.figures.map(|side| side.map_or(Some(0), |figures| figures.calls));
        let both = Sides { base: calls.base?, new: calls.new? };
        Some(both.map(|calls| Cost::try_from(calls).unwrap_or(Cost::MAX)))
    }
}

/// All calls from one function to another, on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallChange {
    /// The caller, as an index into the comparison's changes.
    pub caller: usize,
    /// The callee, likewise.
    pub callee: usize,
    /// The figures on the sides that make the call.
    pub figures: Sides<Option<CallFigures>>,
}

impl CallChange {
    /// The total, which is zero on a side without the call.
    pub fn total(&self) -> Sides<Cost> {
        self.figures.map(|side| side.map_or(0, |figures| figures.total.cost))
    }

    /// Whether the total is exact on each side that makes the call.
    pub fn is_exact(&self) -> bool {
        [self.figures.base, self.figures.new].iter().flatten().all(|figures| figures.total.exact)
    }

    /// How often the call is made, which is zero on a side without it, if both sides count that.
    pub fn calls(&self) -> Option<Sides<u64>> {
        let calls = self.figures.map(|side| side.map_or(Some(0), |figures| figures.calls));
        Some(Sides { base: calls.base?, new: calls.new? })
    }
}
