//! Rewrites a profile's paths and names, so that it can be archived and shared.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use pconv_model::{
    CallGraph, Cost, FunctionId, Identity, Profile, SymbolTable, base_name, is_windows_path,
    without_long_path_prefix,
};
use regex::{Captures, Regex};

use crate::Error;
use crate::names::{regex, without_addresses, without_thread_ids};
use crate::paths::{is_absolute, portable};

const SEPARATORS: [char; 2] = ['/', '\\'];
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".js", ".mjs", ".php", ".rb", ".pl", ".jar"];

/// An absolute path inside a name or a command, after what stands before it.
static INNER_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let part = r#"[^ :;,()<>{}\[\]'"/\\]"#;
    regex(&format!(
        r#"(^|[ :=@(<\[{{'"\x00]|@anonymous)((?:file://|\.\.|\\\\\?\\)?[/\\]?(?:[A-Za-z]:)?(?:[/\\]{part}+){{2,}})"#
    ))
});

/// The process id or build hash in the name of a file.
static FILE_IDS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(perf|jitted|jit)(?:-[0-9]+)+|-[0-9a-f]{16}(?-u:\b)"));

/// Replaces the folder at the start of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathRule {
    from: String,
    to: String,
}

impl PathRule {
    /// Puts `to` in place of `from`. With an empty `to`, paths become relative to `from`.
    pub fn new(from: &str, to: &str) -> Self {
        let from = without_long_path_prefix(from);
        Self { from: from.trim_end_matches(SEPARATORS).replace('\\', "/"), to: to.to_owned() }
    }

    /// Only whole parts match, with either separator, and in a Windows path in either letter case.
    fn apply(&self, path: &str) -> Option<String> {
        let path = path
            .strip_prefix("file://")
            .filter(|_| !self.from.starts_with("file:"))
            .unwrap_or(path);
        let path = without_long_path_prefix(path);
        let (start, rest) = path.split_at_checked(self.from.len())?;
        let start = start.replace('\\', "/");
        let ignores_case = is_windows_path(&path);
        if start != self.from && !(ignores_case && start.to_lowercase() == self.from.to_lowercase())
        {
            return None;
        }
        let below = rest.trim_start_matches(SEPARATORS);
        match (rest.chars().next(), &*self.to) {
            (None, to) => Some(to.to_owned()).filter(|to| !to.is_empty()),
            (Some('/' | '\\'), "") => Some(below.to_owned()),
            (Some(old @ ('/' | '\\')), to) => {
                // A path from Windows that is mapped to a Unix folder must open there.
                let new = to.chars().find(|c| SEPARATORS.contains(c)).unwrap_or(old);
                let below = below.replace(SEPARATORS, new.encode_utf8(&mut [0; 4]));
                Some(format!("{}{new}{below}", to.trim_end_matches(SEPARATORS)))
            }
            _ => None,
        }
    }
}

/// The profile with the longest matching rule applied to each of its paths, those inside names
/// and the command included.
pub fn with_paths_mapped(profile: &Profile, rules: &[PathRule]) -> Result<Profile, Error> {
    let map = |path: &str| {
        let results =
            rules.iter().rev().filter_map(|rule| Some((rule.from.len(), rule.apply(path)?)));
        results.max_by_key(|(length, _)| *length).map_or_else(|| path.to_owned(), |(_, new)| new)
    };
    let rename = |id: FunctionId, table: &mut SymbolTable| {
        let old = profile.symbols().identity(id);
        let (name, file, object) =
            (map_inner(old.name, map), old.file.map(map), old.object.map(map));
        let (file, object) = (file.as_deref(), object.as_deref());
        table.add_identity(Identity { name: &name, file, object, ..old })
    };
    let mut mapped = profile.renamed(rename, map)?;
    let command = profile.header().command.as_deref();
    mapped.set_command(command.map(|command| map_inner(command, map).into_owned()));
    Ok(mapped)
}

/// The profile without machine paths, memory addresses, build hashes and thread ids.
///
/// Threads become one. Other functions that would then look the same are numbered, costliest first:
/// the order of their hashes and addresses changes with every build.
pub fn normalized(profile: &Profile) -> Result<Profile, Error> {
    let symbols = profile.symbols();
    let mut ids: Vec<FunctionId> = symbols.function_ids().collect();
    ids.sort_by_cached_key(|&id| symbols.identity(id));
    let identities = || ids.iter().map(|&id| symbols.identity(id));

    let inlined = symbols.locations().iter().filter_map(|at| Some(symbols.text(at.file?)));
    let in_names = identities().flat_map(|function| inner_paths(function.name));
    let files = relative_paths(identities().filter_map(|f| f.file).chain(inlined).chain(in_names));
    let objects = relative_paths(identities().filter_map(|function| function.object));
    let file_of = |path: &str| files.get(path).map_or(path, String::as_str).to_owned();

    let mut names: Vec<String> = vec![String::new(); ids.len()];
    let mut namesakes: HashMap<_, BTreeMap<Cow<'_, str>, Vec<FunctionId>>> = HashMap::default();
    let placed = |old: Identity<'_>| {
        let file = old.file.and_then(|path| files.get(path)).map(String::as_str);
        let object = old.object.and_then(|path| objects.get(path)).map(String::as_str);
        Identity { name: "", file, object, line: old.line }
    };
    for (id, old) in ids.iter().zip(identities()) {
        let distinct = without_thread_ids(old.name);
        let name = map_inner(&without_addresses(distinct.clone()), file_of).into_owned();
        namesakes.entry((name, placed(old))).or_default().entry(distinct).or_default().push(*id);
    }
    let graph = LazyCell::new(|| CallGraph::new(profile, profile.header().default_event));
    let cost = |threads: &Vec<FunctionId>| {
        let nodes = threads.iter().map(|id| graph.node(id.index()));
        nodes.fold((0, 0), |(total, own): (Cost, Cost), node| {
            (total.saturating_add(node.total.cost), own.saturating_add(node.self_cost))
        })
    };
    for ((name, _), functions) in namesakes {
        let mut functions: Vec<Vec<FunctionId>> = functions.into_values().collect();
        if functions.len() > 1 {
            functions.sort_by_cached_key(|threads| Reverse(cost(threads)));
        }
        for (rank, threads) in (1..).zip(functions) {
            let name = if rank == 1 { name.clone() } else { format!("{name} #{rank}") };
            threads.iter().for_each(|id| names[id.index()].clone_from(&name));
        }
    }
    let rename = |id: FunctionId, table: &mut SymbolTable| {
        table.add_identity(Identity { name: &names[id.index()], ..placed(symbols.identity(id)) })
    };
    let mut normal = profile.renamed(rename, file_of)?;
    normal.set_command(profile.header().command.as_deref().and_then(without_arguments));
    Ok(normal)
}

