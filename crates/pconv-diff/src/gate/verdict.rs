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
    /// The total of an own function, or of the function that loads modules.
    Total(usize),
    /// The profile total.
    Profile,
    /// The profile total with the idle time that was set aside.
    Run,
}

impl Watched {
    /// The function, unless it is the profile total.
    pub fn function(self) -> Option<usize> {
        match self {
            Self::SelfCost(function) | Self::Total(function) => Some(function),
            Self::Profile | Self::Run => None,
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
    /// Why it does not fail the gate, unless it does.
    pub doubt: Option<Doubt>,
}

/// A function's cost that would have failed the gate, if all its growth had counted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Excused {
    /// Which cost.
    pub watched: Watched,
    /// That cost, as measured.
    pub costs: Sides<Cost>,
    /// How much of its growth was taken off.
    pub amount: Cost,
    /// Why.
    pub excuse: Excuse,
}

/// Why growth does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    /// The work came from another function.
    Moved,
    /// It is a pause of Python's garbage collector, which used to fall in another function.
    Pause,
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
    /// What would have failed, but for cost that was taken off. It is empty if the gate failed.
    pub excused: Vec<Excused>,
    /// Something is over the limit as measured, but not once the machine's speed is taken out.
    pub is_over_by_machine: bool,
}

impl Verdict {
    pub(super) fn new(gate: Gate, basis: Basis) -> Self {
        Self {
            gate,
            basis,
            regressions: Vec::new(),
            doubtful: Vec::new(),
            excused: Vec::new(),
            is_over_by_machine: false,
        }
    }

    pub(super) fn add(&mut self, finding: Finding) {
        if finding.doubt.is_none() {
            self.regressions.push(finding);
        } else {
            self.doubtful.push(finding);
        }
    }

    /// Which of the three it is.
    pub fn outcome(&self) -> Outcome {
        if !self.regressions.is_empty() {
            Outcome::Failed
        } else if !self.doubtful.is_empty() {
            Outcome::Inconclusive
        } else {
            Outcome::Passed
        }
    }

    /// Why the verdict is inconclusive, if it is. The doubt about the whole is the one that readers
    /// see. Without one, it is the doubt that is nearest to settled.
    pub fn doubt(&self) -> Option<Doubt> {
        let rank = |finding: &&Finding| match finding.doubt {
            _ if finding.watched.function().is_none() => 0,
            Some(Doubt::Noise { more_runs: Some(more) }) => more,
            _ => usize::MAX,
        };
        self.doubtful.iter().min_by_key(rank).filter(|_| self.regressions.is_empty())?.doubt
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
