//! A function as matching sees it.

use std::borrow::Cow;

use pconv_model::{Cost, Identity};

use crate::snapshot::{Behaviour, Remembered, Snapshot};

/// How two runs are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kinship {
    /// Runs of what is probably the same code: a function in another place is another function.
    Repeat,
    /// Runs of two versions, between which anything may have moved.
    Revision,
}

/// A function of one run, which may be the same as one of another.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    source: Source<'a>,
    pub(crate) identity: Identity<'a>,
    /// The name without what differs between runs.
    pub(crate) name: &'a str,
    /// The line of definition, which some formats put in the name.
    pub(crate) line: Option<u32>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Run(&'a Snapshot, usize),
    Memory(&'a Remembered),
}

impl<'a> Candidate<'a> {
    pub(crate) fn in_run(run: &'a Snapshot, node: usize) -> Self {
        Self {
            source: Source::Run(run, node),
            identity: run.identity(node),
            name: run.stable_name(node),
            line: run.stable_line(node),
        }
    }

    pub(crate) fn remembered(function: &'a Remembered) -> Self {
        Self {
            source: Source::Memory(function),
            identity: function.identity(),
            name: &function.stable_name,
            line: function.stable_line,
        }
    }

    /// Its short name in pictures.
    pub(crate) fn label(&self) -> Cow<'a, str> {
        match self.source {
            Source::Run(run, node) => run.label(node),
            Source::Memory(function) => Cow::Borrowed(&function.label),
        }
    }

    /// The `N` of a name that ends in ` #N`.
    pub(super) fn number(&self) -> Option<u32> {
        self.identity.name.rsplit_once(" #")?.1.parse().ok()
    }

    /// Its total and self cost.
    pub(super) fn costs(&self) -> (Cost, Cost) {
        match self.source {
            Source::Run(run, node) => run.costs(node),
            Source::Memory(function) => function.costs,
        }
    }

    pub(super) fn behaviour(&self) -> Behaviour<'a> {
        match self.source {
            Source::Run(run, node) => run.behaviour(node),
            Source::Memory(function) => function.behaviour.clone(),
        }
    }
}

impl Behaviour<'_> {
    /// The fraction of their neighbours that two functions share.
    pub(super) fn shared_neighbours(&self, other: &Self) -> f64 {
        let (ours, theirs) = (&self.neighbours, &other.neighbours);
        let (few, many) = if ours.len() < theirs.len() { (ours, theirs) } else { (theirs, ours) };
        let shared = few.iter().filter(|name| many.binary_search(name).is_ok()).count();
        if many.is_empty() { 1.0 } else { shared as f64 / (few.len() + many.len() - shared) as f64 }
    }

    /// From 0 to 10: up to three points for like calls, four for cost and three for neighbours.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let ratio = |a: f64, b: f64| if a == b { 1.0 } else { a.min(b) / a.max(b) };
        let calls = match self.calls.zip(other.calls) {
            Some((ours, theirs)) if ours != theirs => 2.0 * ratio(ours as f64, theirs as f64),
            Some(_) => 3.0,
            None => 1.5,
        };
        let cost: f64 = self.costs.iter().zip(other.costs).map(|(&a, b)| ratio(a, b)).sum();
        calls + 2.0 * cost + 3.0 * self.shared_neighbours(other)
    }
}
