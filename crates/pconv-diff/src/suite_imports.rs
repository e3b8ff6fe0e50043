//! Which imports of a Python test suite can be compared when its tests differ.
//!
//! A test runner imports the program while it collects the tests. That time has no test's label,
//! and new tests add to it: their files are imported too, with whatever only they need. So an
//! import is compared only if it is of a module that both sides load. It does not matter which
//! test file imports that module first.
//!
//! A quick import is seldom sampled, so the samples cannot show which modules a side loads. pconv's
//! sampler therefore lists a test run's own modules, each as a frame such as `(loaded shop.db)`.

use std::collections::BTreeSet;

use pconv_model::{
    Body, FunctionId, Packages, Profile, base_name, loads_modules, module_of, path_parts,
};

use crate::{Sides, Version};

/// What the top level of a module is to the comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Module {
    /// A file whose tests are the same on both sides.
    SameTests,
    /// A file whose tests differ, or one that serves tests and so may grow with them.
    OtherTestCode,
    /// Code that both sides load.
    Shared,
}

/// Who asked for the import that a stack is in.
#[derive(Clone, Copy)]
enum Importer {
    /// It is in none. The top level of the script that starts the runner is no import.
    Nobody,
    Runner,
    Tests,
}

/// What both sides of a suite import.
#[derive(Debug, Default)]
pub(crate) struct SharedImports {
    /// The dotted names of the own modules that the sampler listed.
    listed: Sides<BTreeSet<String>>,
    /// The dotted names of the modules that have a function in some sample.
    sampled: Sides<BTreeSet<String>>,
    /// The names of all files that have tests.
    test_files: BTreeSet<String>,
    /// Those among them that have a test on one side only.
    changed_test_files: BTreeSet<String>,
}

impl SharedImports {
    pub(crate) fn new(runs: &[(Version, Profile)], tests: &Sides<BTreeSet<String>>) -> Self {
        let mut listed = Sides::<BTreeSet<String>>::default();
        let mut sampled = Sides::<BTreeSet<String>>::default();
        for (version, run) in runs {
            let packages = Packages::of(run);
            for function in run.symbols().function_ids() {
                let name = run.symbols().name(function);
                let loaded = name.strip_prefix("(loaded ").and_then(|it| it.strip_suffix(')'));
                listed.of_mut(*version).extend(loaded.map(str::to_owned));
                sampled.of_mut(*version).extend(module(run, &packages, function));
            }
        }
        Self {
            listed,
            sampled,
            test_files: files_of(tests.base.union(&tests.new)),
            changed_test_files: files_of(tests.base.symmetric_difference(&tests.new)),
        }
    }

    /// By stack of `run`, whether it is a part of an import that is compared.
    pub(crate) fn stacks_in(&self, run: &Profile) -> Vec<bool> {
        let Body::Stacks(stacks) = run.body() else { return Vec::new() };
        let (symbols, packages) = (run.symbols(), Packages::of(run));
        let modules: Vec<_> =
            symbols.function_ids().map(|it| self.top_level(run, &packages, it)).collect();

        let mut is_compared: Vec<bool> = Vec::with_capacity(stacks.nodes().len());
        let mut importers: Vec<Importer> = Vec::with_capacity(stacks.nodes().len());
        for node in stacks.nodes() {
            let function = symbols.function_at(node.location);
            let parent = node.parent.map(|parent| parent.index());
            let mut importer = parent.map_or(Importer::Nobody, |parent| importers[parent]);
            let mut compared = parent.is_some_and(|parent| is_compared[parent]);
            match (modules[function.index()], importer) {
                (Some(Module::SameTests), _) => (importer, compared) = (Importer::Tests, true),
                (Some(Module::OtherTestCode), _) => (importer, compared) = (Importer::Tests, false),
                (Some(Module::Shared), Importer::Tests) => compared = true,
                // The runner imports the project's settings and plugins, but mostly its own modules.
                (Some(Module::Shared), Importer::Runner) => compared |= packages.is_own(function),
                (None, Importer::Nobody) if loads_modules(symbols.identity(function)) => {
                    importer = Importer::Runner;
                }
                _ => {}
            }
            importers.push(importer);
            is_compared.push(compared);
        }
        is_compared
    }

    /// `None` for a function that is no module's top level, and for other code of only one side.
    fn top_level(&self, run: &Profile, packages: &Packages, id: FunctionId) -> Option<Module> {
        let identity = run.symbols().identity(id);
        let file = identity.file.filter(|_| identity.name == "<module>")?;
        let (name, module) = (base_name(file), module(run, packages, id)?);
        if self.changed_test_files.contains(name) {
            Some(Module::OtherTestCode)
        } else if self.test_files.contains(name) {
            Some(Module::SameTests)
        } else if name == "conftest.py" || is_in_folder_of_tests(file) {
            Some(Module::OtherTestCode)
        } else {
            let is_shared = match self.listed_name(file).filter(|_| packages.is_own(id)) {
                Some(name) => is_on_both_sides(&self.listed, &name),
                None => is_on_both_sides(&self.sampled, &module),
            };
            is_shared.then_some(Module::Shared)
        }
    }

    /// The longest listed name that fits the end of a path, as `shop.db` fits `/app/shop/db.py`.
    fn listed_name(&self, file: &str) -> Option<String> {
        let mut parts: Vec<&str> = path_parts(file.strip_suffix(".py")?).collect();
        parts.pop_if(|part| *part == "__init__");
        let mut names = (0..parts.len()).map(|start| parts[start..].join("."));
        names.find(|name| self.listed.base.contains(name) || self.listed.new.contains(name))
    }
}

fn is_on_both_sides(modules: &Sides<BTreeSet<String>>, name: &str) -> bool {
    modules.base.contains(name) && modules.new.contains(name)
}

/// The dotted name of a function's module, as far as its path and its package show that.
fn module(run: &Profile, packages: &Packages, function: FunctionId) -> Option<String> {
    module_of(run.symbols().identity(function).file?, &packages.package(function).name)
}

/// The file names in pytest's names of tests, such as `tests/test_cart.py::test_total`.
fn files_of<'t>(tests: impl Iterator<Item = &'t String>) -> BTreeSet<String> {
    tests.filter_map(|test| Some(base_name(test.split_once("::")?.0).to_owned())).collect()
}

/// Only the file's own folder counts, since the whole checkout may lie under one called `test`.
fn is_in_folder_of_tests(file: &str) -> bool {
    matches!(path_parts(file).nth_back(1), Some("tests" | "test"))
}
