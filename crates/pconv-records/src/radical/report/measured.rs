//! The report on the time between a start and an end.

use std::io::{self, Write};

use pconv_emit_svg::chart::{Chart, Gantt, GanttRow, Size, palette};
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_report::json::write_json;
use pconv_report::words::{listed, note_on_limit};
use pconv_report::{Reportable, Request};
use serde_json::json;

use super::figures::{
    MOST_IN_SENTENCE, Stretch, concurrency_chart, count_by_kind, keep_longest, rounded, seconds,
    seconds_cell, time_axis, timeline,
};
use super::gantt::{StateColours, cover};
use super::outcome::Outcome;
use crate::radical::{
    Entity, Interval, Measurement, Query, Session, concurrency, sampled, total_length,
};

/// A query with its answer.
pub(super) struct Measured<'a> {
    session: &'a Session,
    query: Query,
    found: Measurement<'a>,
    outcome: Outcome<'a>,
    /// The step at which concurrency is read, if not at each change.
    sampling: Option<f64>,
}

impl Reportable for Measured<'_> {
    fn report(&self, request: Request) -> Report {
        let limit = request.rows_for_people();
        let Measurement { intervals, ranges, unfinished, ended_by } = &self.found;
        let peak = concurrency(self.intervals()).into_iter().map(|(_, count)| count).max();
        let mut report = Report::new(self.outcome.title(&format!("From {}", self.ends())));
        let duration = if self.outcome.may_be_running { "Duration so far" } else { "Duration" };
        report.facts(self.outcome.facts().into_iter().chain([
            (duration, format!("{} s", seconds(total_length(ranges)))),
            ("Entities", count_by_kind(self.entities().into_iter())),
            ("Intervals", format!("{}, which join into {}", intervals.len(), ranges.len())),
            ("Most at once", peak.unwrap_or(0).to_string()),
        ]));
        if let (Some(closer), [(opener, _)]) = (ended_by, &intervals[..]) {
            report.paragraph(format!(
                "No entity has both ends, so this is the time from the first start, in {}, to the \
                 last end, in {}.",
                opener.uid(),
                closer.uid()
            ));
        }
        let mut stretches = self.stretches();
        let all = stretches.len();
        if all > limit {
            keep_longest(&mut stretches, limit);
        }
        let mut table = self.interval_table(0);
        for stretch in stretches {
            table.push([Cell::text(stretch.entity.uid())].into_iter().chain(stretch.cells()));
        }
        if all > 0 {
            report.table(table);
        }
        if all > limit {
            report.paragraph(note_on_limit(limit, all, "intervals, the longest first"));
        }
        if !unfinished.is_empty() {
            let uids = listed(
                unfinished.iter().map(|(entity, _)| entity.uid()),
                limit.min(MOST_IN_SENTENCE),
            );
            report.paragraph(format!(
                "Started but never reached {}: {uids}",
                self.query.end.join(" or ")
            ));
        }
        report
    }

    /// The intervals, and then the unfinished entities with no end.
    fn table(&self, request: Request) -> Table {
        let limit = request.rows_for_programs();
        let mut table = self.interval_table(limit);
        let unfinished = limit - table.rows().len();
        for &(entity, start) in self.found.unfinished.iter().take(unfinished) {
            table.push([Cell::text(entity.uid()), seconds_cell(start)]);
        }
        table
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        let limit = request.rows_for_programs();
        let interval = |(entity, it): &(Entity, Interval)| {
            json!({
                "uid": entity.uid(),
                "start": rounded(it.start),
                "end": rounded(it.end),
                "duration": rounded(it.length()),
            })
        };
        let unfinished = |(entity, start): &(Entity, f64)| {
            let start = rounded(*start);
            json!({ "uid": entity.uid(), "start": start })
        };
        let mut json = timeline(self.session, &self.found.ranges, &self.concurrency());
        json["start"] = json!(self.query.start);
        json["end"] = json!(self.query.end);
        json["intervals"] = self.found.intervals.iter().take(limit).map(interval).collect();
        json["unfinished"] = self.found.unfinished.iter().map(unfinished).collect();
        write_json(&json, out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
        let gantt = self.gantt();
        let duration = seconds(total_length(&self.found.ranges));
        let name = format!("On the way from {}", self.ends());
        let concurrency = concurrency_chart(name, self.concurrency(), &gantt)
            .subtitle(format!("Above zero for {duration} s"));
        vec![gantt.draw(size), concurrency.draw(size)]
    }
}

