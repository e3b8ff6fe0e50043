//! What the input states about one event, in the form that unfolding works from.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use crate::profile::totals::{has_levels, is_first_level, may_recur};
use crate::{CallGraph, Cost, Cycles, Edges, FunctionId, Lists, Node, Profile, StringId, Symbols};

/// In a cycle of more functions than this, Valgrind's levels are not followed one by one.
const LARGE_CYCLE: usize = 100;

/// A function or, where Valgrind tells them apart, one of its recursion levels and caller chains.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) function: FunctionId,
    pub(super) own: Cost,
    /// Where the input counts nested calls again, so does this.
    pub(super) total: Cost,
    /// The calls to the function as a whole.
    pub(super) calls: Option<u64>,
    pub(super) root: bool,
    /// False where the input proves that the vertex was never on the stack twice.
    pub(super) may_recur: bool,
    /// The same for the function as a whole.
    pub(super) function_may_recur: bool,
    /// The function's total, if the input states it.
    pub(super) function_total: Option<Cost>,
}

/// All calls from one vertex to another.
#[derive(Clone, Copy, Default)]
pub(super) struct Call {
    pub(super) caller: usize,
    pub(super) callee: usize,
    pub(super) cost: Cost,
    /// The callee's self cost in these calls, or zero if the input does not say.
    pub(super) own: Cost,
    pub(super) count: Option<u64>,
    /// How many of them were not made inside another.
    pub(super) outermost: Option<u64>,
    /// False where the input proves that no such call was made inside another.
    pub(super) may_recur: bool,
    /// Whether `cost` counts each stack once, so that stacks can be fitted to it.
    pub(super) is_total: bool,
    /// The calls to the caller under which these were most likely made. See [`super::pairing`].
    pub(super) made_under: Option<usize>,
    /// Whether other calls are `made_under` these.
    pub(super) is_partner: bool,
}

impl Call {
    /// Whether all of the cost has the same stack above it.
    pub(super) fn is_made_once(&self) -> bool {
        self.count == Some(1) && self.is_total
    }
}

/// A call graph without direct recursion. Vertices are numbered in the order of their identities,
/// so that the result does not depend on the order of the input.
#[derive(Clone)]
pub(super) struct Graph<'a> {
    pub(super) symbols: &'a Symbols,
    pub(super) vertices: Vec<Vertex>,
    /// Sorted by callee, then by caller.
    pub(super) calls: Vec<Call>,
    /// By vertex, where its callers start in `calls`; then the end of `calls`.
    first_call: Vec<usize>,
}

/// The vertex of every location and of every site's callee. It is the same for all events.
pub(super) struct Numbering {
    keys: Vec<(FunctionId, Option<StringId>)>,
    of_location: Vec<usize>,
    of_callee: Vec<usize>,
    /// Whether a vertex spends all that its calls cost, nested ones counted again.
    is_nested: bool,
}

impl Numbering {
    pub(super) fn new(profile: &Profile, edges: &Edges) -> Self {
        let symbols = profile.symbols();
        let is_nested = edges.is_nested() && !has_contexts_in_large_cycle(symbols, edges);
        // Other inputs' calls do not balance context by context.
        let usable = |context: Option<StringId>| context.filter(|_| is_nested);
        let mut keys: Vec<_> = symbols.function_ids().map(|function| (function, None)).collect();
        let mut with_context = HashMap::default();
        let mut number = |function: FunctionId, context: Option<StringId>| match usable(context) {
            None => function.index(),
            Some(context) => *with_context.entry((function, context)).or_insert_with(|| {
                keys.push((function, Some(context)));
                keys.len() - 1
            }),
        };
        let mut of_location: Vec<usize> =
            symbols.locations().iter().map(|at| number(at.function, at.context)).collect();
        let mut of_callee: Vec<usize> =
            edges.sites().iter().map(|site| number(site.callee, site.context)).collect();
        if profile.is_sorted && keys.len() == symbols.function_count() {
            return Self { keys, of_location, of_callee, is_nested };
        }

        let mut order: Vec<usize> = (0..keys.len()).collect();
        order.sort_by_cached_key(|&vertex| {
            let (function, context) = keys[vertex];
            (symbols.identity(function), context.map(|context| symbols.text(context)))
        });
        let mut rank = vec![0; order.len()];
        for (place, &vertex) in order.iter().enumerate() {
            rank[vertex] = place;
        }
        for vertex in of_location.iter_mut().chain(&mut of_callee) {
            *vertex = rank[*vertex];
        }
        Self {
            keys: order.iter().map(|&vertex| keys[vertex]).collect(),
            of_location,
            of_callee,
            is_nested,
        }
    }
}

