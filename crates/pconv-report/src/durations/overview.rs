//! The report on a whole session: its tree, and the time in each state.

use std::io::{self, Write};

use pconv_emit_svg::chart::{Axis, Chart, Gantt, GanttRow, LineChart, Series};
use pconv_runs::radical::{
    Entity, Interval, Session, StateTime, concurrency, state_times, tree, union,
};
use serde_json::{Value, json};

use super::figures::{count_by_kind, rounded, seconds, seconds_cell, time_axis, timeline};
use super::gantt::StateColours;
use crate::document::{Cell, Column, Report, Table};
use crate::json::write_json;
use crate::words::{listed, note_on_limit};
use crate::{Reportable, Request};

/// Up to this many entities fit in one Gantt chart with all their names.
const MOST_ROWS_IN_TREE_ORDER: usize = 50;
/// With more kinds than this, uids are not of the form `kind.number`, and one chart takes all.
const MOST_KINDS: usize = 5;
/// Deeper entities are indented no further.
const DEEPEST_INDENT: usize = 16;

/// The entities that have states, each with its depth in the tree and its lifetime.
pub struct Overview<'a> {
    session: &'a Session,
    rows: Vec<(usize, Entity<'a>, Interval)>,
}

impl<'a> Reportable for Overview<'a> {
    fn report(&self, request: Request) -> Report {
        let limit = request.rows_for_people();
        let mut report = Report::new("Workflow");
        report.facts([
            ("Time to completion", format!("{} s", seconds(self.session.span().length()))),
            ("Entities with states", count_by_kind(self.entities())),
        ]);
        if !self.rows.is_empty() {
            // Where not all fit, the top of the tree says more than its first branch.
            let fits =
                |&depth: &usize| self.rows.iter().filter(|row| row.0 <= depth).count() <= limit;
            let depth = (0..=DEEPEST_INDENT).take_while(fits).last().unwrap_or(0);
            let depth = if self.rows.len() <= limit { usize::MAX } else { depth };
            let table = self.tree_table(depth, limit);
            let shown = table.rows().len();
            report.table(table);
            if shown < self.rows.len() {
                report.paragraph(note_on_limit(
                    shown,
                    self.rows.len(),
                    "entities, from the top of the tree",
                ));
            }
            report.heading("Time in each state").table(self.state_table());
        }
        let unfinished =
            listed(self.entities().filter(|it| it.is_unfinished()).map(Entity::uid), limit);
        if !unfinished.is_empty() {
            report.paragraph(format!("Never reached DONE, FAILED or CANCELED: {unfinished}"));
        }
        let events = listed(self.session.events(), limit);
        if !events.is_empty() {
            report.paragraph(format!("--start and --end also take these events: {events}"));
        }
        report
    }

    /// Every entity, with its parent in place of indentation.
    fn table(&self, request: Request) -> Table {
        let limit = request.rows_for_programs();
        let mut table =
            Table::new(["Entity", "Parent"].map(Column::text).into_iter().chain(life_columns()));
        for &(_, entity, lifetime) in self.rows.iter().take(limit) {
            let parent = entity.parent().map_or(Cell::Empty, |parent| Cell::text(parent.uid()));
            table.push(
                [Cell::text(entity.uid()), parent].into_iter().chain(life_cells(entity, lifetime)),
            );
        }
        table
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        let limit = request.rows_for_programs();
        let entity = |&(_, entity, life): &(usize, Entity, Interval)| {
            let stay = |(state, it): (&str, Interval)| json!({ "state": state, "start": rounded(it.start), "end": rounded(it.end) });
            json!({
                "uid": entity.uid(), "kind": entity.kind(), "parent": entity.parent().map(Entity::uid),
                "start": rounded(life.start), "end": rounded(life.end), "duration": rounded(life.length()),
                "state": entity.last_state(), "attempts": entity.attempts(),
                "stays": Value::from_iter(entity.stays().map(stay)),
            })
        };
        let state = |StateTime { kind, state, stays, total, max, duration }| {
            let [total, max, duration] = [total, max, duration].map(rounded);
            json!({ "kind": kind, "state": state, "stays": stays, "total": total, "max": max, "duration": duration })
        };
        let ranges = union(self.rows.iter().map(|row| row.2));
        let mut json =
            timeline(self.session, &ranges, &concurrency(self.leaves().map(|row| row.2)));
        json["entities"] = self.rows.iter().take(limit).map(entity).collect();
        json["states"] = state_times(self.entities()).into_iter().map(state).collect();
        write_json(&json, out)
    }

