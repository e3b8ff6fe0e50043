//! Unfolding: stacks estimated from a call graph. `docs/numbers.md` says how good they are.
//!
//! Each event goes through four steps:
//!
//! 1. [`graph`] takes what the input states. [`gaps`] adds the calls that the profiler missed,
//!    [`signs`] parts gains from losses, and [`pairing`] matches callers with callees.
//! 2. [`cycle`] replaces each cycle by routes through it, fitted to the stated totals.
//! 3. [`network`] joins those and the other calls into an acyclic flow that balances exactly.
//! 4. [`spread`] follows that flow from the top, and makes a stack of each path that it takes.

mod arcs;
mod carried;
mod cycle;
mod gaps;
mod graph;
mod network;
mod pairing;
mod signs;
mod spread;

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use self::graph::{Graph, Numbering};
use self::network::Network;
use crate::{
    Body, Cost, Edges, Error, FunctionId, Header, Identity, Profile, StacksBuilder, SymbolTable,
    UNTRACED,
};

/// Calls are paired with their callers' if they cost at least the profile total divided by this.
const SMALLEST_PAIRED: Cost = 8192;

impl Profile {
    /// The profile as stacks: itself if it has them, the stacks that it carries, or else paths
    /// estimated from its calls.
    ///
    /// Each function keeps its id and its self cost, and the profile keeps its total. With no
    /// cycles, totals stay as they are too. Estimates leave out lines and direct recursion.
    pub fn unfolded(&self) -> Result<Cow<'_, Self>, Error> {
        let Body::Edges(edges) = &self.body else { return Ok(Cow::Borrowed(self)) };
        let stacks = match self.carried_stacks()? {
            Some(stacks) => stacks,
            None => self.estimated(edges, 0..self.events().len(), self.header.default_event)?,
        };
        Ok(Cow::Owned(stacks))
    }

    /// Like [`unfolded`](Self::unfolded), without estimating other events. Also gives the index of
    /// the event in the result.
    pub fn unfolded_event(&self, event: usize) -> Result<(Cow<'_, Self>, usize), Error> {
        match &self.body {
            Body::Edges(edges) if self.carried.is_none() => {
                Ok((Cow::Owned(self.estimated(edges, event..event + 1, 0)?), 0))
            }
            _ => Ok((self.unfolded()?, event)),
        }
    }

    fn estimated(
        &self,
        edges: &Edges,
        events: Range<usize>,
        default_event: usize,
    ) -> Result<Self, Error> {
        let numbering = Numbering::new(self, edges);
        // The stacks use each function's index as its location, which these frames make true.
        let frames = || {
            let mut table = SymbolTable::with_capacity(self.symbols.function_count());
            for id in self.symbols.function_ids() {
                table.add_frame(self.symbols.identity(id), None);
            }
            if events.clone().any(|event| edges.untraced(event) > 0) {
                table.add_frame(Identity::named(UNTRACED), None);
            }
            table
        };
        let estimate = |event| self.estimate_event(edges, event, &numbering, event - events.start);
        let (table, trees) = rayon::join(frames, || {
            events.clone().into_par_iter().map(estimate).collect::<Result<Vec<_>, _>>()
        });
        let mut trees = trees?.into_iter();
        let mut builder = trees.next().unwrap_or_default();
        trees.try_for_each(|tree| builder.join_tree(&tree))?;
        builder.symbols = table;
        let events = self.header.events[events].to_vec();
        builder.finish(Header {
            events,
            default_event,
            estimated_paths: true,
            ..self.header.clone()
        })
    }

    /// The stacks of one event, with their costs in `column` and no symbols.
    fn estimate_event(
        &self,
        edges: &Edges,
        event: usize,
        numbering: &Numbering,
        column: usize,
    ) -> Result<StacksBuilder, Error> {
        let mut graph = Graph::new(self, edges, event, numbering);
        if edges.untraced(event) > 0 {
            let is_untraced =
                |&id: &FunctionId| self.symbols.identity(id) == Identity::named(UNTRACED);
            let known = self.symbols.function_ids().find(is_untraced);
            let function = known.unwrap_or(FunctionId::from_index(self.symbols.function_count()));
            graph.add_untraced(function, edges.untraced(event))?;
        }
        let mut builder = StacksBuilder::default();
        for (sign, mut graph) in signs::split(graph) {
            let total: Cost = graph.vertices.iter().map(|vertex| vertex.own).sum();
            if total == 0 {
                continue;
            }
            graph.pair_calls((total / SMALLEST_PAIRED).max(1));
            for (stack, amount) in spread::stacks(&graph, &Network::new(&graph), &mut builder)? {
                builder.add(stack, column, sign * amount)?;
            }
        }
        Ok(builder)
    }
}
