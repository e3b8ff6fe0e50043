//! The canonical order of a profile's tables.

use crate::{
    Body, CallSite, Edges, FunctionId, Location, LocationId, Profile, StackId, Stacks, Symbols,
};

impl Profile {
    /// The same profile with functions in [`Identity`](crate::Identity) order, locations by
    /// function and line, sites by location and callee, and stacks depth first in location order.
    ///
    /// Equal profiles then give equal bytes, however they were read or merged.
    pub fn sorted(mut self) -> Self {
        if std::mem::replace(&mut self.is_sorted, true) {
            return self;
        }
        let symbols = &mut self.symbols;
        let functions = Order::by(symbols.functions.len(), |function| {
            symbols.identity(FunctionId::from_index(function))
        });
        let function = |id: FunctionId| FunctionId::from_index(functions.new_of[id.index()]);
        let locations = Order::by(symbols.locations.len(), |location| {
            let Location { function: id, file, line, context } = symbols.locations[location];
            let text = |id| symbols.text(id);
            (function(id), context.map(text), file.map(text), line)
        });
        let location = |id: LocationId| LocationId::from_index(locations.new_of[id.index()]);
        functions.apply(&mut symbols.functions);
        locations.apply(&mut symbols.locations);
        symbols.locations.iter_mut().for_each(|at| at.function = function(at.function));

        match &mut self.body {
            Body::Stacks(stacks) => {
                stacks.nodes.iter_mut().for_each(|node| node.location = location(node.location));
                sort_stacks(stacks);
            }
            Body::Edges(edges) => {
                edges.self_costs.iter_mut().for_each(|column| locations.apply(column));
                edges.totals.iter_mut().for_each(|column| functions.apply(column));
                functions.apply(&mut edges.summaries);
                edges.recorded_order.iter_mut().for_each(|id| *id = function(*id));
                for site in &mut edges.sites {
                    (site.from, site.callee) = (location(site.from), function(site.callee));
                }
                sort_sites(symbols, edges);
            }
        }
        self
    }
}

fn sort_sites(symbols: &Symbols, edges: &mut Edges) {
    let order = Order::by(edges.sites.len(), |site| {
        let CallSite { from, callee, context, .. } = edges.sites[site];
        (from, callee, context.map(|context| symbols.text(context)))
    });
    order.apply(&mut edges.sites);
    edges.site_costs.iter_mut().chain(&mut edges.site_self_costs).for_each(|c| order.apply(c));
}

/// A node's new place follows from its parent's and from the sizes of the subtrees before it, so
/// only nodes that have siblings need sorting.
fn sort_stacks(stacks: &mut Stacks) {
    let nodes = &stacks.nodes;
    let mut sizes = vec![1_u32; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            sizes[parent.index()] += sizes[index];
        }
    }
    let mut with_siblings: Vec<_> = (nodes.iter().zip(0_u32..).zip(&sizes))
        .filter(|((node, _), size)| node.parent.is_none_or(|it| sizes[it.index()] > *size + 1))
        .map(|((node, index), _)| (node.parent, node.location, index))
        .collect();
    with_siblings.sort_unstable();
    let mut new_of = vec![0_u32; nodes.len()];
    for siblings in with_siblings.chunk_by(|a, b| a.0 == b.0) {
        let mut before = 0;
        for &(.., index) in siblings {
            new_of[index as usize] = before;
            before += sizes[index as usize];
        }
    }
    for (index, node) in stacks.nodes.iter_mut().enumerate() {
        if let Some(parent) = &mut node.parent {
            new_of[index] += new_of[parent.index()] + 1;
            *parent = StackId::from_index(new_of[parent.index()] as usize);
        }
    }
    scatter(&mut stacks.nodes, &new_of);
    stacks.costs.iter_mut().for_each(|column| scatter(column, &new_of));
}

/// Moves each row to its new place.
fn scatter<T: Copy>(column: &mut [T], new_of: &[u32]) {
    let old = column.to_vec();
    old.into_iter().zip(new_of).for_each(|(row, &new)| column[new as usize] = row);
}

/// A new order for the rows of a table.
struct Order {
    old_of: Vec<usize>,
    new_of: Vec<usize>,
}

impl Order {
    fn new(old_of: Vec<usize>) -> Self {
        let mut new_of = vec![0; old_of.len()];
        old_of.iter().enumerate().for_each(|(new, &old)| new_of[old] = new);
        Self { old_of, new_of }
    }

    fn by<K: Ord>(rows: usize, key: impl Fn(usize) -> K) -> Self {
        let mut keyed: Vec<(K, u32)> = (0..rows).map(|row| (key(row), row as u32)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self::new(keyed.iter().map(|&(_, row)| row as usize).collect())
    }

    fn apply<T: Copy>(&self, column: &mut Vec<T>) {
        *column = self.old_of.iter().map(|&old| column[old]).collect();
    }
}
