//! What a function, or a call, costs on each side.

use pconv_model::{Cost, Figure, Identity};

use crate::stats::middle;

/// A value for each side of a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    /// Before.
    pub base: T,
    /// After.
    pub new: T,
}

impl<T> Sides<T> {
    /// The result of `f` on each side.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: f(self.base), new: f(self.new) }
    }

    /// References to both values.
    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, new: &self.new }
    }
}

impl Sides<Cost> {
    /// New less base.
    pub fn delta(self) -> Cost {
        self.new.saturating_sub(self.base)
    }

    /// The change as a fraction of the base, unless that is zero.
    pub fn relative(self) -> Option<f64> {
        (self.base != 0).then(|| self.delta() as f64 / (self.base as f64).abs())
    }
}

/// A function's figures on one side. With repeated runs, each is the median.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures {
    /// Cost in the function itself.
    pub self_cost: Cost,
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
    /// The medians over runs, in which a function that did not run costs nothing.
    pub(crate) fn median(runs: &[Option<Self>]) -> Option<Self> {
        if let [only] = runs {
            return *only;
        }
        let of_calls =
            |run: &Option<Self>| run.map(|f| CallFigures { total: f.total, calls: f.calls });
        let CallFigures { total, calls } =
            CallFigures::median(&runs.iter().map(of_calls).collect::<Vec<_>>())?;
        let self_cost = middle(runs.iter().map(|run| run.map_or(0, |f| f.self_cost)));
        Some(Self { self_cost, total, calls })
    }
}

impl CallFigures {
    pub(crate) fn median(runs: &[Option<Self>]) -> Option<Self> {
        runs.iter().flatten().next()?;
        let cost = middle(runs.iter().map(|run| run.map_or(0, |f| f.total.cost)));
        let exact = runs.iter().flatten().all(|f| f.total.exact);
        let counts: Option<Vec<u64>> =
            runs.iter().map(|run| run.map_or(Some(0), |f| f.calls)).collect();
        Some(Self { total: Figure { cost, exact }, calls: counts.map(middle) })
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
}
