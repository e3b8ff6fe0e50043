//! Own code by the project's folder, for a recording that was made there.

use foldhash::{HashMap, HashSet};

use super::classify::COMPILED;
use super::layouts::{Kind, installed_package};
use super::paths::{extension, is_absolute};
use super::{Origin, Ownership, Packages};
use crate::{FunctionId, Profile};

/// Where a file or an object lies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Project,
    /// Outside the project, or installed inside it, as in `node_modules`.
    Elsewhere,
}

impl Profile {
    /// States that own code is the code in a project's folder, where paths alone leave that a guess.
    ///
    /// `below_project` gives the part of an absolute path below that folder. It gives `None` for a
    /// path that is outside, or in an environment. If no code of the project ran, the program must
    /// lie elsewhere, and the guesses stay.
    pub fn set_project(&mut self, below_project: impl Fn(&str) -> Option<String>) {
        let symbols = &self.symbols;
        let mut places = HashMap::default();
        for function in symbols.function_ids() {
            let identity = symbols.identity(function);
            for path in identity.real_file().into_iter().chain(identity.real_object()) {
                if is_absolute(path) {
                    places.entry(path).or_insert_with(|| place_of(below_project(path)));
                }
            }
        }
        let place_of_file = |id: FunctionId| places.get(symbols.identity(id).file?).copied();
        let place_of_object = |id: FunctionId| places.get(symbols.identity(id).object?).copied();

        // A build folder may lie outside, so an object with the project's sources is the project's.
        let mut own_objects = HashSet::default();
        let mut has_own_files = false;
        for function in symbols.function_ids() {
            let has_own_file = place_of_file(function) == Some(Place::Project);
            has_own_files |= has_own_file;
            if has_own_file || place_of_object(function) == Some(Place::Project) {
                own_objects.extend(symbols.identity(function).object);
            }
        }

        let packages = Packages::of(self);
        let stated = symbols.function_ids().map(|function| {
            let (identity, guess) = (symbols.identity(function), packages.package(function));
            let is_foreign = match place_of_file(function) {
                Some(Place::Project) => return (identity, &*guess.name, Origin::Own),
                Some(Place::Elsewhere) => has_own_files,
                None => {
                    (has_own_files || !own_objects.is_empty())
                        && place_of_object(function).is_some()
                        && identity.object.is_some_and(|object| !own_objects.contains(object))
                }
            };
            let is_wrong_guess = is_foreign && guess.origin == Origin::Own;
            (identity, &*guess.name, if is_wrong_guess { Origin::Library } else { guess.origin })
        });
        let stated = Ownership::stating(stated);
        self.header.ownership = stated;
    }
}

fn place_of(below_project: Option<String>) -> Place {
    let Some(path) = below_project else { return Place::Elsewhere };
    let kind = match extension(&path) {
        "rs" => Kind::RustSource,
        "go" => Kind::GoSource,
        other if COMPILED.contains(&other) => Kind::CSource,
        _ => Kind::Script,
    };
    // Under a folder's name, the path is not taken for one that `--normalize` wrote.
    let is_installed = installed_package(&format!("project/{path}"), kind).is_some();
    if is_installed { Place::Elsewhere } else { Place::Project }
}
