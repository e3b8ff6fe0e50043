//! The canonical order of a profile's tables.

use crate::{
    Body, CallSite, Edges, FunctionId, Location, LocationId, Profile, StackId, StackNode, Stacks,
    Step, Symbols,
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

fn sort_stacks(stacks: &mut Stacks) {
    let by_location = Order::by(stacks.nodes.len(), |node| stacks.nodes[node].location);
    let walk = stacks.walk_in(by_location.old_of.iter().map(|&node| StackId::from_index(node)));
    let entered = walk.filter_map(|step| match step {
        Step::Enter(id) => Some(id.index()),
        Step::Leave(_) => None,
    });
    let order = Order::new(entered.collect());
    order.apply(&mut stacks.nodes);
    stacks.costs.iter_mut().for_each(|column| order.apply(column));
    for StackNode { parent, .. } in &mut stacks.nodes {
        *parent = parent.map(|parent| StackId::from_index(order.new_of[parent.index()]));
    }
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