impl<'a> Measured<'a> {
    /// Measures the entities. With `sampling`, concurrency is read at that step.
    pub(super) fn new(
        session: &'a Session,
        entities: &[Entity<'a>],
        query: Query,
        sampling: Option<f64>,
    ) -> Self {
        let found = session.measure(entities, &query);
        Self { session, query, found, outcome: Outcome::new(session, entities), sampling }
    }

    /// Whether no entity went from the start to the end.
    pub(super) fn is_empty(&self) -> bool {
        self.found.intervals.is_empty()
    }

    fn interval_table(&self, limit: usize) -> Table {
        let times = ["Start (s)", "End (s)", "Duration (s)"].map(Column::number);
        let mut table = Table::new([Column::text("Entity")].into_iter().chain(times));
        for (entity, interval) in self.found.intervals.iter().take(limit) {
            let times = [interval.start, interval.end, interval.length()].map(seconds_cell);
            table.push([Cell::text(entity.uid())].into_iter().chain(times));
        }
        table
    }

    /// The intervals, and then those that were still open when the logs or the window ended.
    fn stretches(&self) -> Vec<Stretch<'a>> {
        let mut stretches = Vec::new();
        for &(entity, interval) in &self.found.intervals {
            stretches.push(Stretch { entity, interval, is_open: false });
        }
        let session = self.session.span();
        for &(entity, start) in &self.found.unfinished {
            // One that ended in another way, such as FAILED, went on no longer than that.
            let life =
                entity.lifetime().filter(|life| !entity.is_unfinished() && life.end >= start);
            let interval = Interval { start, end: life.unwrap_or(session).end };
            let interval = interval.clipped(self.query.window.unwrap_or(interval));
            stretches.extend(interval.map(|interval| Stretch { entity, interval, is_open: true }));
        }
        stretches
    }

    /// Each entity that has an interval, once.
    fn entities(&self) -> Vec<Entity<'a>> {
        let mut seen = vec![false; self.session.entities().len()];
        let all = self.found.intervals.iter().map(|&(entity, _)| entity);
        all.filter(|entity| !std::mem::replace(&mut seen[entity.index()], true)).collect()
    }

    /// Each entity's intervals, coloured by the states that it went through in them.
    fn gantt(&self) -> Gantt {
        let entities = self.entities();
        let colours = StateColours::new(entities.iter().copied());
        let stateless = colours.categories.len();
        let mut intervals = vec![Vec::new(); self.session.entities().len()];
        for &(entity, interval) in &self.found.intervals {
            intervals[entity.index()].push(interval);
        }
        let row = |entity: Entity<'a>| {
            let stays = colours.spans(entity);
            let spans =
                intervals[entity.index()].iter().flat_map(|&it| cover(it, &stays, stateless));
            let last_end = intervals[entity.index()].last().map(|it| it.end);
            let failed_at = entity.failed_at().filter(|&time| Some(time) == last_end);
            GanttRow { label: entity.uid().to_owned(), spans: spans.collect(), failed_at }
        };
        let rows = entities.into_iter().map(row).collect();
        let mut categories = colours.categories;
        categories.push(("In no known state".to_owned(), palette::MUTED));
        Gantt::new(format!("From {}", self.ends()), time_axis(), categories, rows)
    }

    fn concurrency(&self) -> Vec<(f64, usize)> {
        let points = concurrency(self.intervals());
        match self.sampling {
            Some(step) => sampled(&points, step).collect(),
            None => points,
        }
    }

    fn intervals(&self) -> impl Iterator<Item = Interval> {
        self.found.intervals.iter().map(|&(_, interval)| interval)
    }

    /// `START to END`.
    pub(super) fn ends(&self) -> String {
        format!("{} to {}", self.query.start.join(" or "), self.query.end.join(" or "))
    }
}