/// The name of the program, and of the script that it ran. Any other argument may be a secret.
fn without_arguments(command: &str) -> Option<String> {
    // Windows quotes a path with spaces, such as `"C:\Users\Jane Doe\python.exe"`.
    let quoted = command.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let rest = quoted.map_or(command, |(_, rest)| rest).split_whitespace();
    let words = quoted.map(|(program, _)| program).into_iter().chain(rest);
    let mut words =
        words.filter(|word| !word.contains('=')).map(|word| base_name(word).trim_matches('"'));
    let program = words.next()?;
    let is_script = |word: &&str| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
    Some(match words.find(is_script) {
        Some(script) => format!("{program} {script}"),
        None => program.to_owned(),
    })
}

fn inner_paths(text: &str) -> impl Iterator<Item = &str> {
    let found = text.contains(SEPARATORS).then(|| INNER_PATH.captures_iter(text));
    found.into_iter().flatten().filter_map(|found| Some(found.get(2)?.as_str())).filter(is_path)
}

/// `//host/page` is the rest of a URL.
fn is_path(text: &&str) -> bool {
    !text.starts_with("//")
}

fn map_inner(text: &str, map: impl Fn(&str) -> String) -> Cow<'_, str> {
    if !text.contains(SEPARATORS) {
        return text.into();
    }
    INNER_PATH.replace_all(text, |found: &Captures<'_>| match is_path(&&found[2]) {
        true => format!("{}{}", &found[1], map(&found[2])),
        false => found[0].to_owned(),
    })
}

/// By recorded path, a relative one. Installed code is relative to its kind of folder, and the rest
/// to the deepest folder that holds all the files of its tree.
pub(crate) fn relative_paths<'a>(
    recorded: impl Iterator<Item = &'a str>,
) -> HashMap<&'a str, String> {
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
        *path = format!("{folder}{}", FILE_IDS.replace(name, "$1"));
    }
    paths
}

/// The start of an absolute path that is always left out: a home folder, or else the top folder.
fn tree_of(path: &str) -> &str {
    let is_home = matches!(path.split('/').nth(1), Some("home" | "Users" | "users"));
    let slashes = path.match_indices('/').take(if is_home { 3 } else { 2 });
    &path[..slashes.last().map_or(0, |(at, _)| at)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_match_whole_folders() {
        let apply = |from, to, path| PathRule::new(from, to).apply(path);
        assert_eq!(apply("/ci/app/", "", "/ci/app/src/a.c").unwrap(), "src/a.c");
        assert_eq!(apply("/ci/app", "/src/", "/ci/app/a.c").unwrap(), "/src/a.c");
        assert_eq!(apply("C:/ci", "/src", r"C:\ci\lib\a.c").unwrap(), "/src/lib/a.c");
        assert_eq!(apply(r"c:\CI", "/src", r"\\?\C:\ci/lib\a.c").unwrap(), "/src/lib/a.c");
        assert_eq!(apply("//host/ci", r"D:\x", r"\\Host\ci\lib\a.c").unwrap(), r"D:\x\lib\a.c");
        assert_eq!(apply("/CI", "", "/ci/a.c"), None);
        assert_eq!(apply("/ci", "", "file:///ci/a.js").unwrap(), "a.js");
        assert_eq!(apply("/ci/app", "", "/ci/apple/a.c"), None);
    }

    #[test]
    fn trees_lose_their_common_folder_and_stay_apart() {
        let recorded = ["/home/al/shop/a/x.py", "/home/al/shop/b/x.py", "/opt/t/m.py", "/srv/m.py"];
        let paths = relative_paths(recorded.into_iter());
        assert_eq!(recorded.map(|path| &*paths[path]), ["a/x.py", "b/x.py", "m.py", "(3)/m.py"]);
    }

    #[test]
    fn paths_are_found_inside_names() {
        let found = |name| inner_paths(name).collect::<Vec<_>>();
        assert_eq!(found("Cart::{closure:/srv/a/page.php:5-5}"), ["/srv/a/page.php"]);
        assert_eq!(found(r"require::C:\www\boot.php"), [r"C:\www\boot.php"]);
        assert_eq!(found(r"require::\\host\www\boot.php"), [r"\\host\www\boot.php"]);
        assert_eq!(found(r"require::\\?\C:\www\boot.php"), [r"\\?\C:\www\boot.php"]);
        for plain in ["net/http/pprof.Index", "operator/(int)", "f https://host/a/b.js"] {
            assert!(found(plain).is_empty(), "{plain}");
        }
    }
}
