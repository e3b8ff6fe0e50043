//! What a path or a name says of a function's package, its origin and its thread.
//!
//! Everything comes from the profile alone, never from the disk. [`layouts`] is the table of the
//! folders that code is installed in. [`classify`] finds a function's package from that table and
//! from its name, with one module for each family of languages, and with what [`Program`] notes of
//! the whole profile. [`portable`] rewrites paths by the same table, and [`threads`] has the grammar
//! of the frames that name a thread. [`waits`] is the table of the functions that wait.

mod classify;
mod folders;
mod go;
pub(crate) mod inner_paths;
mod known;
mod layouts;
mod managed;
mod native;
mod ownership;
mod package;
pub(crate) mod paths;
pub(crate) mod portable;
mod program;
mod project;
pub(crate) mod python;
mod rust;
mod scan;
mod scripts;
pub(crate) mod stand_ins;
pub(crate) mod threads;
pub(crate) mod waits;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use self::classify::Classifier;
pub use self::native::KERNEL_MARK;
pub use self::ownership::Ownership;
use self::package::PackageRef;
pub use self::package::{Origin, Package};
use self::program::Program;
use crate::recorders::Runtime;
use crate::{FunctionId, Pattern, Profile};

/// The packages of a profile's functions.
#[derive(Clone, Debug, Default)]
pub struct Packages {
    packages: Vec<Package>,
    /// By function, an index into `packages`.
    indexes: Vec<u32>,
    /// The index of the package of built-ins, if any function is in it.
    built_ins: Option<u32>,
    goes_by_names: bool,
    /// What the profile showed of its program.
    program: Option<Arc<Program>>,
}

impl Packages {
    /// Places every function of the profile, with its `--own` and `--library` patterns applied.
    pub fn of(profile: &Profile) -> Self {
        let ownership = &profile.header.ownership;
        let program = ownership.program(profile);
        let mut classifier = Classifier::new(&program);
        let mut found = Self::default();
        let mut index_of = HashMap::default();
        for function in profile.symbols.function_ids() {
            let identity = profile.symbols.identity(function);
            let package = match ownership.stated(identity) {
                Some(stated) => PackageRef::new(&stated.name, stated.origin),
                None => classifier.package(identity),
            };
            // The folder of npm's `@babel/core` is `@babel\core` on Windows.
            let mut name = Cow::Borrowed(package.name);
            if name.contains('\\') {
                name = name.replace('\\', "/").into();
            } else if name.starts_with('@') && !name.contains('/') {
                // Vite calls it `@babel_core`.
                name = name.replacen('_', "/", 1).into();
            }
            let origin = ownership.overrule(profile, function, &name).unwrap_or(package.origin);
            let index = *index_of.entry((name, origin)).or_insert_with_key(|(name, _)| {
                found.packages.push(Package { name: name.to_string(), origin });
                found.packages.len() as u32 - 1
            });
            found.indexes.push(index);
        }
        let PackageRef { name, origin } = PackageRef::BUILT_IN;
        found.built_ins = index_of.get(&(name.into(), origin)).copied();
        let is_python_library = |function| {
            found.package(function).origin == Origin::Library
                && profile.symbols.identity(function).file.is_some_and(python::is_source)
        };
        found.goes_by_names = program.python_paths == python::PathStyle::FromPackage
            && profile.symbols.function_ids().any(is_python_library);
        found.program = Some(Arc::clone(&program));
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
        self.built_ins == Some(self.indexes[function.index()])
    }
}

/// Whether a file is a C or C++ header that came with a library or the compiler.
pub fn is_library_header(file: &str) -> bool {
    native::is_header(file) && layouts::installed_package(file, layouts::Kind::CSource).is_some()
}

/// What ran the profiled program, if the profile shows that.
pub(crate) fn runtime_of(profile: &Profile) -> Option<Runtime> {
    let symbols = &profile.symbols;
    let functions = || symbols.function_ids().map(|id| symbols.identity(id));
    let program = profile.header.ownership.program(profile);
    if functions().any(|it| it.file.is_some_and(python::is_source)) {
        Some(Runtime::Python)
    } else if program.has_javascript {
        Some(Runtime::Node)
    } else if program.has_go {
        Some(Runtime::Go)
    } else if program.has_jvm {
        Some(Runtime::Java)
    } else {
        functions().any(|it| it.real_object().is_some()).then_some(Runtime::Native)
    }
}

impl Ownership {
    fn program(&self, profile: &Profile) -> Arc<Program> {
        self.program.clone().unwrap_or_else(|| Arc::new(Program::of(profile)))
    }

    /// The origin that the longest matching pattern gives.
    fn overrule(&self, profile: &Profile, function: FunctionId, package: &str) -> Option<Origin> {
        let matching = self.overrules.iter().rfind(|(pattern, _)| {
            pattern.matches_package(package) || pattern.matches(profile, function)
        });
        matching.map(|&(_, origin)| origin)
    }

    /// The same, with what `profile` shows of its program, unless that is noted already.
    pub(crate) fn settled(&self, profile: &Profile) -> Self {
        let mut settled = self.clone();
        settled.program = Some(self.program(profile));
        settled
    }

    /// The same, where the profile's packages are at hand.
    pub(crate) fn settled_like(&self, packages: &Packages) -> Self {
        let mut settled = self.clone();
        settled.program.clone_from(&packages.program);
        settled
    }
}

impl Profile {
    /// Fixes the origins of the functions, so that later filters do not change them.
    ///
    /// Functions that match a pattern of `own` or `library` get that origin. A pattern may also
    /// name a package. Where several match, the longest decides.
    pub fn set_origins(&mut self, own: &[Pattern], library: &[Pattern]) {
        self.header.ownership = self.header.ownership.settled(self);
        for (patterns, origin) in [(own, Origin::Own), (library, Origin::Library)] {
            for pattern in patterns {
                let is_printed = self.knows_only_as_printed(pattern);
                let pattern = if is_printed { pattern.widened() } else { pattern.clone() };
                self.header.ownership.overrules.push((pattern, origin));
            }
        }
        self.header.ownership.overrules.sort_by_key(|(pattern, _)| pattern.text().len());
    }

    /// Whether a pattern names neither a function as it was recorded nor a package.
    fn knows_only_as_printed(&self, pattern: &Pattern) -> bool {
        !self.symbols.function_ids().any(|function| pattern.matches(self, function))
            && !Packages::of(self)
                .all()
                .iter()
                .any(|package| pattern.matches_package(&package.name))
    }
}

#[cfg(test)]
mod tests;
