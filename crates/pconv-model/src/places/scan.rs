//! Looks through a profile for what it shows about its [`Program`].

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::classify::{of_launcher, of_object, with_embedded_place};
use super::layouts::{Kind, installed_package};
use super::package::{Origin, PackageRef};
use super::paths::{SEPARATORS, base_name, extension, folded_path, folder, is_absolute, stem};
use super::portable::installed_path;
use super::program::Program;
use super::python::PathStyle;
use super::{go, managed, native, python, rust, scripts};
use crate::{Body, Cost, Identity, Profile, is_real_path};

impl Program {
    pub(super) fn of(profile: &Profile) -> Self {
        let symbols = &profile.symbols;
        let identities =
            || symbols.function_ids().map(|id| with_embedded_place(symbols.identity(id)));
        let mut program = Self::default();
        let mut files = HashSet::default();
        let mut objects = HashSet::default();
        for Identity { name, file, line, object } in identities() {
            program.note_language(name);
            program.has_python_lines =
                program.has_python_lines || (line.is_some() && file.is_some_and(python::is_source));
            files.extend(file);
            objects.extend(object);
        }
        let paths = || files.iter().chain(&objects);
        program.is_normalized = paths().any(|path| path.starts_with("system/"))
            && !paths().any(|path| is_absolute(path));
        let uninstalled = program.note_files(&files);
        program.note_launchers(profile, &files);
        program.entry_script = entry_script(profile, &program, &uninstalled).map(str::to_owned);
        program.note_processes(profile);
        program.note_imported_libraries(profile);
        for location in symbols.locations() {
            if location.context.is_some_and(|it| symbols.text(it).ends_with(native::KERNEL_MARK)) {
                program.in_kernel.insert(symbols.identity(location.function).name.to_owned());
            }
        }
        if program.has_rust {
            identities().for_each(|identity| program.note_crate(identity));
        }
        if program.has_jvm {
            program.note_accounts(profile);
        }
        if program.has_go {
            identities().for_each(|identity| program.note_go_module(identity));
        }
        program
    }

    fn note_language(&mut self, name: &str) {
        self.has_go = self.has_go || go::is_go_name(name);
        self.has_rust = self.has_rust || rust::is_rust_name(name);
        self.has_jvm = self.has_jvm || managed::is_jvm_name(name);
        self.has_dotnet = self.has_dotnet || managed::is_dotnet_name(name);
    }

