//! What holds of every command, since all of them share one pipeline.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::{Scratch, fixture, fixtures_in, pconv, root};

#[test]
fn a_pipe_gives_what_its_file_gives() {
    let files = fixtures_in("csp");
    let records = files.iter().filter(|file| file.extension().is_some_and(|it| it == "csv"));
    let mut seen = 0;
    for file in records {
        let from_file = pconv().arg(file).succeeds();
        let from_pipe = pconv().stdin(fs::read(file).unwrap()).succeeds();
        assert_eq!(from_file.text(), from_pipe.text(), "{}", file.display());
        assert!(from_pipe.text().starts_with("csp timings"));
        seen += 1;
    }
    assert!(seen > 0);
}

#[test]
fn a_flag_that_a_command_ignores_draws_a_warning() {
    let file = fixture("cases/p01-recursion.pstats");
    for (command, flag) in [
        ("diff", "--source-root ."),
        ("diff", "--skew 2"),
        ("trend", "--mean"),
        ("top", "--scale 2"),
    ] {
        let plain = pconv().arg(command).args([&file, &file]).succeeds();
        let name = flag.split(' ').next().unwrap();
        let run = pconv().arg(command).args([&file, &file]).words(flag).succeeds();
        assert_eq!(run.says(&format!("warning: {name} has no effect")).stdout, plain.stdout);
    }
}

/// The modules of a crate, such as `crate::input::load`, with their code but no comments or tests.
fn modules(folder: &Path, module: &str, found: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = match path.file_stem().unwrap().to_str().unwrap() {
            "tests" => continue,
            "mod" | "lib" => module.to_owned(),
            stem => format!("{module}::{stem}"),
        };
        if path.is_dir() {
            modules(&path, &name, found);
            continue;
        }
        let text = fs::read_to_string(&path).unwrap().replace('\r', "");
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
        found.insert(name, Vec::from_iter(lines).join("\n"));
    }
}

/// The paths into the crate that a module's code names, each starting with `crate`.
fn paths_in(code: &str, module: &str, modules: &BTreeMap<String, String>) -> Vec<String> {
    let parent = module.rsplit_once("::").map_or("", |(parent, _)| parent);
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut paths = Vec::new();
    for (at, _) in code.match_indices("::") {
        let before = code[..at].trim_end_matches(is_name);
        let base = match &code[before.len()..at] {
            _ if before.ends_with(':') => continue,
            "crate" => "crate".to_owned(),
            "super" => parent.to_owned(),
            "self" => module.to_owned(),
            child if modules.contains_key(&format!("{module}::{child}")) => {
                format!("{module}::{child}")
            }
            _ => continue,
        };
        let rest = &code[at + "::".len()..];
        let after = rest.trim_start_matches(|c| is_name(c) || c == ':');
        let path = format!("{base}::{}", &rest[..rest.len() - after.len()]);
        let list = after.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        paths.extend(list.split(',').map(|item| format!("{path}{}", item.trim())));
    }
    paths.retain(|path| !path.ends_with(':'));
    paths
}

/// By module, the others that it imports. With `follows_exports`, an item that a module only
/// passes on with `pub use` counts for the module that defines it.
fn import_graph(name: &str, follows_exports: bool) -> BTreeMap<String, BTreeSet<String>> {
    let mut found = BTreeMap::new();
    modules(&root().join("crates").join(name).join("src"), "crate", &mut found);
    let mut exports = BTreeMap::new();
    for (module, code) in found.iter().filter(|_| follows_exports) {
        let is_export = |it: &&str| it.contains("pub use ") || it.contains("pub(crate) use ");
        let statements: Vec<&str> = code.split(';').filter(is_export).collect();
        for path in paths_in(&statements.join(";"), module, &found) {
            exports.insert(format!("{module}::{}", path.rsplit("::").next().unwrap()), path);
        }
    }
    let home_of = |mut path: String| loop {
        let holds = |module: &&String| path == **module || path.starts_with(&format!("{module}::"));
        let module = found.keys().filter(holds).max_by_key(|module| module.len()).unwrap();
        let item = path[module.len()..].split("::").nth(1).unwrap_or_default();
        match exports.get(&format!("{module}::{item}")) {
            Some(origin) => path.clone_from(origin),
            None => return module.clone(),
        }
    };
    let mut graph = BTreeMap::new();
    for (module, code) in &found {
        let homes = paths_in(code, module, &found).into_iter().map(home_of);
        graph.insert(module.clone(), homes.filter(|home| home != module).collect());
    }
    graph
}

#[test]
fn no_modules_of_a_crate_import_each_other_in_a_circle() {
    for (name, least_imports) in [
        ("pconv", 100),
        ("pconv-model", 300),
        ("pconv-estimate", 20),
        ("pconv-layout", 50),
        ("pconv-parse", 200),
        ("pconv-diff", 50),
        ("pconv-report", 50),
    ] {
        let mut graph = import_graph(name, name != "pconv");
        let imports: usize = graph.values().map(BTreeSet::len).sum();
        assert!(imports > least_imports, "only {imports} imports were found in {name}");

        // Whatever imports nothing that is left is in no circle.
        while let Some(free) =
            graph.keys().find(|&it| graph[it].iter().all(|to| !graph.contains_key(to))).cloned()
        {
            graph.remove(&free);
        }
        assert!(
            graph.is_empty(),
            "in {name}, these are in a circle or import one: {:?}",
            graph.keys()
        );
    }
}

#[test]
fn outputs_that_share_estimated_stacks_are_those_written_alone() {
    let input = fixture("cases/p01-recursion.pstats");
    let names = ["a.html", "a.svg", "a.flame.svg", "a.folded", "a.pb.gz", "a.speedscope.json"];
    let write = |scratch: &Scratch, names: &[&str]| {
        let outputs = names.iter().flat_map(|name| ["-o", name]);
        pconv().within(scratch.root()).arg(&input).args(outputs).succeeds();
    };
    let [together, alone] = [Scratch::new(), Scratch::new()];
    write(&together, &names);
    for name in names {
        write(&alone, &[name]);
        let [shared, own] = [&together, &alone].map(|it| fs::read(it.path(name)).unwrap());
        assert!(shared == own, "{name} differs");
    }
}
