//! The report on a whole session: its tree, and the time in each state.

use std::io::{self, Write};

use pconv_emit_svg::chart::{Chart, Gantt, GanttRow, Size, Span, palette};
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_report::json::write_json;
use pconv_report::words::{listed, note_on_limit};
use pconv_report::{Reportable, Request};
use serde_json::{Value, json};

use super::figures::{
    MOST_IN_SENTENCE, Stretch, concurrency_chart, count_by_kind, keep_longest, rounded, seconds,
    seconds_cell, time_axis, timeline,
};
use super::gantt::StateColours;
use super::outcome::{MOST_NAMED, Outcome};
use crate::radical::{Entity, Interval, Session, StateTime, concurrency, state_times, tree, union};

/// Up to this many entities fit in one Gantt chart with all their names.
const MOST_ROWS_IN_TREE_ORDER: usize = 50;
/// With more kinds than this, uids are not of the form `kind.number`, and one chart takes all.
const MOST_KINDS: usize = 5;
/// Deeper entities are indented no further.
const DEEPEST_INDENT: usize = 16;

/// The entities that have states, each with its depth in the tree and its lifetime.
pub(super) struct Overview<'a> {
    session: &'a Session,
    rows: Vec<Row<'a>>,
    outcome: Outcome<'a>,
    /// When the logs end.
    end: f64,
}

type Row<'a> = (usize, Entity<'a>, Interval);

impl<'a> Reportable for Overview<'a> {
    fn report(&self, request: Request) -> Report {
        let limit = request.rows_for_people();
        let mut report = Report::new(self.outcome.title("Workflow"));
        let time = if self.outcome.may_be_running { "Time so far" } else { "Time to completion" };
        let mut facts = self.outcome.facts();
        facts.push((time, format!("{} s", seconds(self.session.span().length()))));
        facts.push(("Entities with states", count_by_kind(self.entities())));
        report.facts(facts);
        if !self.outcome.failed.is_empty() {
            self.add_failures(&mut report, limit);
        }
        if !self.rows.is_empty() {
            self.add_entities(&mut report, limit);
            report.heading("Time in each state").table(self.state_table());
        }
        let unfinished: Vec<&str> =
            self.entities().filter(|it| it.is_unfinished()).map(Entity::uid).collect();
        if unfinished.len() > MOST_NAMED {
            let uids = listed(unfinished, limit.min(MOST_IN_SENTENCE));
            report.paragraph(format!("Not in DONE, FAILED or CANCELED when the logs end: {uids}"));
        }
        let events = listed(self.session.events(), limit.min(MOST_IN_SENTENCE));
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
            let life = life_cells(Stretch { entity, interval: lifetime, is_open: false });
            table.push([Cell::text(entity.uid()), parent].into_iter().chain(life));
        }
        table
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        let limit = request.rows_for_programs();
        let entity = |&(_, entity, life): &(usize, Entity, Interval)| {
            let stay = |(state, it): (&str, Interval)| {
                let [start, end] = [it.start, it.end].map(rounded);
                json!({ "state": state, "start": start, "end": end })
            };
            json!({
                "uid": entity.uid(),
                "kind": entity.kind(),
                "parent": entity.parent().map(Entity::uid),
                "start": rounded(life.start),
                "end": rounded(life.end),
                "duration": rounded(life.length()),
                "state": entity.last_state(),
                "attempts": entity.attempts(),
                "stays": Value::from_iter(entity.stays().map(stay)),
            })
        };
        let state = |StateTime { kind, state, stays, total, max, duration }| {
            let [total, max, duration] = [total, max, duration].map(rounded);
            json!({
                "kind": kind,
                "state": state,
                "stays": stays,
                "total": total,
                "max": max,
                "duration": duration,
            })
        };
        let ranges = union(self.rows.iter().map(|row| row.2));
        let mut json =
            timeline(self.session, &ranges, &concurrency(self.leaves().map(|row| row.2)));
        json["entities"] = self.rows.iter().take(limit).map(entity).collect();
        json["states"] = state_times(self.entities()).into_iter().map(state).collect();
        write_json(&json, out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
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
            let mut categories = colours.categories.clone();
            let never_left = categories.len();
            if members.iter().any(|(entity, _)| entity.is_unfinished()) {
                let name = match self.outcome.may_be_running {
                    true => "Still in its latest state",
                    false => "In a state that it never left",
                };
                categories.push((name.to_owned(), palette::INK));
            }
            let end = self.end;
            let mut rows = Vec::new();
            for (entity, lifetime) in members {
                let mut spans = colours.spans(entity);
                if entity.is_unfinished() && lifetime.end < end {
                    spans.push(Span { start: lifetime.end, end, category: never_left });
                }
                let label = entity.uid().to_owned();
                rows.push(GanttRow { label, spans, failed_at: entity.failed_at() });
            }
            Gantt::new(title, time_axis(), categories, rows)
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
        let name = count_by_kind(self.leaves().map(|row| row.1));
        let alive = concurrency_chart(name, points, &gantts[0])
            .subtitle("Each counts from its first state to its last");
        gantts.iter().map(|gantt| gantt.draw(size)).chain([alive.draw(size)]).collect()
    }
}

