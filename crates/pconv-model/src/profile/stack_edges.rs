//! Exact edges and totals from stacks.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

use crate::profile::symbol_table::RowIndex;
use crate::{CallSite, Cost, Edges, Figure, FunctionId, Profile, Stacks, Step, Summary};

impl Profile {
    /// Counts each function, and each pair of caller and callee, once per sample: at its outermost
    /// place in the stack. The result's event 0 is the first of `events`.
    pub(crate) fn edges_of(&self, stacks: &Stacks, events: Range<usize>) -> Edges {
        let symbols = &self.symbols;
        let exact = !self.header.estimated_paths;
        let mut edges = Edges {
            summaries: vec![Summary::default(); symbols.function_count()],
            estimated_self_costs: vec![!exact; symbols.function_count()],
            recorded_order: symbols.function_ids().collect(),
            ..Edges::default()
        };

        // By node, its site; by site, its pair of functions.
        let mut site_of = vec![0_u32; stacks.nodes.len()];
        let mut pair_of: Vec<usize> = Vec::new();
        let mut pairs: Vec<(FunctionId, FunctionId)> = Vec::new();
        let mut site_index = CallIndex::new(symbols.function_count());
        let mut pair_index = CallIndex::new(symbols.function_count());
        for (node, site_of) in stacks.nodes.iter().zip(&mut site_of) {
            let callee = symbols.function_at(node.location);
            let Some(from) = node.parent.map(|parent| stacks.node(parent).location) else {
                edges.summaries[callee.index()].root = true;
                continue;
            };
            let sites = &mut edges.sites;
            let ends = |row: usize| (sites[row].from, sites[row].callee);
            let site = site_index.find_or_claim((from, callee), sites.len(), ends);
            if site == sites.len() {
                sites.push(CallSite { exact, ..CallSite::new(from, callee, None) });
                let pair = (symbols.function_at(from), callee);
                pair_of.push(pair_index.find_or_claim(pair, pairs.len(), |row| pairs[row]));
                if pair_of[site] == pairs.len() {
                    pairs.push(pair);
                }
            }
            *site_of = site as u32;
        }

        // By node, whether its function and its pair are not on the stack above it.
        let mut outermost = vec![(false, false); stacks.nodes.len()];
        let mut open_functions = vec![0_i32; symbols.function_count()];
        let mut open_pairs = vec![0_i32; pairs.len()];
        for step in stacks.walk() {
            let (id, change) = match step {
                Step::Enter(id) => (id, 1),
                Step::Leave(id) => (id, -1),
            };
            let opens = |count: &mut i32| std::mem::replace(count, *count + change) == 0;
            let node = stacks.node(id);
            let function = opens(&mut open_functions[symbols.function_at(node.location).index()]);
            let pair = node.parent.is_some()
                && opens(&mut open_pairs[pair_of[site_of[id.index()] as usize]]);
            if change > 0 {
                outermost[id.index()] = (function, pair);
            }
        }

        if let Some(counts) = stacks.calls() {
            let add =
                |sum: &mut Option<u64>, calls| *sum = Some(sum.unwrap_or(0).saturating_add(calls));
            for (index, (node, &calls)) in stacks.nodes.iter().zip(counts).enumerate() {
                let (function, pair) = outermost[index];
                let summary = &mut edges.summaries[symbols.function_at(node.location).index()];
                add(&mut summary.calls, calls);
                add(&mut summary.primitive_calls, if function { calls } else { 0 });
                if node.parent.is_some() {
                    let site = &mut edges.sites[site_of[index] as usize];
                    add(&mut site.calls, calls);
                    add(&mut site.primitive_calls, if pair { calls } else { 0 });
                }
            }
        }

        for event in events {
            let mut self_costs = vec![0; symbols.locations().len()];
            let mut site_costs = vec![0; edges.sites.len()];
            let mut totals = vec![Figure { cost: 0, exact }; symbols.function_count()];
            let inclusive = stacks.inclusive_costs(event);
            for (index, node) in stacks.nodes.iter().enumerate() {
                self_costs[node.location.index()] += stacks.costs(event)[index];
                let (function, pair) = outermost[index];
                if function {
                    totals[symbols.function_at(node.location).index()].cost += inclusive[index];
                }
                if pair {
                    site_costs[site_of[index] as usize] += inclusive[index];
                }
            }
            edges.self_costs.push(self_costs);
            edges.site_costs.push(site_costs);
            edges.totals.push(totals);
            edges.untraced.push(0);
        }
        edges
    }
}

/// Finds the rows of a table of calls by their two ends.
struct CallIndex {
    /// By callee, the first row. Most callees have no other, and finding it needs no hash.
    first: Vec<Option<u32>>,
    others: RowIndex,
}

impl CallIndex {
    fn new(functions: usize) -> Self {
        Self { first: vec![None; functions], others: RowIndex::default() }
    }

    /// As [`RowIndex::find_or_claim`].
    #[inline]
    fn find_or_claim<Caller: Hash + Eq>(
        &mut self,
        ends: (Caller, FunctionId),
        next: usize,
        ends_of: impl Fn(usize) -> (Caller, FunctionId),
    ) -> usize {
        let first = *self.first[ends.1.index()].get_or_insert(next as u32) as usize;
        if first == next || ends_of(first) == ends {
            return first;
        }
        self.others.find_or_claim(ends, next, ends_of)
    }
}

/// The figures of a profile of stacks, to be looked up by event and by the indexes of functions.
pub(crate) struct StackTotals {
    edges: Edges,
    self_costs: Vec<Vec<Cost>>,
    wholes: Vec<Cost>,
    /// By caller and callee, the cost of each event.
    calls: HashMap<(usize, usize), Vec<Cost>>,
}

impl StackTotals {
    pub(crate) fn new(profile: &Profile) -> Self {
        let events = 0..profile.events().len();
        let edges = profile.edges_of(profile.stacks(), events.clone());
        let mut calls: HashMap<_, Vec<Cost>> = HashMap::default();
        for (site, ends) in edges.ends(&profile.symbols).enumerate() {
            let sums = calls.entry(ends).or_insert_with(|| vec![0; events.len()]);
            for (event, sum) in sums.iter_mut().enumerate() {
                *sum += edges.site_costs(event)[site];
            }
        }
        let self_costs: Vec<_> =
            events.map(|event| edges.function_self_costs(&profile.symbols, event)).collect();
        let wholes = self_costs.iter().map(|costs| costs.iter().sum()).collect();
        Self { edges, self_costs, wholes, calls }
    }

    pub(crate) fn whole(&self, event: usize) -> Cost {
        self.wholes[event]
    }

    pub(crate) fn self_cost(&self, event: usize, function: usize) -> Cost {
        self.self_costs[event][function]
    }

    pub(crate) fn of_function(&self, event: usize, function: usize) -> Cost {
        self.edges.totals(event)[function].cost
    }

    pub(crate) fn of_call(&self, event: usize, caller: usize, callee: usize) -> Cost {
        self.calls.get(&(caller, callee)).map_or(0, |costs| costs[event])
    }

    pub(crate) fn is_root(&self, function: usize) -> bool {
        self.edges.summaries[function].root
    }
}
