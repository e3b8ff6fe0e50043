//! What a profile as a whole shows about its program, which no single function does.

use std::collections::{BTreeMap, BTreeSet};

use super::package::{Home, Origin, Package};
use super::paths::{SEPARATORS, extension, folder, is_absolute, parts, project_name, stem};
use super::python::PathStyle;
use super::{go, managed, native, python, rust, scripts};
use crate::{Body, Cost, Identity, Profile, base_name};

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
    /// The folders that hold source files which are not installed.
    source_folders: BTreeSet<String>,
    /// Those of them that hold an `__init__.py`.
    package_folders: BTreeSet<String>,
    /// The crates and Go modules whose origin shows in a path, or in having `main`.
    pub(super) origins: BTreeMap<String, Origin>,
    /// The [families](rust::family) of the crate with `main` and of the executable.
    pub(super) own_families: BTreeSet<String>,
    /// The outermost frames that name a process, as perf writes them.
    pub(super) processes: BTreeSet<String>,
    /// The names of the functions that are marked as the kernel's.
    pub(super) in_kernel: BTreeSet<String>,
    /// After `--group-by package`, the origin of each group.
    pub(super) groups: BTreeMap<String, Origin>,
}

impl Survey {
    pub(super) fn of(profile: &Profile) -> Self {
        let symbols = &profile.symbols;
        let identities =
            || symbols.function_ids().map(|id| with_embedded_place(symbols.identity(id)));
        let mut survey = Self::default();
        let mut files = BTreeSet::new();
        for Identity { name, file, .. } in identities() {
            survey.note_language(name);
            files.extend(file);
        }
        survey.note_files(&files);
        survey.entry_script = entry_script(profile, survey.python_paths).map(str::to_owned);
        survey.note_processes(profile);
        for location in symbols.locations() {
            if location.context.is_some_and(|it| symbols.text(it).ends_with(native::KERNEL_MARK)) {
                survey.in_kernel.insert(symbols.identity(location.function).name.to_owned());
            }
        }
        if survey.has_rust {
            identities().for_each(|identity| survey.note_crate(identity));
        }
        if survey.has_go {
            identities().for_each(|identity| survey.note_go_module(identity));
        }
        survey
    }

    pub(super) fn of_groups(packages: &[Package]) -> Self {
        let mut groups = BTreeMap::new();
        for package in packages {
            let origin = groups.entry(package.name.clone()).or_insert(package.origin);
            *origin = package.origin.min(*origin);
        }
        Self { groups, ..Self::default() }
    }

    fn note_language(&mut self, name: &str) {
        self.has_go = self.has_go || go::is_go_name(name);
        self.has_rust = self.has_rust || rust::is_rust_name(name);
        self.has_jvm = self.has_jvm || managed::is_jvm_name(name);
        self.has_dotnet = self.has_dotnet || managed::is_dotnet_name(name);
    }

    fn note_files(&mut self, files: &BTreeSet<&str>) {
        for &file in files {
            self.has_go |= extension(file) == "go";
            self.has_rust |= extension(file) == "rs";
            self.has_jvm |= matches!(extension(file), "java" | "kt" | "scala");
            self.has_javascript |= scripts::is_javascript(file);
            if let Some(home) = python::installed(file) {
                self.python_paths = PathStyle::Whole;
                if home.origin == Origin::Library {
                    self.installed.insert(home.name.to_owned());
                }
            } else if scripts::installed(file).is_none() && !folder(file).is_empty() {
                self.source_folders.insert(folder(file).to_owned());
                if base_name(file) == "__init__.py" {
                    self.package_folders.insert(folder(file).to_owned());
                }
            }
        }
        let has_folder = |file: &&str| python::is_source(file) && file.contains(SEPARATORS);
        if files.contains("__init__.py") && !files.iter().any(has_folder) {
            self.python_paths = PathStyle::Bare;
        }
    }

    fn note_processes(&mut self, profile: &Profile) {
        let symbols = &profile.symbols;
        let Body::Stacks(stacks) = &profile.body else { return };
        if symbols.functions.iter().all(|function| function.object.is_none()) {
            return;
        }
        for node in stacks.nodes().iter().filter(|node| node.parent.is_none()) {
            let identity = symbols.identity(symbols.function_at(node.location));
            if identity == Identity::named(identity.name) {
                self.processes.insert(identity.name.to_owned());
            }
        }
    }

