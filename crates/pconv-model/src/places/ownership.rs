//! What a profile's header keeps about the packages of its functions.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::package::{Origin, Package};
use super::program::Program;
use crate::{Identity, Pattern};

/// What decides the packages of a profile's functions, besides their names and paths. It is part of
/// the header, so every transform hands it on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership {
    /// The patterns of `--own` and `--library`, shortest first.
    pub(super) overrules: Vec<(Pattern, Origin)>,
    /// Noted before any filter, since a filter might remove the program's entry point.
    pub(super) program: Option<Arc<Program>>,
    /// The packages that are not worked out from names and paths. `--normalize` states them, since
    /// it removes the folders that they were worked out from.
    stated: Arc<HashMap<Fingerprint, Arc<Package>>>,
}

/// A hash of a function's identity. Unlike its id, it is the same in every profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Fingerprint(u64);

impl Fingerprint {
    fn of(function: Identity<'_>) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(function))
    }
}

impl Ownership {
    /// Says which package each of these functions is in, given by its name and origin.
    pub fn stating<'a>(functions: impl Iterator<Item = (Identity<'a>, &'a str, Origin)>) -> Self {
        let mut ownership = Self::default();
        let mut packages = HashMap::default();
        for (function, name, origin) in functions {
            let new_package = || Arc::new(Package { name: name.to_owned(), origin });
            let package = packages.entry((name, origin)).or_insert_with(new_package);
            ownership.insert(Fingerprint::of(function), package);
        }
        ownership
    }

    /// Of two packages for one function, own code wins over a library.
    fn insert(&mut self, function: Fingerprint, package: &Arc<Package>) {
        let stated = Arc::make_mut(&mut self.stated).entry(function).or_insert(package.clone());
        // A fixed order keeps a sum of profiles from depending on the order of its inputs.
        if (package.origin, &package.name) < (stated.origin, &stated.name) {
            *stated = package.clone();
        }
    }

    pub(super) fn stated(&self, function: Identity<'_>) -> Option<&Arc<Package>> {
        if self.stated.is_empty() { None } else { self.stated.get(&Fingerprint::of(function)) }
    }

    /// Whether the names and paths of the functions are all that their packages depend on.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The same patterns and stated packages, for a profile that has further functions.
    pub fn for_other_functions(&self) -> Self {
        Self { program: None, ..self.clone() }
    }

    /// Adds the packages that another profile states.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (&function, package) in other.stated.iter() {
            self.insert(function, package);
        }
    }

    /// Hands the stated packages from the first identity of each pair on to the second. Where
    /// functions of different packages become one, nothing is stated of that one.
    pub(crate) fn rename<'a>(&mut self, pairs: impl Iterator<Item = (Identity<'a>, Identity<'a>)>) {
        if self.stated.is_empty() {
            return;
        }
        let mut renamed = HashMap::default();
        for (old, new) in pairs {
            let package = self.stated(old);
            let agreed = renamed.entry(Fingerprint::of(new)).or_insert(package);
            if *agreed != package {
                *agreed = None;
            }
        }
        let agreed = renamed.into_iter().filter_map(|(new, package)| Some((new, package?.clone())));
        let agreed: Vec<_> = agreed.collect();
        Arc::make_mut(&mut self.stated).extend(agreed);
    }
}