    fn charts(&self) -> Vec<Chart> {
        let mut kinds: Vec<&str> = Vec::new();
        for kind in self.entities().map(Entity::kind) {
            if kinds.len() <= MOST_KINDS && !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let groups = if kinds.len() > MOST_KINDS {
            vec![None]
        } else {
            kinds.into_iter().map(Some).collect()
        };
        let members = |kind: Option<&str>| -> Vec<(Entity, Interval)> {
            let rows = self.rows.iter().filter(|row| kind.is_none_or(|kind| row.1.kind() == kind));
            rows.map(|&(_, entity, lifetime)| (entity, lifetime)).collect()
        };

        let colours = StateColours::new(self.entities());
        let gantt = |title: String, members: Vec<(Entity<'a>, Interval)>| {
            let row = |(entity, _): (Entity<'a>, Interval)| GanttRow {
                label: entity.uid().to_owned(),
                spans: colours.spans(entity),
            };
            Gantt::new(
                title,
                time_axis(),
                colours.categories.clone(),
                members.into_iter().map(row).collect(),
            )
        };
        let by_start = |&kind: &Option<&str>| {
            let mut members = members(kind);
            members.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
            gantt(
                format!("States of each {}, in order of start", kind.unwrap_or("entity")),
                members,
            )
        };
        let mut gantts: Vec<Gantt> = match self.rows.len() {
            ..=MOST_ROWS_IN_TREE_ORDER => vec![gantt("States over time".to_owned(), members(None))],
            _ => groups.iter().map(by_start).collect(),
        };
        Gantt::align(&mut gantts);

        let points = concurrency(self.leaves().map(|&(_, _, lifetime)| lifetime));
        let points = points.into_iter().map(|(time, count)| (time, count as f64));
        let alive = LineChart::new("Concurrency", time_axis(), Axis::count("Entities under way"))
            .subtitle("Each counts from its first state to its last")
            .aligned_with(&gantts[0])
            .series(Series::steps(count_by_kind(self.leaves().map(|row| row.1)), points));
        gantts.iter().map(Gantt::draw).chain([alive.draw()]).collect()
    }
}

impl<'a> Overview<'a> {
    /// The report on these entities of a session.
    pub fn new(session: &'a Session, mut entities: Vec<Entity<'a>>) -> Self {
        entities.retain(|entity| entity.last_state().is_some());
        let with_lifetime =
            |(depth, entity): (usize, Entity<'a>)| Some((depth, entity, entity.lifetime()?));
        Self { session, rows: tree(&entities).into_iter().filter_map(with_lifetime).collect() }
    }

    fn tree_table(&self, deepest: usize, limit: usize) -> Table {
        let mut table = Table::new([Column::text("Entity")].into_iter().chain(life_columns()));
        for &(depth, entity, lifetime) in
            self.rows.iter().filter(|row| row.0 <= deepest).take(limit)
        {
            let name = Cell::text("  ".repeat(depth.min(DEEPEST_INDENT)) + entity.uid());
            table.push([name].into_iter().chain(life_cells(entity, lifetime)));
        }
        table
    }

    fn state_table(&self) -> Table {
        let numbers = ["Stays", "Sum (s)", "Mean (s)", "Max (s)", "Union (s)"].map(Column::number);
        let mut table = Table::new(["Kind", "State"].map(Column::text).into_iter().chain(numbers));
        for StateTime { kind, state, stays, total, max, duration } in state_times(self.entities()) {
            let times = [total, total / stays as f64, max, duration].map(seconds_cell);
            table.push(
                [Cell::text(kind), Cell::text(state), Cell::plain(stays)].into_iter().chain(times),
            );
        }
        table
    }

    fn entities(&self) -> impl Iterator<Item = Entity<'a>> {
        self.rows.iter().map(|row| row.1)
    }

    /// The rows of the entities that have no children, which in a workflow are its tasks.
    fn leaves(&self) -> impl Iterator<Item = &(usize, Entity<'a>, Interval)> {
        let next_depths = self.rows.iter().skip(1).map(|row| row.0).chain([0]);
        self.rows.iter().zip(next_depths).filter(|(row, next)| *next <= row.0).map(|(row, _)| row)
    }
}

fn life_columns() -> impl Iterator<Item = Column> {
    let numbers = ["Start (s)", "End (s)", "Duration (s)", "Attempts"].map(Column::number);
    numbers.into_iter().chain([Column::text("Last state")])
}

fn life_cells(entity: Entity, lifetime: Interval) -> impl Iterator<Item = Cell> {
    let times = [lifetime.start, lifetime.end, lifetime.length()].map(seconds_cell);
    times.into_iter().chain([
        Cell::plain(entity.attempts()),
        Cell::text(entity.last_state().unwrap_or_default()),
    ])
}
