//! Figures that each run of each side has.

use pconv_model::Cost;

use crate::stats::median;
use crate::{Figures, Sides};

/// A value for each run of each side.
pub(crate) type ByRun<T> = Sides<Vec<T>>;

impl ByRun<Option<Figures>> {
    /// One of a function's costs, which is zero where it did not run.
    pub(crate) fn costs(self, cost: fn(Figures) -> Cost) -> ByRun<f64> {
        self.map(|runs| runs.iter().map(|figures| figures.map_or(0, cost) as f64).collect())
    }
}

impl ByRun<f64> {
    /// Combines these values with others, run by run.
    pub(crate) fn with(&self, other: &Self, combine: fn(f64, f64) -> f64) -> Self {
        self.as_ref().zip(other.as_ref()).map(|(ours, theirs)| {
            ours.iter().zip(theirs).map(|(&ours, &theirs)| combine(ours, theirs)).collect()
        })
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        self.with(other, |ours, theirs| ours - theirs)
    }

    pub(crate) fn medians(&self) -> Sides<f64> {
        self.as_ref().map(|side| median(side.iter().copied()))
    }
}
