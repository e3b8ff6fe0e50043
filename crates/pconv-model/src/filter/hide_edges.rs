//! `--hide` on edges.
//!
//! Hidden self cost moves up to the callers in proportion to what their calls cost, and a call out
//! of hidden code is shared in the same way among the visible places that led into it. A cycle of
//! hidden functions counts as one. The totals of visible functions do not change.

use super::{HIDDEN, Kept};
use crate::{
    CallGraph, CallSite, Cost, Cycles, Edges, EdgesBuilder, Error, Figure, Identity, LocationId,
    Profile, Summary, apportion,
};

/// The most places that share one call, which bounds the number of new edges.
const MAX_ORIGINS: usize = 32;
/// Shares are whole numbers out of this.
const WHOLE: Cost = 1 << 40;

/// A way into a group of hidden functions.
#[derive(Clone, Copy)]
enum Entry {
    Visible(LocationId),
    Group(usize),
    Outside,
}

/// Visible places, or `None` for outside the profile, each with its share of a group's calls.
type Origins = Vec<(Option<LocationId>, Cost)>;

struct Hiding<'a> {
    profile: &'a Profile,
    edges: &'a Edges,
    hidden: &'a [bool],
    cycles: Cycles,
    kept: Kept,
    builder: EdgesBuilder,
}

pub(super) fn hide(profile: &Profile, edges: &Edges, hidden: &[bool]) -> Result<Profile, Error> {
    let symbols = &profile.symbols;
    let among_hidden = edges.ends(symbols).filter(|&(from, to)| hidden[from] && hidden[to]);
    let cycles = Cycles::new(hidden.len(), among_hidden);
    let mut builder = EdgesBuilder::default();
    let kept = Kept::new(symbols, |function| !hidden[function], &mut builder.symbols);
    let mut hiding = Hiding { profile, edges, hidden, cycles, kept, builder };
    for event in 0..profile.events().len() {
        let graph = CallGraph::new(profile, event);
        let entries = hiding.entries(&graph);
        hiding.copy_visible(&graph)?;
        hiding.move_self_costs(&graph, &entries)?;
        hiding.move_calls(event, &hiding.origins(&entries))?;
    }
    hiding.builder.finish_settled(profile.header.clone(), false)
}

