//! Idle time: waiting that no function of the program asked for.
//!
//! Some recorders mark it with the frame `(idle)`. In other profiles of wall time it is found by
//! the table of [`Waits`].

use crate::health::symptoms::mixed_share;
use crate::places::stand_ins::IDLE;
use crate::places::waits::{LEAST_WAITING_PART, Wait, Waits, is_wall_time};
use crate::{
    Body, CallGraph, CallSite, Cost, Edges, EdgesBuilder, Error, Figure, Identity, Location,
    Profile, Stacks,
};

impl Profile {
    /// By function, whether the recorder marks idle time with it.
    pub(crate) fn idle_functions(&self) -> Vec<bool> {
        self.symbols.function_ids().map(|id| self.symbols.name(id) == IDLE).collect()
    }

    /// The profile with its idle time set aside, and the amount in each [event](crate::Event::idle).
    /// `None` if it has no idle time, or nothing else.
    ///
    /// This comes before filters and groups, after which idle time may not be told from work.
    pub fn without_idle(&self) -> Result<Option<Self>, Error> {
        let is_idle = self.idle_functions();
        let busy = if is_idle.contains(&true) {
            Some(self.ignoring(&is_idle)?)
        } else {
            let waits = Waits::of(self);
            match &self.body {
                _ if waits.is_empty() => None,
                Body::Stacks(stacks) => self.stacks_without(&waits, stacks)?,
                Body::Edges(edges) => self.graph_without(&waits, edges)?,
            }
        };
        let Some(mut busy) = busy.filter(|busy| busy.has_cost(busy.header.default_event)) else {
            return Ok(None);
        };
        busy.header.ownership = self.header.ownership.settled(self);
        busy.header.evidence = self.evidence_with_symptoms();
        busy.count_idle_from(self);
        Ok(Some(if self.is_sorted { busy.sorted() } else { busy }))
    }

    /// Notes as idle time what `whole` has more than this profile. After a filter on both, that is
    /// the idle time which the filter kept.
    pub fn count_idle_from(&mut self, whole: &Self) {
        for event in 0..self.events().len().min(whole.events().len()) {
            let idle = whole.total(event).cost.saturating_sub(self.total(event).cost);
            self.header.events[event].idle = idle;
        }
    }

    /// Notes what decides idle time, while a profile of selected samples still has the functions of
    /// the whole input. A wait is then idle in each part of a run if it is in the whole.
    pub(crate) fn note_workers(&mut self) {
        self.header.evidence.has_workers = Some(Waits::of(self).has_workers());
    }

    /// Whether it has idle time that was too little to be set aside. In a part of the run, the same
    /// waits may be enough.
    pub fn keeps_some_idle_time(&self) -> bool {
        let Body::Stacks(stacks) = &self.body else { return false };
        let waits = Waits::of(self);
        if waits.is_empty() || self.events().iter().any(|event| event.idle != 0) {
            return false;
        }
        waits.in_stacks(stacks).into_iter().flatten().any(|reason| waits.is_idle(reason))
    }

    /// Only wall time is taken out: what a waiting function allocates or computes is its cost.
    fn stacks_without(&self, waits: &Waits<'_>, stacks: &Stacks) -> Result<Option<Self>, Error> {
        let reasons = waits.in_stacks(stacks).into_iter();
        let is_idle: Vec<bool> = reasons.map(|it| it.is_some_and(|it| waits.is_idle(it))).collect();
        let mut busy: Option<Self> = None;
        for event in (0..self.events().len()).filter(|&it| is_wall_time(&self.header, it)) {
            let costs = stacks.costs(event).iter().zip(&is_idle);
            let idle: Cost = costs.filter(|(_, is_idle)| **is_idle).map(|(cost, _)| cost).sum();
            // The parts of a run must add up to the whole, so there even a little is set aside.
            let is_part = self.header.evidence.has_workers.is_some();
            let least =
                if is_part { 0 } else { self.total(event).cost.max(0) / LEAST_WAITING_PART };
            if idle > least {
                let (_, stacks) = busy.get_or_insert_with(|| self.clone()).parts_of_stacks();
                stacks.clear_costs(event, &is_idle);
            }
        }
        // A filter that selects nothing still drops the stacks that have no cost left.
        busy.map(|busy| busy.ignoring(&[])).transpose()
    }

