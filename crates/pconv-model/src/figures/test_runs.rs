//! The tests and fixtures that a test runner ran.

use std::cmp::Reverse;

use self::Naming::{Any, FirstOwn, Starting};
use self::TestKind::{Fixture, Test};
use crate::places::waits::ByName;
use crate::{Attribution, Cost, Figure, FunctionId, Identity, Label, Origin, base_name};

/// What a test runner runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    /// A test.
    Test,
    /// What prepares for tests, or cleans up after them.
    Fixture,
}

impl TestKind {
    /// `test` or `fixture`.
    pub fn name(self) -> &'static str {
        match self {
            Test => "test",
            Fixture => "fixture",
        }
    }
}

/// A test or fixture, with the cost of all its runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCost {
    /// Its function's name or, where samples have labels, the runner's name for it.
    pub name: String,
    /// Its source file.
    pub file: Option<String>,
    /// Which of the two it is.
    pub kind: TestKind,
    /// The cost while it runs.
    pub total: Figure,
}

/// Which function under a runner is the one that it runs. Decorators and mocks may come between.
#[derive(Clone, Copy)]
enum Naming {
    /// The first whose own name starts like this.
    Starting(&'static str),
    /// The first that is own code.
    FirstOwn,
    /// The first that is in a file of tests, or else the runner's callee.
    Any,
}

/// The functions that run one test or fixture, written as in the table of waits.
const RUNNERS: &[(&str, TestKind, Naming)] = &[
    ("_pytest/python.py:pytest_pyfunc_call", Test, Starting("test")),
    ("_pytest/fixtures.py:call_fixture_func", Fixture, Any),
    ("_pytest/fixtures.py:_teardown_yield_fixture", Fixture, Any),
    ("unittest/case.py:_callTestMethod", Test, Starting("test")),
    ("unittest/case.py:_callSetUp", Fixture, Any),
    ("unittest/case.py:_callTearDown", Fixture, Any),
    ("unittest/suite.py:_handleClassSetUp", Fixture, Starting("setUp")),
    ("testing.tRunner", Test, FirstOwn),
    ("TestMethodTestDescriptor.invokeTestMethod", Test, FirstOwn),
    ("TestMethodTestDescriptor.invokeBeforeEachMethods", Fixture, FirstOwn),
    ("ClassBasedTestDescriptor.invokeBeforeAllMethods", Fixture, FirstOwn),
    ("InvokeMethod.evaluate", Test, FirstOwn),
    ("RunBefores.invokeMethod", Fixture, FirstOwn),
];

impl Attribution<'_> {
    /// The tests and fixtures, slowest first. It is empty unless a test runner ran.
    pub fn tests(&self) -> Vec<TestCost> {
        let mut tests = self.labelled_tests();
        if tests.is_empty() {
            tests = self.tests_under_runners();
        }
        tests.retain(|test| test.total.cost > 0);
        tests.sort_by_cached_key(|it| (Reverse(it.total.cost), it.name.clone(), it.file.clone()));
        tests
    }

    fn labelled_tests(&self) -> Vec<TestCost> {
        let (profile, event) = self.unfolded();
        let Some(samples) = profile.samples() else { return Vec::new() };
        let mut tests = Vec::new();
        for (key, kind) in [(Label::TEST, Test), (Label::FIXTURE, Fixture)] {
            for (name, cost) in samples.label_costs(key, event) {
                let Some(name) = name else { continue };
                // pytest's name for a test is `tests/test_cart.py::test_total`.
                let file = name.split_once("::").map(|(file, _)| file.to_owned());
                tests.push(TestCost { name, file, kind, total: self.figure(cost) });
            }
        }
        tests
    }

    fn tests_under_runners(&self) -> Vec<TestCost> {
        let symbols = self.symbols();
        let by_name = ByName::new(RUNNERS, |row| row.0);
        let runner_of = |function: FunctionId| {
            let row = by_name.rows_of(symbols.identity(function)).next();
            row.map(|&(_, kind, naming)| (kind, naming))
        };
        let runners: Vec<_> = symbols.function_ids().map(runner_of).collect();
        if runners.iter().all(Option::is_none) {
            return Vec::new();
        }
        let nodes = self.stacks().nodes();
        let totals = self.stacks().inclusive_costs(self.unfolded().1);
        let mut found: Vec<Option<(TestKind, Cost)>> = vec![None; runners.len()];
        // By node, the runner above it whose test has not come yet.
        let mut seeking: Vec<Option<(TestKind, Naming)>> = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let function = self.function(index);
            let mut runner = None;
            if let Some(parent) = node.parent
                && let Some((kind, naming)) = seeking[parent.index()]
            {
                let is_direct = runners[self.function(parent.index()).index()].is_some();
                if self.is_test(function, naming, is_direct) {
                    found[function.index()].get_or_insert((kind, 0)).1 += totals[index];
                } else {
                    runner = Some((kind, naming));
                }
            }
            seeking.push(runners[function.index()].or(runner));
        }

        let mut tests = Vec::new();
        for (function, found) in symbols.function_ids().zip(found) {
            let Some((kind, cost)) = found else { continue };
            let Identity { name, file, .. } = symbols.identity(function);
            let stated = self.stated().and_then(|graph| graph.stated(function));
            let total = stated.map_or(self.figure(cost), |node| node.total);
            tests.push(TestCost { name: name.into(), file: file.map(Into::into), kind, total });
        }
        tests
    }

    /// `is_direct` says that the runner itself calls the function.
    fn is_test(&self, function: FunctionId, naming: Naming, is_direct: bool) -> bool {
        let identity = self.symbols().identity(function);
        let origin = self.packages().package(function).origin;
        match naming {
            Starting(start) => {
                identity.name.rsplit('.').next().is_some_and(|name| name.starts_with(start))
            }
            FirstOwn => origin == Origin::Own,
            Any => {
                let file = base_name(identity.file.unwrap_or_default());
                let has_tests = file.starts_with("test") || file.ends_with("test.py");
                (has_tests || (is_direct && origin == Origin::Own)) && !identity.name.ends_with('>')
            }
        }
    }
}
