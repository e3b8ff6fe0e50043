//! The same functions through a series of runs.

use std::borrow::Cow;
use std::cmp::Reverse;

use pconv_model::{Cost, Event, Figure, Identity, Profile};

use crate::runs::{Run, align};
use crate::{Error, Figures};

/// Runs of successive versions, with their functions matched.
pub struct Trend<'p> {
    runs: Vec<Run<'p>>,
    event: Event,
    functions: usize,
}

/// One function through the runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track<'p> {
    /// The function in the last run that has it.
    pub identity: Identity<'p>,
    /// Its short name there.
    pub label: Cow<'p, str>,
    /// By run, its figures.
    pub figures: Vec<Option<Figures>>,
}

impl<'p> Trend<'p> {
    /// Follows the event of that name, or the first run's default, through runs, oldest first.
    pub fn new(runs: &'p [Profile], event: Option<&str>) -> Result<Self, Error> {
        let (runs, event, functions) = align(&runs.chunks(1).collect::<Vec<_>>(), event)?;
        Ok(Self { runs, event, functions })
    }

    /// What is followed, in a unit that holds the costs of every run.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// By run, the profile total.
    pub fn totals(&self) -> Vec<Figure> {
        self.runs.iter().map(Run::total).collect()
    }

    /// The functions with the highest `cost` in any one run, so that a brief spike shows too.
    pub fn hottest(&self, count: usize, cost: impl Fn(Figures) -> Cost) -> Vec<Track<'p>> {
        let figures = |function: usize| self.runs.iter().map(move |run| run.figures(function));
        let identity = |function| self.runs.iter().rev().find_map(|run| run.identity(function));
        let peak = |function| figures(function).flatten().map(|f| cost(f).unsigned_abs()).max();
        let mut order: Vec<usize> = (0..self.functions).filter(|&n| peak(n) > Some(0)).collect();
        order.sort_by_cached_key(|&function| (Reverse(peak(function)), identity(function)));
        let track = |&function: &usize| Track {
            identity: identity(function).unwrap_or_default(),
            label: self.runs.iter().rev().find_map(|run| run.label(function)).unwrap_or_default(),
            figures: figures(function).collect(),
        };
        order.iter().take(count).map(track).collect()
    }
}
