//! `--hide` on a call graph, read off its estimated stacks.
//!
//! Visible functions keep their totals and counts, and so do the calls between them. The stacks say
//! whose the hidden self cost is, and which visible functions call each other through hidden ones.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::kept::Kept;
use super::{balance, stacks};
use crate::figures::charged::Charges;
use crate::places::stand_ins::HIDDEN;
use crate::profile::stack_edges::StackTotals;
use crate::profile::totals::may_recur;
use crate::{
    CallGraph, CallSite, Cost, Edges, EdgesBuilder, Error, Figure, Identity, Location, LocationId,
    Profile, Summary, apportion,
};

/// The visible functions that lead to a hidden one through hidden code alone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    None,
    Only(usize),
    Outside,
    Several,
}

/// A visible function's calls to another through hidden code.
#[derive(Default)]
struct Detour {
    /// The sites out of hidden code that can only have been reached from this caller.
    certain: Vec<usize>,
    /// The hidden function that most of the cost passes first, with that cost.
    first_hidden: Option<(Cost, usize)>,
}

struct Hiding<'a> {
    profile: &'a Profile,
    edges: &'a Edges,
    hidden: &'a [bool],
    /// By event.
    graphs: Vec<CallGraph<'a>>,
    /// By function.
    origins: Vec<Origin>,
    /// By visible caller and hidden callee, the sites.
    sites_into: HashMap<(usize, usize), Vec<usize>>,
    kept: Kept,
    builder: EdgesBuilder,
}

pub(super) fn hide(
    profile: &Profile,
    edges: &Edges,
    unfolded: &Profile,
    hidden: &[bool],
) -> Result<Profile, Error> {
    let events = 0..profile.events().len();
    let graphs: Vec<_> = events.clone().map(|event| CallGraph::new(profile, event)).collect();
    let mut sites_into: HashMap<_, Vec<usize>> = HashMap::default();
    for (row, (caller, callee)) in edges.ends(&profile.symbols).enumerate() {
        if !hidden[caller] && hidden[callee] {
            sites_into.entry((caller, callee)).or_default().push(row);
        }
    }
    let origins = origins(&graphs[0], hidden);
    let mut builder = EdgesBuilder::default();
    let kept = Kept::new(profile, |function| !hidden[function], &mut builder.symbols);
    let mut hiding = Hiding { profile, edges, hidden, graphs, origins, sites_into, kept, builder };

    // Visible functions have the same ids in these stacks as in the new call graph.
    let mut filtered = stacks::hide(unfolded, hidden)?;
    let entries = entries(unfolded, hidden);
    for event in events {
        let charges = Charges::new(unfolded, event, Some(&hiding.graphs[event]), hidden);
        let own = hiding.self_costs(&charges, &filtered, event);
        if !edges.is_signed(event) {
            balance::set_self_costs(&mut filtered, event, &own, |_| true);
        }
        hiding.add_functions(event, &own, unfolded, &entries)?;
        hiding.add_leftovers(event, &own, &filtered)?;
    }
    let detours = hiding.detours(unfolded, &entries);
    hiding.add_calls(&detours, &StackTotals::new(&filtered))?;
    Ok(hiding.builder.finish_settled(profile.header.clone(), false)?.with_stacks(filtered))
}

/// By hidden function, its origin. Each changes at most twice, so this takes linear time.
fn origins(graph: &CallGraph<'_>, hidden: &[bool]) -> Vec<Origin> {
    let mut origins = vec![Origin::None; graph.nodes().len()];
    let roots = (0..origins.len()).filter(|&it| hidden[it] && graph.node(it).root);
    let mut pending: Vec<(usize, Origin)> = roots.map(|root| (root, Origin::Outside)).collect();
    let entering = graph.calls().filter(|&(caller, callee, _)| !hidden[caller] && hidden[callee]);
    pending.extend(entering.map(|(caller, callee, _)| (callee, Origin::Only(caller))));
    while let Some((function, origin)) = pending.pop() {
        let known = origins[function];
        let joined =
            if known == Origin::None || known == origin { origin } else { Origin::Several };
        if joined != known {
            origins[function] = joined;
            let callees = graph.callees(function).filter(|&(callee, _)| hidden[callee]);
            pending.extend(callees.map(|(callee, _)| (callee, joined)));
        }
    }
    origins
}

