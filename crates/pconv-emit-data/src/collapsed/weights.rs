//! Costs as the numbers that end a line.

use std::io::{self, Write};

use pconv_model::{Cost, Event, Unit};

/// The event as it is written. Other tools need whole weights, so a time loses its decimals.
pub(super) fn in_whole_units(event: &Event) -> Event {
    let Unit::Time { nanos } = event.unit else { return event.clone() };
    let step = event.costs_per_unit().unsigned_abs();
    let nanos = if nanos.is_multiple_of(step) { nanos / step } else { 1 };
    Event::new(&event.name, Unit::Time { nanos })
}

/// Converts costs so that rounding does not add up from line to line.
pub(super) struct Weights<'a> {
    source: &'a Event,
    written: &'a Event,
    cost: Cost,
    given: Cost,
}

impl<'a> Weights<'a> {
    pub(super) fn new(source: &'a Event, written: &'a Event) -> Self {
        Self { source, written, cost: 0, given: 0 }
    }

    pub(super) fn append(&mut self, cost: Cost, line: &mut Vec<u8>) -> io::Result<()> {
        line.push(b' ');
        self.cost += cost;
        let due = self.source.convert(self.cost, self.written).map_err(io::Error::other)?;
        let weight = due - std::mem::replace(&mut self.given, due);
        let step = self.written.costs_per_unit();
        if weight % step == 0 {
            return line.write_all(itoa::Buffer::new().format(weight / step).as_bytes());
        }
        let sign = if weight < 0 { "-" } else { "" };
        let places = self.written.decimals.into();
        let number = format!("{sign}{}.{:0places$}", (weight / step).abs(), (weight % step).abs());
        line.write_all(number.trim_end_matches('0').as_bytes())
    }
}
