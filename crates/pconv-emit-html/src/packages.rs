//! Self cost by package, folder, file and function.

use foldhash::HashMap;
use pconv_diff::{Comparison, Sides};
use pconv_model::{Attribution, SMALLER, Weight, is_real_path, path_parts};

use crate::numbering::{Item, Numbering};
use crate::trees::TreeData;

/// Of a chain of folders with one entry each, how many are named.
const NAMED_FOLDERS: usize = 2;

struct Node<'a> {
    item: Item<'a>,
    children: Vec<usize>,
    weights: Sides<Weight>,
}

impl<'a> Node<'a> {
    fn new(item: Item<'a>) -> Self {
        let weights = Sides { base: Weight::default(), new: Weight::default() };
        Self { item, children: Vec::new(), weights }
    }
}

/// Sorts the self costs of each package into its folders and files. A comparison also gives its
/// `base`.
pub(crate) fn package_tree<'a>(
    new: &'a Attribution<'a>,
    base: Option<(&'a Attribution<'a>, &Comparison<'_>)>,
    numbering: &Numbering,
) -> TreeData {
    let mut nodes = vec![Node::new(Item::Group("all"))];
    let mut known = HashMap::default();
    let mut child = |nodes: &mut Vec<Node<'a>>, parent: usize, item: Item<'a>| {
        *known.entry((parent, item)).or_insert_with(|| {
            let child = nodes.len();
            nodes.push(Node::new(item));
            nodes[parent].children.push(child);
            child
        })
    };
    for (side, is_base) in [(new, false)].into_iter().chain(base.map(|it| (it.0, true))) {
        let mut node_of_file = HashMap::default();
        for (package, function, self_cost) in side.self_costs_by_package() {
            let leaf = numbering.item(function, side.symbols().name(function));
            // The smaller ones share a box in their package, since their files may be as many.
            let file =
                side.symbols().function(function).file.filter(|_| leaf != Item::Group(SMALLER));
            let parent = *node_of_file.entry((package, file)).or_insert_with(|| {
                let path = file.map(|it| side.symbols().text(it)).filter(|it| is_real_path(it));
                let groups = groups(&side.packages().all()[package].name, path.unwrap_or_default());
                groups.into_iter().fold(0, |at, name| child(&mut nodes, at, Item::Group(name)))
            });
            let leaf = child(&mut nodes, parent, leaf);
            let Sides { base, new } = &mut nodes[leaf].weights;
            *(if is_base { base } else { new }) += Weight::of(self_cost.cost);
        }
    }
    // Children come after their parents.
    for parent in (0..nodes.len()).rev() {
        let mut sum = nodes[parent].weights;
        for &child in &nodes[parent].children {
            sum.base += nodes[child].weights.base;
            sum.new += nodes[child].weights.new;
        }
        nodes[parent].weights = sum;
    }
    let mut tree = flattened(&nodes, base.map(|it| it.1));
    tree.is_estimate = !new.figure(0).exact;
    tree
}

/// The groups that hold a function, outermost first: its package, and the path of its file from
/// the package's folder on, where it has one.
fn groups<'a>(package: &'a str, file: &'a str) -> Vec<&'a str> {
    let mut groups: Vec<&str> = path_parts(file).collect();
    let outside = groups.iter().rposition(|&part| part == package).map_or(0, |at| at + 1);
    groups.splice(..outside, [package]);
    groups
}

/// The nodes in preorder, with each chain of lone groups made into one.
fn flattened(nodes: &[Node<'_>], comparison: Option<&Comparison<'_>>) -> TreeData {
    let mut tree = TreeData::default();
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
            tree.push_change(node.weights, comparison.strength(node.weights.map(|it| it.cost)));
        } else {
            tree.weights.push(node.weights.new);
        }
        pending.extend(node.children.iter().rev().map(|&child| (&nodes[child], depth + 1)));
    }
    tree
}
