//! The same functions through a series of runs.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use pconv_model::{Cost, Event, Figure, Identity, Profile, base_name};

use crate::matching::Kinship;
use crate::runs::{Series, intake, joined};
use crate::stats::median;
use crate::steps::{Line, Search, Step};
use crate::{Error, Figures, Gate, Sides};

/// The most functions whose costs are searched for steps. They are those that vary most.
const MOST_SEARCHED: usize = 200;

/// Runs of successive versions, with their functions matched.
pub struct Trend {
    series: Series,
    event: Event,
    warnings: Vec<String>,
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

impl Trend {
    /// Follows the event of that name, or the first run's default, through runs, oldest first.
    ///
    /// Runs are asked for a few at a time and then let go, so the iterator may read them lazily.
    pub fn new(
        runs: impl IntoIterator<Item = Profile>,
        event: Option<&str>,
    ) -> Result<Self, Error> {
        let mut series = Series::default();
        let notes = intake::take(runs.into_iter().map(|run| ((), run)), event, |(), run| {
            series.add(run, Kinship::Revision);
            Ok(())
        })?;
        let event = joined(series.events())?;
        series.convert_to(&event)?;
        Ok(Self { series, event, warnings: notes.warnings })
    }

    /// What is followed, in a unit that holds the costs of every run.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// What the user should know about the events that are followed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// By run, the profile total.
    pub fn totals(&self) -> Vec<Figure> {
        self.series.totals()
    }

    /// The functions with the highest `cost` in any one run, so that a brief spike shows too.
    pub fn hottest(&self, count: usize, cost: impl Fn(Figures) -> Cost) -> Vec<Track<'_>> {
        let roster = &self.series.roster;
        let mut order = Vec::new();
        for number in 0..roster.len() {
            let costs = self.series.sightings(number).map(|(_, figures)| cost(figures));
            let peak = costs.map(Cost::unsigned_abs).max().unwrap_or(0);
            if peak > 0 {
                order.push((Reverse(peak), roster.candidate(number).identity, number));
            }
        }
        order.sort_unstable();

        order.into_iter().take(count).map(|(.., number)| self.track(number)).collect()
    }

    /// The function with this name, in a file of this name. Of namesakes it is the one whose total
    /// differs most between two runs.
    pub fn find(
        &self,
        name: &str,
        file_name: Option<&str>,
        runs: Sides<usize>,
    ) -> Option<Track<'_>> {
        let roster = &self.series.roster;
        let is_named = |&number: &usize| {
            let identity = roster.candidate(number).identity;
            identity.name == name && identity.file.map(base_name) == file_name
        };
        let namesakes = (0..roster.len()).filter(is_named).map(|number| self.track(number));
        namesakes.max_by_key(|track| {
            runs.map(|run| track.figures[run].map_or(0, |it| it.total.cost)).delta().unsigned_abs()
        })
    }

    fn track(&self, number: usize) -> Track<'_> {
        let mut figures = vec![None; self.series.len()];
        for (run, in_run) in self.series.sightings(number) {
            figures[run] = Some(in_run);
        }
        let function = self.series.roster.candidate(number);
        Track { identity: function.identity, label: function.label(), figures }
    }

    /// The places where costs changed for good, oldest first.
    ///
    /// A trend keeps no calls, so `explain` must read the runs on both sides of a likely place
    /// again. It gives `None` unless they [differ by a step](crate::Runs::differ_by_a_step).
    pub fn steps<T: Clone, E>(
        &self,
        explain: impl FnMut(Sides<Range<usize>>) -> Result<Option<T>, E>,
    ) -> Result<Vec<Step<T>>, E> {
        let totals: Vec<f64> = self.totals().iter().map(|total| total.cost as f64).collect();
        let whole = median(totals.iter().map(|total| total.abs())).max(1.0);
        let is_exact = self.series.is_exact();

        let mut varying = Vec::new();
        for number in 0..self.series.roster.len() {
            let costs = || self.series.sightings(number).map(|(_, it)| it.total.cost);
            let lowest =
                if costs().count() < totals.len() { 0 } else { costs().min().unwrap_or(0) };
            let range = costs().max().unwrap_or(0).saturating_sub(lowest);
            if range as f64 >= Gate::MIN_CHANGE / 100.0 * whole {
                varying.push((Reverse(range), number));
            }
        }
        varying.sort_unstable();

        let mut lines = vec![Line::new(&totals, whole)];
        for &(_, number) in varying.iter().take(MOST_SEARCHED) {
            let mut costs = vec![0.0; totals.len()];
            for (run, figures) in self.series.sightings(number) {
                // A function's share of the run does not depend on the machine that it ran on.
                let scale = if is_exact { 1.0 } else { whole / totals[run].abs().max(1.0) };
                costs[run] = scale * figures.total.cost as f64;
            }
            lines.push(Line::new(&costs, whole));
        }
        Search { lines, runs: totals.len(), whole, is_exact }.steps(explain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn a_function_is_known_again_after_runs_without_it() {
        let main = ("a.py:1:main", 1, 1);
        let mut runs = vec![run(&[main, ("a.py:5:rare", 50, 1)])];
        runs.extend(vec![run(&[main]); 6]);
        runs.push(run(&[main, ("a.py:7:rare", 70, 1)]));
        runs.push(run(&[main]));
        let trend = Trend::new(runs, None).unwrap();
        let tracks = trend.hottest(9, |figures| figures.self_cost);
        assert_eq!((tracks.len(), tracks[0].identity.line), (2, Some(7)));
        let costs: Vec<Cost> = tracks[0].figures.iter().flatten().map(|it| it.self_cost).collect();
        assert_eq!(costs, [50, 70]);
    }
}
