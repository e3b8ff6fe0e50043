//! The tree of entities and the time that they spent in each state.

use std::collections::BTreeMap;

use super::{Entity, Interval, Row, Session, total_length, union};

pub(super) const FAILED: &str = "FAILED";
pub(super) const CANCELED: &str = "CANCELED";
const FINAL_STATES: [&str; 3] = ["DONE", FAILED, CANCELED];
/// The event that a profiler writes when it closes its log.
const END: &str = "END";

impl<'a> Entity<'a> {
    /// From its first change of state to its last.
    pub fn lifetime(self) -> Option<Interval> {
        Some(Interval { start: self.changes().next()?.0, end: self.changes().last()?.0 })
    }

    /// The state that it was left in.
    pub fn last_state(self) -> Option<&'a str> {
        self.changes().last().map(|(_, state)| state)
    }

    /// Whether it has a state, and the last is none of `DONE`, `FAILED` and `CANCELED`.
    pub fn is_unfinished(self) -> bool {
        self.last_state().is_some_and(|state| !FINAL_STATES.contains(&state))
    }

    /// When it entered `FAILED`, if it was left in that state.
    pub fn failed_at(self) -> Option<f64> {
        self.changes().last().filter(|&(_, state)| state == FAILED).map(|(time, _)| time)
    }

    /// How often it was tried. Each change from a final state to one that is not final is a retry.
    pub fn attempts(self) -> usize {
        let are_final = self.changes().map(|(_, state)| FINAL_STATES.contains(&state));
        1 + are_final.clone().zip(are_final.skip(1)).filter(|&(was, is)| was && !is).count()
    }

    /// Each stay in a state that another followed. The last state has no end, and so no stay.
    pub fn stays(self) -> impl Iterator<Item = (&'a str, Interval)> {
        let pairs = self.changes().zip(self.changes().skip(1));
        pairs.map(|((start, state), (end, _))| (state, Interval { start, end }))
    }
}

impl Session {
    /// Whether the workflow may still be going on: some entity has not reached a final state, and
    /// no log was closed after the last change of state. A workflow that was killed looks the same.
    pub fn may_be_running(&self) -> bool {
        let is_end = |row: &&Row| self.marks[row.mark as usize].event == END;
        let last_end = self.rows.iter().filter(is_end).map(|row| row.time).reduce(f64::max);
        let goes_on = |entity: Entity<'_>| {
            entity.lifetime().is_some_and(|life| last_end.is_none_or(|end| life.end > end))
        };
        self.entities().any(Entity::is_unfinished) && self.entities().any(goes_on)
    }

    /// The entities whose uid is accepted, among those anywhere under `ancestor` if one is given.
    pub fn select(
        &self,
        ancestor: Option<Entity>,
        accepts: impl Fn(&str) -> bool,
    ) -> Vec<Entity<'_>> {
        let mut is_under = vec![ancestor.is_none(); self.parents.len()];
        if let Some(ancestor) = ancestor {
            for (_, entity) in tree(&self.entities().collect::<Vec<_>>()) {
                is_under[entity.index] = (entity.parent())
                    .is_some_and(|parent| parent.index == ancestor.index || is_under[parent.index]);
            }
        }
        self.entities().filter(|entity| is_under[entity.index] && accepts(entity.uid())).collect()
    }
}

/// Orders `entities` so that each comes before its children, and siblings by uid. Each has its
/// depth; one whose parent is not among them is at depth 0.
pub fn tree<'a>(entities: &[Entity<'a>]) -> Vec<(usize, Entity<'a>)> {
    let Some(first) = entities.first() else { return Vec::new() };
    let mut is_present = vec![false; first.session.parents.len()];
    entities.iter().for_each(|entity| is_present[entity.index] = true);
    let parent_of =
        |entity: &Entity| entity.parent().map(|it| it.index).filter(|&it| is_present[it]);

    let mut families = entities.to_vec();
    families.sort_by_cached_key(|entity| {
        (parent_of(entity), entity.kind(), entity.uid().len(), entity.uid())
    });
    let children = |parent: Option<usize>, depth: usize| {
        let from = families.partition_point(|entity| parent_of(entity) < parent);
        let to = families.partition_point(|entity| parent_of(entity) <= parent);
        families[from..to].iter().rev().map(move |&child| (depth, child))
    };
    let mut ordered = Vec::with_capacity(entities.len());
    let mut pending: Vec<_> = children(None, 0).collect();
    while let Some((depth, entity)) = pending.pop() {
        ordered.push((depth, entity));
        pending.extend(children(Some(entity.index), depth + 1));
    }
    ordered
}

/// The time that entities of one kind spent in one state, in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct StateTime<'a> {
    /// The kind of entity.
    pub kind: &'a str,
    /// The state.
    pub state: &'a str,
    /// How often it was entered and left.
    pub stays: usize,
    /// The sum of those stays.
    pub total: f64,
    /// The longest of them.
    pub max: f64,
    /// The time during which at least one entity was in the state.
    pub duration: f64,
}

/// The time in each state, by kind. Kinds and states are in the order that `entities` meet them.
pub fn state_times<'a>(entities: impl IntoIterator<Item = Entity<'a>>) -> Vec<StateTime<'a>> {
    let mut kinds = BTreeMap::new();
    let mut groups = BTreeMap::new();
    for entity in entities {
        let kind = entity.kind();
        let next_rank = kinds.len();
        let kind_rank = *kinds.entry(kind).or_insert(next_rank);
        for (state, stay) in entity.stays() {
            let rank = (kind_rank, groups.len());
            groups.entry((kind, state)).or_insert((rank, Vec::new())).1.push(stay);
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (rank, _))| *rank);
    let times = groups.into_iter().map(|((kind, state), (_, stays))| StateTime {
        kind,
        state,
        stays: stays.len(),
        total: total_length(&stays),
        max: stays.iter().map(|stay| stay.length()).fold(0.0, f64::max),
        duration: total_length(&union(stays)),
    });
    times.collect()
}