/// Whether Valgrind told levels or callers apart in a cycle as large as an interpreter's.
///
/// There a random route seldom has every `f'2` under an `f`, and the fit stalls: CPython's totals
/// end up 6 points off, against 1.3 by function. The levels still give the totals that are fitted.
fn has_contexts_in_large_cycle(symbols: &Symbols, edges: &Edges) -> bool {
    if edges.sites().iter().all(|site| site.context.is_none()) {
        return false;
    }
    let cycles = Cycles::new(symbols.function_count(), edges.ends(symbols));
    cycles.groups().iter().any(|group| group.len() > LARGE_CYCLE)
}

impl<'a> Graph<'a> {
    pub(super) fn new(
        profile: &'a Profile,
        edges: &Edges,
        event: usize,
        numbers: &Numbering,
    ) -> Self {
        let source = CallGraph::build(profile, event, false, f64::INFINITY);
        let mut calls = join_sites(edges, event, numbers);
        let mut vertices = vertices(&source, edges, numbers, &calls);
        calls.retain(|call| call.caller != call.callee);
        let is_signed = edges.is_signed(event);
        if !edges.is_nested() && !is_signed {
            restore_lost_calls(&mut vertices, &mut calls, source.total().cost);
        }
        for call in &mut calls {
            let [caller, callee] = [vertices[call.caller], vertices[call.callee]];
            call.may_recur &= caller.may_recur && callee.may_recur;
            if edges.is_nested() {
                call.is_total = !call.may_recur;
            }
            if !numbers.is_nested && !is_signed {
                call.cost = call.cost.min(caller.total).min(callee.total).max(0);
            }
            call.own = call.own.min(call.cost).max(0);
        }
        if numbers.keys.len() > source.nodes().len() {
            keep_entered_roots(&mut vertices, &calls);
        }
        let mut graph =
            Self { symbols: profile.symbols(), vertices, calls, first_call: Vec::new() };
        graph.adopt_generators();
        graph.index_calls();
        graph.root_the_unreached();
        graph
    }

    /// Sorts `calls`, and finds where each vertex's are.
    pub(super) fn index_calls(&mut self) {
        self.calls.sort_unstable_by_key(|call| (call.callee, call.caller));
        self.first_call = vec![0; self.vertices.len() + 1];
        for call in &self.calls {
            self.first_call[call.callee + 1] += 1;
        }
        for vertex in 0..self.vertices.len() {
            self.first_call[vertex + 1] += self.first_call[vertex];
        }
    }

    /// Where the calls to a vertex are in `calls`.
    pub(super) fn calls_to(&self, vertex: usize) -> Range<usize> {
        self.first_call[vertex]..self.first_call[vertex + 1]
    }

    /// By vertex, where the calls that it makes are in `calls`.
    pub(super) fn calls_from(&self) -> Lists<u32> {
        Lists::new(self.vertices.len(), self.calls.iter().map(|call| call.caller).zip(0..))
    }

    /// The cycles. All vertices of a function that is in a cycle with another function are in one
    /// group, since its total binds them together.
    pub(super) fn cycles(&self) -> Cycles {
        let calls = self.calls.iter().map(|call| (call.caller, call.callee));
        let function = |vertex: usize| self.vertices[vertex].function.index();
        let mut ties: Vec<usize> =
            (1..self.vertices.len()).filter(|&it| function(it) == function(it - 1)).collect();
        if !ties.is_empty() {
            let folded = calls.clone().map(|(caller, callee)| (function(caller), function(callee)));
            let folded = Cycles::new(self.vertices.len(), folded);
            ties.retain(|&vertex| folded.has_company(function(vertex)));
        }
        let ties = ties.iter().flat_map(|&vertex| [(vertex - 1, vertex), (vertex, vertex - 1)]);
        Cycles::new(self.vertices.len(), calls.chain(ties))
    }

    /// Makes the largest vertex of each part that no root leads to a root, so that all cost has a
    /// way to the top.
    pub(super) fn root_the_unreached(&mut self) {
        let calls_from = self.calls_from();
        let mut is_reached = vec![false; self.vertices.len()];
        let spread_from = |mut pending: Vec<usize>, is_reached: &mut [bool]| {
            while let Some(vertex) = pending.pop() {
                if !std::mem::replace(&mut is_reached[vertex], true) {
                    pending.extend(
                        calls_from[vertex].iter().map(|&it| self.calls[it as usize].callee),
                    );
                }
            }
        };
        let all = 0..self.vertices.len();
        spread_from(all.clone().filter(|&it| self.vertices[it].root).collect(), &mut is_reached);
        let mut unreached: Vec<usize> = all.filter(|&vertex| !is_reached[vertex]).collect();
        if unreached.is_empty() {
            return;
        }
        let cycles = self.cycles();
        unreached.sort_by_key(|&it| Reverse((cycles.group_of(it), self.vertices[it].total)));
        for vertex in unreached {
            if !is_reached[vertex] {
                self.vertices[vertex].root = true;
                spread_from(vec![vertex], &mut is_reached);
            }
        }
    }
}

