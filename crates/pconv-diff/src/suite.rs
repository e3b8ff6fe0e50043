//! Two versions of a test suite, whose samples have the test as a label.
//!
//! A test that is added makes a suite slower, and no code. So only what both sides ran is compared.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use pconv_model::{Cost, Event, Label, Profile};

use crate::noise::{ByRun, Measured};
use crate::sides::Direction;
use crate::{Comparison, Error, Sides, Version};

/// A test is named as slower if it grew by this share of the base total,
const LEAST_SHARE: f64 = 0.01;
/// and by this part of its own cost, which single runs of an unchanged test often differ by.
const LEAST_GROWTH: f64 = 0.2;
/// The chance that noise alone has some test named.
const FALSE_ALARM: f64 = 0.05;

/// The tests of two sides.
#[derive(Debug, Default)]
pub struct Suite {
    /// The tests that only the new side ran.
    pub added: Vec<String>,
    /// The tests that only the base ran.
    pub removed: Vec<String>,
    /// The tests that both ran, each with its cost in every run.
    shared: BTreeMap<String, ByRun<f64>>,
    /// The fixtures that both ran.
    fixtures: BTreeSet<String>,
}

/// A test that costs more than it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlowerTest<'a> {
    /// Its label.
    pub name: &'a str,
    /// Its cost: with repeated runs, the medians.
    pub costs: Sides<Cost>,
}

impl Suite {
    /// `None` unless some test ran on both sides.
    pub(crate) fn of(runs: &[(Version, Profile)]) -> Option<Self> {
        let values = |key: &str| {
            let mut values = Sides::<BTreeSet<String>>::default();
            for (version, run) in runs {
                values.of_mut(*version).extend(values_of(run, key).map(str::to_owned));
            }
            values
        };
        let (tests, fixtures) = (values(Label::TEST), values(Label::FIXTURE));
        let shared = tests.base.intersection(&tests.new);
        let suite = Self {
            added: tests.new.difference(&tests.base).cloned().collect(),
            removed: tests.base.difference(&tests.new).cloned().collect(),
            shared: shared.map(|test| (test.clone(), ByRun::default())).collect(),
            fixtures: fixtures.base.intersection(&fixtures.new).cloned().collect(),
        };
        (!suite.shared.is_empty()).then_some(suite)
    }

    /// How many tests both sides ran.
    pub fn shared(&self) -> usize {
        self.shared.len()
    }

    /// Whether the sides ran different tests, so that a part of the runs is left out.
    pub fn is_partial(&self) -> bool {
        !self.added.is_empty() || !self.removed.is_empty()
    }

    /// The part of a run that is compared. Where the tests differ, so does what the runner does
    /// between them, such as importing their files, and that is left out too.
    pub(crate) fn shared_part(&self, run: Profile) -> Result<Profile, Error> {
        if !self.is_partial() {
            return Ok(run);
        }
        Ok(run.with_labels_that(|labels| {
            let value = |key: &str| labels.iter().find(|it| it.key == key).map(|it| &it.value);
            match (value(Label::TEST), value(Label::FIXTURE)) {
                (Some(test), _) => self.shared.contains_key(test),
                (None, Some(fixture)) => self.fixtures.contains(fixture),
                (None, None) => false,
            }
        })?)
    }

    /// Notes what each test cost in a run, in the unit of the run's event.
    pub(crate) fn add_run(&mut self, version: Version, run: &Profile, column: usize) {
        let costs = run.samples().map(|samples| samples.label_costs(Label::TEST, column));
        let costs: BTreeMap<Option<String>, Cost> = costs.into_iter().flatten().collect();
        for (test, by_run) in &mut self.shared {
            let cost = costs.get(&Some(test.clone())).copied().unwrap_or(0);
            by_run.of_mut(version).push(cost as f64);
        }
    }

    /// Converts the costs from each run's own event to the one that is compared.
    pub(crate) fn convert(&mut self, of_runs: Sides<Vec<&Event>>, event: &Event) {
        for by_run in self.shared.values_mut() {
            for (costs, events) in
                [(&mut by_run.base, &of_runs.base), (&mut by_run.new, &of_runs.new)]
            {
                for (cost, own) in costs.iter_mut().zip(events) {
                    *cost = own.convert(*cost as Cost, event).unwrap_or(Cost::MAX) as f64;
                }
            }
        }
    }
}

/// The values that a label has anywhere in a run, if it still has the samples to tell them apart by.
pub(crate) fn values_of<'p>(run: &'p Profile, key: &'p str) -> impl Iterator<Item = &'p str> {
    let samples = run.samples().filter(|samples| samples.rows().is_some());
    let labels = samples.into_iter().flat_map(|it| it.tags().label_sets()).flatten();
    labels.filter(move |label| label.key == key).map(|label| &*label.value)
}