/// By node of a hidden function, the last visible function above it and the hidden one that this
/// calls.
fn entries(unfolded: &Profile, hidden: &[bool]) -> Vec<Option<(usize, usize)>> {
    let nodes = unfolded.stacks().nodes();
    let function = |node: usize| unfolded.symbols.function_at(nodes[node].location).index();
    let mut entries: Vec<Option<(usize, usize)>> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let parent = node.parent.map(|parent| parent.index()).filter(|_| hidden[function(index)]);
        entries.push(parent.and_then(|parent| match hidden[function(parent)] {
            true => entries[parent],
            false => Some((function(parent), function(index))),
        }));
    }
    entries
}

impl Hiding<'_> {
    /// How many functions stay. They come first in the result.
    fn visible_count(&self) -> usize {
        self.kept.functions.iter().flatten().count()
    }

    /// The self cost of each function of `filtered`, which is its charged cost. Notes the estimates.
    fn self_costs(&mut self, charges: &Charges, filtered: &Profile, event: usize) -> Vec<Cost> {
        let mut own = balance::self_costs(filtered, event);
        for (&id, charged) in self.kept.functions.iter().zip(&charges.by_function) {
            let Some(id) = id else { continue };
            own[id.index()] = charged.cost;
            if !charged.exact {
                self.builder.mark_self_estimated(id);
            }
        }
        for id in filtered.symbols.function_ids().skip(self.visible_count()) {
            if filtered.symbols.identity(id) == Identity::named(HIDDEN) {
                own[id.index()] = charges.unclaimed;
            }
        }
        own
    }

    /// Adds the visible functions. What one gains goes to the lines that call hidden code.
    fn add_functions(
        &mut self,
        event: usize,
        own: &[Cost],
        unfolded: &Profile,
        entries: &[Option<(usize, usize)>],
    ) -> Result<(), Error> {
        for (location, &cost) in self.kept.locations.iter().zip(self.edges.self_costs(event)) {
            if let Some(location) = *location {
                self.builder.add_self(location, event, cost)?;
            }
        }
        let mut gains: BTreeMap<(usize, usize), Cost> = BTreeMap::new();
        for (entry, &cost) in entries.iter().zip(unfolded.stacks().costs(event)) {
            if let Some(entry) = entry.filter(|_| cost != 0) {
                *gains.entry(entry).or_default() += cost;
            }
        }
        for (function, &id) in self.kept.functions.iter().enumerate() {
            let Some(id) = id else { continue };
            let node = self.graphs[event].node(function);
            self.builder.add_total(id, event, node.total)?;
            if event == 0 {
                let summary = Summary {
                    calls: node.calls,
                    primitive_calls: node.primitive_calls,
                    root: node.root,
                };
                self.builder.add_summary(id, summary)?;
            }
            let gain = own[id.index()] - node.self_cost;
            if gain == 0 {
                continue;
            }
            let mut places = Vec::new();
            let mut weights = Vec::new();
            for (entry, &cost) in gains.range((function, 0)..(function + 1, 0)) {
                let rows = self.sites_into.get(entry).map_or(&[][..], Vec::as_slice);
                let costs: Vec<Cost> =
                    rows.iter().map(|&it| self.edges.site_costs(event)[it]).collect();
                places.extend(rows.iter().filter_map(|&row| self.place_of(row)));
                weights.extend(apportion(cost, &costs));
            }
            if places.is_empty() {
                places.push(self.builder.symbols.add_location(Location::within(id)));
                weights.push(1);
            }
            for (place, part) in places.into_iter().zip(apportion(gain, &weights)) {
                self.builder.add_self(place, event, part)?;
            }
        }
        Ok(())
    }

    /// Adds the functions that only the stacks have: hidden cost with no caller, and untraced time.
    fn add_leftovers(
        &mut self,
        event: usize,
        own: &[Cost],
        filtered: &Profile,
    ) -> Result<(), Error> {
        for id in filtered.symbols.function_ids().skip(self.visible_count()) {
            let cost = own[id.index()];
            if filtered.symbols.identity(id) != Identity::named(HIDDEN) {
                self.builder.add_untraced(event, cost)?;
                continue;
            }
            let location = self.builder.symbols.add_frame(Identity::named(HIDDEN), None);
            let function = self.builder.symbols.function_at(location);
            self.builder.add_self(location, event, cost)?;
            self.builder.add_total(function, event, Figure::estimate(cost))?;
            self.builder.mark_self_estimated(function);
            self.builder.mark_root(function);
        }
        Ok(())
    }

    /// Where a site is in the result, if its caller is visible.
    fn place_of(&self, site: usize) -> Option<LocationId> {
        self.kept.locations[self.edges.sites()[site].from.index()]
    }

    /// By caller and callee, the detours that are certain or that the stacks take.
    fn detours(
        &self,
        unfolded: &Profile,
        entries: &[Option<(usize, usize)>],
    ) -> BTreeMap<(usize, usize), Detour> {
        let mut detours: BTreeMap<(usize, usize), Detour> = BTreeMap::new();
        for (row, (caller, callee)) in self.edges.ends(&self.profile.symbols).enumerate() {
            if let (Origin::Only(origin), false) = (self.origins[caller], self.hidden[callee]) {
                detours.entry((origin, callee)).or_default().certain.push(row);
            }
        }
        let stacks = unfolded.stacks();
        let costs = stacks.inclusive_costs(self.profile.header.default_event);
        for (node, cost) in stacks.nodes().iter().zip(costs) {
            let callee = unfolded.symbols.function_at(node.location).index();
            let entry = node.parent.and_then(|parent| entries[parent.index()]);
            let is_visible = self.kept.functions.get(callee).is_some_and(Option::is_some);
            if let Some((caller, first)) = entry.filter(|_| is_visible) {
                let detour = detours.entry((caller, callee)).or_default();
                detour.first_hidden = detour.first_hidden.max(Some((cost.abs(), first)));
            }
        }
        detours
    }

    /// Adds the calls between visible functions: direct ones as stated, and then the detours.
    fn add_calls(
        &mut self,
        detours: &BTreeMap<(usize, usize), Detour>,
        totals: &StackTotals,
    ) -> Result<(), Error> {
        let events = 0..self.graphs.len();
        let sites = self.edges.sites();
        let graph = &self.graphs[self.profile.header.default_event];
        let may_recur = may_recur(graph, self.edges);
        // By function, whether it has calls that could have come from several visible functions.
        let mut is_shared = vec![false; self.origins.len()];
        let mut direct: HashMap<(usize, usize), Vec<usize>> = HashMap::default();
        for (row, (caller, callee)) in self.edges.ends(&self.profile.symbols).enumerate() {
            let Some(id) = self.kept.functions[callee] else { continue };
            is_shared[callee] |= self.origins[caller] == Origin::Several;
            if self.origins[caller] == Origin::Outside || totals.is_root(id.index()) {
                self.builder.mark_root(id);
            }
            let Some(from) = self.place_of(row) else { continue };
            let site = CallSite { from, callee: id, context: None, ..sites[row] };
            let site = self.builder.add_site(site)?;
            for event in events.clone() {
                self.builder.add_site_cost(site, event, self.edges.site_costs(event)[row])?;
            }
            if detours.contains_key(&(caller, callee)) {
                direct.entry((caller, callee)).or_default().push(row);
            }
        }

        for (&(caller, callee), detour) in detours {
            let (Some(from), Some(id)) = (self.kept.functions[caller], self.kept.functions[callee])
            else {
                continue;
            };
            if caller == callee && !may_recur[callee] {
                continue;
            }
            let certain = detour.certain.iter().map(|&row| sites[row]);
            let count = |sum: u64, site: CallSite| Some(sum.saturating_add(site.calls?));
            let calls = match is_shared[callee] {
                true => graph.node(callee).calls.filter(|&calls| calls == 1),
                false => certain.clone().try_fold(0, count).filter(|_| !detour.certain.is_empty()),
            };
            // The costs of several ways add up only if the callee is never on the stack twice.
            let exact = !is_shared[callee]
                && !may_recur[callee]
                && !detour.certain.is_empty()
                && certain.clone().all(|it| it.exact);
            let entering =
                detour.first_hidden.and_then(|(_, it)| self.sites_into.get(&(caller, it)));
            let heaviest = entering
                .into_iter()
                .flatten()
                .max_by_key(|&&row| self.edges.site_costs(graph.event_index())[row]);
            let place = heaviest.and_then(|&row| self.place_of(row));
            let place =
                place.unwrap_or_else(|| self.builder.symbols.add_location(Location::within(from)));
            let primitive_calls = calls.filter(|_| !may_recur[callee]);
            let site = CallSite { primitive_calls, exact, ..CallSite::new(place, id, calls) };
            let site = self.builder.add_site(site)?;
            for event in events.clone() {
                let costs = self.edges.site_costs(event);
                let sum = |rows: &[usize]| {
                    rows.iter().fold(0, |sum: Cost, &it| sum.saturating_add(costs[it]))
                };
                let cost = if exact {
                    sum(&detour.certain)
                } else {
                    let stated = direct.get(&(caller, callee)).map_or(0, |rows| sum(rows));
                    let cost =
                        totals.of_call(event, from.index(), id.index()).saturating_sub(stated);
                    if self.graphs[event].is_signed { cost } else { cost.max(0) }
                };
                self.builder.add_site_cost(site, event, cost)?;
            }
        }
        Ok(())
    }
}
