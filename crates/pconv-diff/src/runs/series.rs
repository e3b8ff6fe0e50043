//! The figures of every function through a series of runs.

use pconv_model::{CALLS, Cost, Event, Figure, Unit};

use super::history::History;
use super::roster::{Numbered, Roster};
use crate::matching::Kinship;
use crate::snapshot::Snapshot;
use crate::{Error, Figures};

/// Runs whose functions are numbered alike. Only the latest is kept whole.
#[derive(Default)]
pub(crate) struct Series {
    pub(crate) roster: Roster,
    runs: Vec<Summary>,
    /// By number in the roster.
    histories: Vec<History>,
}

struct Summary {
    event: Event,
    total: Figure,
    /// No cost of the run is larger than this.
    magnitude: Cost,
    is_exact: bool,
    /// The event that its costs are converted to, if that has another unit.
    target: Option<Event>,
}

impl Series {
    /// Adds a run, and gives back the one before it, which is no longer needed.
    pub(crate) fn add(&mut self, run: Snapshot, kinship: Kinship) -> Option<Numbered> {
        let event = run.event().clone();
        let magnitudes = run.nodes.iter().map(|node| node.self_cost.saturating_abs());
        let magnitude = magnitudes.fold(0, Cost::saturating_add).max(run.total.cost);
        // Only calls and Valgrind's events are counted one by one: the counts of perf, pprof and
        // other samplers are estimates.
        let is_exact = event.unit == Unit::Count
            && (event.name == CALLS || run.profile.header().traits.exact_counts);
        let index = self.runs.len();
        self.runs.push(Summary { event, total: run.total, magnitude, is_exact, target: None });

        let before = self.roster.add(run, kinship);
        self.histories.resize_with(self.roster.len(), History::default);
        let latest = self.roster.latest();
        for (node, &number) in latest.run.nodes.iter().zip(&latest.numbers) {
            let figures = Figures {
                self_cost: node.self_cost,
                is_self_exact: node.is_self_exact,
                total: node.total,
                calls: node.calls,
            };
            self.histories[number as usize].push(index, figures);
        }
        before
    }

    pub(crate) fn len(&self) -> usize {
        self.runs.len()
    }

    /// By run, its own event.
    pub(crate) fn events(&self) -> impl Iterator<Item = &Event> {
        self.runs.iter().map(|run| &run.event)
    }

    /// From now on, gives all costs in `event`. Fails if some do not fit.
    pub(crate) fn convert_to(&mut self, event: &Event) -> Result<(), Error> {
        for run in &mut self.runs {
            run.event.convert(run.magnitude, event)?;
            let is_same = run.event.unit == event.unit && run.event.decimals == event.decimals;
            run.target = (!is_same).then(|| event.clone());
        }
        Ok(())
    }

    /// Whether the same work always gives the same costs.
    pub(crate) fn is_exact(&self) -> bool {
        self.runs.iter().all(|run| run.is_exact)
    }

    /// By run, the profile total.
    pub(crate) fn totals(&self) -> Vec<Figure> {
        let total = |run: &Summary| Figure { cost: run.convert(run.total.cost), ..run.total };
        self.runs.iter().map(total).collect()
    }

    /// By run, the idle time that was set aside.
    pub(crate) fn idle(&self) -> impl Iterator<Item = Cost> {
        self.runs.iter().map(|run| run.convert(run.event.idle))
    }

    /// The runs that have a function, each with its figures.
    pub(crate) fn sightings(&self, number: usize) -> impl Iterator<Item = (usize, Figures)> {
        self.read(&self.histories[number])
    }

    pub(super) fn read(&self, history: &History) -> impl Iterator<Item = (usize, Figures)> {
        history.iter().map(|(index, figures)| {
            let run = &self.runs[index];
            let total = Figure { cost: run.convert(figures.total.cost), ..figures.total };
            (index, Figures { self_cost: run.convert(figures.self_cost), total, ..figures })
        })
    }
}

impl Summary {
    fn convert(&self, cost: Cost) -> Cost {
        match &self.target {
            Some(target) => self.event.convert(cost, target).unwrap_or(Cost::MAX),
            None => cost,
        }
    }
}

/// An event fine enough to hold the costs of all, which have like units.
pub(crate) fn joined<'a>(mut events: impl Iterator<Item = &'a Event>) -> Result<Event, Error> {
    let first = events.next().ok_or(Error::NoRuns)?;
    let mut sum = Event { idle: 0, ..first.clone() };
    for event in events {
        sum = sum.joined(event);
    }
    // Clocks of different names are all "time", but variants of a counter keep the first's name.
    if !matches!(sum.unit, Unit::Time { .. }) {
        sum.name.clone_from(&first.name);
    }
    Ok(sum)
}