    /// Gives those of the files that are not installed.
    fn note_files<'p>(&mut self, files: &HashSet<&'p str>) -> HashSet<&'p str> {
        let mut uninstalled = HashSet::default();
        for &file in files {
            self.has_go |= extension(file) == "go";
            self.has_rust |= extension(file) == "rs";
            self.has_cut_rust_paths |= file.starts_with("alloc/src/");
            self.has_jvm |= matches!(extension(file), "java" | "kt" | "scala");
            self.has_javascript |= scripts::is_javascript(file);
            if let Some(package) = installed_package(file, Kind::Script) {
                if python::is_source(file) {
                    self.note_installed_python(file, package);
                }
                continue;
            }
            uninstalled.insert(file);
            if !folder(file).is_empty() {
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
        uninstalled
    }

    fn note_installed_python(&mut self, file: &str, package: PackageRef<'_>) {
        // A path that is cut short may still show that it is installed, as `pip/_vendor/six.py` does.
        if is_absolute(file) || installed_path(file).is_some() {
            self.python_paths = PathStyle::Whole;
        }
        if package.origin == Origin::Library {
            self.installed.insert(package.name.to_owned());
        }
    }

    /// pip names a launcher after its command, as in `bin/sphinx-build`, and no package need have
    /// that name. It is known by lying in an environment with packages, and by defining no function.
    fn note_launchers(&mut self, profile: &Profile, files: &HashSet<&str>) {
        let is_command =
            |file: &&str| base_name(folder(file)) == "bin" && extension(file).is_empty();
        if !files.iter().any(is_command) {
            return;
        }
        let files: BTreeSet<&str> = files.iter().copied().collect();
        let commands = files.iter().copied().filter(is_command);
        let is_in_environment = |file: &&str| {
            let libraries = format!("{}/lib/python", folder(folder(file)));
            let following = files.range(libraries.as_str()..);
            following
                .take_while(|it| it.starts_with(&libraries))
                .any(|it| it.contains("-packages/"))
        };
        let mut launchers: HashSet<&str> = commands.filter(is_in_environment).collect();
        if launchers.is_empty() {
            return;
        }
        for function in profile.symbols.function_ids() {
            let Identity { name, file, .. } = profile.symbols.identity(function);
            if let Some(file) = file.filter(|_| name != "<module>") {
                launchers.remove(file);
            }
        }
        self.installed.extend(launchers.into_iter().map(|file| stem(file).to_owned()));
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

    /// A listing of imports has no paths. What a library imports is a library too.
    fn note_imported_libraries(&mut self, profile: &Profile) {
        let Body::Stacks(stacks) = &profile.body else { return };
        let symbols = &profile.symbols;
        let mut is_in_library: Vec<bool> = Vec::new();
        for node in stacks.nodes() {
            let object = symbols.identity(symbols.function_at(node.location)).object;
            let Some(package) = object.and_then(python::of_imported) else { return };
            let is_under = node.parent.is_some_and(|parent| is_in_library[parent.index()]);
            if is_under && package.origin == Origin::Own {
                self.installed.insert(package.name.to_owned());
            }
            is_in_library.push(is_under || package.origin != Origin::Own);
        }
    }

    fn note_crate(&mut self, identity: Identity<'_>) {
        let Some(name) = rust::crate_of(identity.name).filter(|it| !rust::is_standard(it)) else {
            return;
        };
        let path_in_crate = identity.name.strip_prefix(name).unwrap_or_default();
        let is_main = path_in_crate == "::main" || path_in_crate.starts_with("::main::");
        let executable = identity.object.filter(|it| of_object(it).is_none()).map(stem);
        if is_main || executable.is_some_and(|it| rust::family(it) == rust::family(name)) {
            self.own_families.insert(rust::family(name).to_owned());
        }
        // A function's file may be that of code inlined into it. A dependency's file says
        // something only if it is in the crate's own folder.
        let Some(file) = identity.file.filter(|file| extension(file) == "rs") else { return };
        match installed_package(file, Kind::RustSource) {
            Some(package) if package.name.replace('-', "_") == name => {
                self.origins.insert(name.to_owned(), Origin::Library);
            }
            // A path that is cut to `src/de/mod.rs` may be in any crate.
            None if self.has_cut_rust_paths && !rust::is_at_top_of(file, name) => {}
            None if file.contains(SEPARATORS) => {
                self.origins.entry(name.to_owned()).or_insert(Origin::Own);
            }
            _ => {}
        }
    }

    /// Programs and libraries alike are published under `com.github.ACCOUNT`. An account is the
    /// program's if a stack gets to its code without passing through other code that could be.
    fn note_accounts(&mut self, profile: &Profile) {
        let symbols = &profile.symbols;
        let name = |function| symbols.identity(function).name;
        let accounts: Vec<Option<&str>> =
            symbols.function_ids().map(|function| managed::account(name(function))).collect();
        if accounts.iter().all(Option::is_none) {
            return;
        }
        let Body::Stacks(stacks) = &profile.body else {
            self.own_accounts.extend(accounts.into_iter().flatten().map(str::to_owned));
            return;
        };
        let could_be_own = |function| {
            managed::of_jvm_method(name(function), |_| true)
                .is_some_and(|it| it.origin == Origin::Own)
        };
        let could_be_own: Vec<bool> = symbols.function_ids().map(could_be_own).collect();
        let mut is_in_own: Vec<bool> = Vec::with_capacity(stacks.nodes().len());
        for node in stacks.nodes() {
            let function = symbols.function_at(node.location).index();
            let is_called_by_own = node.parent.is_some_and(|parent| is_in_own[parent.index()]);
            if let Some(account) = accounts[function].filter(|_| !is_called_by_own) {
                self.own_accounts.insert(account.to_owned());
            }
            is_in_own.push(is_called_by_own || could_be_own[function]);
        }
    }

    fn note_go_module(&mut self, identity: Identity<'_>) {
        let Some(module) = go::import_path(identity.name).map(go::module) else { return };
        let is_programs = identity
            .object
            .is_some_and(|it| rust::family(stem(it)) == rust::family(base_name(module)));
        let by_file = go::of_function(identity.name, identity.file, |_| false);
        if is_programs || by_file.is_some_and(|package| package.origin == Origin::Own) {
            self.origins.insert(module.to_owned(), Origin::Own);
        }
    }
}

/// The file of the costliest `<module>` that is not known to be a library's.
fn entry_script<'p>(
    profile: &'p Profile,
    program: &Program,
    uninstalled: &HashSet<&str>,
) -> Option<&'p str> {
    let symbols = &profile.symbols;
    let script_of = |function| {
        let Identity { name, file, .. } = symbols.identity(function);
        file.filter(|&file| {
            name == "<module>"
                && !file.starts_with('<')
                && (uninstalled.contains(file) || !is_real_path(file))
                && python::of_short_path(file, program.python_paths).is_none()
                && of_launcher(file, program).is_none()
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
