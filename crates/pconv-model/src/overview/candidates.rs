//! The functions that are large enough to get a box, and those that get one in any case.

use std::cmp::Reverse;

use super::imports::{IMPORTS, function_of};
use super::joins::flows;
use super::paths::{ALL, PathTree};
use crate::{Attribution, Cost, FunctionId, Identity, Origin, Unit};

/// Functions below this share are never candidates.
const LEAST_TOTAL: f64 = 0.005;
/// Only stacks that are hundreds of frames deep have more.
const MAX_CANDIDATES: usize = 2000;

/// Own functions that are charged with this share are what the picture is about.
const LEADING_CHARGE: f64 = 0.04;
/// Own callers that lead to those with this share show how they are reached.
const LEAST_LEAD: f64 = 0.01;
/// A caller that each stack leaves by more than this many different calls is a dispatcher, such as a
/// decorator that many functions share. Its box would tie their chain into a star.
const MOST_EXITS: f64 = 2.5;
/// From this many samples on, other people's code gets no box for a single one.
const SEVERAL_SAMPLES: Cost = 10;
/// Lesser own functions, imports, ways into libraries and hot functions come next.
const NOTABLE_CHARGE: f64 = 0.025;
const NOTABLE_IMPORTS: f64 = 0.02;
const NOTABLE_ENTRY: f64 = 0.05;
const NOTABLE_SELF: f64 = 0.05;

/// An item that may get a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// Its item among the [visible paths](super::imports::visible_paths).
    pub(super) item: usize,
    pub(super) origin: Origin,
    /// Its name, such as `<lambda>` or `wrapper`, says nothing of what it does.
    pub(super) is_nameless: bool,
}

/// The stacks with only the candidates left, which are the items of the tree.
#[derive(Clone, Debug)]
pub(super) struct Candidates {
    /// The root is first, and functions are in the order of their identities.
    pub(super) list: Vec<Candidate>,
    pub(super) tree: PathTree,
    pub(super) whole: Cost,
    /// What gets a box in any case: the own functions that are charged most, most first.
    pub(super) leading: Vec<usize>,
    /// The own callers of those, heaviest first.
    pub(super) callers: Vec<usize>,
    /// What else deserves a box, largest first.
    pub(super) notable: Vec<usize>,
}

impl Candidates {
    pub(super) fn new(attribution: &Attribution<'_>, paths: &PathTree) -> Self {
        let symbols = attribution.symbols();
        let identity = |item| function_of(item).map(|function| symbols.identity(function));
        let origin = |item| {
            function_of(item)
                .map_or(Origin::Runtime, |it| attribution.packages().package(it).origin)
        };
        let origins: Vec<Origin> = (0..symbols.function_count() + 2).map(origin).collect();
        let totals = paths.totals(origins.len());
        let whole = totals[ALL];
        let at_least = |share: f64| ((whole as f64 * share) as Cost).max(1);

        let mut items: Vec<usize> = (IMPORTS..totals.len()).collect();
        let is_sampled = attribution.event().unit == Unit::Samples && whole >= SEVERAL_SAMPLES;
        items.retain(|&item| {
            let is_chance = is_sampled && totals[item] == 1 && origins[item] != Origin::Own;
            let is_placeholder = identity(item).is_some_and(|it| is_placeholder(it.name));
            totals[item] >= at_least(LEAST_TOTAL) && !is_placeholder && !is_chance
        });
        let sums = Sums::new(paths, &origins);
        items.sort_by_key(|&item| {
            (Reverse((sums.charged[item].max(sums.self_costs[item]), totals[item])), identity(item))
        });
        items.truncate(MAX_CANDIDATES);
        items.sort_by_key(|&item| identity(item));
        items.insert(0, ALL);
        let mut number_of = vec![None; totals.len()];
        for (number, &item) in items.iter().enumerate() {
            number_of[item] = Some(number);
        }

        let ranked = |cost_of: &dyn Fn(usize) -> Cost| {
            let mut numbers: Vec<usize> = (1..items.len()).collect();
            numbers.retain(|&number| cost_of(items[number]) > 0);
            numbers.sort_by_key(|&number| Reverse(cost_of(items[number])));
            numbers
        };
        let above = |cost: Cost, share: f64| if cost >= at_least(share) { cost } else { 0 };
        let is_leading = |item: usize| sums.charged[item] >= at_least(LEADING_CHARGE);
        let leads = leads(paths, &origins, &is_leading);
        let notable_cost = |item: usize| {
            let imports = if item == IMPORTS { above(totals[item], NOTABLE_IMPORTS) } else { 0 };
            (imports.saturating_mul(4))
                .max(above(sums.charged[item], NOTABLE_CHARGE).saturating_mul(2))
                .max(above(sums.entered[item], NOTABLE_ENTRY))
                .max(above(sums.self_costs[item], NOTABLE_SELF))
        };
        let candidate = |&item: &usize| Candidate {
            item,
            origin: origins[item],
            is_nameless: identity(item).is_some_and(|it| is_nameless(it.name)),
        };
        let tree = paths.keeping(|item| number_of[item]);
        let mut callers = ranked(&|item| above(leads[item], LEAST_LEAD));
        callers.retain(|&number| !identity(items[number]).is_some_and(Identity::has_no_source));
        drop_dispatchers(&tree, items.len(), &mut callers);
        Self {
            list: items.iter().map(candidate).collect(),
            tree,
            whole,
            leading: ranked(&|item| above(sums.charged[item], LEADING_CHARGE)),
            callers,
            notable: ranked(&notable_cost),
        }
    }

