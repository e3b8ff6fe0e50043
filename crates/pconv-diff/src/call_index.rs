//! The calls of both sides of a comparison, to be looked up by caller and by callee.

use pconv_model::Lists;

use crate::runs::Side;
use crate::{CallChange, CallFigures, Figures, Sides};

/// A function's number on each side that has it.
pub(crate) type Numbers = Sides<Option<usize>>;

pub(crate) struct CallIndex {
    /// Sorted by caller and callee.
    all: Vec<CallChange>,
    /// By callee, indexes into `all`.
    incoming: Lists<u32>,
}

impl CallIndex {
    /// `function_of` gives the function of each number on a side, and `numbers` is its inverse.
    pub(crate) fn new(
        sides: Sides<&Side>,
        function_of: Sides<&[usize]>,
        numbers: &[Numbers],
    ) -> Self {
        let mut ends = Vec::new();
        let Sides { base, new } = sides.zip(function_of);
        for (side, function_of) in [base, new] {
            for (caller, callee) in side.calls() {
                ends.push((function_of[caller as usize], function_of[callee as usize]));
            }
        }
        ends.sort_unstable();
        ends.dedup();

        let mut sightings = Vec::new();
        let mut all = Vec::with_capacity(ends.len());
        for (caller, callee) in ends {
            let figures = sides.zip(call_numbers(numbers, caller, callee)).map(|(side, ends)| {
                sightings.clear();
                sightings.extend(side.call_sightings(ends?).map(|(_, figures)| figures));
                let median = Figures::median(&sightings, side.series.len())?;
                Some(CallFigures { total: median.total, calls: median.calls })
            });
            all.push(CallChange { caller, callee, figures });
        }
        let by_callee = all.iter().zip(0..).map(|(call, index)| (call.callee, index));
        let incoming = Lists::new(numbers.len(), by_callee);
        Self { all, incoming }
    }

    pub(crate) fn all(&self) -> &[CallChange] {
        &self.all
    }

    pub(crate) fn between(&self, caller: usize, callee: usize) -> Option<&CallChange> {
        let found = self.all.binary_search_by_key(&(caller, callee), |it| (it.caller, it.callee));
        found.ok().map(|index| &self.all[index])
    }

    pub(crate) fn made_by(&self, caller: usize) -> impl Iterator<Item = &CallChange> + Clone {
        let start = self.all.partition_point(|call| call.caller < caller);
        self.all[start..].iter().take_while(move |call| call.caller == caller)
    }

    pub(crate) fn made_to(&self, callee: usize) -> impl Iterator<Item = &CallChange> {
        self.incoming[callee].iter().map(|&index| &self.all[index as usize])
    }
}

/// The numbers of a caller and a callee on each side that has both.
pub(crate) fn call_numbers(
    numbers: &[Numbers],
    caller: usize,
    callee: usize,
) -> Sides<Option<(u32, u32)>> {
    let ends = numbers[caller].zip(numbers[callee]);
    ends.map(|(caller, callee)| Some((caller? as u32, callee? as u32)))
}