impl<'p> Comparison<'p> {
    /// The tests that surely cost more, largest growth first.
    pub fn slower_tests(&self) -> Vec<SlowerTest<'p>> {
        let Some(suite) = self.suite() else { return Vec::new() };
        let least = LEAST_SHARE * self.whole;
        let slowdown = self.machine_slowdown().unwrap_or(1.0);
        let large = suite.shared.iter().filter(|(_, by_run)| by_run.medians().new >= least);
        let tests = large.clone().count() as f64;

        let mut slower = Vec::new();
        for (name, by_run) in large {
            let medians = by_run.medians();
            let margin = least.max(LEAST_GROWTH * medians.base);
            let is_sure = self.noise.as_ref().is_none_or(|noise| {
                let cost = Measured::of_function(by_run.clone());
                noise.test(&cost, Direction::Growth, margin / 2.0).chance() * tests < FALSE_ALARM
            });
            if medians.new / slowdown - medians.base > margin && is_sure {
                slower.push(SlowerTest { name, costs: medians.map(|it| it.round() as Cost) });
            }
        }
        slower.sort_by_key(|test| Reverse(test.costs.delta()));
        slower
    }
}

#[cfg(test)]
mod tests {
    use pconv_model::{Header, Identity, Keep, Sample, SampleOptions, SampleSink, Unit};

    use super::*;
    use crate::testing::both;
    use crate::{Gate, Options, Outcome};

    /// A run with one function for each label, which is `key=value`, or empty for none.
    fn run(costs: &[(&str, Cost)]) -> Profile {
        let mut sink = SampleSink::new(SampleOptions { keep: Keep::Tags, ..Default::default() });
        for &(label, cost) in costs {
            let frame = sink.stacks.symbols.add_frame(Identity::named(&format!("f {label}")), None);
            let stack = sink.stacks.child(None, frame);
            let labels = sink.labels(label.split_once('='));
            sink.add(Sample { labels, ..Sample::of(stack) }, &[(0, cost)]).unwrap();
        }
        sink.finish(Header::new("pprof", vec![Event::new("wall", Unit::NANOSECONDS)])).unwrap()
    }

    fn outcome(comparison: &Comparison<'_>) -> Outcome {
        let (min_change, confidence) = (Gate::MIN_CHANGE, Gate::CONFIDENCE);
        let gate = Gate { fail_over: 10.0, min_change, confidence, fail_inconclusive: false };
        gate.apply(comparison).outcome()
    }

    #[test]
    fn an_added_test_with_its_fixture_and_imports_is_only_listed() {
        let base = run(&[("", 100), ("test=a", 500), ("test=old", 70), ("fixture=db", 200)]);
        let new =
            [("", 400), ("test=a", 500), ("test=b", 900), ("fixture=db", 200), ("fixture=s3", 800)];
        let runs = both(&[base], &[run(&new)]);
        let comparison = Comparison::new(&runs, &Options::default());
        assert_eq!(comparison.total().map(|it| it.cost), Sides { base: 700, new: 700 });
        assert_eq!(outcome(&comparison), Outcome::Passed);
        let suite = comparison.suite().unwrap();
        assert_eq!([&suite.added, &suite.removed], [&["b"], &["old"]]);
        assert_eq!(comparison.slower_tests(), []);
    }

    #[test]
    fn a_removed_test_does_not_hide_one_that_was_too_quick_to_be_sampled() {
        let base = run(&[("test=a", 500), ("test=quick", 0), ("test=old", 900)]);
        let runs = both(&[base], &[run(&[("test=a", 510), ("test=quick", 300)])]);
        let comparison = Comparison::new(&runs, &Options::default());
        assert_eq!(outcome(&comparison), Outcome::Failed);
        let slower = SlowerTest { name: "quick", costs: Sides { base: 0, new: 300 } };
        assert_eq!(comparison.slower_tests(), [slower]);
    }

    #[test]
    fn with_the_same_tests_the_whole_runs_are_compared() {
        let runs =
            both(&[run(&[("", 100), ("test=a", 500)])], &[run(&[("", 400), ("test=a", 500)])]);
        let comparison = Comparison::new(&runs, &Options::default());
        assert_eq!(comparison.total().map(|it| it.cost), Sides { base: 600, new: 900 });
        assert_eq!(outcome(&comparison), Outcome::Failed);
    }

    #[test]
    fn a_test_that_only_scatters_is_not_named() {
        let side =
            |costs: [(Cost, Cost); 5]| costs.map(|(a, b)| run(&[("test=a", a), ("test=b", b)]));
        let base = side([(500, 100), (510, 900), (490, 200), (505, 800), (495, 300)]);
        let new = side([(800, 950), (810, 150), (790, 850), (805, 250), (795, 750)]);
        let runs = both(&base, &new);
        let slower = Comparison::new(&runs, &Options::default()).slower_tests();
        assert_eq!(slower, [SlowerTest { name: "a", costs: Sides { base: 500, new: 800 } }]);
    }
}
