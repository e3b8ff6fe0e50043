//! The header: events, their units, and pconv's notes.

use std::io::{self, Write};

use pconv_model::{Cost, Edges, Event, Profile, Unit};
use pconv_schemas::callgrind::{CREATOR, Notes};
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

    fn notes(
        &self,
        profile: &Profile,
        edges: &Edges,
        shares: Option<&Shares>,
    ) -> io::Result<Notes> {
        let has_context = profile.symbols().locations().iter().any(|at| at.context.is_some());
        let mut notes = Notes {
            unknown_calls: edges.sites().iter().any(|site| site.calls.is_none()),
            contexts: has_context && shares.is_none(),
            incoming_totals: shares.map(|shares| shares.exact),
            estimated_total: profile.header().estimated_total,
            estimated_calls: shares.is_some_and(|shares| !shares.has_exact_calls),
            ..Notes::default()
        };
        for column in &self.columns {
            let Event { name, unit, decimals, .. } = &column.written;
            if column.event.has_estimated_totals {
                notes.estimated_events.push(name.clone());
            }
            let untraced = column.part_of(edges.untraced(column.index));
            let untraced = column.event.convert(untraced, &column.written);
            notes.untraced.push(untraced.map_err(io::Error::other)?);
            if let Part::Negative(event) = &column.part {
                notes.negatives.push((name.clone(), event.clone()));
            }
            if *unit != Unit::Count || !profile.header().traits.exact_counts {
                notes.units.push((name.clone(), unit.clone(), *decimals));
            }
        }
        while notes.untraced.last() == Some(&0) {
            notes.untraced.pop();
        }
        Ok(notes)
    }

    pub(crate) fn write_header(
        &self,
        profile: &Profile,
        edges: &Edges,
        shares: Option<&Shares>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(out, "# callgrind format\nversion: 1\ncreator: {CREATOR}")?;
        if let Some(command) = &profile.header().command {
            writeln!(out, "cmd: {}", printable(command))?;
        }
        for note in self.notes(profile, edges, shares)?.write() {
            writeln!(out, "desc: {}", printable(&note))?;
        }
        let written = || self.columns.iter().map(|column| &column.written);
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
