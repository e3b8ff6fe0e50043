//! The packages of the functions in a comparison.

use pconv_model::{Origin, Package, Packages};

use crate::Comparison;

impl Comparison<'_> {
    /// For each of the [changes](Self::changes), its function's package in the last run that has it.
    pub fn packages(&self) -> Vec<Package> {
        let unknown = Package { name: Package::UNKNOWN.to_owned(), origin: Origin::Library };
        let mut found = vec![unknown; self.changes().len()];
        for run in &self.runs {
            let packages = Packages::of(run.graph.profile());
            for (function, package) in found.iter_mut().enumerate() {
                if let Some(node) = run.node(function) {
                    package.clone_from(packages.package(run.graph.node(node).function));
                }
            }
        }
        found
    }
}
