//! The header: events, their units, and pconv's notes.

use std::io::{self, Write};

use pconv_model::{Cost, Edges, Event, Profile, Unit};
use pconv_style::printable;

use crate::sharing::Shares;

/// The profile's events, and what each is written as. The format has whole numbers only.
pub(crate) struct Columns<'a> {
    /// The default event comes first, since every reader shows the first.
    columns: Vec<(usize, &'a Event, Event)>,
}

impl<'a> Columns<'a> {
    pub(crate) fn new(profile: &'a Profile) -> Self {
        let events = profile.events();
        let is_fine_time = |event: &Event| event.decimals > 0 && event.in_seconds(0).is_some();
        let has_one_clock = events.iter().filter(|event| is_fine_time(event)).count() == 1;
        let default = profile.header().default_event;
        let order =
            [default].into_iter().chain((0..events.len()).filter(|&event| event != default));
        let mut columns: Vec<(usize, &Event, Event)> = Vec::new();
        for (index, event) in order.map(|index| (index, &events[index])) {
            let is_odd = |c: char| !c.is_ascii_graphic() || ":=".contains(c);
            let name = event.name.replace(is_odd, "_");
            let mut written = Event { name, ..event.clone() };
            if is_fine_time(event) {
                let name = if has_one_clock { "ns".into() } else { format!("{}_ns", written.name) };
                let description = Some(format!("{} (nanoseconds)", event.name));
                written = Event { description, ..Event::new(name, Unit::NANOSECONDS) };
            }
            while written.name.is_empty()
                || columns.iter().any(|other| other.2.name == written.name)
            {
                written.name.push('_');
            }
            columns.push((index, event, written));
        }
        Self { columns }
    }

    /// Appends ` cost` for each column, without the zeros at the end.
    pub(crate) fn append(
        &self,
        cost_of: impl Fn(usize) -> Cost,
        line: &mut Vec<u8>,
    ) -> io::Result<()> {
        let last = self.columns.iter().rposition(|column| cost_of(column.0) != 0).unwrap_or(0);
        for (index, event, written) in &self.columns[..=last] {
            let cost = event.convert(cost_of(*index), written).map_err(io::Error::other)?;
            line.push(b' ');
            line.extend_from_slice(itoa::Buffer::new().format(cost).as_bytes());
        }
        line.push(b'\n');
        Ok(())
    }

    pub(crate) fn write_sums(
        &self,
        key: &str,
        sum_of: impl Fn(usize) -> Cost,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut line = key.as_bytes().to_vec();
        self.append(sum_of, &mut line)?;
        out.write_all(&line)
    }

    pub(crate) fn write_header(
        &self,
        profile: &Profile,
        edges: &Edges,
        shares: Option<&Shares>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(out, "# callgrind format\nversion: 1\ncreator: pconv")?;
        if let Some(command) = &profile.header().command {
            writeln!(out, "cmd: {}", printable(command))?;
        }
        let has_context = profile.symbols().locations().iter().any(|at| at.context.is_some());
        let notes = [
            (
                edges.sites().iter().any(|site| site.calls.is_none()),
                "Call counts: unknown, written as 1",
            ),
            (
                has_context && shares.is_none(),
                "Names: with Valgrind's recursion levels and callers",
            ),
            (
                shares.is_some_and(|shares| shares.exact),
                "Totals: the sum of the calls to a function",
            ),
            (
                shares.is_some_and(|shares| !shares.exact),
                "Totals: the sum of the calls to a function, estimated",
            ),
        ];
        for (_, note) in notes.iter().filter(|(holds, _)| *holds) {
            writeln!(out, "desc: {note}")?;
        }
        if self.columns.iter().any(|column| edges.untraced(column.0) != 0) {
            self.write_sums("desc: Untraced:", |event| edges.untraced(event), out)?;
        }
        let written = || self.columns.iter().map(|(.., written)| written);
        for Event { name, unit, decimals, .. } in written() {
            if *unit != Unit::Count || !profile.header().traits.exact_counts {
                let scale = if *decimals > 0 { format!(" / 10^{decimals}") } else { String::new() };
                writeln!(out, "desc: Unit of {name}: {}{scale}", printable(&unit.to_string()))?;
            }
        }
        writeln!(out, "\npositions: line")?;
        for Event { name, description, .. } in written() {
            if let Some(description) = description {
                writeln!(out, "event: {name} : {}", printable(description))?;
            }
        }
        writeln!(
            out,
            "events: {}",
            written().map(|event| &*event.name).collect::<Vec<_>>().join(" ")
        )?;
        self.write_sums("summary:", |event| profile.total(event).cost, out)
    }
}
