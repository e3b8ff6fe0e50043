//! The same functions through a series of runs.

use std::borrow::Cow;
use std::cmp::Reverse;

use pconv_model::{Cost, Event, Figure, Identity, Profile};

use crate::matching::Kinship;
use crate::runs::{Series, intake, joined};
use crate::{Error, Figures};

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
        let warnings = intake::take(runs.into_iter().map(|run| ((), run)), event, |(), run| {
            series.add(run, Kinship::Revision);
            Ok(())
        })?;
        let event = joined(series.events())?;
        series.convert_to(&event)?;
        Ok(Self { series, event, warnings })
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

        let mut tracks = Vec::new();
        for (_, identity, number) in order.into_iter().take(count) {
            let mut figures = vec![None; self.series.len()];
            for (run, in_run) in self.series.sightings(number) {
                figures[run] = Some(in_run);
            }
            tracks.push(Track { identity, label: roster.candidate(number).label(), figures });
        }
        tracks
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
