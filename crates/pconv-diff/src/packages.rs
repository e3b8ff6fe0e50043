//! A comparison by package.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::{Cost, Origin, Package, portable, relative_paths};

use crate::{Comparison, Error, Sides};

impl Comparison<'_> {
    /// The self cost of each package that has one, the largest change first. Each side's costs add
    /// up to its total, and a built-in counts for its caller's package, as in a summary.
    pub fn package_costs(&self) -> Result<Vec<(&Package, Sides<Cost>)>, Error> {
        let mut sums: BTreeMap<&Package, Sides<Cost>> = BTreeMap::new();
        let Sides { base, new } = self.stacks()?.zip(self.total()).map(|(stacks, total)| {
            // The stacks are those of the mean run, and the total is that of the median one.
            let mean: f64 = stacks.packages.iter().map(|&(_, cost)| cost).sum();
            let scale = if mean == 0.0 { 1.0 } else { total.cost as f64 / mean };
            stacks
                .packages
                .iter()
                .map(move |&(member, cost)| (member, (scale * cost).round() as Cost))
        });
        for (member, cost) in base {
            sums.entry(&self.packages()[member]).or_default().base += cost;
        }
        for (member, cost) in new {
            sums.entry(&self.packages()[member]).or_default().new += cost;
        }
        let mut costs: Vec<_> = sums.into_iter().collect();
        costs.retain(|(_, costs)| *costs != Sides::default());
        costs.sort_by_key(|(_, costs)| Reverse(costs.delta().unsigned_abs()));
        Ok(costs)
    }

    /// The file of an own function, without the folder that holds all own code of its side.
    pub fn path_in_project(&self, function: usize) -> Option<String> {
        let changes = self.changes();
        let is_own = |function: usize| self.packages()[function].origin == Origin::Own;
        let file = changes[function].identity.file.filter(|_| is_own(function))?;
        // The two sides may be checkouts in different folders.
        let is_removed = changes[function].figures.new.is_none();
        let mut files = Vec::new();
        for (other, change) in changes.iter().enumerate().filter(|&(it, _)| is_own(it)) {
            let identity = if is_removed {
                self.base_identity(other)
            } else {
                change.figures.new.map(|_| change.identity)
            };
            files.extend(identity.and_then(|identity| identity.file));
        }
        let path = relative_paths(files.into_iter()).remove(file)?;
        // If all own code is in one package, that package's folder is part of the project.
        let in_package = format!("{}/{path}", self.packages()[function].name);
        let has_package = portable(file).ends_with(&format!("/{in_package}"));
        Some(if has_package { in_package } else { path })
    }
}
