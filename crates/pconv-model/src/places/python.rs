//! Python: by the folder that a file is installed in or, where paths are cut short, by name.

use super::known::{PYTHON_LIBRARIES, PYTHON_STANDARD};
use super::package::Home;
use super::paths::{SEPARATORS, after_folder, extension, folder, is_absolute, parts, stem};
use crate::{Identity, base_name, is_windows_path};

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

/// The home of a file or extension module that is installed, or that comes with Python.
pub(super) fn installed(path: &str) -> Option<Home<'_>> {
    let holds_packages = |folder: &str| matches!(folder, "site-packages" | "dist-packages");
    let is_egg = |folder: &str| folder.ends_with(".egg") || folder.ends_with(".whl");
    if let Some(rest) = after_folder(path, |folder| holds_packages(folder) || is_egg(folder)) {
        return Some(Home::library(top_module(rest)));
    }
    if let Some(rest) =
        after_folder(path, |folder| matches!(folder, "lib-dynload" | "DLLs" | "dlls"))
    {
        return Some(standard(top_module(rest)));
    }
    if !is_source(path) {
        return None;
    }
    // On Windows, pip's launcher is an archive: `Scripts\pytest.exe\__main__.py`.
    if base_name(path) == "__main__.py" && extension(folder(path)).eq_ignore_ascii_case("exe") {
        return Some(Home::library(stem(folder(path))));
    }
    let is_vendored = |folder: &str| matches!(folder, "vendor" | "_vendor" | "third_party");
    if let Some(rest) = after_folder(path, is_vendored).filter(|_| is_absolute(path)) {
        return Some(Home::library(top_module(rest)));
    }
    let mut pairs = parts(path).zip(parts(path).skip(1));
    let is_in_prefix = pairs.any(|(a, b)| matches!(a, "lib" | "lib64") && is_versioned_python(b));
    let rest = after_folder(path, |folder| folder == "Lib" || is_versioned_python(folder))
        // Conda on Windows spells the folder in lower case.
        .or_else(|| after_folder(path, |folder| folder == "lib" && is_windows_path(path)))?;
    let module = top_module(rest);
    (is_in_prefix || is_standard(module)).then(|| standard(module))
}

/// `python3.11`, `pypy3.10`, `python3.13t` or `python311.zip`.
fn is_versioned_python(folder: &str) -> bool {
    let version = folder.strip_prefix("python").or_else(|| folder.strip_prefix("pypy"));
    version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()) && it.contains('.'))
}

/// The module that a path below a folder of `sys.path` belongs to.
pub(super) fn top_module(path: &str) -> &str {
    stem(parts(path).next().unwrap_or(path))
}

fn is_standard(module: &str) -> bool {
    PYTHON_STANDARD.contains(module.trim_start_matches('_'))
}

/// A module of the standard library. Its parts in C count for the module that users import.
fn standard(module: &str) -> Home<'_> {
    Home::runtime(match module.trim_start_matches('_') {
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

/// The home of a file whose path does not say where it is installed. `None` is the user's own.
pub(super) fn of_short_path(file: &str, style: PathStyle) -> Option<Home<'_>> {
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
        Some(Home::library(module))
    } else {
        None
    }
}

/// The home of code whose file is a description in angle brackets.
pub(super) fn of_pseudo_file(file: &str) -> Option<Home<'_>> {
    let inner = file.strip_prefix('<')?.strip_suffix('>')?;
    if let Some(module) = inner.strip_prefix("frozen ") {
        return Some(standard(stem(module)));
    }
    let is_typed_in = ["stdin", "ipython-input", "python-input", "console"]
        .iter()
        .any(|prefix| inner.starts_with(prefix));
    // The rest is generated, as a dataclass's `__init__` is, and works for whoever calls it.
    Some(if is_typed_in { Home::own("__main__") } else { Home::BUILT_IN })
}

/// The home of a module in a listing of imports, whose object is `<package NAME>`.
pub(super) fn of_imported(object: &str) -> Option<Home<'_>> {
    let package = object.strip_prefix("<package ")?.strip_suffix('>')?;
    if package.starts_with("_frozen_importlib") {
        return Some(standard(package));
    }
    of_short_path(package, PathStyle::FromPackage).or(Some(Home::own(package)))
}

/// The home of a function that is written in C.
pub(super) fn of_builtin(identity: Identity<'_>) -> Option<Home<'_>> {
    let Identity { name, file, line, .. } = identity;
    let dotted = if let Some(rest) = name.strip_prefix("<method '") {
        rest.split_once("' of '").map_or("", |(_, class)| class)
    } else if let Some(rest) = name.strip_prefix("<built-in ") {
        rest.split(' ').nth(1).unwrap_or_default()
    } else if file == Some("~") {
        name.trim_start_matches('<')
    } else {
        // yappi gives the module as the file, and the `profile` module gives nothing.
        let module = file.filter(|it| line == Some(0) && !it.contains(SEPARATORS))?;
        let is_module = !is_source(module) && !module.starts_with('<');
        return is_module.then(|| of_extension_module(module.split('.').next().unwrap_or(module)));
    };
    Some(of_extension_module(dotted.split_once('.').map_or("", |(module, _)| module)))
}

fn of_extension_module(module: &str) -> Home<'_> {
    let is_name = !module.is_empty() && module.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !is_name || matches!(module, "builtins" | "__builtin__") {
        Home::BUILT_IN
    } else if is_standard(module) {
        standard(module)
    } else if module.starts_with('_') {
        // A private extension is part of the package that calls it.
        Home::BUILT_IN
    } else {
        Home::library(module)
    }
}
