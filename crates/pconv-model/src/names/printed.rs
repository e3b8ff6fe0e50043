//! The ways in which reports and pictures print a function, so that each can be pasted as a pattern.

use super::paths::module_name;
use super::short::{plain_name, short_name};
use crate::{Identity, base_name};

/// A name in a narrow box keeps no more than this many of its last parts.
const MOST_NAME_PARTS: usize = 3;
const SEPARATORS: [&str; 3] = ["::", "->", "."];
/// No report needs more than this many parts of a path to tell a file from its namesakes.
const MOST_PATH_PARTS: usize = 12;

/// The function's name, whole and shortened: `a::Map<int>::at(int)`, `a::Map::at`, `Map::at`, `at`.
pub(super) fn names(function: Identity<'_>) -> Vec<String> {
    let short = short_name(function.name);
    let mut names = vec![function.name.to_owned(), plain_name(function.name).into_owned()];
    for separator in SEPARATORS {
        let starts = short.rmatch_indices(separator).take(MOST_NAME_PARTS);
        names.extend(starts.map(|(at, _)| short[at + separator.len()..].to_owned()));
    }
    names.push(short.into_owned());
    // pstats prints `<built-in method len>` as `{built-in method len}`.
    if let Some(inner) = function.name.strip_prefix('<').and_then(|it| it.strip_suffix('>')) {
        names.extend(function.is_python_builtin().then(|| format!("{{{inner}}}")));
    }
    if function.name == "<module>" {
        // A flame graph calls a module's body by its file alone.
        names.extend(path_endings(function).into_iter().map(str::to_owned));
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// False if none of the function's [`names`] is in `text`.
pub(super) fn may_show_name(text: &str, function: Identity<'_>) -> bool {
    let short = short_name(function.name);
    let last_part = short.rsplit([':', '>', '.']).next().unwrap_or(&short);
    text.contains(last_part) || text.contains(function.name)
}

/// False if `text` has neither an ending of the path nor the name of its module.
pub(super) fn may_show_file(text: &str, file: &str) -> bool {
    let name = base_name(file);
    let stem = name.split('.').next().unwrap_or(name);
    let package = || base_name(file.strip_suffix(name).unwrap_or(file));
    // The module of `shop/__init__.py` is `shop`, and that of `<frozen os>` is `os`.
    text.contains(stem) || file.starts_with('<') || (stem == "__init__" && text.contains(package()))
}

/// One of the function's names, with each place that tells it from a namesake.
pub(super) fn with_places(name: &str, function: Identity<'_>) -> Vec<String> {
    let mut forms = Vec::new();
    let mut in_modules = vec![name.to_owned()];
    for ending in path_endings(function) {
        let module = module_name(ending);
        in_modules.push(format!("{module}.{name}"));
        in_modules.extend(module.rsplit_once('.').map(|(_, last)| format!("{last}.{name}")));
        forms.push(format!("{name} ({ending})"));
        if let Some(line) = function.line {
            let stem = ending.strip_suffix(".py").unwrap_or(ending);
            forms.push(format!("{name} ({ending}:{line})"));
            forms.push(format!("{ending}:{line}({name})"));
            forms.push(format!("{stem}:{line}:{name}"));
        }
    }
    for in_module in in_modules {
        forms.extend(function.line.map(|line| format!("{in_module}:{line}")));
        forms.extend(function.object.map(|object| format!("{in_module} ({})", base_name(object))));
        forms.push(in_module);
    }
    forms
}

/// The path of the function's file, and its ends: `base.py`, `db/base.py` and so on.
fn path_endings(function: Identity<'_>) -> Vec<&str> {
    let Some(file) = function.real_file() else { return Vec::new() };
    let separators = file.rmatch_indices(['/', '\\']).take(MOST_PATH_PARTS);
    separators.map(|(at, _)| &file[at + 1..]).chain([file]).collect()
}
