//! Python: by the folder that a file is installed in or, where paths are cut short, by name.

use super::known::{PYTHON_LIBRARIES, PYTHON_STANDARD};
use super::package::PackageRef;
use super::paths::{SEPARATORS, extension, is_absolute, path_parts, stem};
use super::scripts;
use super::stand_ins::is_real_path;
use crate::Identity;

/// How much of their paths a profile's Python files have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum PathStyle {
    /// Installed files have whole paths, so a relative one is the user's.
    Whole,
    /// From the top-level package on, as py-spy writes them.
    #[default]
    FromPackage,
    /// File names alone, as after `strip_dirs()`.
    Bare,
}

pub(super) fn is_source(file: &str) -> bool {
    matches!(extension(file), "py" | "pyc" | "pyw" | "pyx" | "pxd" | "pxi")
}

/// Whether a path below a folder of `sys.path` has the name of one of the standard library's files.
pub(super) fn is_standard_file(path: &str) -> bool {
    is_source(path) && is_standard(top_module(path))
}

/// Whether a path below a folder of `sys.path` is in a well-known library. A single file may have
/// such a name by chance, as `tables.py` does, so only the two usual ones count.
pub(super) fn is_known_library(path: &str) -> bool {
    let module = top_module(path);
    PYTHON_LIBRARIES.contains(module)
        && !scripts::is_source(path)
        && (path.contains(SEPARATORS) || matches!(module, "six" | "typing_extensions"))
}

/// `os` of `<frozen os>`. Python compiles more of its library into itself with each version.
pub(crate) fn frozen_module(file: &str) -> Option<&str> {
    file.strip_prefix("<frozen ")?.strip_suffix('>')
}

/// The module that a path below a folder of `sys.path` belongs to.
pub(super) fn top_module(path: &str) -> &str {
    stem(path_parts(path).next().unwrap_or(path))
}

fn is_standard(module: &str) -> bool {
    PYTHON_STANDARD.contains(module.trim_start_matches('_'))
}

/// A module of the standard library. Its parts in C count for the module that users import.
pub(super) fn standard(module: &str) -> PackageRef<'_> {
    PackageRef::runtime(match module.trim_start_matches('_') {
        "posix" | "nt" | "posixpath" | "ntpath" | "genericpath" => "os",
        "imp" | "frozen_importlib" | "frozen_importlib_external" | "zipimport" => "importlib",
        "sre" | "sre_compile" | "sre_parse" => "re",
        "thread" => "threading",
        "collections_abc" => "collections",
        "weakrefset" => "weakref",
        name if name.ends_with('_') || name.is_empty() => module,
        name => name,
    })
}

/// The package of a file whose path does not say where it is installed. `None` is the user's own.
pub(super) fn of_short_path(file: &str, style: PathStyle) -> Option<PackageRef<'_>> {
    if is_absolute(file) || file.starts_with('.') {
        return None;
    }
    let module = top_module(file);
    // Cython records a path from the root of the package's sources, whatever the profiler.
    if style == PathStyle::Whole && !extension(file).starts_with("px") && !file.ends_with(".pyx") {
        return None;
    }
    if is_standard(module) {
        Some(standard(module))
    } else if PYTHON_LIBRARIES.contains(module) {
        Some(PackageRef::library(module))
    } else {
        None
    }
}

/// The package of code whose file is a description in angle brackets.
pub(super) fn of_pseudo_file(file: &str) -> Option<PackageRef<'_>> {
    // Some add words after the brackets, as networkx does: `<class 'argmap'> compilation 4`.
    let rest = file.strip_prefix('<')?;
    let inner = rest.strip_suffix('>').or_else(|| Some(rest.split_once("> ")?.0))?;
    if let Some(module) = frozen_module(file) {
        return Some(standard(stem(module)));
    }
    let is_typed_in = ["stdin", "ipython-input", "python-input", "console"]
        .iter()
        .any(|prefix| inner.starts_with(prefix));
    // The rest is generated, as a dataclass's `__init__` is, and works for whoever calls it.
    Some(if is_typed_in { PackageRef::own("__main__") } else { PackageRef::BUILT_IN })
}

/// The package of a module in a listing of imports, whose object is `<package NAME>`.
pub(super) fn of_imported(object: &str) -> Option<PackageRef<'_>> {
    let package = object.strip_prefix("<package ")?.strip_suffix('>')?;
    if package.starts_with("_frozen_importlib") {
        return Some(standard(package));
    }
    of_short_path(package, PathStyle::FromPackage).or(Some(PackageRef::own(package)))
}

/// The package of a function that is written in C.
pub(super) fn of_builtin(identity: Identity<'_>) -> Option<PackageRef<'_>> {
    let Identity { name, file, line, .. } = identity;
    let dotted = if let Some(rest) = name.strip_prefix("<method '") {
        rest.split_once("' of '").map_or("", |(_, class)| class)
    } else if let Some(rest) = name.strip_prefix("<built-in ") {
        rest.split(' ').nth(1).unwrap_or_default()
    } else if identity.is_python_builtin() {
        name.trim_start_matches('<')
    } else {
        // yappi gives the module as the file, and the `profile` module gives nothing.
        let module = file.filter(|it| line == Some(0) && !it.contains(SEPARATORS))?;
        let is_unknown = !module.is_empty() && !is_real_path(module);
        let is_module = !is_source(module) && !module.starts_with('<') && !is_unknown;
        return is_module.then(|| of_extension_module(module.split('.').next().unwrap_or(module)));
    };
    Some(of_extension_module(dotted.split_once('.').map_or("", |(module, _)| module)))
}

fn of_extension_module(module: &str) -> PackageRef<'_> {
    let is_name = !module.is_empty() && module.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !is_name || matches!(module, "builtins" | "__builtin__") {
        PackageRef::BUILT_IN
    } else if is_standard(module) {
        standard(module)
    } else if module.starts_with('_') {
        // A private extension is part of the package that calls it.
        PackageRef::BUILT_IN
    } else {
        PackageRef::library(module)
    }
}

/// The dotted name of the module in a file, given the name of its package. `None` for generated code.
pub fn module_of(file: &str, package: &str) -> Option<String> {
    if file.starts_with('<') {
        return frozen_module(file).map(str::to_owned);
    }
    let mut parts: Vec<&str> = path_parts(file).collect();
    let name = stem(parts.pop()?);
    let is_package = name == "__init__";
    let first = match parts.iter().rposition(|&folder| folder == package) {
        Some(first) => first,
        None => parts.len().saturating_sub(is_package.into()),
    };
    let mut parts = parts.split_off(first);
    if !is_package || parts.is_empty() {
        parts.push(name);
    }
    Some(parts.join("."))
}
