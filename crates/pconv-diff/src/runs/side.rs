//! The repeated runs of one version.

use std::sync::OnceLock;

use foldhash::HashMap;
use pconv_model::{Cost, Event, Merger, Profile, SymbolTable};

use super::events::unlike;
use super::history::History;
use super::roster::Numbered;
use super::series::Series;
use crate::matching::Kinship;
use crate::snapshot::Snapshot;
use crate::{Error, Figures};

/// The figures of each function and call in each run, and the sum of the runs for their stacks.
#[derive(Default)]
pub(crate) struct Side {
    pub(crate) series: Series,
    /// By number, whether the function is entered from outside in some run.
    pub(crate) is_root: Vec<bool>,
    /// A single run's are only packed if they are asked for.
    calls: OnceLock<Calls>,
    adder: Adder,
    /// `None` if there is one run, which is its own sum.
    sum: Option<(Profile, usize, Vec<u32>)>,
    /// The event that is compared, once all runs are in.
    event: Option<Event>,
}

/// By the numbers of caller and callee. A call has no self cost.
type Calls = HashMap<(u32, u32), History>;

/// The runs of a side added up.
#[derive(Clone, Copy)]
pub(crate) struct Sum<'a> {
    pub(crate) profile: &'a Profile,
    /// The index of the compared event in it.
    pub(crate) column: usize,
    /// By function of the profile, its number in the side's roster.
    pub(crate) numbers: &'a [u32],
}

/// Adds up runs, and notes the number of each function under every name that it had.
#[derive(Default)]
struct Adder {
    calls: Calls,
    merger: Merger,
    identities: SymbolTable,
    /// By function of `identities`.
    numbers: Vec<u32>,
}

impl Side {
    pub(super) fn add(&mut self, run: Snapshot, kinship: Kinship) -> Result<(), Error> {
        let index = self.series.len();
        if index > 0 {
            // Repeats are added up, so they must be recorded in exactly the same way.
            let before = &self.series.roster.latest().run;
            let ours = before.profile.header();
            if ours.counterpart(before.column, run.profile.header()) != Some(run.column) {
                return Err(unlike(ours, before.column, run.profile.header()));
            }
        }
        if let Some(before) = self.series.add(run, kinship) {
            add_calls(&mut self.adder.calls, index - 1, &before);
            self.adder.add(before.run.profile, &before.numbers)?;
        }

        let Numbered { run, numbers } = self.series.roster.latest();
        self.is_root.resize(self.series.roster.len(), false);
        for (node, &number) in run.nodes.iter().zip(numbers) {
            self.is_root[number as usize] |= node.root;
        }
        Ok(())
    }

    /// Completes the sum after the last run. From now on, costs are given in `event`.
    pub(super) fn finish(&mut self, event: &Event) -> Result<(), Error> {
        self.series.convert_to(event)?;
        self.event = Some(event.clone());
        match self.series.len() {
            0 => return Err(Error::NoRuns),
            1 => return Ok(()),
            _ => {}
        }
        let Numbered { run, numbers } = self.series.roster.latest();
        let mut adder = std::mem::take(&mut self.adder);
        add_calls(&mut adder.calls, self.series.len() - 1, self.series.roster.latest());
        adder.add(run.profile.clone(), numbers)?;
        self.calls = adder.calls.into();
        // What the sum loses, such as events that only some runs have, is not compared.
        let sum = adder.merger.finish(&mut Vec::new())?.ok_or(Error::NoRuns)?;
        let header = run.profile.header();
        let column = header.counterpart(run.column, sum.header());
        let column = column.ok_or_else(|| unlike(header, run.column, sum.header()))?;
        let mut numbers = Vec::with_capacity(sum.symbols().function_count());
        for function in sum.symbols().function_ids() {
            let seen = adder.identities.add_identity(sum.symbols().identity(function));
            numbers.push(adder.numbers[seen.index()]);
        }
        self.sum = Some((sum, column, numbers));
        Ok(())
    }

    pub(crate) fn sum(&self) -> Sum<'_> {
        match &self.sum {
            Some((profile, column, numbers)) => Sum { profile, column: *column, numbers },
            None => {
                let Numbered { run, numbers } = self.series.roster.latest();
                Sum { profile: &run.profile, column: run.column, numbers }
            }
        }
    }

    /// A cost of the sum as a cost of the mean run, in the event that is compared.
    pub(crate) fn mean(&self, cost: Cost) -> f64 {
        let sum = self.sum();
        let own = &sum.profile.events()[sum.column];
        let cost = own.convert(cost, self.event.as_ref().unwrap_or(own)).unwrap_or(Cost::MAX);
        cost as f64 / self.series.len() as f64
    }

    fn histories(&self) -> &Calls {
        self.calls.get_or_init(|| {
            let mut calls = Calls::default();
            add_calls(&mut calls, 0, self.series.roster.latest());
            calls
        })
    }

    /// The numbers of the caller and callee of every call, in no order.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (u32, u32)> {
        self.histories().keys().copied()
    }

    /// The runs that make a call, each with its figures.
    pub(crate) fn call_sightings(
        &self,
        ends: (u32, u32),
    ) -> impl Iterator<Item = (usize, Figures)> {
        self.histories().get(&ends).into_iter().flat_map(|history| self.series.read(history))
    }
}

/// Adds the calls of the run with this index.
fn add_calls(calls: &mut Calls, index: usize, Numbered { run, numbers }: &Numbered) {
    calls.reserve(run.calls.len().saturating_sub(calls.len()));
    for &(caller, callee, call) in &run.calls {
        let ends = (numbers[caller as usize], numbers[callee as usize]);
        let figures =
            Figures { self_cost: 0, is_self_exact: true, total: call.total, calls: call.calls };
        calls.entry(ends).or_default().push(index, figures);
    }
}

impl Adder {
    fn add(&mut self, profile: Profile, numbers: &[u32]) -> Result<(), Error> {
        for (function, &number) in profile.symbols().function_ids().zip(numbers) {
            let seen = self.identities.add_identity(profile.symbols().identity(function));
            if seen.index() == self.numbers.len() {
                self.numbers.push(number);
            }
        }
        Ok(self.merger.add(profile)?)
    }
}
