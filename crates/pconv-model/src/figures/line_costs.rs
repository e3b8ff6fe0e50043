//! One event of a profile, by source line.

use hashbrown::HashMap;

use crate::{Body, Cycles, Edges, Figure, FunctionId, LocationId, Profile, Stacks};

/// The figures of one line of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineCost<'p> {
    /// The function.
    pub function: FunctionId,
    /// The line's file, which differs from the function's where code was inlined.
    pub file: Option<&'p str>,
    /// The line. `None` holds the cost that the profiler put on no line.
    pub line: Option<u32>,
    /// Cost in the line itself.
    pub self_cost: Figure,
    /// Cost in the line and in what it calls, counted once.
    pub total: Figure,
    /// How many calls the line made, if it made any and they were counted.
    pub calls: Option<u64>,
}

/// Every line that has cost or makes a call.
#[derive(Clone, Debug)]
pub struct LineCosts<'p> {
    /// By function, then with the function's own file first, then by line.
    lines: Vec<LineCost<'p>>,
}

impl<'p> LineCosts<'p> {
    /// The lines of one event. Totals are exact on stacks. On edges, a line whose call can lead
    /// back to it has an estimate.
    pub fn new(profile: &'p Profile, event: usize) -> Self {
        let symbols = profile.symbols();
        // Valgrind's recursion levels make several locations of one line.
        let mut rows = HashMap::<_, _, foldhash::fast::RandomState>::default();
        let mut lines = Vec::new();
        let mut row_of = Vec::with_capacity(symbols.locations().len());
        for (index, at) in symbols.locations().iter().enumerate() {
            let function = at.function;
            let line = at.line.filter(|&line| line > 0);
            let own_file = symbols.identity(function).file;
            let file = line.map_or(own_file, |_| symbols.file_at(LocationId::from_index(index)));
            row_of.push(*rows.entry((function, file, line)).or_insert_with(|| {
                let total = Figure { cost: 0, exact: !profile.header().estimated_paths };
                lines.push(LineCost { function, file, line, self_cost: total, total, calls: None });
                lines.len() - 1
            }));
        }
        match profile.body() {
            Body::Stacks(stacks) => add_stacks(&mut lines, &row_of, stacks, event),
            Body::Edges(edges) => add_edges(&mut lines, &row_of, profile, edges, event),
        }
        lines.retain(|line| {
            line.self_cost.cost != 0 || line.total.cost != 0 || line.calls > Some(0)
        });
        lines.sort_by_cached_key(|line| {
            let is_own = line.file.is_some() && line.file == symbols.identity(line.function).file;
            (line.function, !is_own, line.file.is_none(), line.file, line.line)
        });
        Self { lines }
    }

    /// The lines of a function: those of its own file, then those inlined from others.
    pub fn of(&self, function: FunctionId) -> &[LineCost<'p>] {
        let start = self.lines.partition_point(|line| line.function < function);
        let end = self.lines.partition_point(|line| line.function <= function);
        &self.lines[start..end]
    }

    /// Whether the totals of a function's lines are known. They are not if it makes calls and the
    /// profiler gives none of them a line, as V8 does. Its lines then have only self costs.
    pub fn has_totals(&self, function: FunctionId) -> bool {
        let makes_calls = |it: &&LineCost<'_>| it.total.cost != it.self_cost.cost;
        let mut calling = self.of(function).iter().filter(makes_calls).peekable();
        calling.peek().is_none() || calling.any(|it| it.line.is_some())
    }
}

/// Counts each line once per sample: at its outermost place in the stack.
fn add_stacks(lines: &mut [LineCost<'_>], row_of: &[usize], stacks: &Stacks, event: usize) {
    let row = |node: usize| row_of[stacks.nodes()[node].location.index()];
    let costs = stacks.costs(event);
    for (node, total) in stacks.outermost_costs(costs, lines.len(), row).into_iter().enumerate() {
        lines[row(node)].self_cost.cost += costs[node];
        lines[row(node)].total.cost += total;
    }
}

fn add_edges(
    lines: &mut [LineCost<'_>],
    row_of: &[usize],
    profile: &Profile,
    edges: &Edges,
    event: usize,
) {
    for (&row, &cost) in row_of.iter().zip(edges.self_costs(event)) {
        lines[row].self_cost.cost += cost;
        lines[row].total.cost += cost;
        if cost != 0 && edges.estimated_self_costs()[lines[row].function.index()] {
            lines[row].self_cost.exact = false;
            lines[row].total.exact = false;
        }
    }
    let symbols = profile.symbols();
    let cycles = Cycles::new(symbols.function_count(), edges.ends(symbols));
    let sites = edges.sites().iter().zip(edges.site_costs(event));
    for ((caller, callee), (site, &cost)) in edges.ends(symbols).zip(sites) {
        let line = &mut lines[row_of[site.from.index()]];
        line.total.cost = line.total.cost.saturating_add(cost);
        line.total.exact &= site.exact && !cycles.contains(caller, callee);
        if let Some(calls) = site.calls {
            line.calls = Some(line.calls.unwrap_or(0).saturating_add(calls));
        }
    }
    if !edges.is_signed(event) {
        let whole = profile.total(event).cost;
        for line in lines {
            let ceiling = edges.totals(event)[line.function.index()].cost.min(whole);
            line.total.cost = line.total.cost.min(ceiling).max(line.self_cost.cost);
        }
    }
}
