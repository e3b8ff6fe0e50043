//! What holds of every command, since all of them share one pipeline.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::{fixture, fixtures_in, pconv, root};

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

/// By module, the paths that its `use` lines name, without their last braces.
fn imports(folder: &Path, module: &str, found: &mut BTreeMap<String, Vec<String>>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let name = if matches!(stem, "mod" | "lib") {
            module.to_owned()
        } else {
            format!("{module}::{stem}")
        };
        if path.is_dir() {
            imports(&path, &name, found);
            continue;
        }
        let parent = name.rsplit_once("::").map_or("", |(parent, _)| parent);
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        let mut paths = Vec::new();
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for (prefix, base) in [("crate::", "crate"), ("super::", parent), ("self::", &*name)] {
                for (at, _) in line.match_indices(prefix) {
                    let rest = line[at + prefix.len()..].split([';', '(', '}']).next().unwrap();
                    let (start, list) = rest.split_once('{').unwrap_or(("", rest));
                    paths.extend(list.split(',').map(|it| format!("{base}::{start}{}", it.trim())));
                }
            }
        }
        found.insert(name, paths);
    }
}

#[test]
fn no_modules_of_the_crate_import_each_other_in_a_circle() {
    let mut found = BTreeMap::new();
    imports(&root().join("crates/pconv/src"), "crate", &mut found);
    let module_of = |path: &str| {
        let holds = |module: &&String| path == *module || path.starts_with(&format!("{module}::"));
        found.keys().filter(holds).max_by_key(|module| module.len()).unwrap()
    };
    let mut graph: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
    for (module, paths) in &found {
        graph.insert(
            module,
            paths.iter().map(|it| module_of(it)).filter(|&it| it != module).collect(),
        );
    }
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > 100, "the imports were not found");

    // Whatever imports nothing that is left is in no circle.
    while let Some(&free) =
        graph.keys().find(|&it| graph[it].iter().all(|to| !graph.contains_key(to)))
    {
        graph.remove(free);
    }
    assert!(graph.is_empty(), "these are in a circle, or import one: {:?}", graph.keys());
}
