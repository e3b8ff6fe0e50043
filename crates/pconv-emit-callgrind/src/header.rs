//! The header: events, their units, and pconv's notes.

use std::io::{self, Write};

use pconv_model::{Cost, Edges, Event, Profile, Unit};
use pconv_style::printable;

use crate::sharing::Shares;

/// The profile's events, and what each is written as. The format has whole numbers only.
pub(crate) struct Columns<'a> {
    /// The default event comes first, since every reader shows the first.
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    index: usize,
    event: &'a Event,
    written: Event,
    part: Part,
}

/// The format has no negative costs, so an event that has some takes two columns.
#[derive(Clone, PartialEq)]
enum Part {
    Positive,
    /// With the name of the column of the positive costs.
    Negative(String),
}

impl Column<'_> {
    fn part_of(&self, cost: Cost) -> Cost {
        if self.part == Part::Positive { cost.max(0) } else { cost.saturating_neg().max(0) }
    }
}

impl<'a> Columns<'a> {
    pub(crate) fn new(profile: &'a Profile, edges: &Edges) -> Self {
        let events = profile.events();
        let is_fine_time = |event: &Event| event.decimals > 0 && event.in_seconds(0).is_some();
        let has_one_clock = events.iter().filter(|event| is_fine_time(event)).count() == 1;
        let default = profile.header().default_event;
        let order =
            [default].into_iter().chain((0..events.len()).filter(|&event| event != default));
        let mut columns = Self { columns: Vec::new() };
        for (index, event) in order.map(|index| (index, &events[index])) {
            let is_odd = |c: char| !c.is_ascii_graphic() || ":=".contains(c);
            let name = event.name.replace(is_odd, "_");
            let mut written = Event { name, ..event.clone() };
            if is_fine_time(event) {
                let name = if has_one_clock { "ns".into() } else { format!("{}_ns", written.name) };
                let description = Some(format!("{} (nanoseconds)", event.name));
                written = Event { description, ..Event::new(name, Unit::NANOSECONDS) };
            }
            columns.push(Column { index, event, written, part: Part::Positive });
        }
        for position in 0..events.len() {
            let Column { index, event, ref written, .. } = columns.columns[position];
            let mut costs = edges.self_costs(index).iter().chain(edges.site_costs(index));
            if costs.any(|&cost| cost < 0) {
                let part = Part::Negative(written.name.clone());
                let name = format!("{}_negative", written.name);
                let written = Event { name, description: None, ..written.clone() };
                columns.push(Column { index, event, written, part });
            }
        }
        columns
    }

    fn push(&mut self, mut column: Column<'a>) {
        let name = &mut column.written.name;
        while name.is_empty() || self.columns.iter().any(|other| other.written.name == *name) {
            name.push('_');
        }
        self.columns.push(column);
    }

    /// Appends ` cost` for each column, without the zeros at the end.
    pub(crate) fn append(
        &self,
        cost_of: impl Fn(usize) -> Cost,
        line: &mut Vec<u8>,
    ) -> io::Result<()> {
        self.append_parts(|column| column.part_of(cost_of(column.index)), line)
    }

    fn append_parts(
        &self,
        part: impl Fn(&Column<'_>) -> Cost,
        line: &mut Vec<u8>,
    ) -> io::Result<()> {
        let last = self.columns.iter().rposition(|column| part(column) != 0).unwrap_or(0);
        for column in &self.columns[..=last] {
            let cost =
                column.event.convert(part(column), &column.written).map_err(io::Error::other)?;
            line.push(b' ');
            line.extend_from_slice(itoa::Buffer::new().format(cost).as_bytes());
        }
        line.push(b'\n');
        Ok(())
    }

    /// Writes `key` and the sum of the self costs in each column.
    pub(crate) fn write_sums(
        &self,
        key: &str,
        edges: &Edges,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let sum = |column: &Column<'_>| {
            let costs = edges.self_costs(column.index).iter().copied();
            let costs = costs.chain([edges.untraced(column.index)]);
            costs.fold(0, |sum: Cost, cost| sum.saturating_add(column.part_of(cost)))
        };
        let mut line = key.as_bytes().to_vec();
        self.append_parts(sum, &mut line)?;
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
            (profile.header().estimated_total, "Profile total: estimated"),
            (shares.is_some_and(|shares| !shares.has_exact_calls), "Costs of calls: estimated"),
        ];
        for (_, note) in notes.iter().filter(|(holds, _)| *holds) {
            writeln!(out, "desc: {note}")?;
        }
        let estimated = self.columns.iter().filter(|column| column.event.has_estimated_totals);
        let names: Vec<&str> = estimated.map(|column| &*column.written.name).collect();
        if !names.is_empty() {
            writeln!(out, "desc: Estimated totals: {}", names.join(" "))?;
        }
        if self.columns.iter().any(|column| edges.untraced(column.index) != 0) {
            let mut line = b"desc: Untraced:".to_vec();
            self.append(|event| edges.untraced(event), &mut line)?;
            out.write_all(&line)?;
        }
        for column in &self.columns {
            if let Part::Negative(event) = &column.part {
                writeln!(out, "desc: Negative costs of {event}: {}", column.written.name)?;
            }
        }
        let written = || self.columns.iter().map(|column| &column.written);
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
        self.write_sums("summary:", edges, out)
    }
}