    /// A call graph loses whole functions, so a wait goes only if it is nearly all of one.
    fn graph_without(&self, waits: &Waits<'_>, edges: &Edges) -> Result<Option<Self>, Error> {
        let event = self.header.default_event;
        if !is_wall_time(&self.header, event) {
            return Ok(None);
        }
        let graph = CallGraph::new(self, event);
        // Where threads are mixed, a function that waits seems to call the other threads' work.
        if mixed_share(waits, &graph).is_some() {
            return Ok(None);
        }
        let mut is_idle = vec![false; self.symbols.function_count()];
        let mut own_waits = Vec::new();
        for wait in waits.in_graph(&graph) {
            if !waits.is_idle(wait.reason) || wait.cost <= graph.whole() / LEAST_WAITING_PART {
                continue;
            }
            if wait.is_own_cost {
                // Which of its lines waits is not known.
                own_waits.extend((!self.has_lines()).then_some(wait));
            } else if is_nearly_all(wait.cost, &graph, wait.function) {
                is_idle[innermost(&graph, wait.function)] = true;
            }
        }
        if !own_waits.is_empty() {
            let marked = self.with_idle_callee(edges, &graph, &own_waits)?;
            is_idle.push(true);
            return marked.ignoring(&is_idle).map(Some);
        }
        is_idle.contains(&true).then(|| self.ignoring(&is_idle)).transpose()
    }

    /// The same graph with a last function, `(idle)`, to which the waits' own costs have moved.
    fn with_idle_callee(
        &self,
        edges: &Edges,
        graph: &CallGraph<'_>,
        waits: &[Wait],
    ) -> Result<Self, Error> {
        let event = graph.event_index();
        let mut builder = EdgesBuilder::default();
        let ids = builder.symbols.import(&self.symbols);
        builder.absorb((&self.symbols, edges), &ids, &self.header.same_events())?;
        builder.drop_site_self_costs();
        let idle = builder.symbols.add_identity(Identity::named(IDLE));
        let in_idle = builder.symbols.add_location(Location::within(idle));
        let mut untraced = edges.untraced(event).max(0);
        for wait in waits {
            let self_cost = graph.node(wait.function).self_cost;
            let of_untraced = (wait.cost - self_cost).min(untraced);
            untraced -= of_untraced;
            let cost = self_cost + of_untraced;
            let from = builder.symbols.add_location(Location::within(ids.functions[wait.function]));
            builder.add_self(from, event, -self_cost)?;
            builder.add_untraced(event, -of_untraced)?;
            builder.add_self(in_idle, event, cost)?;
            builder.add_total(idle, event, Figure::exact(cost))?;
            let site = builder.add_site(CallSite::new(from, idle, None))?;
            builder.add_site_cost(site, event, cost)?;
        }
        builder.finish_settled(self.header.clone(), edges.is_nested())
    }
}

fn is_nearly_all(cost: Cost, graph: &CallGraph<'_>, function: usize) -> bool {
    let total = graph.node(function).total.cost;
    cost >= total - total / 10
}

/// The deepest function that has a wait's cost and no other, such as the system call. With that one
/// left out, no helper that the wait shares with the program loses its exact figures.
fn innermost(graph: &CallGraph<'_>, mut function: usize) -> usize {
    // A cycle of such calls must not go on for ever.
    for _ in 0..graph.nodes().len() {
        let below = graph.callees(function).find(|&(callee, call)| {
            callee != function
                && is_nearly_all(call.total.cost, graph, function)
                && is_nearly_all(call.total.cost, graph, callee)
        });
        let Some((callee, _)) = below else { break };
        function = callee;
    }
    function
}
