//! What a profile states about one event, as the plain call graph that the estimator takes.

use foldhash::HashMap;
use pconv_estimate::{Call, Node, Untraced};

use crate::profile::totals::{has_levels, is_first_level, may_recur};
use crate::{
    CallGraph, Cost, Cycles, Edges, Error, FunctionId, Identity, Lists, Profile, StringId, Symbols,
    UNTRACED,
};

/// In a cycle of more functions than this, Valgrind's levels are not followed one by one.
const LARGE_CYCLE: usize = 100;

/// The node of every location and of every site's callee. It is the same for all events.
///
/// Nodes are numbered in the order of their identities, so that the estimate does not depend on the
/// order of the input.
pub(super) struct Numbering {
    keys: Vec<(FunctionId, Option<StringId>)>,
    of_location: Vec<usize>,
    of_callee: Vec<usize>,
    /// Whether a node spends all that its calls cost, nested ones counted again.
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
        order.sort_by_cached_key(|&node| {
            let (function, context) = keys[node];
            (symbols.identity(function), context.map(|context| symbols.text(context)))
        });
        let mut rank = vec![0; order.len()];
        for (place, &node) in order.iter().enumerate() {
            rank[node] = place;
        }
        for node in of_location.iter_mut().chain(&mut of_callee) {
            *node = rank[*node];
        }
        Self {
            keys: order.iter().map(|&node| keys[node]).collect(),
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

/// The call graph of one event, without direct recursion.
pub(super) fn stated<'a>(
    profile: &'a Profile,
    edges: &Edges,
    event: usize,
    numbers: &Numbering,
) -> Result<pconv_estimate::CallGraph<'a>, Error> {
    let source = CallGraph::build(profile, event, false, f64::INFINITY);
    let mut calls = join_sites(edges, event, numbers);
    let mut nodes = nodes(&source, edges, numbers, &calls);
    calls.retain(|call| call.caller != call.callee);
    let is_signed = edges.is_signed(event);
    if !edges.is_nested() && !is_signed {
        restore_lost_calls(&mut nodes, &mut calls, source.total().cost);
    }
    for call in &mut calls {
        let [caller, callee] = [nodes[call.caller], nodes[call.callee]];
        call.may_recur &= caller.may_recur && callee.may_recur;
        if edges.is_nested() {
            call.is_total = !call.may_recur;
        }
        if !numbers.is_nested && !is_signed {
            call.cost = call.cost.min(caller.total).min(callee.total).max(0);
        }
        call.self_cost = call.self_cost.min(call.cost).max(0);
    }
    if numbers.keys.len() > source.nodes().len() {
        keep_entered_roots(&mut nodes, &calls);
    }
    let untraced = untraced(profile.symbols(), &nodes, edges.untraced(event))?;
    Ok(pconv_estimate::CallGraph { nodes, calls, untraced })
}

/// Untraced cost goes to the function of that name, or else to one after all the others.
fn untraced(symbols: &Symbols, nodes: &[Node], cost: Cost) -> Result<Option<Untraced>, Error> {
    if cost <= 0 {
        return Ok(None);
    }
    let mut magnitudes = nodes.iter().map(|node| node.self_cost.abs());
    magnitudes.try_fold(cost, Cost::checked_add).ok_or(Error::Overflow)?;
    let known =
        symbols.function_ids().find(|&id| symbols.identity(id) == Identity::named(UNTRACED));
    let function = known.map_or(symbols.function_count(), FunctionId::index) as u32;
    Ok(Some(Untraced { function, cost }))
}

/// One call for all sites between the same two nodes, direct recursion included.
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
            self_cost: self_costs.map_or(0, |costs| costs[row as usize]),
            // A count of zero is a call that began before the profile did.
            count: site.calls.filter(|&calls| calls > 0),
            outermost: site.primitive_calls,
            may_recur: site.calls.is_none() || site.calls != site.primitive_calls,
            is_total: site.exact,
        };
        match calls.last_mut() {
            Some(sum) if (sum.caller, sum.callee) == (call.caller, call.callee) => {
                sum.cost = sum.cost.saturating_add(call.cost);
                sum.self_cost = sum.self_cost.saturating_add(call.self_cost);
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

fn nodes<'a>(
    source: &CallGraph<'a>,
    edges: &Edges,
    numbers: &Numbering,
    calls: &[Call],
) -> Vec<Node<'a>> {
    let symbols = source.profile().symbols();
    let mut own = vec![0; numbers.keys.len()];
    for (&node, cost) in numbers.of_location.iter().zip(edges.self_costs(source.event_index())) {
        own[node] += cost;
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
    let node = |(index, &(function, context)): (usize, &(FunctionId, Option<StringId>))| {
        let crate::Node { total, calls, root, .. } = *source.node(function.index());
        let is_outermost =
            has_levels && total.exact && is_first_level(symbols, context) && !calls_itself[index];
        let Identity { name, file, line, .. } = symbols.identity(function);
        Node {
            function: function.index() as u32,
            name,
            file,
            line,
            self_cost: own[index],
            total: match (has_contexts, numbers.is_nested) {
                (true, _) => spent[index],
                (false, true) => spent[index].max(total.cost),
                (false, false) => total.cost,
            },
            calls,
            is_root: root,
            may_recur: may_recur[function.index()] && !is_outermost,
            function_may_recur: may_recur[function.index()],
            exact_total: total.exact.then_some(total.cost),
            function_total: (total.exact || !edges.is_nested()).then_some(total.cost),
        }
    };
    numbers.keys.iter().enumerate().map(node).collect()
}

/// cProfile keeps only one entry for a module that was loaded twice, but all the calls that it made.
/// So a function whose one call costs more than its total was called more often than stated.
/// The paths are fitted to all of its calls, and only its own frames keep to the stated total.
fn restore_lost_calls(nodes: &mut [Node], calls: &mut [Call], whole: Cost) {
    let mut largest: Vec<Cost> = vec![0; nodes.len()];
    let mut spent: Vec<Cost> = nodes.iter().map(|node| node.self_cost).collect();
    for call in &*calls {
        let cost = call.cost.min(nodes[call.callee].total);
        spent[call.caller] = spent[call.caller].saturating_add(cost);
        largest[call.caller] = largest[call.caller].max(cost);
    }
    for callers in calls.chunk_by_mut(|a, b| a.callee == b.callee) {
        let node = &mut nodes[callers[0].callee];
        let lost = largest[callers[0].callee] - node.total;
        if let [only] = callers
            && lost > whole / 1000
        {
            node.total =
                spent[only.callee].min(largest[only.callee].saturating_add(node.total)).min(whole);
            node.function_total = Some(node.total);
            node.calls = None;
            only.cost = node.total;
            only.count = None;
        }
    }
}

/// Of the nodes of a root function, only those that spend more than their callers explain are
/// entered from outside.
fn keep_entered_roots(nodes: &mut [Node], calls: &[Call]) {
    let mut incoming: Vec<Cost> = vec![0; nodes.len()];
    for call in calls {
        incoming[call.callee] = incoming[call.callee].saturating_add(call.cost);
    }
    for (node, incoming) in nodes.iter_mut().zip(incoming) {
        node.is_root &= node.total > incoming;
    }
}
