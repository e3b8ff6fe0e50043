//! A profile with only its largest functions, for an output that has no room for all.

use crate::places::stand_ins::SMALLER;
use crate::{Error, Figures, FunctionId, Identity, Ownership, Packages, Profile, SymbolTable};

impl Profile {
    /// The profile with at most `most` of its functions, those with the largest totals in any event,
    /// whose names take at most `most_bytes`. Also gives how many were left out. `None` if all fit.
    ///
    /// The others become one function, [`SMALLER`], in each package. So the functions that stay
    /// keep their figures, and so do all packages.
    pub fn largest_functions(
        &self,
        most: usize,
        most_bytes: usize,
    ) -> Result<Option<(Self, usize)>, Error> {
        let symbols = self.symbols();
        let bytes: usize = symbols.function_ids().map(|it| symbols.name(it).len()).sum();
        if symbols.function_count() <= most && bytes <= most_bytes {
            return Ok(None);
        }
        let mut is_kept = vec![false; symbols.function_count()];
        let mut bytes = 0;
        for function in self.by_falling_share().into_iter().take(most) {
            bytes += symbols.name(function).len();
            is_kept[function.index()] = bytes <= most_bytes;
        }

        let packages = Packages::of(self);
        // Two packages may have one name, so their origins tell their stand-ins apart.
        let places: Vec<String> =
            packages.all().iter().map(|it| format!("{} {}", it.origin.name(), it.name)).collect();
        let stand_in = |package: usize| Identity {
            object: Some(&places[package]),
            ..Identity::named(SMALLER)
        };
        let mut stand_ins: Vec<Option<FunctionId>> = vec![None; places.len()];
        let mut stated = Vec::new();
        let rename = |function: FunctionId, table: &mut SymbolTable| {
            let (index, package) = (packages.index(function), packages.package(function));
            let mut add = |identity| {
                stated.push((identity, &*package.name, package.origin));
                table.add_identity(identity)
            };
            if is_kept[function.index()] {
                add(symbols.identity(function))
            } else {
                *stand_ins[index].get_or_insert_with(|| add(stand_in(index)))
            }
        };
        let mut largest = self.renamed(rename, str::to_owned)?;
        largest.header.ownership = Ownership::stating(stated.into_iter());
        largest.header.evidence = self.evidence_with_symptoms();
        let left_out = is_kept.iter().filter(|&&is_kept| !is_kept).count();
        Ok(Some((largest.sorted(), left_out)))
    }

    /// The functions by the largest share that their totals have of any event.
    fn by_falling_share(&self) -> Vec<FunctionId> {
        let mut shares = vec![0.0_f64; self.symbols.function_count()];
        for event in 0..self.events().len() {
            let whole = (self.total(event).cost as f64).abs().max(1.0);
            for (share, total) in shares.iter_mut().zip(Figures::new(self, event).totals()) {
                *share = share.max((total.cost as f64).abs() / whole);
            }
        }
        let mut functions: Vec<FunctionId> = self.symbols.function_ids().collect();
        functions.sort_unstable_by(|&a, &b| {
            shares[b.index()].total_cmp(&shares[a.index()]).then_with(|| self.symbols.order(a, b))
        });
        functions
    }
}

#[cfg(test)]
mod tests {
    use crate::Figures;
    use crate::testing::stacks;

    #[test]
    fn what_stays_keeps_its_figures() {
        let [main, big] = ["main|shop/cli.py", "big|shop/cli.py"];
        let profile = stacks(&[
            (&[main, big], 50),
            (&[main, "a|shop/cli.py", big], 4),
            (&[main, "b|shop/cli.py"], 2),
            (&[main, big, "c|django/db.py"], 1),
        ]);
        assert!(profile.largest_functions(5, 100).unwrap().is_none());
        let (largest, left_out) = profile.largest_functions(2, 100).unwrap().unwrap();
        assert_eq!(left_out, 3);
        let figures = Figures::new(&largest, 0);
        let graph = figures.graph();
        let row = |node: &crate::Node| {
            let package = &*figures.packages().package(node.function).name;
            (largest.symbols().name(node.function), package, node.self_cost, node.total.cost)
        };
        let expected = [
            ("(smaller functions)", "django", 1, 1),
            ("(smaller functions)", "shop", 2, 6),
            ("big", "shop", 54, 55),
            ("main", "shop", 0, 57),
        ];
        assert_eq!(graph.nodes().map(row).collect::<Vec<_>>(), expected);
    }
}
