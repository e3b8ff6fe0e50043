//! The canonical order of a profile's tables.

use std::sync::Arc;

use crate::{
    Body, Edges, FunctionId, Lists, LocationId, Profile, StackId, Stacks, StringId, Symbols,
};

impl Profile {
    /// Whether the profile is in the order that [`sorted`](Self::sorted) gives.
    pub fn is_sorted(&self) -> bool {
        self.is_sorted
    }

    /// The same profile with functions in [`Identity`](crate::Identity) order, locations by
    /// function and line, sites by location and callee, and stacks depth first in location order.
    ///
    /// Equal profiles then give equal bytes, however they were read or merged.
    pub fn sorted(mut self) -> Self {
        if std::mem::replace(&mut self.is_sorted, true) {
            return self;
        }
        self.carried = self.carried.map(|stacks| Arc::new(Arc::unwrap_or_clone(stacks).sorted()));
        let symbols = Arc::make_mut(&mut self.symbols);
        // Strings are compared once, here, and from then on by their ids. `None` comes first.
        let strings = sort_strings(symbols);
        let string = |id: StringId| StringId::from_index(strings.place_of(id.index()));
        for function in &mut symbols.functions {
            function.name = string(function.name);
            function.file = function.file.map(string);
            function.object = function.object.map(string);
        }
        for location in &mut symbols.locations {
            location.file = location.file.map(string);
            location.context = location.context.map(string);
        }
        let functions = Order::by(&symbols.functions, symbols.ends.len(), |it| {
            (it.name.index(), (it.file, it.line, it.object))
        });
        let function = |id: FunctionId| FunctionId::from_index(functions.place_of(id.index()));
        let locations = Order::by(&symbols.locations, symbols.functions.len(), |at| {
            (function(at.function).index(), (at.context, at.file, at.line))
        });
        let location = |id: LocationId| LocationId::from_index(locations.place_of(id.index()));
        functions.apply(&mut symbols.functions);
        locations.apply(&mut symbols.locations);
        symbols.locations.iter_mut().for_each(|at| at.function = function(at.function));
        symbols.is_sorted = true;

        match &mut self.body {
            Body::Stacks(stacks) => {
                stacks.nodes.iter_mut().for_each(|node| node.location = location(node.location));
                sort_stacks(stacks);
            }
            Body::Edges(edges) => {
                edges.self_costs.iter_mut().for_each(|column| locations.apply(column));
                edges.totals.iter_mut().for_each(|column| functions.apply(column));
                functions.apply(&mut edges.summaries);
                functions.apply(&mut edges.estimated_self_costs);
                edges.recorded_order.iter_mut().for_each(|id| *id = function(*id));
                for site in &mut edges.sites {
                    (site.from, site.callee) = (location(site.from), function(site.callee));
                    site.context = site.context.map(string);
                }
                sort_sites(edges, symbols.locations.len());
            }
        }
        self
    }
}

/// Moves the strings into their order, and gives that. A pass over the functions then reads their
/// names one after the other, which with a million of them is three times as quick.
fn sort_strings(symbols: &mut Symbols) -> Order {
    let text = |row: u32| symbols.bytes(row as usize);
    let start = |text: &[u8]| std::array::from_fn(|n| text.get(n).copied().unwrap_or(0));
    let rows = 0..symbols.ends.len() as u32;
    let mut keyed: Vec<_> = rows.map(|row| (u64::from_be_bytes(start(text(row))), row)).collect();
    keyed.sort_unstable_by_key(|&(start, _)| start);
    for alike in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
        alike.sort_unstable_by_key(|&(_, row)| text(row));
    }
    let mut sorted = String::with_capacity(symbols.text.len());
    let mut ends = Vec::with_capacity(keyed.len());
    for &(_, row) in &keyed {
        sorted.push_str(symbols.text(StringId::from_index(row as usize)));
        ends.push(sorted.len());
    }
    (symbols.text, symbols.ends) = (sorted, ends);
    Order::new(keyed.iter().map(|&(_, row)| row).collect())
}

fn sort_sites(edges: &mut Edges, locations: usize) {
    let order =
        Order::by(&edges.sites, locations, |site| (site.from.index(), (site.callee, site.context)));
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
    stacks.calls.iter_mut().for_each(|column| scatter(column, &new_of));
    if let Some(rows) = stacks.samples.as_mut().and_then(|samples| samples.rows.as_mut()) {
        for row in &mut rows.rows {
            row.stack = StackId::from_index(new_of[row.stack.index()] as usize);
        }
        rows.sort();
    }
}

/// Moves each row to its new place.
fn scatter<T: Copy>(column: &mut [T], new_of: &[u32]) {
    let old = column.to_vec();
    old.into_iter().zip(new_of).for_each(|(row, &new)| column[new as usize] = row);
}

/// A new order for the rows of a table.
struct Order {
    old_of: Vec<u32>,
    new_of: Vec<u32>,
}

impl Order {
    fn new(old_of: Vec<u32>) -> Self {
        let mut new_of = vec![0; old_of.len()];
        old_of.iter().zip(0..).for_each(|(&old, new)| new_of[old as usize] = new);
        Self { old_of, new_of }
    }

    /// Sorts by a key that starts with a number below `count`.
    fn by<T, K: Ord + Copy>(rows: &[T], count: usize, key: impl Fn(&T) -> (usize, K)) -> Self {
        let (starts, rest): (Vec<usize>, Vec<K>) = rows.iter().map(key).unzip();
        let by_start = Lists::new(count, starts.iter().copied().zip(0_u32..));
        Self::new(by_start.into_sorted_by(|row| rest[row as usize]))
    }

    fn place_of(&self, old: usize) -> usize {
        self.new_of[old] as usize
    }

    fn apply<T: Copy>(&self, column: &mut Vec<T>) {
        *column = self.old_of.iter().map(|&old| column[old as usize]).collect();
    }
}
