//! A gate's settings, and what it finds.

use pconv_model::Cost;

use crate::Sides;

/// When growth is a regression. All figures are percentages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// The profile total, or a function's cost, must grow by more than this.
    pub fail_over: f64,
    /// A function's growth must also be at least this share of the base total.
    pub min_change: f64,
    /// With repeated runs, how sure it must be that noise is not the cause, over all tests together.
    pub confidence: f64,
    /// An inconclusive verdict does not pass.
    pub fail_inconclusive: bool,
}

impl Gate {
    /// The default of [`min_change`](Self::min_change).
    pub const MIN_CHANGE: f64 = 2.0;
    /// The default of [`confidence`](Self::confidence).
    pub const CONFIDENCE: f64 = 95.0;

    /// A gate with the default settings.
    pub fn over(fail_over: f64) -> Self {
        Self {
            fail_over,
            min_change: Self::MIN_CHANGE,
            confidence: Self::CONFIDENCE,
            fail_inconclusive: false,
        }
    }
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Exact counts, which have no noise.
    Exact,
    /// One run a side, whose noise is unknown.
    SingleRun,
    /// Repeated runs.
    Repeated,
}

/// The three verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing grew by more than the limit.
    Passed,
    /// Something did, and neither noise nor the machine explains it.
    Failed,
    /// Something did, but noise or a slower machine might explain it.
    Inconclusive,
}

impl Outcome {
    /// The word for it in every output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// A cost that the gate watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watched {
    /// The self cost of a function, by its index in the comparison's changes.
    SelfCost(usize),
    /// The total of an own function.
    Total(usize),
    /// The profile total.
    Profile,
}

impl Watched {
    /// The function, unless it is the profile total.
    pub fn function(self) -> Option<usize> {
        match self {
            Self::SelfCost(function) | Self::Total(function) => Some(function),
            Self::Profile => None,
        }
    }
}

/// A cost that grew by more than the gate allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Which cost.
    pub watched: Watched,
    /// That cost, as measured.
    pub costs: Sides<Cost>,
    /// With repeated runs, how sure the growth is, from 0 to 1.
    pub confidence: Option<f64>,
}

/// Why a verdict is inconclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The runs differ too much among themselves.
    Noise {
        /// About how many more runs a side would settle it, if any practical number would.
        more_runs: Option<usize>,
    },
    /// The growth is beyond the noise, but nearly everything slowed alike, as on a slower machine.
    Machine,
}

/// The outcome of a gate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The gate that was applied.
    pub gate: Gate,
    /// What the verdict rests on.
    pub basis: Basis,
    /// What fails the gate: the functions, largest growth first, and then the profile total.
    pub regressions: Vec<Finding>,
    /// What is over the limit, but might be noise or the machine, in the same order.
    pub doubtful: Vec<Finding>,
    /// Why the verdict is inconclusive, if it is.
    pub doubt: Option<Doubt>,
}

impl Verdict {
    /// Which of the three it is.
    pub fn outcome(&self) -> Outcome {
        if !self.regressions.is_empty() {
            Outcome::Failed
        } else if self.doubt.is_some() {
            Outcome::Inconclusive
        } else {
            Outcome::Passed
        }
    }

    /// Whether the change may go in.
    pub fn passed(&self) -> bool {
        match self.outcome() {
            Outcome::Passed => true,
            Outcome::Failed => false,
            Outcome::Inconclusive => !self.gate.fail_inconclusive,
        }
    }
}
