//! Finds the package of one function, trying the most telling evidence first.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::layouts::{Kind, installed_package};
use super::package::{Origin, Package, PackageRef};
use super::paths::{base_name, extension, folder, stem};
use super::program::Program;
use super::python::PathStyle;
use super::stand_ins::{IDLE, NO_STACK, PHP_BUILT_INS, TRUNCATED, UNTRACED};
use super::{go, managed, native, python, rust, scripts};
use crate::Identity;

pub(super) struct Classifier<'a> {
    program: &'a Program,
    /// Thousands of functions share a few hundred paths, so each path is looked at once.
    of_files: HashMap<&'a str, Option<PackageRef<'a>>, RandomState>,
    of_objects: HashMap<&'a str, Option<PackageRef<'a>>, RandomState>,
}

impl<'a> Classifier<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        Self { program, of_files: HashMap::default(), of_objects: HashMap::default() }
    }

    pub(super) fn package(&mut self, recorded: Identity<'a>) -> PackageRef<'a> {
        let program = self.program;
        if recorded.object.is_none() && program.in_kernel.contains(recorded.name) {
            return native::KERNEL;
        }
        if let Some(package) = of_marked_frame(recorded).or_else(|| python::of_builtin(recorded)) {
            return package;
        }
        // yappi's built-ins have the line 0, which pprof and the Firefox Profiler take for none.
        if program.has_python_lines
            && recorded.line.is_none()
            && recorded.object.is_none()
            && recorded.file.is_some_and(is_module_name)
            && let Some(package) = python::of_builtin(Identity { line: Some(0), ..recorded })
        {
            return package;
        }
        let identity = with_embedded_place(recorded);
        if let Some(file) = identity.file
            && let Some(package) =
                *self.of_files.entry(file).or_insert_with(|| of_script(file, program))
        {
            return package;
        }
        if let Some(object) = identity.object
            && let Some(package) = *self.of_objects.entry(object).or_insert_with(|| {
                // `--normalize` leaves a bare name only to the program's own libraries.
                let by_name = native::of_bare_object(object).filter(|_| !program.is_normalized);
                of_imported(object, program).or_else(|| of_installed_object(object)).or(by_name)
            })
        {
            return package;
        }
        of_qualified_name(identity, program).unwrap_or_else(|| of_native(identity, program))
    }
}

/// The package of a module in a listing of imports.
fn of_imported<'a>(object: &'a str, program: &Program) -> Option<PackageRef<'a>> {
    let package = python::of_imported(object)?;
    let is_installed = program.installed.contains(package.name);
    Some(if is_installed { PackageRef::library(package.name) } else { package })
}

/// The identity with what a profiler wrote into the name moved to its own field, and with
/// stand-ins for an unknown path removed.
pub(super) fn with_embedded_place(identity: Identity<'_>) -> Identity<'_> {
    let mut name = identity.name;
    let mut file = identity.real_file();
    let mut object = identity.real_object();
    if file.is_none() {
        // Python names its functions for perf as `py::name:file`.
        file = name.strip_prefix("py::").and_then(|it| it.split_once(':')).map(|(_, file)| file);
    }
    if object.is_none() {
        if let Some((module, function)) = name.split_once('`').filter(|it| !it.0.contains(' ')) {
            // DTrace writes the object before the name.
            object = Some(module);
            name = function;
        } else if let Some(inner) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            // perf names code without symbols after its object.
            object = Some(inner).filter(|it| of_object(it).is_some());
        }
    }
    Identity { name, file, line: identity.line, object }
}

/// The package of everything in an object. `None` for a program's executable or its own libraries.
pub(super) fn of_object(object: &str) -> Option<PackageRef<'_>> {
    of_installed_object(object).or_else(|| native::of_bare_object(object))
}

fn of_installed_object(object: &str) -> Option<PackageRef<'_>> {
    if native::is_kernel(object) {
        return Some(native::KERNEL);
    }
    installed_package(object, Kind::Script)
        .or_else(|| native::of_system_object(object))
        .or_else(|| installed_package(object, Kind::Object))
}

/// The package of a frame that a profiler names in a way of its own.
fn of_marked_frame(identity: Identity<'_>) -> Option<PackageRef<'_>> {
    let Identity { name, file, .. } = identity;
    match name {
        // The Python sampler gives its idle frame the file of built-ins.
        IDLE if identity.is_python_builtin() => Some(PackageRef::BUILT_IN),
        "(garbage collector)" | "(program)" | IDLE | "(root)" => Some(PackageRef::runtime("v8")),
        UNTRACED => Some(PackageRef::BUILT_IN),
        NO_STACK | TRUNCATED => Some(PackageRef::runtime(name)),
        _ if file.is_some_and(|it| it == PHP_BUILT_INS || scripts::is_of_engine(it)) => {
            Some(PackageRef::BUILT_IN)
        }
        _ if name.starts_with("php::") || name.contains("[c function]") => {
            Some(PackageRef::BUILT_IN)
        }
        _ => None,
    }
}

pub(super) const COMPILED: [&str; 24] = [
    "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "tcc", "ipp", "inl", "inc", "s", "S", "m",
    "mm", "cu", "rs", "go", "java", "kt", "scala", "cs", "f90",
];

/// Whether a text is like `time` or `numpy.core`, and not like the name of a source file.
fn is_module_name(file: &str) -> bool {
    file.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
        && !COMPILED.contains(&extension(file))
        && !scripts::is_source(file)
}

/// The package of a file of an interpreted language. `None` for that of a compiled one.
fn of_script<'a>(file: &'a str, program: &Program) -> Option<PackageRef<'a>> {
    if COMPILED.contains(&extension(file)) || file == "<autogenerated>" {
        return None;
    }
    let is_python = python::is_source(file);
    let known = python::of_pseudo_file(file)
        .or_else(|| python::of_short_path(file, program.python_paths).filter(|_| is_python))
        .or_else(|| installed_package(file, Kind::Script))
        .or_else(|| of_launcher(file, program));
    if known.is_some() {
        return known;
    }
    let is_entry = program.entry_script.as_deref() == Some(file);
    if is_python && program.python_paths == PathStyle::Bare && !is_entry {
        return Some(PackageRef::library(Package::UNKNOWN));
    }
    (is_python || scripts::is_source(file)).then(|| program.own_package(file))
}

