//! Paths as text, whichever system recorded them.

use crate::base_name;

pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// The folders and the file name of a path, without `.` and `..`.
pub(super) fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split(SEPARATORS).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// What follows the innermost folder that `is_wanted`.
pub(super) fn after_folder(path: &str, is_wanted: impl Fn(&str) -> bool) -> Option<&str> {
    let mut rest = path;
    while let Some((before, _)) = rest.rsplit_once(SEPARATORS) {
        if is_wanted(before.rsplit(SEPARATORS).next().unwrap_or(before)) {
            return Some(path[before.len()..].trim_start_matches(SEPARATORS));
        }
        rest = before;
    }
    None
}

/// The first `count` parts of a text that `separators` divide.
pub(super) fn leading<'a>(text: &'a str, separators: &[char], count: usize) -> &'a str {
    let end = text.match_indices(separators).nth(count.saturating_sub(1));
    end.map_or(text, |(at, _)| &text[..at])
}

/// The folder of a file. It is empty for a bare file name.
pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once(SEPARATORS).map_or("", |(folder, _)| folder)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    let name = base_name(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// What follows the last dot of a file's name.
pub(super) fn extension(path: &str) -> &str {
    base_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || path.get(1..).is_some_and(|rest| rest.starts_with(':'))
}

/// `serde_json` of `serde_json-1.0.128`, and `rack` of `rack-3.1.0-x86_64-linux`.
pub(super) fn without_version(name: &str) -> &str {
    let starts_version = |&(at, _): &(usize, &str)| {
        let after_digits = name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        after_digits.len() < name.len() - at - 1 && after_digits.starts_with('.')
    };
    name.match_indices('-').find(starts_version).map_or(name, |(at, _)| &name[..at])
}

/// The name of a project's folder, passing over folders such as `src` that every project has.
pub(super) fn project_name(folder: &str) -> Option<&str> {
    const COMMON: [&str; 9] =
        ["src", "source", "lib", "bin", "dist", "build", "out", "public", "include"];
    parts(folder).rfind(|part| !COMMON.contains(part) && !part.ends_with(':') && *part != "?")
}
