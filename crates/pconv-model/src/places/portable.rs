//! Paths without what depends on the machine: separators, and where things are installed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::layouts::portable_folder;
use super::native::without_build_id;
use super::paths::{
    SEPARATORS, SplitPath, has_drive, holds_homes, is_absolute, path_of_url,
    without_long_path_prefix,
};
use super::python::frozen_module;

/// A path with `/` between its parts and no `.` or `..` that can be resolved. Installed code is
/// relative to a folder that names its kind, such as `site-packages/`; other paths keep their root.
pub fn portable(path: &str) -> String {
    resolve(path).0
}

/// The portable path of installed code, such as `site-packages/requests/utils.py`.
pub fn installed_path(path: &str) -> Option<String> {
    // The scripts in a `bin` folder may well be the project's own.
    let (path, folder) = resolve(path);
    folder.is_some_and(|folder| folder != "bin").then_some(path)
}

/// What two runs on different machines, or with different versions of Python, call a file.
pub fn comparable_path(path: &str) -> String {
    match frozen_module(path) {
        Some(module) => format!("stdlib/{}.py", module.replace('.', "/")),
        None => portable(path),
    }
}

/// The portable path and, for installed code, its first folder.
fn resolve(path: &str) -> (String, Option<&'static str>) {
    let path = path_of_url(path);
    if path.contains("://") || !path.contains(SEPARATORS) {
        return (path.into_owned(), None);
    }
    let mut path = without_long_path_prefix(&path);
    if has_drive(&path) {
        path.to_mut()[..1].make_ascii_uppercase();
    }
    let path = SplitPath::new(&path);
    let names: Vec<&str> = path.parts.iter().map(|part| part.name).collect();
    match portable_folder(&path) {
        Some((folder, start)) => (format!("{folder}/{}", names[start..].join("/")), Some(folder)),
        None if path.is_rooted => (format!("/{}", names.join("/")), None),
        None => (names.join("/"), None),
    }
}

/// By recorded path, a relative one. Installed code is relative to its kind of folder, and the rest
/// to the deepest folder that holds all the files of its tree.
pub fn relative_paths<'a>(recorded: impl Iterator<Item = &'a str>) -> HashMap<&'a str, String> {
    let recorded: HashSet<&str> = recorded.collect();
    let mut paths: HashMap<&str, String> =
        recorded.into_iter().map(|path| (path, portable(path))).collect();
    let distinct: BTreeSet<String> = paths.values().cloned().collect();
    let mut trees: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in distinct.iter().filter(|path| is_absolute(path)) {
        trees.entry(tree_of(path)).or_default().push(path);
    }
    let mut taken: HashSet<String> = distinct.iter().cloned().collect();
    let mut relative: HashMap<&str, String> = HashMap::default();
    for (number, members) in (1..).zip(trees.values()) {
        // The paths are sorted, so what the first and last share, all do.
        let (first, last) = (members[0], members[members.len() - 1]);
        let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
        let start = first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/');
        for &path in members {
            let short = &path[start.map_or(0, |slash| slash + 1)..];
            let is_free = taken.insert(short.to_owned());
            relative.insert(
                path,
                if is_free { short.to_owned() } else { format!("({number})/{short}") },
            );
        }
    }
    for path in paths.values_mut() {
        let short = relative.get(&**path).unwrap_or(path);
        let (folder, name) = short.split_at(short.rfind('/').map_or(0, |slash| slash + 1));
        let (stem, endings) = name.split_at(name.find('.').unwrap_or(name.len()));
        *path = format!("{folder}{}{endings}", without_build_id(stem));
    }
    paths
}

/// The start of an absolute path that is always left out: a home folder, or else the top folder.
fn tree_of(path: &str) -> &str {
    let is_home = path.split('/').nth(1).is_some_and(holds_homes);
    let slashes = path.match_indices('/').take(if is_home { 3 } else { 2 });
    &path[..slashes.last().map_or(0, |(at, _)| at)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installed_code_loses_its_place() {
        for (path, expected) in [
            ("/home/a/.venv/lib/python3.11/site-packages/six.py", "site-packages/six.py"),
            (r"C:\Users\a\venv\Lib\site-packages\pkg\x.py", "site-packages/pkg/x.py"),
            ("/usr/lib/python3/dist-packages/a-1.0.egg/a/x.py", "site-packages/a/x.py"),
            ("/opt/python/3.13/lib/python3.13t/json/decoder.py", "stdlib/json/decoder.py"),
            (r"C:\Python38\lib\json\decoder.py", "stdlib/json/decoder.py"),
            ("file:///srv/app/node_modules/a/node_modules/b/i.js", "node_modules/b/i.js"),
            ("/usr/lib/x86_64-linux-gnu/libc.so.6", "system/x86_64-linux-gnu/libc.so.6"),
            ("/home/a/.venv/bin/pytest", "bin/pytest"),
            ("./elf/../sysdeps/./x.h", "sysdeps/x.h"),
            (r"D:\work\app\main.py", "D:/work/app/main.py"),
            (r"d:\work/app\main.py", "D:/work/app/main.py"),
            (r"\\?\D:\work\app\main.py", "D:/work/app/main.py"),
            (r"\\?\UNC\server\share\main.py", "/server/share/main.py"),
            (r"\\server\tools\Python312\Lib\csv.py", "stdlib/csv.py"),
            (r"C:\Users\a\miniconda3\envs\ml\lib\csv.py", "stdlib/csv.py"),
            (r"C:\work\app\lib\csv.py", "C:/work/app/lib/csv.py"),
            ("/usr/src/app/lib/main.py", "/usr/src/app/lib/main.py"),
            ("<frozen os>", "<frozen os>"),
        ] {
            assert_eq!(portable(path), expected);
            assert_eq!(portable(expected), expected);
        }
    }

    #[test]
    fn trees_lose_their_common_folder_and_stay_apart() {
        let recorded = ["/home/al/shop/a/x.py", "/home/al/shop/b/x.py", "/opt/t/m.py", "/srv/m.py"];
        let paths = relative_paths(recorded.into_iter());
        assert_eq!(recorded.map(|path| &*paths[path]), ["a/x.py", "b/x.py", "m.py", "(3)/m.py"]);
    }
}
