//! Paths as text, whichever system recorded them.
//!
//! Windows takes either separator and ignores letter case, and one profile often has several
//! spellings: an editor starts `c:/app/main.py`, and Python imports `C:\app\cart.py`.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// A path cut into its folders and file name, with each `..` resolved where it can be.
pub(super) struct SplitPath<'a> {
    pub(super) text: &'a str,
    pub(super) parts: Vec<Part<'a>>,
    /// Whether it starts with a separator. A drive is a part like any other.
    pub(super) is_rooted: bool,
    pub(super) is_windows: bool,
}

pub(super) struct Part<'a> {
    pub(super) name: &'a str,
    /// Where the name starts in the path's text.
    pub(super) start: usize,
}

impl<'a> SplitPath<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        /// Folders that are seldom anywhere but at the root.
        const TOP_FOLDERS: [&str; 8] = ["home", "Users", "root", "usr", "opt", "mnt", "srv", "tmp"];
        let mut is_rooted = text.starts_with(SEPARATORS);
        let mut parts: Vec<Part<'_>> = Vec::new();
        let mut start = 0;
        for name in text.split(SEPARATORS) {
            let follows_dots = parts.last().map(|last| last.name == "..");
            if name == ".." && follows_dots == Some(false) {
                parts.pop();
            } else if TOP_FOLDERS.contains(&name) && follows_dots == Some(true) {
                // A compiler may name a file from its build folder, by way of the root.
                is_rooted = true;
                parts = vec![Part { name, start }];
            } else if !matches!(name, "" | ".") {
                parts.push(Part { name, start });
            }
            start += name.len() + 1;
        }
        Self { text, parts, is_rooted, is_windows: is_windows_path(text) }
    }
}

/// The folders and the file name of a path, without `.` and `..`.
pub fn path_parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split(SEPARATORS).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// The first `count` parts of a text that `separators` divide.
pub(super) fn leading<'a>(text: &'a str, separators: &[char], count: usize) -> &'a str {
    let end = text.match_indices(separators).nth(count.saturating_sub(1));
    end.map_or(text, |(at, _)| &text[..at])
}

/// The last part of a path, whichever system recorded it.
pub fn base_name(path: &str) -> &str {
    let is_separator = |byte: u8| matches!(byte, b'/' | b'\\');
    let Some(last) = path.bytes().rposition(|byte| !is_separator(byte)) else { return path };
    let before = path.as_bytes()[..last].iter().rposition(|&byte| is_separator(byte));
    &path[before.map_or(0, |separator| separator + 1)..=last]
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

/// Whether a path starts at a root or at a drive.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || has_drive(path)
}

/// Whether a folder at the root has the users' home folders in it.
pub(super) fn holds_homes(top_folder: &str) -> bool {
    matches!(top_folder, "home" | "Users" | "users")
}

/// Whether a file's name says nothing without that of its folder.
pub fn is_index_file(name: &str) -> bool {
    matches!(name, "__init__.py" | "__main__.py" | "mod.rs" | "index.js" | "index.ts")
}

/// `serde_json` of `serde_json-1.0.128`, and `rack` of `rack-3.1.0-x86_64-linux`.
pub(super) fn without_version(name: &str) -> &str {
    let starts_version = |&(at, _): &(usize, &str)| {
        let after_digits = name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        after_digits.len() < name.len() - at - 1 && after_digits.starts_with('.')
    };
    name.match_indices('-').find(starts_version).map_or(name, |(at, _)| &name[..at])
}

/// Whether a path starts with a drive, as in `C:\` or `c:/`.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether a path has a drive or a backslash.
pub fn is_windows_path(path: &str) -> bool {
    has_drive(path) || path.contains('\\')
}

/// `C:\app` of `\\?\C:\app`, and `\\server\share` of `\\?\UNC\server\share`. The prefix only lifts
/// the limit on a path's length.
pub fn without_long_path_prefix(path: &str) -> Cow<'_, str> {
    let Some(rest) = path.strip_prefix(r"\\?\") else { return path.into() };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None => rest.into(),
    }
}

/// What all spellings of a Windows path have in common: `c:/app/cart.py`. Other paths stay.
pub fn folded_path(path: &str) -> Cow<'_, str> {
    if !is_windows_path(path) {
        return path.into();
    }
    without_long_path_prefix(path).replace('\\', "/").to_lowercase().into()
}

/// The path that a `file:` URL stands for, on the system that recorded it. Other texts stay.
pub fn path_of_url(url: &str) -> Cow<'_, str> {
    let Some(rest) = url.strip_prefix("file://") else { return url.into() };
    let rest = rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => path[1..].to_owned().into(),
        [b'/', ..] | [_, b':', ..] | [] => path,
        _ => format!("//{path}").into(),
    }
}

/// The version in the name of a path's innermost folder that has one, as in `regex-1.10.2` or
/// `text@v0.14.0`.
pub fn version_in_path(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).skip(1).find_map(|folder| {
        let starts = folder.match_indices(['-', '@']).map(|(at, _)| &folder[at + 1..]);
        let mut versions = starts.map(|rest| rest.strip_prefix('v').unwrap_or(rest));
        versions.find(|rest| {
            rest.split_once('.').is_some_and(|(major, _)| major.parse::<u32>().is_ok())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_from_the_innermost_folder_that_has_one() {
        assert_eq!(version_in_path("/rust-1.95/src/regex-syntax-0.8.2/src/lib.rs"), Some("0.8.2"));
        assert_eq!(version_in_path("/go/pkg/mod/golang.org/x/text@v0.14.0/a.go"), Some("0.14.0"));
        assert_eq!(version_in_path("/srv/build-12/site-packages/a-1.2.py"), None);
    }

    #[test]
    fn only_the_spellings_of_windows_paths_are_folded() {
        for (path, folded) in [
            (r"C:\App\Café.py", "c:/app/café.py"),
            ("c:/App/CAFÉ.py", "c:/app/café.py"),
            (r"\\?\C:\App\a.py", "c:/app/a.py"),
            (r"\\?\UNC\Server\share\a.py", "//server/share/a.py"),
            (r"\\Server\share\a.py", "//server/share/a.py"),
            (r"Shop\a.py", "shop/a.py"),
            ("/App/A.py", "/App/A.py"),
            ("node:internal/Url", "node:internal/Url"),
        ] {
            assert_eq!(folded_path(path), folded);
        }
    }

    #[test]
    fn file_urls_become_paths() {
        for (url, path) in [
            ("file:///my%20app/%C3%A9.js", "/my app/é.js"),
            ("file:///c%3A/app/a.js", "c:/app/a.js"),
            ("file://server/share/a.js", "//server/share/a.js"),
            ("/100%25/a.js", "/100%25/a.js"),
        ] {
            assert_eq!(path_of_url(url), path);
        }
    }
}
