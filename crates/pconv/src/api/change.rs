//! One function in two profiles.

use pconv_diff::{Comparison, Figures, Status};

use super::function::Function;

/// A function that was added, removed or changed between two profiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    base: Option<Function>,
    new: Option<Function>,
}

impl Change {
    /// The functions that are not the same on both sides, the largest change of self cost first.
    pub(super) fn all_of(comparison: &Comparison<'_>) -> Vec<Self> {
        let changes = comparison.changes().iter().enumerate();
        let changed = changes.filter(|(_, change)| change.status != Status::Same);
        changed.map(|(index, _)| Self::of(comparison, index)).collect()
    }

    pub(super) fn of(comparison: &Comparison<'_>, index: usize) -> Self {
        let package = &comparison.packages()[index];
        let change = &comparison.changes()[index];
        let side = |identity, figures: Option<Figures>| {
            figures.map(|f| {
                Function::new(identity, package, comparison.event(), f.self_cost, f.total, f.calls)
            })
        };
        let base_identity = comparison.base_identity(index).unwrap_or(change.identity);
        Self {
            base: side(base_identity, change.figures.base),
            new: side(change.identity, change.figures.new),
        }
    }

    /// The function's bare name.
    pub fn name(&self) -> &str {
        self.after().or(self.before()).map_or("", Function::name)
    }

    /// The function in the base profile, unless it was added.
    pub fn before(&self) -> Option<&Function> {
        self.base.as_ref()
    }

    /// The function in the new profile, unless it was removed.
    pub fn after(&self) -> Option<&Function> {
        self.new.as_ref()
    }

    /// How much its self cost grew. Times in two different units are compared in seconds.
    pub fn self_change(&self) -> f64 {
        self.growth(Function::self_cost)
    }

    /// How much its total grew.
    pub fn total_change(&self) -> f64 {
        self.growth(Function::total)
    }

    fn growth(&self, figure: fn(&Function) -> f64) -> f64 {
        self.after().map_or(0.0, figure) - self.before().map_or(0.0, figure)
    }
}