    /// Puts those of the functions that are candidates before all others.
    pub(super) fn lead_with(&mut self, functions: &[FunctionId]) {
        for &function in functions.iter().rev() {
            let is_it = |candidate: &Candidate| function_of(candidate.item) == Some(function);
            if let Some(number) = self.list.iter().position(is_it) {
                self.leading.retain(|&other| other != number);
                self.leading.insert(0, number);
            }
        }
    }
}

/// Costs by item.
struct Sums {
    self_costs: Vec<Cost>,
    charged: Vec<Cost>,
    /// The cost that leaves own code by way of the item, and does not come back. Where the runtime
    /// only passes it on to a library, the way in is the library's function.
    entered: Vec<Cost>,
}

impl Sums {
    fn new(paths: &PathTree, origins: &[Origin]) -> Self {
        let zeros = || vec![0; origins.len()];
        let mut sums = Self { self_costs: zeros(), charged: zeros(), entered: zeros() };
        // By node, the nearest own item at or above it, and the way out of that.
        let mut ways: Vec<(Option<usize>, Option<usize>)> = vec![(None, None)];
        for (node, &cost) in paths.nodes.iter().zip(&paths.costs).skip(1) {
            let (owner, entry) = match (ways[node.parent], origins[node.item]) {
                (_, Origin::Own) => (Some(node.item), None),
                ((None, _), _) => (None, None),
                ((owner, Some(entry)), Origin::Library) if origins[entry] == Origin::Runtime => {
                    (owner, Some(node.item))
                }
                ((owner, entry), _) => (owner, entry.or(Some(node.item))),
            };
            sums.self_costs[node.item] += cost;
            if let Some(owner) = owner {
                sums.charged[owner] += cost;
            }
            if let Some(entry) = entry {
                sums.entered[entry] += cost;
            }
            ways.push((owner, entry));
        }
        sums
    }
}

/// By own item, how much of what the leading functions are charged with lies under it.
fn leads(paths: &PathTree, origins: &[Origin], is_leading: &dyn Fn(usize) -> bool) -> Vec<Cost> {
    let mut own = paths.keeping(|item| (origins[item] == Origin::Own).then_some(item));
    for (node, cost) in own.nodes.iter().zip(&mut own.costs) {
        if !is_leading(node.item) {
            *cost = 0;
        }
    }
    own.totals(origins.len())
}

/// Takes the dispatchers out of `callers`, which are some of the tree's `items`.
fn drop_dispatchers(tree: &PathTree, items: usize, callers: &mut Vec<usize>) {
    let mut is_caller = vec![false; items];
    for &caller in callers.iter() {
        is_caller[caller] = true;
    }
    let tree = tree.keeping(|item| is_caller[item].then_some(item));
    let mut leaving = vec![0.0; items];
    for ((from, _), flow) in flows(&tree) {
        leaving[from] += flow.cost as f64;
    }
    let totals = tree.totals(items);
    callers.retain(|&caller| leaving[caller] <= MOST_EXITS * totals[caller] as f64);
}

/// Whether a frame stands for no function in particular.
fn is_placeholder(name: &str) -> bool {
    matches!(name, "[unknown]" | "(root)" | "???" | "(below main)")
}

fn is_nameless(name: &str) -> bool {
    let last = name.rsplit(['.', ':']).next().unwrap_or(name);
    let is_builtin = name.starts_with("<built-in") || name.starts_with("<method");
    (last.starts_with(['<', '(', '{', '[']) && !is_builtin)
        || last.starts_with("0x")
        || last.starts_with("wrap")
        || matches!(
            last,
            "inner" | "__call__" | "call" | "apply" | "call_once" | "call_mut" | "func1"
        )
}