impl Hiding<'_> {
    fn hidden_groups(&self) -> impl DoubleEndedIterator<Item = (usize, &Vec<usize>)> {
        self.cycles.groups().iter().enumerate().filter(|(_, group)| self.hidden[group[0]])
    }

    /// By group, its entries and their weights. No hidden group is without one.
    fn entries(&self, graph: &CallGraph<'_>) -> Vec<(Vec<Entry>, Vec<Cost>)> {
        let mut entries = vec![(Vec::new(), Vec::new()); self.cycles.groups().len()];
        let sites = self.edges.sites.iter().zip(self.edges.site_costs(graph.event_index()));
        for ((caller, callee), (site, &cost)) in self.edges.ends(&self.profile.symbols).zip(sites) {
            if self.hidden[callee] && !self.cycles.contains(caller, callee) {
                let visible = self.kept.locations[site.from.index()].map(Entry::Visible);
                let (ways, weights) = &mut entries[self.cycles.group_of(callee)];
                ways.push(visible.unwrap_or(Entry::Group(self.cycles.group_of(caller))));
                weights.push(cost);
            }
        }
        for (number, group) in self.hidden_groups() {
            let (ways, weights) = &mut entries[number];
            let roots = group.iter().map(|&function| graph.node(function)).filter(|node| node.root);
            let entered = weights.iter().fold(0, |sum: Cost, &cost| sum.saturating_add(cost));
            let surplus = roots.map(|root| root.total.cost.saturating_sub(entered)).max();
            if ways.is_empty() || surplus > Some(0) {
                ways.push(Entry::Outside);
                weights.push(surplus.unwrap_or(0));
            }
        }
        entries
    }

    fn copy_visible(&mut self, graph: &CallGraph<'_>) -> Result<(), Error> {
        let event = graph.event_index();
        for (node, function) in graph.nodes().zip(&self.kept.functions) {
            let Some(function) = *function else { continue };
            self.builder.add_total(function, event, node.total)?;
            if event == self.profile.header.default_event {
                let (calls, primitive_calls) = (node.calls, node.primitive_calls);
                self.builder
                    .add_summary(function, Summary { calls, primitive_calls, root: node.root })?;
            }
        }
        for (location, &cost) in self.kept.locations.iter().zip(self.edges.self_costs(event)) {
            location.map_or(Ok(()), |location| self.builder.add_self(location, event, cost))?;
        }
        self.builder.add_untraced(event, self.edges.untraced(event))
    }

    fn move_self_costs(
        &mut self,
        graph: &CallGraph<'_>,
        entries: &[(Vec<Entry>, Vec<Cost>)],
    ) -> Result<(), Error> {
        let event = graph.event_index();
        let mut from_below = vec![0; entries.len()];
        let (mut gains, mut unclaimed) = (Vec::new(), 0);
        for (number, group) in self.hidden_groups() {
            let own: Cost = group.iter().map(|&function| graph.node(function).self_cost).sum();
            let (ways, weights) = &entries[number];
            for (way, part) in ways.iter().zip(apportion(own + from_below[number], weights)) {
                match *way {
                    Entry::Visible(location) => gains.push((location, part)),
                    Entry::Group(caller) => from_below[caller] += part,
                    Entry::Outside => unclaimed += part,
                }
            }
        }
        for (location, gain) in gains.into_iter().filter(|&(_, gain)| gain != 0) {
            self.builder.add_self(location, event, gain)?;
            // The total is as it was, but the mark is all there is to say that the self cost is not.
            let function = self.builder.symbols.function_at(location);
            self.builder.add_total(function, event, Figure::estimate(0))?;
        }
        if unclaimed != 0 {
            let location = self.builder.symbols.add_frame(Identity::named(HIDDEN), None);
            let function = self.builder.symbols.function_at(location);
            self.builder.add_self(location, event, unclaimed)?;
            self.builder.add_total(function, event, Figure::estimate(unclaimed))?;
            self.builder.add_summary(function, Summary { root: true, ..Summary::default() })?;
        }
        Ok(())
    }

    /// By group, where its calls come from.
    fn origins(&self, entries: &[(Vec<Entry>, Vec<Cost>)]) -> Vec<Origins> {
        let mut origins = vec![Origins::new(); entries.len()];
        for (number, _) in self.hidden_groups().rev() {
            let (ways, weights) = &entries[number];
            let mut shares = Origins::new();
            for (way, share) in ways.iter().zip(apportion(WHOLE, weights)) {
                match *way {
                    Entry::Visible(location) => shares.push((Some(location), share)),
                    Entry::Outside => shares.push((None, share)),
                    Entry::Group(caller) => shares.extend(split(share, &origins[caller])),
                }
            }
            shares.sort_unstable();
            let same_places = shares.chunk_by(|a, b| a.0 == b.0);
            let mut sums: Origins =
                same_places.map(|same| (same[0].0, same.iter().map(|s| s.1).sum())).collect();
            sums.sort_by_key(|&(_, share)| -share);
            sums.truncate(MAX_ORIGINS);
            origins[number] = sums;
        }
        origins
    }

    /// Adds every call to a visible function. Counts follow the default event.
    fn move_calls(&mut self, event: usize, origins: &[Origins]) -> Result<(), Error> {
        let has_counts = event == self.profile.header.default_event;
        let sites = self.edges.sites.iter().zip(self.edges.site_costs(event));
        for ((caller, callee), (site, &cost)) in self.edges.ends(&self.profile.symbols).zip(sites) {
            let Some(callee) = self.kept.functions[callee] else { continue };
            let direct = self.kept.locations[site.from.index()].map(|from| [(Some(from), WHOLE)]);
            let from =
                direct.as_ref().map_or(&origins[self.cycles.group_of(caller)][..], |one| one);
            let counts = |count: Option<u64>| {
                let count =
                    count.map(|count| if has_counts { count.min(Cost::MAX as u64) } else { 0 });
                split(count.unwrap_or(0) as Cost, from)
                    .map(move |(_, part)| count.map(|_| part as u64))
            };
            let parts = split(cost, from).zip(counts(site.calls).zip(counts(site.primitive_calls)));
            for ((from, cost), (calls, primitive_calls)) in parts {
                match from {
                    Some(from) if direct.is_some() || cost != 0 || calls > Some(0) => {
                        let exact = site.exact && direct.is_some();
                        let site = CallSite {
                            primitive_calls,
                            exact,
                            ..CallSite::new(from, callee, calls)
                        };
                        let row = self.builder.add_site(site)?;
                        self.builder.add_site_cost(row, event, cost)?;
                    }
                    Some(_) => {}
                    None => self.builder.mark_root(callee),
                }
            }
        }
        Ok(())
    }
}

fn split(
    amount: Cost,
    origins: &[(Option<LocationId>, Cost)],
) -> std::vec::IntoIter<(Option<LocationId>, Cost)> {
    let weights: Vec<Cost> = origins.iter().map(|&(_, share)| share).collect();
    let places = origins.iter().map(|&(place, _)| place);
    places.zip(apportion(amount, &weights)).collect::<Origins>().into_iter()
}
