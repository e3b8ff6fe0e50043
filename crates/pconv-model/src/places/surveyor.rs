//! Takes the [`Survey`] of a profile.

use std::collections::BTreeSet;

use super::package::Origin;
use super::paths::{SEPARATORS, extension, folder, stem};
use super::python::PathStyle;
use super::survey::{Survey, with_embedded_place};
use super::{go, managed, native, python, rust, scripts};
use crate::{Body, Cost, Identity, Profile, base_name, folded_path};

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
                let folded = folded_path(folder(file));
                self.source_folders.insert(folded.to_string());
                if base_name(file) == "__init__.py" {
                    self.package_folders.insert(folded.into_owned());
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
