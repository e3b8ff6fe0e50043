//! Runs whose functions are numbered alike and whose costs are in one unit.

use pconv_model::{Call, CallGraph, Cost, Event, Figure, Identity, Profile, Unit};
use rayon::prelude::*;

use crate::matching::{Kinship, Subject, pair};
use crate::{CALLS, CallFigures, Error, Figures};

/// One profile, with its functions under their shared numbers.
pub(crate) struct Run<'p> {
    pub(crate) graph: CallGraph<'p>,
    /// By node, its shared number.
    pub(crate) function_of: Vec<usize>,
    /// By shared number, its node.
    node_of: Vec<Option<u32>>,
    /// The shared event.
    event: Event,
}

/// Matches the functions of groups of repeated runs, each group a later version than the one
/// before. Gives the runs in order, the event that they share and the number of functions.
pub(crate) fn align<'p>(
    groups: &[&'p [Profile]],
    event: Option<&str>,
) -> Result<(Vec<Run<'p>>, Event, usize), Error> {
    if groups.iter().any(|group| group.is_empty()) {
        return Err(Error::NoRuns);
    }
    let profiles: Vec<&Profile> = groups.iter().copied().flatten().collect();
    let (event, columns) = shared_event(&profiles, event)?;
    let graphs: Vec<CallGraph<'p>> =
        profiles.par_iter().zip(columns).map(|(run, column)| CallGraph::new(run, column)).collect();

    let mut subjects = graphs.par_iter().map(Subject::all_of).collect::<Vec<_>>().into_iter();
    let mut everyone = Vec::new();
    let mut numbers: Vec<Vec<usize>> = Vec::new();
    for group in groups {
        let mut members = Vec::new();
        let of_runs: Vec<Vec<usize>> = (subjects.by_ref().take(group.len()))
            .map(|run| enrol(&mut members, run, Kinship::Repeat))
            .collect();
        let of_members = enrol(&mut everyone, members, Kinship::Revision);
        numbers.extend(of_runs.iter().map(|run| run.iter().map(|&at| of_members[at]).collect()));
    }
    let count = everyone.len();
    drop((everyone, subjects));

    let mut runs = Vec::with_capacity(graphs.len());
    for (graph, function_of) in graphs.into_iter().zip(numbers) {
        let magnitude = graph.nodes().map(|node| node.self_cost.saturating_abs());
        let largest = magnitude.fold(0, Cost::saturating_add).max(graph.total().cost);
        graph.event().convert(largest, &event)?;
        let mut run = Run { graph, function_of, node_of: vec![None; count], event: event.clone() };
        run.index_nodes();
        runs.push(run);
    }
    Ok((runs, event, count))
}

/// Whether the same work always gives the same costs. Only calls and Valgrind's events are counted
/// one by one: the counts of perf, pprof and other samplers are estimates.
pub(crate) fn is_exact(runs: &[Run<'_>]) -> bool {
    runs.iter().all(|run| {
        let event = run.graph.event();
        let traits = run.graph.profile().header().traits;
        event.unit == Unit::Count && (event.name == CALLS || traits.exact_counts)
    })
}

/// Adds a run's functions to a roster, which keeps the latest sight of each. Gives their places.
fn enrol<'a>(roster: &mut Vec<Subject<'a>>, run: Vec<Subject<'a>>, kinship: Kinship) -> Vec<usize> {
    if roster.is_empty() {
        *roster = run;
        return (0..roster.len()).collect();
    }
    let partners = pair(roster, &run, kinship);
    let place = |(subject, partner): (Subject<'a>, Option<usize>)| match partner {
        Some(place) => {
            roster[place] = subject;
            place
        }
        None => {
            roster.push(subject);
            roster.len() - 1
        }
    };
    run.into_iter().zip(partners).map(place).collect()
}

/// The event of that name, or else the first run's default or the first that all runs have; and
/// its column in each run.
fn shared_event(profiles: &[&Profile], name: Option<&str>) -> Result<(Event, Vec<usize>), Error> {
    let first = profiles.first().ok_or(Error::NoRuns)?;
    let wanted = first.find_event(name)?;
    let columns_of = |event: usize| -> Result<Vec<usize>, Error> {
        let unlike = |other: &Profile| Error::Unlike {
            first: first.events()[event].to_string(),
            second: other.events().iter().map(Event::to_string).collect::<Vec<_>>().join(", "),
        };
        let column = |other: &&Profile| {
            first.header().counterpart(event, other.header()).ok_or_else(|| unlike(other))
        };
        profiles.iter().map(column).collect()
    };
    let mut others = (0..first.events().len()).filter(|_| name.is_none());
    let columns =
        columns_of(wanted).or_else(|error| others.find_map(|n| columns_of(n).ok()).ok_or(error))?;
    let events = profiles.iter().zip(&columns).map(|(run, &column)| &run.events()[column]);
    let event = events.fold(first.events()[columns[0]].clone(), |sum, event| sum.joined(event));
    Ok((event, columns))
}

impl<'p> Run<'p> {
    fn index_nodes(&mut self) {
        self.node_of.fill(None);
        for (node, &function) in self.function_of.iter().enumerate() {
            self.node_of[function] = Some(node as u32);
        }
    }

    /// Gives function `n` the number `new_of[n]`.
    pub(crate) fn renumber(&mut self, new_of: &[usize]) {
        self.function_of.iter_mut().for_each(|function| *function = new_of[*function]);
        self.index_nodes();
    }

    pub(crate) fn node(&self, function: usize) -> Option<usize> {
        self.node_of[function].map(|node| node as usize)
    }

    /// A cost in the shared event. [`align`] has checked that the run's costs fit.
    pub(crate) fn cost(&self, cost: Cost) -> Cost {
        self.graph.event().convert(cost, &self.event).unwrap_or(Cost::MAX)
    }

    fn figure(&self, figure: Figure) -> Figure {
        Figure { cost: self.cost(figure.cost), ..figure }
    }

    pub(crate) fn total(&self) -> Figure {
        self.figure(self.graph.total())
    }

    pub(crate) fn identity(&self, function: usize) -> Option<Identity<'p>> {
        self.node(function).map(|node| self.graph.identity(node))
    }

    pub(crate) fn label(&self, function: usize) -> Option<std::borrow::Cow<'p, str>> {
        self.node(function).map(|node| self.graph.profile().label(self.graph.node(node).function))
    }

    pub(crate) fn figures(&self, function: usize) -> Option<Figures> {
        let node = self.graph.node(self.node(function)?);
        let (self_cost, total) = (self.cost(node.self_cost), self.figure(node.total));
        Some(Figures { self_cost, total, calls: node.calls })
    }

    pub(crate) fn call_figures(&self, call: &Call) -> CallFigures {
        CallFigures { total: self.figure(call.total), calls: call.calls }
    }

    pub(crate) fn callers(&self, function: usize) -> impl Iterator<Item = usize> {
        let callers = self.node(function).into_iter().flat_map(|node| self.graph.callers(node));
        callers.map(|(caller, _)| self.function_of[caller])
    }

    pub(crate) fn callees(&self, function: usize) -> impl Iterator<Item = (usize, Cost)> {
        let callees = self.node(function).into_iter().flat_map(|node| self.graph.callees(node));
        callees.map(|(callee, call)| (self.function_of[callee], self.cost(call.total.cost)))
    }
}
