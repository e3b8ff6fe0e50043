//! `--normalize`: rewrites a profile's paths and names, so that it can be archived and shared.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::names::stable::{without_addresses, without_thread_ids};
use crate::places::inner_paths::{inner_paths, map_inner};
use crate::places::portable::relative_paths;
use crate::{
    CallGraph, Cost, Error, FunctionId, Identity, Ownership, Packages, Profile, SymbolTable,
    base_name,
};

const SCRIPT_ENDINGS: [&str; 7] = [".py", ".js", ".mjs", ".php", ".rb", ".pl", ".jar"];

impl Profile {
    /// The profile without machine paths, memory addresses, build hashes and thread ids.
    ///
    /// Threads become one. Other functions that would then look the same are numbered, costliest first:
    /// the order of their hashes and addresses changes with every build. Each function keeps its
    /// package, which the shorter paths might no longer show.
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
        let renamed: Vec<Identity<'_>> = (symbols.function_ids().zip(&names))
            .map(|(id, name)| Identity { name, ..placed(symbols.identity(id)) })
            .collect();
        let rename =
            |id: FunctionId, table: &mut SymbolTable| table.add_identity(renamed[id.index()]);
        let mut normal = self.renamed(rename, file_of)?;
        let packages = Packages::of(self);
        let with_packages = symbols.function_ids().map(|id| {
            let package = packages.package(id);
            (renamed[id.index()], &*package.name, package.origin)
        });
        normal.header.ownership = Ownership::stating(with_packages);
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
