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

    /// A run in `folder` with these tests, which cost 100 each. Before them, the runner imports
    /// each chain of files, at the given cost in the last of the chain.
    fn importing(folder: &str, tests: &[&str], imports: &[(&str, Cost)]) -> Profile {
        let mut sink = SampleSink::new(SampleOptions { keep: Keep::Tags, ..Default::default() });
        let tests = tests.iter().map(|&test| (Some(("test", test)), "", 100));
        for (label, files, cost) in tests.chain(imports.iter().map(|it| (None, it.0, it.1))) {
            let mut frames = vec![("<module>", "/venv/bin/pytest".to_owned())];
            for file in files.split_whitespace() {
                frames.push(("_find_and_load", "<frozen importlib._bootstrap>".to_owned()));
                frames.push(("<module>", format!("{folder}/{file}")));
            }
            let mut stack = None;
            for (name, file) in &frames {
                let identity = Identity { file: Some(file), ..Identity::named(name) };
                let frame = sink.stacks.symbols.add_frame(identity, None);
                stack = Some(sink.stacks.child(stack, frame));
            }
            let labels = sink.labels(label);
            sink.add(Sample { labels, ..Sample::of(stack.unwrap()) }, &[(0, cost)]).unwrap();
        }
        sink.finish(Header::new("pprof", vec![Event::new("wall", Unit::NANOSECONDS)])).unwrap()
    }

    #[test]
    fn where_the_tests_differ_the_imports_of_both_sides_are_still_compared() {
        let base_imports = [("", 30), ("tests/test_b.py", 20), ("tests/test_b.py shop/db.py", 200)];
        let compare = |added: &str, imports: &[(&str, Cost)]| {
            let base = importing("/ci/old", &["tests/test_b.py::old"], &base_imports);
            let new = importing("/ci/new", &["tests/test_b.py::old", added], imports);
            let runs = both(&[base], &[new]);
            let comparison = Comparison::new(&runs, &Options::default());
            let total = comparison.total();
            (total.base.cost, total.new.cost, outcome(&comparison))
        };

        // The new file comes first to a module of both sides, and needs slow ones of its own.
        let only_more_tests = [
            ("", 90),
            ("tests/conftest.py cloud/api.py", 700),
            ("tests/test_a.py", 400),
            ("tests/test_a.py billing/db.py", 900),
            ("tests/test_a.py shop/db.py", 200),
            ("tests/test_b.py", 20),
        ];
        assert_eq!(compare("tests/test_a.py::new", &only_more_tests), (320, 320, Outcome::Passed));

        let slower = [
            ("tests/test_b.py", 80),
            ("tests/test_b.py shop/db.py", 200),
            ("tests/test_b.py shop/db.py cloud/api.py", 700),
        ];
        assert_eq!(compare("tests/test_b.py::new", &slower), (300, 1000, Outcome::Failed));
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