/// One call for all sites between the same two vertices, direct recursion included.
fn join_sites(edges: &Edges, event: usize, numbers: &Numbering) -> Vec<Call> {
    let caller = |site: u32| numbers.of_location[edges.sites()[site as usize].from.index()];
    let by_callee = Lists::new(numbers.keys.len(), numbers.of_callee.iter().copied().zip(0..));
    let self_costs = edges.site_self_costs(event);
    let mut calls: Vec<Call> = Vec::with_capacity(edges.sites().len());
    for row in by_callee.into_sorted_by(caller) {
        let site = edges.sites()[row as usize];
        let call = Call {
            caller: caller(row),
            callee: numbers.of_callee[row as usize],
            cost: edges.site_costs(event)[row as usize],
            own: self_costs.map_or(0, |costs| costs[row as usize]),
            // A count of zero is a call that began before the profile did.
            count: site.calls.filter(|&calls| calls > 0),
            outermost: site.primitive_calls,
            may_recur: site.calls.is_none() || site.calls != site.primitive_calls,
            is_total: site.exact,
            made_under: None,
            is_partner: false,
        };
        match calls.last_mut() {
            Some(sum) if (sum.caller, sum.callee) == (call.caller, call.callee) => {
                sum.cost = sum.cost.saturating_add(call.cost);
                sum.own = sum.own.saturating_add(call.own);
                sum.count = sum.count.zip(call.count).map(|(a, b)| a.saturating_add(b));
                sum.outermost = sum.outermost.zip(call.outermost).map(|(a, b)| a.saturating_add(b));
                sum.may_recur |= call.may_recur;
                sum.is_total &= call.is_total;
            }
            _ => calls.push(call),
        }
    }
    for call in &mut calls {
        call.may_recur &= call.count != Some(1);
    }
    calls
}

fn vertices(
    source: &CallGraph<'_>,
    edges: &Edges,
    numbers: &Numbering,
    calls: &[Call],
) -> Vec<Vertex> {
    let symbols = source.profile().symbols();
    let mut own = vec![0; numbers.keys.len()];
    for (&vertex, cost) in numbers.of_location.iter().zip(edges.self_costs(source.event_index())) {
        own[vertex] += cost;
    }
    let mut spent = own.clone();
    let mut calls_itself = vec![false; own.len()];
    for call in calls {
        if call.caller == call.callee {
            calls_itself[call.caller] = true;
        } else {
            spent[call.caller] = spent[call.caller].saturating_add(call.cost);
        }
    }
    let may_recur = may_recur(source, edges);
    let has_levels = numbers.is_nested && has_levels(symbols);
    let has_contexts = numbers.keys.len() > may_recur.len();
    let vertex = |(index, &(function, context)): (usize, &(FunctionId, Option<StringId>))| {
        let Node { total, calls, root, .. } = *source.node(function.index());
        let is_outermost =
            has_levels && total.exact && is_first_level(symbols, context) && !calls_itself[index];
        Vertex {
            function,
            own: own[index],
            total: match (has_contexts, numbers.is_nested) {
                (true, _) => spent[index],
                (false, true) => spent[index].max(total.cost),
                (false, false) => total.cost,
            },
            calls,
            root,
            may_recur: may_recur[function.index()] && !is_outermost,
            function_may_recur: may_recur[function.index()],
            function_total: (total.exact || !edges.is_nested()).then_some(total.cost),
        }
    };
    numbers.keys.iter().enumerate().map(vertex).collect()
}

/// cProfile keeps only one entry for a module that was loaded twice, but all the calls that it made.
/// So a function whose one call costs more than its total was called more often than stated.
fn restore_lost_calls(vertices: &mut [Vertex], calls: &mut [Call], whole: Cost) {
    let mut largest: Vec<Cost> = vec![0; vertices.len()];
    for call in &*calls {
        let cost = call.cost.min(vertices[call.callee].total);
        largest[call.caller] = largest[call.caller].max(cost);
    }
    for callers in calls.chunk_by_mut(|a, b| a.callee == b.callee) {
        let vertex = &mut vertices[callers[0].callee];
        let lost = largest[callers[0].callee] - vertex.total;
        if let [only] = callers
            && lost > whole / 1000
        {
            vertex.total = (largest[only.callee].saturating_add(vertex.total)).min(whole);
            vertex.function_total = Some(vertex.total);
            vertex.calls = None;
            only.cost = vertex.total;
            only.count = None;
        }
    }
}

/// Of the vertices of a root function, only those that spend more than their callers explain are
/// entered from outside.
fn keep_entered_roots(vertices: &mut [Vertex], calls: &[Call]) {
    let mut incoming: Vec<Cost> = vec![0; vertices.len()];
    for call in calls {
        incoming[call.callee] = incoming[call.callee].saturating_add(call.cost);
    }
    for (vertex, incoming) in vertices.iter_mut().zip(incoming) {
        vertex.root &= vertex.total > incoming;
    }
}

/// A sum that stops at the ends of the range. Only self costs are known not to overflow.
pub(super) fn saturating_sum(costs: impl IntoIterator<Item = Cost>) -> Cost {
    costs.into_iter().fold(0, Cost::saturating_add)
}
