//! Two versions of a test suite, whose samples have the test as a label.
//!
//! A new test makes a suite take longer, though no code got slower. So only what both sides ran is
//! compared.

use std::collections::{BTreeMap, BTreeSet};

use pconv_model::{Cost, Event, Label, Profile};

use crate::noise::ByRun;
use crate::suite_imports::SharedImports;
use crate::{Error, Sides, Version};

/// The tests of two sides.
#[derive(Debug, Default)]
pub struct Suite {
    /// The tests that only the new side ran.
    pub added: Vec<String>,
    /// The tests that only the base ran.
    pub removed: Vec<String>,
    /// The tests that both ran, each with its cost in every run.
    pub(crate) shared: BTreeMap<String, ByRun<f64>>,
    /// The fixtures that both ran.
    fixtures: BTreeSet<String>,
    imports: SharedImports,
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
        let mut suite = Self {
            added: tests.new.difference(&tests.base).cloned().collect(),
            removed: tests.base.difference(&tests.new).cloned().collect(),
            shared: shared.map(|test| (test.clone(), ByRun::default())).collect(),
            fixtures: fixtures.base.intersection(&fixtures.new).cloned().collect(),
            imports: SharedImports::default(),
        };
        if suite.is_partial() {
            suite.imports = SharedImports::new(runs, &tests);
        }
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
    /// between them. Of that, only the imports that both sides make are kept.
    pub(crate) fn shared_part(&self, run: Profile) -> Result<Profile, Error> {
        if !self.is_partial() {
            return Ok(run);
        }
        let is_shared_import = self.imports.stacks_in(&run);
        Ok(run.with_samples_that(|stack, labels| {
            let value = |key: &str| labels.iter().find(|it| it.key == key).map(|it| &it.value);
            match (value(Label::TEST), value(Label::FIXTURE)) {
                (Some(test), _) => self.shared.contains_key(test),
                (None, Some(fixture)) => self.fixtures.contains(fixture),
                (None, None) => is_shared_import[stack.index()],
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
