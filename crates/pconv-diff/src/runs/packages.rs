//! The packages of the functions that two sides have.

use pconv_model::{Origin, Package, Packages, Profile};

use super::side::Side;
use crate::Sides;

/// For each of `count` functions, its package in the last run that has it. Each side comes with the
/// function of each of its numbers.
pub(crate) fn packages(sides: Sides<(&Side, &Vec<usize>)>, count: usize) -> Vec<Package> {
    let mut found: Vec<Option<Package>> = vec![None; count];
    let mut look_in = |profile: &Profile, numbers: &[u32], function_of: &[usize]| {
        let function = |number: u32| function_of[number as usize];
        if numbers.iter().all(|&number| found[function(number)].is_some()) {
            return;
        }
        let packages = Packages::of(profile);
        for (id, &number) in profile.symbols().function_ids().zip(numbers) {
            found[function(number)].get_or_insert_with(|| packages.package(id).clone());
        }
    };
    for (side, function_of) in [sides.new, sides.base] {
        // A single run knows its entry point even after a filter has removed it. A sum does not.
        let latest = side.series.roster.latest();
        look_in(&latest.run.profile, &latest.numbers, function_of);
        look_in(side.sum().profile, side.sum().numbers, function_of);
    }
    let unknown = || Package { name: Package::UNKNOWN.to_owned(), origin: Origin::Library };
    found.into_iter().map(|package| package.unwrap_or_else(unknown)).collect()
}
