//! The steps of fitting a cycle, in their order.

use super::{Cycle, Step, fit, loops, parcels, twigs};

impl Cycle<'_> {
    /// A tree of routes in which every link has its ending cost.
    pub(crate) fn routes(&self) -> Vec<Step> {
        let twigs = twigs::grow(self);
        let mut parcels = fit::fit(self, &twigs);
        loops::tidy(self, &mut parcels);
        parcels::plant(&parcels, &twigs)
    }
}
