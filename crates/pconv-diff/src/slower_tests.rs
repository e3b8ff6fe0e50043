//! The tests of a suite that got slower.

use std::cmp::Reverse;

use pconv_model::Cost;

use crate::noise::Measured;
use crate::sides::Direction;
use crate::{Comparison, Sides};

/// A test is named as slower if it grew by this share of the base total,
const LEAST_SHARE: f64 = 0.01;
/// and by this part of its own cost, so that the scatter of a long test does not name it.
const LEAST_GROWTH: f64 = 0.2;
/// The chance that noise alone has some test named.
const FALSE_ALARM: f64 = 0.05;

/// A test that costs more than it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlowerTest<'a> {
    /// Its label.
    pub name: &'a str,
    /// Its cost: with repeated runs, the medians.
    pub costs: Sides<Cost>,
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
    use pconv_model::{
        Event, Header, Identity, Keep, Profile, Sample, SampleOptions, SampleSink, Unit,
    };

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
