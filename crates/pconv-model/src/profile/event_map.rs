//! Which events of two profiles measure the same thing, and how their costs convert.

use crate::{Cost, Error, Event, Header, Unit};

/// Where one event of a new profile comes from.
pub(crate) struct EventSource {
    pub(crate) column: usize,
    from: Event,
    to: Event,
}

impl EventSource {
    pub(crate) fn convert(&self, cost: Cost) -> Result<Cost, Error> {
        self.from.convert(cost, &self.to)
    }
}

/// By event of a new profile, its source.
pub(crate) type EventMap = Vec<EventSource>;

impl Header {
    /// The event of `other` that measures what `event` does here.
    ///
    /// Events match by name. Formats name their one clock differently, so two lone times match
    /// too, unless one is known to be wall time and the other CPU time.
    pub fn counterpart(&self, event: usize, other: &Self) -> Option<usize> {
        let ours = &self.events[event];
        let by_name = |theirs: &Event| theirs.name == ours.name && theirs.unit.is_like(&ours.unit);
        let lone_time = |header: &Self| {
            let is_time = |&n: &usize| matches!(header.events[n].unit, Unit::Time { .. });
            let times: Vec<usize> = (0..header.events.len()).filter(is_time).collect();
            <[usize; 1]>::try_from(times).ok().map(|[only]| only)
        };
        other.events.iter().position(by_name).or_else(|| {
            let theirs = lone_time(other).filter(|_| lone_time(self) == Some(event))?;
            let names = [&*ours.name, &*other.events[theirs].name];
            let has = |clock: &str| names.iter().any(|name| name.starts_with(clock));
            (!(has("wall") && has("cpu"))).then_some(theirs)
        })
    }

    /// The error for two profiles with no event in common.
    pub fn unlike(&self, other: &Self) -> Error {
        Error::UnlikeEvents { first: self.event_list(), second: other.event_list() }
    }

    /// Takes each event of `target` from its counterpart here.
    pub(crate) fn event_map_to(
        &self,
        target: &Self,
        columns: impl Iterator<Item = usize>,
    ) -> EventMap {
        let source = |(column, to): (usize, &Event)| EventSource {
            column,
            from: self.events[column].clone(),
            to: to.clone(),
        };
        columns.zip(&target.events).map(source).collect()
    }

    /// Takes every event as it is.
    pub(crate) fn same_events(&self) -> EventMap {
        self.event_map_to(self, 0..)
    }
}

impl Event {
    /// An event fine enough to hold the costs of both, which have like units.
    pub fn joined(&self, other: &Self) -> Self {
        let name = if self.name == other.name { &self.name } else { "time" }.to_owned();
        let description = self.description.clone().filter(|_| self.name == other.name);
        let joined = if self.unit == other.unit {
            let decimals = self.decimals.max(other.decimals);
            Self { description, decimals, ..Self::new(name, self.unit.clone()) }
        } else {
            Self { description, ..Self::seconds(name) }
        };
        let base_of = |event: &Self| event.convert(event.base?, &joined).ok();
        let base = base_of(self).zip(base_of(other)).map(|(a, b)| a.saturating_add(b));
        let has_estimated_totals = self.has_estimated_totals || other.has_estimated_totals;
        Self { base, has_estimated_totals, ..joined }
    }
}
