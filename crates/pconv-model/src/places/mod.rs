//! Which package each function belongs to, and whether it is the user's own code.
//!
//! Both come from the profile alone. A [`Survey`] first notes what the profile as a whole shows,
//! such as its languages and its entry script. [`classify`] then places each function by its
//! file, its object or its name, with one module for each family of languages.

mod classify;
mod go;
pub(crate) mod inner_paths;
mod known;
mod managed;
mod native;
mod ownership;
mod package;
pub(crate) mod paths;
pub(crate) mod portable;
mod python;
mod rust;
mod scripts;
pub(crate) mod stand_ins;
mod survey;
mod surveyor;
pub(crate) mod windows_paths;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;

use self::classify::Classifier;
pub use self::native::KERNEL_MARK;
pub use self::ownership::Ownership;
pub use self::package::{Origin, Package};
use self::survey::Survey;
use crate::{FunctionId, Pattern, Profile};

/// The packages of a profile's functions.
#[derive(Clone, Debug, Default)]
pub struct Packages {
    packages: Vec<Package>,
    /// By function, an index into `packages`.
    indexes: Vec<u32>,
    /// By function.
    follows_caller: Vec<bool>,
    goes_by_names: bool,
}

impl Packages {
    /// Places every function of the profile, with its `--own` and `--library` patterns applied.
    pub fn of(profile: &Profile) -> Self {
        let ownership = &profile.header.ownership;
        let survey = ownership.survey(profile);
        let mut classifier = Classifier::new(&survey);
        let mut found = Self::default();
        let mut index_of = HashMap::<_, u32, RandomState>::default();
        for function in profile.symbols.function_ids() {
            let identity = profile.symbols.identity(function);
            let mut home = classifier.place(identity);
            // The folder of npm's `@babel/core` is `@babel\core` on Windows.
            let mut name = Cow::Borrowed(home.name);
            if name.contains('\\') {
                name = name.replace('\\', "/").into();
            }
            if let Some(origin) = ownership.overrule(profile, function, &name) {
                home.origin = origin;
                home.follows_caller = false;
            }
            let index = *index_of.entry((name, home.origin)).or_insert_with_key(|(name, _)| {
                found.packages.push(Package { name: name.to_string(), origin: home.origin });
                found.packages.len() as u32 - 1
            });
            found.indexes.push(index);
            found.follows_caller.push(home.follows_caller);
        }
        let is_python_library = |function| {
            found.package(function).origin == Origin::Library
                && profile.symbols.identity(function).file.is_some_and(python::is_source)
        };
        found.goes_by_names = survey.python_paths == python::PathStyle::FromPackage
            && profile.symbols.function_ids().any(is_python_library);
        found
    }

    /// Whether Python's libraries could be told only by their names, since the paths are cut short.
    /// A library that is not well known then passes for own code.
    pub fn goes_by_names(&self) -> bool {
        self.goes_by_names
    }

    /// Every package. Other methods give indexes into this list.
    pub fn all(&self) -> &[Package] {
        &self.packages
    }

    /// The index of a function's package.
    pub fn index(&self, function: FunctionId) -> usize {
        self.indexes[function.index()] as usize
    }

    /// A function's package.
    pub fn package(&self, function: FunctionId) -> &Package {
        &self.packages[self.index(function)]
    }

    /// Whether a function is the user's own code.
    pub fn is_own(&self, function: FunctionId) -> bool {
        self.package(function).origin == Origin::Own
    }

    /// Whether any function is the user's own code.
    pub fn has_own(&self) -> bool {
        self.packages.iter().any(|package| package.origin == Origin::Own)
    }

    /// Whether a function is a built-in that names no package, such as `len`. In costs by package
    /// it counts for its caller's.
    pub fn follows_caller(&self, function: FunctionId) -> bool {
        self.follows_caller[function.index()]
    }
}

impl Ownership {
    fn survey(&self, profile: &Profile) -> Arc<Survey> {
        self.survey.clone().unwrap_or_else(|| Arc::new(Survey::of(profile)))
    }

    /// The origin that the longest matching pattern gives.
    fn overrule(&self, profile: &Profile, function: FunctionId, package: &str) -> Option<Origin> {
        let matching = self.overrules.iter().rfind(|(pattern, _)| {
            pattern.matches_text(package) || pattern.matches(profile, function)
        });
        matching.map(|&(_, origin)| origin)
    }

    /// The same, with the survey of `profile` unless it has one.
    pub(crate) fn settled(&self, profile: &Profile) -> Self {
        Self { overrules: self.overrules.clone(), survey: Some(self.survey(profile)) }
    }
}

impl Profile {
    /// Fixes the origins of the functions, so that later filters do not change them.
    ///
    /// Functions that match a pattern of `own` or `library` get that origin. A pattern may also
    /// name a package. Where several match, the longest decides.
    pub fn set_origins(&mut self, own: &[Pattern], library: &[Pattern]) {
        self.header.ownership = self.header.ownership.settled(self);
        let ownership = &mut self.header.ownership;
        for (patterns, origin) in [(own, Origin::Own), (library, Origin::Library)] {
            ownership.overrules.extend(patterns.iter().map(|pattern| (pattern.clone(), origin)));
        }
        ownership.overrules.sort_by_key(|(pattern, _)| pattern.text().len());
    }
}

#[cfg(test)]
mod tests;
