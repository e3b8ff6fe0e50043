//! A pair of values, one before a change and one after.

use pconv_model::Cost;

/// A value for each side of a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    /// Before.
    pub base: T,
    /// After.
    pub new: T,
}

/// Which side a run belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Before the change.
    Base,
    /// After it.
    New,
}

impl<T> Sides<T> {
    pub(crate) fn of_mut(&mut self, version: Version) -> &mut T {
        match version {
            Version::Base => &mut self.base,
            Version::New => &mut self.new,
        }
    }

    /// The result of `f` on each side.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: f(self.base), new: f(self.new) }
    }

    /// Each side's value with that of `other`.
    pub fn zip<U>(self, other: Sides<U>) -> Sides<(T, U)> {
        Sides { base: (self.base, other.base), new: (self.new, other.new) }
    }

    /// References to both values.
    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, new: &self.new }
    }
}

impl Sides<f64> {
    /// New less base.
    pub(crate) fn growth(self) -> f64 {
        self.new - self.base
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

/// Which way a cost changed. A saving is a growth with the sides swapped, so one rule serves both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Growth,
    Saving,
}

impl Direction {
    /// The way in which these costs changed.
    pub(crate) fn of(costs: Sides<Cost>) -> Self {
        if costs.delta() > 0 { Self::Growth } else { Self::Saving }
    }

    /// The sides in the order in which this direction is growth.
    pub(crate) fn orient<T>(self, sides: Sides<T>) -> Sides<T> {
        match self {
            Self::Growth => sides,
            Self::Saving => Sides { base: sides.new, new: sides.base },
        }
    }

    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Growth => 1.0,
            Self::Saving => -1.0,
        }
    }
}
