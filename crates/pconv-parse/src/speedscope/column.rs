//! The event that a profile of the file counts for, and the unit of its times.

use pconv_model::{Event, Unit, When};

use super::file::Thread;
use crate::Result;
use crate::error::{MAX_EVENTS, too_many_events};

/// Where a profile's weights go. Profiles with like units are threads, and add up, unless their
/// writer names their events.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) event: usize,
    /// From the profile's unit to the event's.
    pub(super) scale: f64,
    /// The length of the profile's unit, if that is a time.
    pub(super) nanos: Option<f64>,
    /// Whether the samples are as they were taken, and not sums.
    pub(super) is_in_order: bool,
}

impl Column {
    pub(super) fn of(thread: &Thread, name: Option<&str>, events: &mut Vec<Event>) -> Result<Self> {
        let unit = Unit::named(thread.unit.as_deref().unwrap_or_default());
        let is_it =
            |event: &Event| event.unit.is_like(&unit) && name.is_none_or(|name| name == event.name);
        let event = events.iter().position(is_it).unwrap_or(events.len());
        if event == MAX_EVENTS {
            return Err(too_many_events());
        } else if event == events.len() {
            let name = match (name, &unit) {
                (Some(name), _) => name.to_owned(),
                (None, Unit::Time { .. }) => "time".to_owned(),
                (None, _) => unit.to_string(),
            };
            events.push(Event::new(name, unit.clone()));
        }
        let nanos = if let Unit::Time { nanos } = unit { Some(nanos as f64) } else { None };
        let scale = match (unit, &events[event].unit) {
            (Unit::Time { nanos }, &Unit::Time { nanos: target }) => nanos as f64 / target as f64,
            _ => 1.0,
        };
        Ok(Self { event, scale, nanos, is_in_order: true })
    }

    /// The time between two values of the profile, which for a sample are the same.
    pub(super) fn when(self, start: f64, end: f64) -> When {
        match self.nanos {
            _ if !self.is_in_order => When::Unknown,
            // Numbers above zero are in the order of their bits.
            None => When::Nth(start.max(0.0).to_bits()),
            Some(nanos) => {
                let [start, end] = [start, end].map(|value| (value * nanos).round() as i64);
                if start == end { When::At(start) } else { When::Span { start, end } }
            }
        }
    }
}
