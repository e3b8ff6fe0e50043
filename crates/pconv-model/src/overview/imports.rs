//! Loading modules, which the overview shows as one box.

use super::paths::{PathNode, PathTree};
use crate::{Attribution, Cost, FunctionId, Identity, Origin};

/// The item of the box for imports, in the tree that [`visible_paths`] makes.
pub(super) const IMPORTS: usize = 1;

/// The item of a function in that tree.
pub(super) fn item_of(function: FunctionId) -> usize {
    function.index() + 2
}

/// The function that an item stands for.
pub(super) fn function_of(item: usize) -> Option<FunctionId> {
    item.checked_sub(2).map(FunctionId::from_index)
}

/// Whether all that runs under a function is the loading of a module or class.
pub fn loads_modules(identity: Identity<'_>) -> bool {
    let file = identity.file.unwrap_or_default();
    match identity.name {
        "_find_and_load" | "_gcd_import" | "import_module" => file.contains("importlib"),
        "<built-in method builtins.__import__>" | "<__import__>" => true,
        "require" => file.contains("internal/modules/") || file.contains("kernel_require"),
        "moduleStrategy" | "defaultResolve" | "defaultLoad" => file.contains("internal/modules/"),
        name => name.ends_with("ClassLoader.loadClass") || name.ends_with("ClassLoader->loadClass"),
    }
}

/// By stack node, whether it is other people's code at work on an import. Own code that runs
/// during an import is not, and neither is what it calls.
pub(super) fn importing_nodes(attribution: &Attribution<'_>) -> Vec<bool> {
    let symbols = attribution.symbols();
    let is_loader: Vec<bool> =
        symbols.function_ids().map(|id| loads_modules(symbols.identity(id))).collect();
    let nodes = attribution.stacks().nodes();
    let mut is_importing: Vec<bool> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let function = attribution.function(index);
        let is_under = node.parent.is_some_and(|parent| is_importing[parent.index()]);
        let is_own = attribution.packages().is_own(function);
        is_importing.push(!is_own && (is_under || is_loader[function.index()]));
    }
    is_importing
}

/// The stacks as a tree of items, in which the cost of importing nodes ends in [`IMPORTS`].
pub(super) fn visible_paths(
    attribution: &Attribution<'_>,
    is_importing: &[bool],
    costs: &[Cost],
) -> PathTree {
    let mut tree = PathTree::new();
    // By stack node, the visible node at or above it, and the node that takes its cost.
    let mut places: Vec<(usize, usize)> = Vec::with_capacity(costs.len());
    for (index, node) in attribution.stacks().nodes().iter().enumerate() {
        let (parent, parents_sink) = node.parent.map_or((0, 0), |parent| places[parent.index()]);
        let is_direct = parent == parents_sink;
        let place = if !is_importing[index] {
            let item = item_of(attribution.function(index));
            let visible = tree.push(PathNode { parent, item, is_direct });
            (visible, visible)
        } else if is_direct {
            (parent, tree.push(PathNode { parent, item: IMPORTS, is_direct }))
        } else {
            (parent, parents_sink)
        };
        tree.costs[place.1] += costs[index];
        places.push(place);
    }
    tree
}

/// By package, the cost of importing it. A library takes the cost of all that it imports in turn,
/// and a module of the standard library does so until a library comes.
pub(super) fn costs_by_package(
    attribution: &Attribution<'_>,
    is_importing: &[bool],
    costs: &[Cost],
) -> Vec<Cost> {
    let packages = attribution.packages();
    let is_library = |package: usize| packages.all()[package].origin == Origin::Library;
    let mut sums = vec![0; packages.all().len()];
    let mut imported: Vec<Option<usize>> = Vec::with_capacity(costs.len());
    for (index, node) in attribution.stacks().nodes().iter().enumerate() {
        let function = attribution.function(index);
        let package = packages.index(function);
        let name = attribution.symbols().identity(function).name;
        let found = match node.parent.and_then(|parent| imported[parent.index()]) {
            _ if !is_importing[index] => None,
            Some(above) if is_library(above) => Some(above),
            _ if is_library(package) => Some(package),
            above => above.or((name == "<module>").then_some(package)),
        };
        if let Some(found) = found {
            sums[found] += costs[index];
        }
        imported.push(found);
    }
    sums
}
