//! What a profile as a whole shows about its program, which no single function does.

use std::collections::{BTreeMap, BTreeSet};

use super::package::{Origin, PackageRef};
use super::paths::{
    SEPARATORS, base_name, folded_path, folder, holds_homes, is_absolute, path_parts, stem,
};
use super::python::{self, PathStyle};

/// The languages and folders of the program that was profiled. [`Program::of`] finds them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Program {
    pub(super) has_go: bool,
    pub(super) has_rust: bool,
    pub(super) has_jvm: bool,
    pub(super) has_dotnet: bool,
    pub(super) has_javascript: bool,
    pub(super) python_paths: PathStyle,
    /// Whether Python's functions have their lines of definition, so that one without is built in.
    pub(super) has_python_lines: bool,
    /// Whether only the last three parts of Rust's paths are left, as the dhat crate writes them.
    pub(super) has_cut_rust_paths: bool,
    /// The accounts, as in the JVM's `com.github.ACCOUNT`, under which the program's own code is.
    pub(super) own_accounts: BTreeSet<String>,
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
    /// Whether the paths look as `--normalize` leaves those of a compiled program: none is absolute,
    /// and some are in `system/`.
    pub(super) is_normalized: bool,
}

impl Program {
    /// The package of one of the program's own files: its top-level module in Python, and else
    /// the name of the outermost folder that holds sources.
    pub(super) fn own_package<'a>(&self, file: &'a str) -> PackageRef<'a> {
        let is_python = python::is_source(file);
        if is_python && !is_absolute(file) {
            return PackageRef::own(python::top_module(file));
        }
        let mut folders = file.match_indices(SEPARATORS).map(|(at, _)| &file[..at]);
        let is_package = |folder: &&str| self.package_folders.contains(&*folded_path(folder));
        if is_python && let Some(package) = folders.clone().find(is_package) {
            return PackageRef::own(base_name(package));
        }
        let Some(top) = folders.find(|it| self.source_folders.contains(&*folded_path(it))) else {
            return PackageRef::own(stem(file));
        };
        // Python imports from the folder of the script that it runs.
        let is_import_root = self.entry_script.as_deref().is_some_and(|script| {
            folded_path(folder(script)) == folded_path(top) && !base_name(script).starts_with("__")
        });
        if is_python && is_import_root {
            let below = path_parts(&file[top.len()..]).find(|&part| part != "src");
            return PackageRef::own(stem(below.unwrap_or(file)));
        }
        PackageRef::own(project_name(top).unwrap_or_else(|| stem(file)))
    }
}

/// The name of a project's folder, passing over folders such as `src` that every project has. A
/// home folder is no project, and its name, which is the user's, must not get into an archive.
fn project_name(folder: &str) -> Option<&str> {
    const COMMON: [&str; 9] =
        ["src", "source", "lib", "bin", "dist", "build", "out", "public", "include"];
    let is_telling = |part: &str| !COMMON.contains(&part) && !part.ends_with(':') && part != "?";
    let mut outwards = path_parts(folder).rev().skip_while(|part| !is_telling(part));
    outwards.next().filter(|_| !outwards.next().is_some_and(holds_homes))
}
