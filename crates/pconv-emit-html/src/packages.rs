//! Self cost by package, folder, file and function.

use std::collections::HashMap;

use pconv_diff::{Comparison, Sides};
use pconv_model::{Cost, Identity, Weight};
use pconv_style::palette;

use crate::data::{Item, Tree};
use crate::functions::real_path;

/// Of a chain of folders with one entry each, how many are named.
const NAMED_FOLDERS: usize = 2;

struct Node<'a> {
    item: Item<'a>,
    children: Vec<usize>,
    weight: Weight,
    base: Weight,
}

/// The tree of functions that are given as package, identity, self cost and, in a comparison, the base's.
pub(crate) fn packages<'a>(
    functions: impl Iterator<Item = (&'a str, Identity<'a>, Cost, Cost)>,
    comparison: Option<&Comparison<'_>>,
) -> Tree {
    let new_node = |item| Node {
        item,
        children: Vec::new(),
        weight: Weight::default(),
        base: Weight::default(),
    };
    let mut nodes = vec![new_node(Item::Group("all"))];
    let mut known = HashMap::<_, usize, foldhash::fast::RandomState>::default();
    for (index, (package, identity, cost, base)) in functions.enumerate() {
        if cost == 0 && base == 0 {
            continue;
        }
        let mut path =
            groups(package, identity).into_iter().map(Item::Group).chain([Item::Function(index)]);
        let mut at = 0;
        loop {
            nodes[at].weight += Weight::of(cost);
            nodes[at].base += Weight::of(base);
            let Some(item) = path.next() else { break };
            at = *known.entry((at, item)).or_insert_with(|| {
                let child = nodes.len();
                nodes[at].children.push(child);
                nodes.push(new_node(item));
                child
            });
        }
    }
    flattened(&nodes, comparison)
}

/// The groups that hold a function, outermost first: its package, and the path of its file from
/// the package's folder on, where it has one.
fn groups<'a>(package: &'a str, identity: Identity<'a>) -> Vec<&'a str> {
    let file = real_path(identity.file).unwrap_or_default();
    let mut groups: Vec<&str> =
        file.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let outside = groups.iter().rposition(|&part| part == package).map_or(0, |at| at + 1);
    groups.splice(..outside, [package]);
    groups
}

/// The nodes in preorder, with each chain of lone groups made into one.
fn flattened(nodes: &[Node<'_>], comparison: Option<&Comparison<'_>>) -> Tree {
    let mut tree = Tree::default();
    let mut pending = vec![(&nodes[0], 0)];
    while let Some((mut node, depth)) = pending.pop() {
        let mut names = Vec::new();
        while let Item::Group(name) = node.item {
            names.push(name);
            match node.children[..] {
                [only] if depth > 1 && matches!(nodes[only].item, Item::Group(_)) => {
                    node = &nodes[only];
                }
                _ => break,
            }
        }
        if names.len() > NAMED_FOLDERS {
            names.splice(..names.len() - NAMED_FOLDERS, ["…"]);
        }
        let name = names.join("/");
        let item = if names.is_empty() { node.item } else { Item::Group(&name) };
        tree.push_node(depth, item);
        if let Some(comparison) = comparison {
            let weights = Sides { base: node.base, new: node.weight };
            let strength = comparison.strength(weights.map(|it| it.cost));
            tree.push_change(weights, palette::of_change(strength));
        } else {
            tree.weights.push(node.weight);
        }
        pending.extend(node.children.iter().rev().map(|&child| (&nodes[child], depth + 1)));
    }
    tree
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn costs_add_up_by_package_and_folder() {
        let in_file = |file| Identity { file: Some(file), ..Identity::named("f") };
        let functions = [
            ("app", in_file("/opt/lib/app/a.py"), 1, 0),
            ("app", in_file(r"\opt\lib\app\b.py"), 2, 0),
            ("idle", in_file("/idle.py"), 0, 0),
            ("std", Identity::named("std::sort<a::b>(c::d)"), -4, 0),
        ];
        let tree = packages(functions.into_iter(), None);
        let tree = serde_json::to_value(tree).unwrap();
        assert_eq!(tree["groups"], json!(["all", "app", "a.py", "b.py", "std"]));
        assert_eq!(tree["depth"], json!([0, 1, 2, 3, 2, 3, 1, 2]));
        assert_eq!(tree["item"], json!([-1, -2, -3, 0, -4, 1, -5, 3]));
        assert_eq!(tree["weights"]["cost"], json!([-1, 3, 1, 1, 2, 2, -4, -4]));
        assert_eq!(tree["weights"]["size"], json!([7, 3, 1, 1, 2, 2, 4, 4]));
    }
}
