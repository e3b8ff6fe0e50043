//! Gathers `.prof` files into a session.

mod clock;
mod rows;
mod time;

use pconv_model::SymbolTable;
use pconv_parse::{Context, Error, Result, Source};

use self::clock::FileClock;
use self::rows::{Layout, Part, changes_state, number};
use self::time::{Nanos, SECOND, in_seconds};
use crate::radical::{Mark, Row, Session};
use crate::text::lines::{Lines, no_header, opening_lines};

/// Old profilers wrote this time where they had none, meaning that of the row before.
const NO_TIME: Nanos = SECOND;
/// A larger time counts from 1970, and a smaller one from the start of the run.
const LONGEST_RUN: Nanos = 1_000_000 * SECOND;

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    opening_lines(source).any(|line| Layout::of_header(&line).is_some())
}

/// Reads the files of one session, one after the other.
#[derive(Debug, Default)]
pub struct SessionReader {
    uids: SymbolTable,
    marks: SymbolTable,
    parents: Vec<Option<u32>>,
    /// Runs of rows, each with the index of its file.
    rows: Vec<(usize, Vec<Row<Nanos>>)>,
    clocks: Vec<FileClock>,
}

impl SessionReader {
    /// Adds a file, which messages call `name`. An empty file adds nothing.
    pub fn read(&mut self, name: &str, source: Source<'_>, context: &mut Context) -> Result<()> {
        let mut lines = Lines::new(source);
        let opening = lines.find(|line| match Layout::of_header(line) {
            Some(layout) => Some((layout, String::new())),
            None => Layout::of_row(line).map(|layout| (layout, line.to_owned())),
        })?;
        let Some((layout, first_row)) = opening else {
            let expected = "'#time,event,comp,thread,uid,state,msg'";
            return if lines.were_blank() {
                Ok(())
            } else {
                Err(no_header("RADICAL .prof file", expected))
            };
        };

        self.clocks.push(FileClock { name: name.to_owned(), ..FileClock::default() });
        let read_row = |part: &mut Part, line: &str| part.read_row(line, layout);
        let single = |reader: &mut Self, line: &str| {
            let mut part = Part::default();
            read_row(&mut part, line).map(|()| reader.add(part)).is_ok()
        };
        single(self, &first_row);
        let last_row = lines.fold(context, read_row, |part| self.add(part))?;
        if let Some(last_row) = last_row.filter(|row| !single(self, &row.text)) {
            last_row.skip(context);
        }
        Ok(())
    }

    fn add(&mut self, part: Part) {
        let Part { mut rows, uids, marks, parents, readings, anchors, .. } = part;
        let entities: Vec<u32> = uids.strings().map(|uid| number(&mut self.uids, uid)).collect();
        let marks: Vec<u32> = marks.strings().map(|mark| number(&mut self.marks, mark)).collect();
        self.parents.resize(self.uids.strings().len(), None);
        for (&entity, parent) in entities.iter().zip(parents) {
            let known = &mut self.parents[entity as usize];
            *known = known.or(parent.map(|parent| entities[parent as usize]));
        }

        let file = self.clocks.len() - 1;
        let earlier = self.rows.last().filter(|(its_file, _)| *its_file == file);
        let mut previous =
            earlier.and_then(|(_, rows)| rows.last()).map_or(NO_TIME, |row| row.time);
        let clock = &mut self.clocks[file];
        for row in &mut rows {
            // In a log that counts from zero, 1.0 is a time like any other.
            let time =
                if row.time == NO_TIME && previous > LONGEST_RUN { previous } else { row.time };
            *row =
                Row { time, entity: entities[row.entity as usize], mark: marks[row.mark as usize] };
            clock.earliest = Some(clock.earliest.map_or(time, |earliest| earliest.min(time)));
            previous = time;
        }
        clock.readings.extend(readings);
        clock.anchors.extend(anchors);
        if !rows.is_empty() {
            self.rows.push((file, rows));
        }
    }

    /// Aligns the files' clocks and sorts their rows.
    pub fn finish(self, context: &mut Context) -> Result<Session> {
        if self.rows.is_empty() {
            return Err(Error::new(
                "no samples: no events were recorded; name the session's whole folder",
            ));
        }
        let alignment = clock::align(&self.clocks, &mut context.warnings);

        let mut runs = Vec::with_capacity(self.rows.len());
        for (file, rows) in self.rows {
            let aligned = |Row { time, entity, mark }: Row<Nanos>| {
                let time = (time - alignment.origin).saturating_sub(alignment.offsets[file]);
                Row { time: in_seconds(time), entity, mark }
            };
            runs.push(rows.into_iter().map(aligned).collect());
        }
        let origin = in_seconds(alignment.origin);
        Ok(Session::new(self.uids, self.parents, marks(&self.marks), runs, origin))
    }
}

fn marks(keys: &SymbolTable) -> Vec<Mark> {
    let pairs = || keys.strings().map(|key| key.split_once('\n').unwrap_or((key, "")));
    // Where no known event changes a state, any row with a state does, as in the `Profiler` of 2017.
    let has_changes = pairs().any(|(event, state)| changes_state(event) && !state.is_empty());
    let mark = |(event, state): (&str, &str)| {
        let is_change = !state.is_empty() && (changes_state(event) || !has_changes);
        Mark { event: event.to_owned(), state: is_change.then(|| state.to_owned()) }
    };
    pairs().map(mark).collect()
}
