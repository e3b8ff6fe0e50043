//! What a profile as a whole shows about its program, which no single function does.

use std::collections::{BTreeMap, BTreeSet};

use super::package::{Home, Origin, Package};
use super::paths::{SEPARATORS, folder, is_absolute, parts, project_name, stem};
use super::python::PathStyle;
use super::{native, python};
use crate::{Identity, base_name, folded_path};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Survey {
    pub(super) has_go: bool,
    pub(super) has_rust: bool,
    pub(super) has_jvm: bool,
    pub(super) has_dotnet: bool,
    pub(super) has_javascript: bool,
    pub(super) python_paths: PathStyle,
    /// The Python file that was run.
    pub(super) entry_script: Option<String>,
    /// The Python packages that are seen in a folder of installed ones.
    pub(super) installed: BTreeSet<String>,
    /// The folders that hold source files which are not installed, [folded](folded_path).
    pub(super) source_folders: BTreeSet<String>,
    /// Those of them that hold an `__init__.py`.
    pub(super) package_folders: BTreeSet<String>,
    /// The crates and Go modules whose origin shows in a path, or in having `main`.
    pub(super) origins: BTreeMap<String, Origin>,
    /// The [families](super::rust::family) of the crate with `main` and of the executable.
    pub(super) own_families: BTreeSet<String>,
    /// The outermost frames that name a process, as perf writes them.
    pub(super) processes: BTreeSet<String>,
    /// The names of the functions that are marked as the kernel's.
    pub(super) in_kernel: BTreeSet<String>,
    /// After `--group-by package`, the origin of each group.
    pub(super) groups: BTreeMap<String, Origin>,
}

impl Survey {
    pub(super) fn of_groups(packages: &[Package]) -> Self {
        let mut groups = BTreeMap::new();
        for package in packages {
            let origin = groups.entry(package.name.clone()).or_insert(package.origin);
            *origin = package.origin.min(*origin);
        }
        Self { groups, ..Self::default() }
    }

    /// The package of one of the program's own files: its top-level module in Python, and else
    /// the name of the outermost folder that holds sources.
    pub(super) fn own_package<'a>(&self, file: &'a str) -> Home<'a> {
        let is_python = python::is_source(file);
        if is_python && !is_absolute(file) {
            return Home::own(python::top_module(file));
        }
        let mut folders = file.match_indices(SEPARATORS).map(|(at, _)| &file[..at]);
        let is_package = |folder: &&str| self.package_folders.contains(&*folded_path(folder));
        if is_python && let Some(package) = folders.clone().find(is_package) {
            return Home::own(base_name(package));
        }
        let Some(top) = folders.find(|it| self.source_folders.contains(&*folded_path(it))) else {
            return Home::own(stem(file));
        };
        // Python imports from the folder of the script that it runs.
        let is_import_root = self.entry_script.as_deref().is_some_and(|script| {
            folded_path(folder(script)) == folded_path(top) && !base_name(script).starts_with("__")
        });
        if is_python && is_import_root {
            let below = parts(&file[top.len()..]).find(|&part| part != "src");
            return Home::own(stem(below.unwrap_or(file)));
        }
        Home::own(project_name(top).unwrap_or_else(|| stem(file)))
    }
}

/// The identity with what a profiler wrote into the name moved to its own field, and with
/// stand-ins for an unknown path removed.
pub(super) fn with_embedded_place(identity: Identity<'_>) -> Identity<'_> {
    let is_known = |path: &&str| !matches!(*path, "???" | "??" | "[unknown]" | "(unknown)");
    let mut name = identity.name;
    let mut file = identity.file.filter(is_known);
    let mut object = identity.object.filter(is_known).filter(|it| !it.is_empty());
    if identity.line != Some(0) {
        file = file.filter(|file| !file.is_empty());
    }
    if file.is_none() {
        // Python names its functions for perf as `py::name:file`.
        file = name.strip_prefix("py::").and_then(|it| it.split_once(':')).map(|(_, file)| file);
    }
    if object.is_none() {
        if let Some((module, function)) = name.split_once('`').filter(|it| !it.0.contains(' ')) {
            // DTrace
            object = Some(module);
            name = function;
        } else if let Some(inner) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            // perf's name for code without symbols
            object = Some(inner).filter(|it| native::of_object(it).is_some());
        }
    }
    Identity { name, file, line: identity.line, object }
}
