//! The mean of merged runs.

use std::sync::Arc;

use crate::{Body, Cost, Event, Profile};

/// The most decimals that a mean adds to an event.
const MORE_DECIMALS: u8 = 3;
/// In a profile whose mean total is this large, a fraction of one cost says nothing.
const LARGE: u128 = 1_000_000;

impl Profile {
    /// The mean of the `runs` runs that this profile is the sum of.
    ///
    /// Small costs get decimals, and if they are rounded all the same, totals become estimates.
    /// Calls are rounded, and what was called at all keeps one.
    pub fn mean(self, runs: usize) -> Self {
        if runs < 2 {
            return self;
        }
        let decimals = |(index, event)| match &self.body {
            // A stack may need more decimals than its function's sum does.
            Body::Edges(_) if let Some(stacks) = &self.carried => {
                decimals_for(stacks.stacks().costs(index), runs as i128, event)
            }
            Body::Edges(edges) => decimals_for(edges.self_costs(index), runs as i128, event),
            Body::Stacks(stacks) => decimals_for(stacks.costs(index), runs as i128, event),
        };
        let decimals: Vec<u8> = self.events().iter().enumerate().map(decimals).collect();
        self.divided(runs, &decimals)
    }

    /// `decimals` says how many more each event gets.
    fn divided(self, runs: usize, decimals: &[u8]) -> Self {
        // Remainders are carried from row to row, so the rows must be in a fixed order.
        let mut profile = self.sorted();
        profile.carried = profile
            .carried
            .map(|stacks| Arc::new(Arc::unwrap_or_clone(stacks).divided(runs, decimals)));
        for (index, event) in profile.header.events.iter_mut().enumerate() {
            let own = match &mut profile.body {
                Body::Stacks(stacks) => &mut stacks.costs[index],
                Body::Edges(edges) => &mut edges.self_costs[index],
            };
            let more = decimals[index];
            event.decimals += more;
            let divide = |cost: i128| {
                let mean = (2 * cost * 10_i128.pow(more.into()) + runs as i128)
                    .div_euclid(2 * runs as i128);
                mean.clamp(Cost::MIN.into(), Cost::MAX.into()) as Cost
            };
            event.base = event.base.map(|base| divide(base.into()));
            let is_rounded =
                |cost: Cost| i128::from(cost) * 10_i128.pow(more.into()) % runs as i128 != 0;
            let shows_rounding =
                !is_large(own, runs as i128, more) && own.iter().any(|&it| is_rounded(it));
            let (mut sum, mut given) = (0, 0);
            for cost in own {
                sum += i128::from(*cost);
                *cost = divide(sum) - std::mem::replace(&mut given, divide(sum));
            }
            event.has_estimated_totals |= shows_rounding;
            if let Body::Edges(edges) = &mut profile.body {
                let totals = edges.totals[index].iter_mut().map(|total| &mut total.cost);
                (totals.chain(&mut edges.site_costs[index]))
                    .chain(edges.site_self_costs.get_mut(index).into_iter().flatten())
                    .chain([&mut edges.untraced[index]])
                    .for_each(|cost| *cost = divide((*cost).into()));
            }
        }
        let counts: Vec<&mut u64> = match &mut profile.body {
            Body::Stacks(stacks) => stacks.calls.iter_mut().flatten().collect(),
            Body::Edges(edges) => {
                let of_sites =
                    edges.sites.iter_mut().flat_map(|s| [&mut s.calls, &mut s.primitive_calls]);
                let own =
                    edges.summaries.iter_mut().flat_map(|s| [&mut s.calls, &mut s.primitive_calls]);
                of_sites.chain(own).flatten().collect()
            }
        };
        for calls in counts.into_iter().filter(|calls| **calls > 0) {
            *calls = (calls.saturating_add(runs as u64 / 2) / runs as u64).max(1);
        }
        if let Body::Stacks(stacks) = &mut profile.body {
            stacks.rescale_samples();
        }
        profile
    }
}

/// The fewest further decimals that make the means exact, within what is of use.
fn decimals_for(costs: &[Cost], runs: i128, event: &Event) -> u8 {
    let is_enough = |&more: &u8| {
        let scale = 10_i128.pow(more.into());
        is_large(costs, runs, more)
            || costs.iter().all(|&cost| i128::from(cost) * scale % runs == 0)
    };
    let most = MORE_DECIMALS.min(Event::MAX_DECIMALS - event.decimals);
    (0..most).find(is_enough).unwrap_or(most)
}

/// Whether the mean of all costs, with `more` decimals, is [`LARGE`].
fn is_large(costs: &[Cost], runs: i128, more: u8) -> bool {
    let magnitude: u128 = costs.iter().map(|cost| u128::from(cost.unsigned_abs())).sum();
    magnitude * 10_u128.pow(more.into()) / runs as u128 >= LARGE
}