impl<'a> Overview<'a> {
    /// The report on these entities of a session.
    pub(super) fn new(session: &'a Session, mut entities: Vec<Entity<'a>>) -> Self {
        entities.retain(|entity| entity.last_state().is_some());
        let with_lifetime =
            |(depth, entity): (usize, Entity<'a>)| Some((depth, entity, entity.lifetime()?));
        Self {
            session,
            outcome: Outcome::new(session, &entities),
            end: session.span().end,
            rows: tree(&entities).into_iter().filter_map(with_lifetime).collect(),
        }
    }

    /// The entities that failed, the first to fail first.
    fn add_failures(&self, report: &mut Report, limit: usize) {
        let failed = &self.outcome.failed;
        let row = |&entity: &Entity<'a>| {
            Some((0, Stretch { entity, interval: entity.lifetime()?, is_open: false }))
        };
        report.heading("Failed").table(entity_table(failed.iter().take(limit).filter_map(row)));
        if failed.len() > limit {
            report.paragraph(note_on_limit(limit, failed.len(), "failures, the earliest first"));
        }
    }

    /// The tree. Where that is too long, its top levels and then the slowest of its leaves.
    fn add_entities(&self, report: &mut Report, limit: usize) {
        let down_to = |deepest: usize| self.rows.iter().filter(move |row| row.0 <= deepest);
        let deepest = if self.rows.len() <= limit {
            Some(usize::MAX)
        } else {
            (0..=DEEPEST_INDENT).take_while(|&depth| down_to(depth).count() <= limit).last()
        };
        if let Some(deepest) = deepest {
            let indented = |row: &Row<'a>| (row.0, self.stretch(row));
            if !self.outcome.failed.is_empty() {
                report.heading("The tree");
            }
            report.table(entity_table(down_to(deepest).map(indented)));
            let shown = down_to(deepest).count();
            if shown == self.rows.len() {
                return;
            }
            report.paragraph(note_on_limit(
                shown,
                self.rows.len(),
                "entities, from the top of the tree",
            ));
        }
        let mut slowest: Vec<Stretch> = self.leaves().map(|row| self.stretch(row)).collect();
        let leaves = slowest.len();
        keep_longest(&mut slowest, limit);
        report.heading(format!("The slowest of {}", count_by_kind(self.leaves().map(|row| row.1))));
        report.table(entity_table(slowest.into_iter().map(|stretch| (0, stretch))));
        if leaves > limit {
            report.paragraph(note_on_limit(limit, leaves, "entities, the longest first"));
        }
    }

    /// An entity's life. One that never reached a final state lasted until the logs end, at least.
    fn stretch(&self, &(_, entity, lifetime): &Row<'a>) -> Stretch<'a> {
        let is_open = entity.is_unfinished();
        let end = if is_open { self.end.max(lifetime.end) } else { lifetime.end };
        Stretch { entity, interval: Interval { end, ..lifetime }, is_open }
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
    fn leaves(&self) -> impl Iterator<Item = &Row<'a>> {
        let next_depths = self.rows.iter().skip(1).map(|row| row.0).chain([0]);
        self.rows.iter().zip(next_depths).filter(|(row, next)| *next <= row.0).map(|(row, _)| row)
    }
}

fn life_columns() -> impl Iterator<Item = Column> {
    let numbers = ["Start (s)", "End (s)", "Duration (s)", "Attempts"].map(Column::number);
    numbers.into_iter().chain([Column::text("Last state")])
}

/// A table of entities, each indented by its depth.
fn entity_table<'a>(rows: impl Iterator<Item = (usize, Stretch<'a>)>) -> Table {
    let mut table = Table::new([Column::text("Entity")].into_iter().chain(life_columns()));
    for (depth, stretch) in rows {
        let name = Cell::text("  ".repeat(depth.min(DEEPEST_INDENT)) + stretch.entity.uid());
        table.push([name].into_iter().chain(life_cells(stretch)));
    }
    table
}

fn life_cells(stretch: Stretch) -> impl Iterator<Item = Cell> {
    let entity = stretch.entity;
    stretch.cells().into_iter().chain([
        Cell::plain(entity.attempts()),
        Cell::text(entity.last_state().unwrap_or_default()),
    ])
}
