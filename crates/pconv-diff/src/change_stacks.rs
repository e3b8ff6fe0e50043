//! The change itself as stacks, from which an overview can choose its boxes.
//!
//! The two sides' stacks differ even where nothing changed: functions are renamed, and estimated
//! paths fall otherwise. So each function's real change of self cost is spread over its stacks
//! instead: growth over those of the new side, and savings over those of the base.

use pconv_model::{Cost, Header, Profile, StackId, StacksBuilder};

use crate::edits::edits;
use crate::growth::Growth;
use crate::moved::real_growth;
use crate::side_stacks::{Frame, SideStacks};
use crate::sides::Direction;
use crate::{Comparison, Error, Sides};

/// Every stack of a function gets a little of its change, in case no call above it stands out.
const LEAST_WEIGHT: f64 = 0.001;

/// Which changes count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// Those that are left once cost that only moved is taken off, so that renames net out.
    Real,
    /// Cost that only moved too.
    Moved,
}

impl Comparison<'_> {
    /// Stacks whose one event is the change: positive for growth, and negative for savings. What is
    /// only noise is left out. Function `n` is that of `changes()[n]`.
    pub fn change_stacks(&self, counting: Counting) -> Result<Profile, Error> {
        let sides = self.stacks()?;
        let mut builder = StacksBuilder::default();
        let places = self.intern_functions(&mut builder.symbols);
        let edits = edits(self);
        for (stacks, direction) in [(sides.base, Direction::Saving), (sides.new, Direction::Growth)]
        {
            let growth = Growth { comparison: self, direction, edits: &edits };
            let amounts = match counting {
                Counting::Real => spread(growth, &real_growth(growth), stacks),
                Counting::Moved => spread(growth, &vec![f64::INFINITY; edits.len()], stacks),
            };
            let mut ids: Vec<Option<StackId>> = Vec::with_capacity(amounts.len());
            for (frame, amount) in stacks.frames.iter().zip(amounts) {
                let above = frame.parent.and_then(|parent| ids[parent]);
                let id = frame.function.map(|it| builder.child(above, places[it])).or(above);
                if let Some(id) = id {
                    builder.add(id, 0, (amount * direction.sign()).round() as Cost)?;
                }
                ids.push(id);
            }
        }
        Ok(builder.finish(Header { estimated_paths: true, ..self.header_with(1) })?)
    }
}

/// By frame of the costlier side, its part of the growth. No function has more than its `real` growth.
fn spread(growth: Growth<'_, '_>, real: &[f64], stacks: &SideStacks) -> Vec<f64> {
    let comparison = growth.comparison;
    let grown_part = |costs: Sides<f64>| {
        if costs.new > 0.0 { (costs.growth() / costs.new).clamp(0.0, 1.0) } else { 0.0 }
    };

    // By frame, whether a function at or above it surely grew, and the part of its call that grew.
    let mut is_under_growth: Vec<bool> = Vec::with_capacity(stacks.frames.len());
    let mut weights: Vec<f64> = Vec::with_capacity(stacks.frames.len());
    let mut sums = vec![0.0; real.len()];
    for &Frame { parent, function, cost, .. } in &stacks.frames {
        let Some(function) = function else {
            is_under_growth.push(false);
            weights.push(0.0);
            continue;
        };
        let change = &comparison.changes()[function];
        let has_grown = real[function] > 0.0 && (change.total_changed || change.self_changed);
        // The many small functions under a slower call count, though none stands out from the noise.
        let caller = parent.and_then(|parent| stacks.frames[parent].function);
        let call = caller.and_then(|caller| comparison.call(caller, function));
        let part = call.map_or(1.0, |call| grown_part(growth.call(call)));
        let counts = has_grown || (part > 0.5 && parent.is_some_and(|it| is_under_growth[it]));
        let weight = if counts { cost.abs() * part.max(LEAST_WEIGHT) } else { 0.0 };
        sums[function] += weight;
        is_under_growth.push(counts);
        weights.push(weight);
    }

    for (frame, weight) in stacks.frames.iter().zip(&mut weights) {
        if let Some(function) = frame.function.filter(|_| *weight > 0.0) {
            let amount = growth.self_cost(function).growth().clamp(0.0, real[function]);
            *weight *= amount / sums[function];
        }
    }
    weights
}