/// The package of the script that pip writes to start it: `bin/pytest`, or on Windows the archive
/// `Scripts\pytest.exe\__main__.py`.
pub(super) fn of_launcher<'a>(file: &'a str, program: &Program) -> Option<PackageRef<'a>> {
    let parent = folder(file);
    if base_name(file) == "__main__.py" && extension(parent).eq_ignore_ascii_case("exe") {
        return Some(PackageRef::library(stem(parent)));
    }
    let is_launcher = matches!(base_name(parent), "bin" | "Scripts")
        && !python::is_source(file)
        && program.installed.contains(stem(file));
    is_launcher.then(|| PackageRef::library(stem(file)))
}

/// The package of a function whose language puts the package into the name.
fn of_qualified_name<'a>(identity: Identity<'a>, program: &Program) -> Option<PackageRef<'a>> {
    let Identity { name, file, .. } = identity;
    let mut package = None;
    // A profile of the whole system may hold several languages.
    let is_dotnet = program.has_dotnet && (name.contains('!') || managed::is_dotnet_name(name));
    if program.has_go && !managed::is_jvm_name(name) && !is_dotnet {
        package = go::of_function(name, file, |it| program.origins.get(it) == Some(&Origin::Own));
    }
    if program.has_rust {
        package = package.or_else(|| of_rust(identity, program));
    }
    if program.has_jvm && !is_dotnet {
        package = package
            .or_else(|| managed::of_jvm_method(name, |it| program.own_accounts.contains(it)));
    }
    // Windows' profilers and dotnet-trace write `module!function`.
    let module = name.split_once('!').and_then(|(module, _)| of_object(module));
    package = package.or(module);
    if program.has_dotnet {
        package = package.or_else(|| managed::of_dotnet_method(name));
    }
    package.or_else(|| scripts::of_php_name(name))
}

fn of_rust<'a>(identity: Identity<'a>, program: &Program) -> Option<PackageRef<'a>> {
    let Some(name) = rust::crate_of(identity.name) else {
        if let Some(file) = identity.file {
            return installed_package(file, Kind::RustSource);
        }
        // The `main` that the compiler writes, or an inlined function that has lost its path.
        let is_in_program = identity.object.is_some() && !program.own_families.is_empty();
        return is_in_program.then_some(PackageRef::BUILT_IN);
    };
    if rust::is_standard(name) {
        return Some(PackageRef::runtime("std"));
    }
    let is_kin = program.own_families.contains(rust::family(name));
    let by_family = if is_kin { Origin::Own } else { Origin::Library };
    Some(PackageRef::new(name, program.origins.get(name).copied().unwrap_or(by_family)))
}

fn of_native<'a>(identity: Identity<'a>, program: &Program) -> PackageRef<'a> {
    let Identity { name, file, object, .. } = identity;
    if let Some(package) = native::of_linked_name(name).or_else(|| of_c_source(file?, program)) {
        return package;
    }
    match (object, file) {
        (Some(object), _) => installed_package(object, Kind::Executable)
            .filter(|_| file.is_none())
            .unwrap_or(PackageRef::own(native::object_name(object))),
        (None, Some(file)) => {
            native::of_bare_source(file).unwrap_or_else(|| program.own_package(file))
        }
        (None, None) if program.processes.contains(name) => PackageRef::runtime("process"),
        // V8 gives its own functions, such as `sort`, no file.
        (None, None) if program.has_javascript => PackageRef::BUILT_IN,
        (None, None) => native::of_bare_name(name).unwrap_or_else(|| {
            if program.has_jvm {
                PackageRef::runtime("jvm")
            } else {
                PackageRef::library(native::namespace(name).unwrap_or(Package::UNKNOWN))
            }
        }),
    }
}

/// The package of a source file that is not the program's own, though it was compiled into it.
fn of_c_source<'a>(file: &'a str, program: &Program) -> Option<PackageRef<'a>> {
    if native::is_in_debian_glibc(file) {
        return Some(PackageRef::runtime("libc"));
    }
    // A project may have a `system` folder of its own.
    if file.starts_with("system/") && !program.is_normalized {
        return None;
    }
    installed_package(file, Kind::CSource)
}
