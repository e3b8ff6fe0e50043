//! Gathers `.prof` files into a session.

use pconv_parse::{Context, Error, Result, Source};

use super::clock::{self, FileClock};
use super::rows::{Layout, Part, changes_state};
use super::session::{Mark, Row, Session};
use super::time::{Nanos, SECOND, in_seconds};
use crate::lines::{Lines, no_header};
use crate::names::Names;

/// Old profilers wrote this time where they had none, meaning that of the row before.
const NO_TIME: Nanos = SECOND;
/// A time past this is counted from the epoch.
const LONGEST_RUN: Nanos = 1_000_000 * SECOND;

/// Reads the files of one session, one after the other.
#[derive(Debug, Default)]
pub struct SessionReader {
    uids: Names,
    marks: Names,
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
        let entities: Vec<u32> = uids.iter().map(|uid| self.uids.number(uid)).collect();
        let marks: Vec<u32> = marks.iter().map(|mark| self.marks.number(mark)).collect();
        self.parents.resize(self.uids.len(), None);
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
    pub fn finish(mut self, context: &mut Context) -> Result<Session> {
        if self.rows.is_empty() {
            return Err(Error::new("no samples: no events were recorded"));
        }
        let alignment = clock::align(&self.clocks, &mut context.warnings);

        let mut starts = vec![0; self.uids.len() + 1];
        for row in self.rows.iter().flat_map(|(_, rows)| rows) {
            starts[row.entity as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut rows = vec![Row::default(); starts[self.uids.len()]];
        let mut next = starts.clone();
        for (file, unsorted) in self.rows {
            for row in unsorted {
                let time = in_seconds(
                    (row.time - alignment.origin).saturating_sub(alignment.offsets[file]),
                );
                rows[next[row.entity as usize]] = Row { time, entity: row.entity, mark: row.mark };
                next[row.entity as usize] += 1;
            }
        }
        for ends in starts.windows(2) {
            rows[ends[0]..ends[1]].sort_by(|a, b| a.time.total_cmp(&b.time));
        }

        break_cycles(&mut self.parents);
        let (uids, parents, marks) = (self.uids, self.parents, marks(&self.marks));
        Ok(Session { uids, parents, marks, rows, starts, origin: in_seconds(alignment.origin) })
    }
}

fn marks(keys: &Names) -> Vec<Mark> {
    let pairs = || keys.iter().map(|key| key.split_once('\n').unwrap_or((key, "")));
    // Where no known event changes a state, any row with a state does, as in the `Profiler` of 2017.
    let has_changes = pairs().any(|(event, state)| changes_state(event) && !state.is_empty());
    let mark = |(event, state): (&str, &str)| {
        let is_change = !state.is_empty() && (changes_state(event) || !has_changes);
        Mark { event: event.to_owned(), state: is_change.then(|| state.to_owned()) }
    };
    pairs().map(mark).collect()
}

fn break_cycles(parents: &mut [Option<u32>]) {
    let mut reached_from = vec![None; parents.len()];
    for first in 0..parents.len() {
        let mut at = first;
        while reached_from[at].is_none() {
            reached_from[at] = Some(first);
            match parents[at].map(|parent| parent as usize) {
                Some(parent) if reached_from[parent] == Some(first) => parents[at] = None,
                Some(parent) => at = parent,
                None => {}
            }
        }
    }
}
