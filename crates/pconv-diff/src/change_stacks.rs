//! The change itself as stacks, from which an overview can choose its boxes.

use pconv_model::{Cost, Header, LocationId, Profile, StackId, StacksBuilder};

use crate::charges::Charges;
use crate::payers::Payers;
use crate::side_stacks::{Frame, SideStacks};
use crate::sides::Direction;
use crate::stats::median;
use crate::{Comparison, Error, Sides};

/// Every stack of a function gets a little of its change, in case no call below it stands out.
const LEAST_WEIGHT: f64 = 0.001;

impl Comparison<'_> {
    /// Stacks whose one event is the change: positive for growth, and negative for savings. What is
    /// only noise is left out. Function `n` is that of `changes()[n]`.
    pub fn change_stacks(&self) -> Result<Profile, Error> {
        let sides = self.stacks()?;
        let estimated_paths = sides.base.is_estimate || sides.new.is_estimate;
        let amounts = if estimated_paths {
            self.spread_charges(sides)?
        } else {
            Sides { base: self.real_costs(sides.base, -1.0), new: self.real_costs(sides.new, 1.0) }
        };

        let mut builder = StacksBuilder::default();
        let places = self.intern_functions(&mut builder.symbols);
        add_stacks(&mut builder, &places, sides.base, &amounts.base)?;
        add_stacks(&mut builder, &places, sides.new, &amounts.new)?;
        let header = self.header_with(1);
        Ok(builder.finish(Header { estimated_paths, ..header })?)
    }

    /// By frame, a side's costs with a sign, so that the two sides add up to the change. Each cost is
    /// put on the deepest frame that changed, where the noise of the frames below it cancels out.
    fn real_costs(&self, stacks: &SideStacks, sign: f64) -> Vec<f64> {
        let slowdown = self.machine_slowdown().filter(|_| sign > 0.0).unwrap_or(1.0);
        let mut amounts = vec![0.0; stacks.frames.len()];
        let mut holders: Vec<Option<usize>> = Vec::with_capacity(stacks.frames.len());
        for (index, &Frame { parent, function, cost, .. }) in stacks.frames.iter().enumerate() {
            let change = function.map(|function| &self.changes()[function]);
            let has_changed = change.is_some_and(|it| it.total_changed || it.self_changed);
            let holder = if has_changed { Some(index) } else { parent.and_then(|it| holders[it]) };
            if let Some(holder) = holder {
                amounts[holder] += sign * cost / slowdown;
            }
            holders.push(holder);
        }
        amounts
    }

    /// Estimated stacks differ between the sides even where nothing changed. So each function's
    /// change of charged cost, which is known well, is spread over its stacks instead: growth over
    /// those of the new side, and savings over those of the base.
    fn spread_charges(&self, sides: Sides<&SideStacks>) -> Result<Sides<Vec<f64>>, Error> {
        let payers = self.payers();
        let charges = Charges::new(self)?;
        let mut growths = vec![0.0; self.changes().len()];
        for (function, change) in self.changes().iter().enumerate() {
            if payers.pays[function] && (change.total_changed || change.self_changed) {
                let by_run = charges.by_run(function);
                let costs = by_run.as_ref().map(|side| median(side.iter().copied()) as Cost);
                let growth = self.levelled(costs).growth();
                let direction = if growth > 0.0 { Direction::Growth } else { Direction::Saving };
                if self.is_beyond_noise(&by_run, direction, 0.0) {
                    growths[function] = growth;
                }
            } else if change.self_changed {
                // This only counts on stacks that have no payer.
                growths[function] = self.levelled(change.self_cost()).growth();
            }
        }
        Ok(Sides {
            base: self.spread_over(sides.base, Direction::Saving, payers, &growths),
            new: self.spread_over(sides.new, Direction::Growth, payers, &growths),
        })
    }

    fn spread_over(
        &self,
        stacks: &SideStacks,
        direction: Direction,
        payers: &Payers,
        growths: &[f64],
    ) -> Vec<f64> {
        // The part of a cost that is change, from 0 to 1.
        let changed_part = |costs: Sides<Cost>| {
            let costs = direction.orient(self.levelled(costs));
            if costs.new > 0.0 { (costs.growth() / costs.new).clamp(0.0, 1.0) } else { 0.0 }
        };
        // By frame, its payer, and the least changed part of any call from there down to it.
        let mut trails: Vec<(Option<usize>, f64)> = Vec::with_capacity(stacks.frames.len());
        // By frame, the function whose change it takes a part of, and its weight in that.
        let mut weights: Vec<(Option<usize>, f64)> = Vec::with_capacity(stacks.frames.len());
        let mut sums = vec![0.0; growths.len()];
        for &Frame { parent, function, cost, .. } in &stacks.frames {
            let (mut payer, mut part) = parent.map_or((None, 1.0), |parent| trails[parent]);
            if function.is_some_and(|function| payers.pays[function]) {
                payer = function;
                part = 1.0;
            } else if let Some((caller, callee)) =
                parent.and_then(|it| stacks.frames[it].function).zip(function)
            {
                part =
                    part.min(self.call(caller, callee).map_or(0.0, |it| changed_part(it.total())));
            }
            trails.push((payer, part));

            let own_part = function.map_or(0.0, |it| changed_part(self.changes()[it].self_cost()));
            let weight = cost.abs() * part.min(own_part).max(LEAST_WEIGHT);
            weights.push((payer.or(function), weight));
            for function in payer.into_iter().chain(function.filter(|_| function != payer)) {
                sums[function] += weight;
            }
        }
        let amount = |(function, weight): (Option<usize>, f64)| {
            let function = function.filter(|&it| growths[it] * direction.sign() > 0.0)?;
            (weight > 0.0).then(|| growths[function] * weight / sums[function])
        };
        weights.into_iter().map(|node| amount(node).unwrap_or(0.0)).collect()
    }
}

/// Adds a side's stacks, with an amount for each frame.
fn add_stacks(
    builder: &mut StacksBuilder,
    places: &[LocationId],
    stacks: &SideStacks,
    amounts: &[f64],
) -> Result<(), Error> {
    let mut ids: Vec<Option<StackId>> = Vec::with_capacity(amounts.len());
    for (frame, amount) in stacks.frames.iter().zip(amounts) {
        let above = frame.parent.and_then(|parent| ids[parent]);
        let id = frame.function.map(|function| builder.child(above, places[function])).or(above);
        if let Some(id) = id {
            builder.add(id, 0, amount.round() as Cost)?;
        }
        ids.push(id);
    }
    Ok(())
}
