//! The intervals between a start and an end.

use super::session::{Mark, Row};
use super::{Entity, Interval, Session, union};

/// Which attempts of a retried entity count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attempt {
    /// Each start opens an interval, and the next end closes it.
    #[default]
    All,
    /// Only the first occurrence of each state and event counts.
    First,
    /// Only the last occurrence of each state and event counts.
    Last,
}

/// What to measure.
///
/// A name stands for a state or an event. `state:NAME` and `event:NAME` say which.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Any of these opens an interval.
    pub start: Vec<String>,
    /// Any of these closes it.
    pub end: Vec<String>,
    /// Which attempts count.
    pub attempt: Attempt,
    /// The only time that counts.
    pub window: Option<Interval>,
}

/// The answer to a [`Query`].
#[derive(Clone, Debug, Default)]
pub struct Measurement<'a> {
    /// The intervals, in order of their starts.
    pub intervals: Vec<(Entity<'a>, Interval)>,
    /// The union of the intervals.
    pub ranges: Vec<Interval>,
    /// The entities with a start that no end followed, and the time of that start.
    pub unfinished: Vec<(Entity<'a>, f64)>,
    /// Where no entity has both a start and an end, there is one interval from the first start to
    /// the last end, and this is the entity that ends it.
    pub ended_by: Option<Entity<'a>>,
}

/// A row that starts or ends an interval, with the position of its name in the query.
#[derive(Clone, Copy)]
struct Hit {
    time: f64,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
struct Role {
    start: Option<usize>,
    end: Option<usize>,
}

impl Session {
    /// Whether any row has the state or event `name`.
    pub fn knows(&self, name: &str) -> bool {
        self.marks.iter().any(|mark| mark.is(name))
    }

    /// Finds the intervals of `entities`.
    pub fn measure<'a>(&self, entities: &[Entity<'a>], query: &Query) -> Measurement<'a> {
        let find = |names: &[String], mark: &Mark| names.iter().position(|name| mark.is(name));
        let role = |mark| Role { start: find(&query.start, mark), end: find(&query.end, mark) };
        let roles: Vec<Role> = self.marks.iter().map(role).collect();

        let mut found = Measurement::default();
        let mut hits = Vec::new();
        let mut last_lone_end: Option<(Entity, f64)> = None;
        let mut any_has_both = false;
        for &entity in entities {
            collect_hits(entity.rows(), &roles, query.attempt, &mut hits);
            let has_start = hits.iter().any(|hit| hit.role.start.is_some());
            let last_end = hits.iter().rfind(|hit| hit.role.end.is_some());
            any_has_both |= has_start && last_end.is_some();
            if let Some(end) = last_end.filter(|end| last_lone_end.is_none_or(|it| it.1 < end.time))
            {
                last_lone_end = Some((entity, end.time));
            }
            found.add(entity, &hits, query.attempt);
        }
        if let (false, Some((closer, end))) = (any_has_both, last_lone_end) {
            found.join_across_entities(closer, end);
        }
        if let Some(window) = query.window {
            let clip = |(entity, it): (_, Interval)| Some((entity, it.clipped(window)?));
            found.intervals = found.intervals.into_iter().filter_map(clip).collect();
            found.unfinished.retain(|&(_, start)| start <= window.end);
        }
        found.intervals.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        found.unfinished.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.ranges = union(found.intervals.iter().map(|&(_, interval)| interval));
        found
    }
}

impl<'a> Measurement<'a> {
    fn add(&mut self, entity: Entity<'a>, hits: &[Hit], attempt: Attempt) {
        let before = self.intervals.len();
        let mut open = None;
        // Files of old sessions have four decimals, so an end can tie with its start and sort first.
        let mut unused_end = None;
        for hit in hits {
            match open {
                None if hit.role.start.is_some() && unused_end.take() == Some(hit.time) => {
                    self.intervals.push((entity, Interval { start: hit.time, end: hit.time }));
                }
                None if hit.role.start.is_some() => open = Some(hit.time),
                None => unused_end = Some(hit.time),
                Some(start) if hit.role.end.is_some() => {
                    self.intervals.push((entity, Interval { start, end: hit.time }));
                    open = None;
                }
                Some(_) => {}
            }
        }
        // With alternative starts, one occurrence of each can still make several attempts.
        let closed = self.intervals.len() - before;
        match attempt {
            Attempt::First if closed > 0 => return self.intervals.truncate(before + 1),
            Attempt::Last if open.is_some() => self.intervals.truncate(before),
            Attempt::Last if closed > 1 => drop(self.intervals.drain(before..before + closed - 1)),
            _ => {}
        }
        self.unfinished.extend(open.map(|start| (entity, start)));
    }

    fn join_across_entities(&mut self, closer: Entity<'a>, end: f64) {
        let first = self.unfinished.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(&(opener, start)) = first.filter(|first| first.1 <= end) {
            self.intervals = vec![(opener, Interval { start, end })];
            self.unfinished.retain(|&(_, start)| start > end);
            self.ended_by = Some(closer);
        }
    }
}

fn collect_hits(rows: &[Row], roles: &[Role], attempt: Attempt, hits: &mut Vec<Hit>) {
    hits.clear();
    for row in rows {
        let role = roles[row.mark as usize];
        if role.start.is_none() && role.end.is_none() {
            continue;
        }
        match attempt {
            Attempt::First if hits.iter().any(|hit| hit.role == role) => continue,
            Attempt::Last => hits.retain(|hit| hit.role != role),
            _ => {}
        }
        hits.push(Hit { time: row.time, role });
    }
}

impl Mark {
    fn is(&self, name: &str) -> bool {
        let is_state = |name| self.state.as_deref() == Some(name);
        is_state(name)
            || self.event == name
            || name.strip_prefix("state:").is_some_and(is_state)
            || name.strip_prefix("event:") == Some(&self.event)
    }
}
