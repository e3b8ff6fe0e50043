//! No modules of a crate import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// A path from the root of a crate, such as `["input", "load", "Loader"]`.
type Name = Vec<String>;

/// The paths that one file names, as they are written.
#[derive(Default)]
struct Module {
    paths: Vec<Name>,
    /// By the name that a `use` brings in, where it comes from.
    imports: BTreeMap<String, Name>,
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Name) {
        let (last, local) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(item, path.clone()));
            }
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.push(last.to_string());
        self.imports.insert(local.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&item.tree, Name::new());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// Only tests are written as modules inside a file.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

type Modules = BTreeMap<Name, Module>;

/// Reads `file` as the module `name`, and the modules that it declares, which are in `folder`.
fn read(file: &Path, folder: &Path, name: Name, modules: &mut Modules) {
    let text = fs::read_to_string(file).unwrap_or_else(|_| panic!("no {}", file.display()));
    let code = syn::parse_file(&text).unwrap();
    for item in &code.items {
        let Item::Mod(child) = item else { continue };
        let stem = child.ident.to_string();
        if child.content.is_none() && stem != "tests" {
            let below = folder.join(&stem);
            let file = below.with_extension("rs");
            let file = if file.exists() { file } else { below.join("mod.rs") };
            read(&file, &below, [&name[..], &[stem]].concat(), modules);
        }
    }
    let mut module = Module::default();
    module.visit_file(&code);
    modules.insert(name, module);
}

/// The module that defines what `path` names in `from`. What a module only passes on with `use`
/// counts for the module that it comes from. A path into another crate gives `from`.
fn home_of(path: &[String], from: &Name, modules: &Modules) -> Name {
    let mut module = from.clone();
    for step in path {
        let child = [&module[..], std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ => {
                return match modules[&module].imports.get(step) {
                    Some(origin) if module != *from => home_of(origin, &module, modules),
                    _ => module,
                };
            }
        }
    }
    module
}

/// The circles among the modules of the crate that starts at `root`.
fn circles(root: &Path) -> Vec<BTreeSet<String>> {
    let mut modules = Modules::new();
    read(root, root.parent().unwrap(), Name::new(), &mut modules);
    let mut graph = DiGraph::<String, ()>::new();
    let mut nodes = BTreeMap::new();
    for name in modules.keys() {
        nodes.insert(name, graph.add_node(format!("crate::{}", name.join("::"))));
    }
    for (name, module) in &modules {
        for path in &module.paths {
            graph.update_edge(nodes[name], nodes[&home_of(path, name, &modules)], ());
        }
    }
    let groups = tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|&node| graph[node].clone()).collect()).collect()
}

#[test]
fn no_crate_has_a_circle() {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut roots = vec![xtask.join("src/main.rs")];
    for entry in fs::read_dir(xtask.join("../crates")).unwrap() {
        let source = entry.unwrap().path().join("src");
        roots.push(source.join("lib.rs"));
        let binaries = fs::read_dir(source.join("bin")).into_iter().flatten();
        roots.extend(binaries.map(|binary| binary.unwrap().path().join("main.rs")));
    }
    let mut found = BTreeMap::new();
    for root in &roots {
        found.insert(root, circles(root));
    }
    found.retain(|_, circles| !circles.is_empty());
    assert!(found.is_empty(), "these modules import each other in a circle: {found:#?}");
}

#[test]
fn a_circle_is_found_through_groups_exports_and_plain_paths() {
    let folder = tempfile::tempdir().unwrap();
    for (file, code) in [
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use b::B;"),
        ("a.rs", "use crate::{B, d::{self, D}};"),
        ("b.rs", "pub struct B(super::c::C);"),
        ("c.rs", "use crate::a::*;"),
        ("d.rs", "pub struct D; pub(in crate::a) fn f() {} mod tests { use crate::a::*; }"),
    ] {
        fs::write(folder.path().join(file), code).unwrap();
    }
    let expected = BTreeSet::from(["crate::a", "crate::b", "crate::c"].map(str::to_owned));
    assert_eq!(circles(&folder.path().join("lib.rs")), [expected]);
}