    fn note_crate(&mut self, identity: Identity<'_>) {
        let Some(name) = rust::crate_of(identity.name).filter(|it| !rust::is_standard(it)) else {
            return;
        };
        let path_in_crate = identity.name.strip_prefix(name).unwrap_or_default();
        let is_main = path_in_crate == "::main" || path_in_crate.starts_with("::main::");
        let program = identity.object.filter(|it| native::of_object(it).is_none()).map(stem);
        if is_main || program.is_some_and(|it| rust::family(it) == rust::family(name)) {
            self.own_families.insert(rust::family(name).to_owned());
        }
        // A function's file may be that of code inlined into it. A dependency's file says
        // something only if it is in the crate's own folder.
        let Some(file) = identity.file.filter(|file| extension(file) == "rs") else { return };
        match rust::installed(file) {
            Some(home) if home.name.replace('-', "_") == name => {
                self.origins.insert(name.to_owned(), Origin::Library);
            }
            None if file.contains(SEPARATORS) => {
                self.origins.entry(name.to_owned()).or_insert(Origin::Own);
            }
            _ => {}
        }
    }

    fn note_go_module(&mut self, identity: Identity<'_>) {
        let Some(module) = go::import_path(identity.name).map(go::module) else { return };
        let is_programs = identity
            .object
            .is_some_and(|it| rust::family(stem(it)) == rust::family(base_name(module)));
        let by_file = go::of_function(identity.name, identity.file, |_| false);
        if is_programs || by_file.is_some_and(|home| home.origin == Origin::Own) {
            self.origins.insert(module.to_owned(), Origin::Own);
        }
    }

    /// The package of one of the program's own files: its top-level module in Python, and else
    /// the name of the outermost folder that holds sources.
    pub(super) fn own_package<'a>(&self, file: &'a str) -> Home<'a> {
        let is_python = python::is_source(file);
        if is_python && !is_absolute(file) {
            return Home::own(python::top_module(file));
        }
        let mut folders = file.match_indices(SEPARATORS).map(|(at, _)| &file[..at]);
        if is_python
            && let Some(package) = folders.clone().find(|&it| self.package_folders.contains(it))
        {
            return Home::own(base_name(package));
        }
        let Some(top) = folders.find(|&folder| self.source_folders.contains(folder)) else {
            return Home::own(stem(file));
        };
        // Python imports from the folder of the script that it runs.
        let is_import_root = self
            .entry_script
            .as_deref()
            .is_some_and(|script| folder(script) == top && !base_name(script).starts_with("__"));
        if is_python && is_import_root {
            let below = parts(&file[top.len()..]).find(|&part| part != "src");
            return Home::own(stem(below.unwrap_or(file)));
        }
        Home::own(project_name(top).unwrap_or_else(|| stem(file)))
    }
}

/// The file of the costliest `<module>` that is not known to be a library's.
fn entry_script(profile: &Profile, style: PathStyle) -> Option<&str> {
    let symbols = &profile.symbols;
    let script_of = |function| {
        let Identity { name, file, .. } = symbols.identity(function);
        file.filter(|&file| {
            name == "<module>"
                && !file.starts_with('<')
                && python::installed(file).or_else(|| python::of_short_path(file, style)).is_none()
        })
    };
    let scripts: Vec<Option<&str>> = symbols.function_ids().map(script_of).collect();
    if scripts.iter().all(Option::is_none) {
        return None;
    }
    let event = profile.header.default_event;
    let mut totals: Vec<Cost> = vec![0; scripts.len()];
    match &profile.body {
        Body::Edges(edges) => totals = edges.totals(event).iter().map(|it| it.cost).collect(),
        Body::Stacks(stacks) => {
            for (node, cost) in stacks.nodes().iter().zip(stacks.inclusive_costs(event)) {
                let total = &mut totals[symbols.function_at(node.location).index()];
                *total = total.saturating_add(cost);
            }
        }
    }
    let candidates = scripts.into_iter().zip(totals).filter_map(|(file, cost)| Some((cost, file?)));
    candidates.max().map(|(_, file)| file)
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
