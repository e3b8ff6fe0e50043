//! Idle time: waiting that no function of the program asked for.

use crate::places::stand_ins::IDLE;
use crate::{Error, Profile};

impl Profile {
    /// By function, whether its cost is idle time.
    pub(crate) fn idle_functions(&self) -> Vec<bool> {
        self.symbols.function_ids().map(|id| self.symbols.identity(id).name == IDLE).collect()
    }

    /// The profile with its idle time set aside, and the amount in each [event](crate::Event::idle).
    /// `None` if it has no idle time, or nothing else.
    ///
    /// This comes before filters and groups, after which idle time may not be told from work.
    pub fn without_idle(&self) -> Result<Option<Self>, Error> {
        let is_idle = self.idle_functions();
        if !is_idle.contains(&true) {
            return Ok(None);
        }
        let mut busy = self.ignoring(&is_idle)?;
        if !busy.has_cost(busy.header.default_event) {
            return Ok(None);
        }
        busy.header.ownership = self.header.ownership.settled(self);
        busy.count_idle_from(self);
        Ok(Some(if self.is_sorted { busy.sorted() } else { busy }))
    }

    /// Notes as idle time what `whole` has more than this profile. After a filter on both, that is
    /// the idle time which the filter kept.
    pub fn count_idle_from(&mut self, whole: &Self) {
        for event in 0..self.events().len().min(whole.events().len()) {
            let idle = whole.total(event).cost.saturating_sub(self.total(event).cost);
            self.header.events[event].idle = idle;
        }
    }
}
