//! Rewrites a profile's paths and names, so that it can be archived and shared.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::names::stable::{regex, without_addresses, without_thread_ids};
use crate::places::inner_paths::{inner_paths, map_inner};
use crate::places::portable::{is_absolute, portable};
use crate::{CallGraph, Cost, Error, FunctionId, Identity, Profile, SymbolTable, base_name};

const SCRIPT_ENDINGS: [&str; 7] = [".py", ".js", ".mjs", ".php", ".rb", ".pl", ".jar"];

/// The process id or build hash in the name of a file.
static FILE_IDS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(perf|jitted|jit)(?:-[0-9]+)+|-[0-9a-f]{16}(?-u:\b)"));

impl Profile {
    /// The profile without machine paths, memory addresses, build hashes and thread ids.
    ///
    /// Threads become one. Other functions that would then look the same are numbered, costliest first:
    /// the order of their hashes and addresses changes with every build.
    pub fn normalized(&self) -> Result<Self, Error> {
        let symbols = self.symbols();
        let mut ids: Vec<FunctionId> = symbols.function_ids().collect();
        ids.sort_by_cached_key(|&id| symbols.identity(id));
        let identities = || ids.iter().map(|&id| symbols.identity(id));

        let inlined = symbols.locations().iter().filter_map(|at| Some(symbols.text(at.file?)));
        let in_names = identities().flat_map(|function| inner_paths(function.name));
        let files =
            relative_paths(identities().filter_map(|f| f.file).chain(inlined).chain(in_names));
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
            namesakes
                .entry((name, placed(old)))
                .or_default()
                .entry(distinct)
                .or_default()
                .push(*id);
        }
        let graph = LazyCell::new(|| CallGraph::new(self, self.header().default_event));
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
            table
                .add_identity(Identity { name: &names[id.index()], ..placed(symbols.identity(id)) })
        };
        let mut normal = self.renamed(rename, file_of)?;
        normal.set_command(self.header().command.as_deref().and_then(without_arguments));
        Ok(normal)
    }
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
    fn trees_lose_their_common_folder_and_stay_apart() {
        let recorded = ["/home/al/shop/a/x.py", "/home/al/shop/b/x.py", "/opt/t/m.py", "/srv/m.py"];
        let paths = relative_paths(recorded.into_iter());
        assert_eq!(recorded.map(|path| &*paths[path]), ["a/x.py", "b/x.py", "m.py", "(3)/m.py"]);
    }
}
