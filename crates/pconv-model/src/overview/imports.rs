//! Loading modules, which the overview shows as one box.

use super::paths::{PathNode, PathTree};
use crate::figures::imports::Role;
use crate::{Attribution, Cost, FunctionId, Origin};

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

/// By stack node, whether it is other people's code at work on an import. Own code that runs
/// during an import is not, nor is a program that was started by one, nor is what they call.
pub(super) fn importing_nodes(attribution: &Attribution<'_>) -> Vec<bool> {
    let roles = attribution.import_roles();
    let nodes = attribution.stacks().nodes();
    let mut is_importing: Vec<bool> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let is_under = node.parent.is_some_and(|parent| is_importing[parent.index()]);
        let is_own = attribution.packages().is_own(attribution.function(index));
        is_importing.push(match roles[index] {
            Role::Loader => !is_own,
            Role::Module | Role::Other => !is_own && is_under,
            Role::Program => false,
        });
    }
    is_importing
}

/// Makes the modules visible among the importing nodes or, if the stacks name none, every node.
pub(super) fn show_modules(attribution: &Attribution<'_>, is_importing: &mut [bool]) {
    let roles = attribution.import_roles();
    let has_modules = roles.contains(&Role::Module);
    for (is_importing, role) in is_importing.iter_mut().zip(roles) {
        *is_importing &= has_modules && role != Role::Module;
    }
}

/// The stacks as a tree of items. The cost of importing nodes ends in [`IMPORTS`] if there is such a
/// box, and else stays in the visible node above them.
pub(super) fn visible_paths(
    attribution: &Attribution<'_>,
    is_importing: &[bool],
    has_import_box: bool,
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
        } else if is_direct && has_import_box {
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
