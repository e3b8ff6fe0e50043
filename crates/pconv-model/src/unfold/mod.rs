//! Unfolding: a call graph as stacks. They are those that it carries, or else the estimate that
//! `pconv-estimate` makes from what [`graph`] gives it.

mod carried;
mod graph;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use self::graph::Numbering;
use crate::{
    Body, Edges, Error, Header, Identity, Location, LocationId, Profile, StackId, StacksBuilder,
    SymbolTable, Symbols, UNTRACED,
};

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
        let estimate = |event| self.estimate_event(edges, event, &numbering, event - events.start);
        // One event stays off the thread pool, so that `Figures` can hold a lock meanwhile.
        let trees: Result<Vec<_>, _> = if events.len() == 1 {
            events.clone().map(estimate).collect()
        } else {
            events.clone().into_par_iter().map(estimate).collect()
        };
        let mut trees = trees?.into_iter();
        let mut builder = trees.next().unwrap_or_default();
        trees.try_for_each(|tree| builder.join_tree(&tree))?;
        let symbols = self.whole_functions(events.clone().any(|event| edges.untraced(event) > 0));
        let events = self.header.events[events].to_vec();
        let header = Header { events, default_event, estimated_paths: true, ..self.header.clone() };
        builder.finish_with(symbols, header)
    }

    /// The profile's functions, each with one location that has the function's index.
    fn whole_functions(&self, with_untraced: bool) -> Arc<Symbols> {
        let symbols = &self.symbols;
        if with_untraced {
            let mut table = SymbolTable::with_capacity(symbols.function_count());
            for id in symbols.function_ids() {
                table.add_frame(symbols.identity(id), None);
            }
            table.add_frame(Identity::named(UNTRACED), None);
            return Arc::new(table.into_symbols());
        }
        let locations: Vec<Location> = symbols.function_ids().map(Location::within).collect();
        if locations == symbols.locations {
            return Arc::clone(symbols);
        }
        Arc::new(symbols.with_locations(locations))
    }

    /// The stacks of one event, with their costs in `column` and no symbols.
    fn estimate_event(
        &self,
        edges: &Edges,
        event: usize,
        numbering: &Numbering,
        column: usize,
    ) -> Result<StacksBuilder, Error> {
        let stated = graph::stated(self, edges, event, numbering)?;
        let stacks = pconv_estimate::unfold(stated).map_err(|_| Error::TooManyPaths)?;
        let mut builder = StacksBuilder::with_capacity(stacks.len());
        let mut ids: Vec<StackId> = Vec::with_capacity(stacks.len());
        for stack in stacks {
            let parent = stack.parent.map(|parent| ids[parent as usize]);
            let id = builder.child(parent, LocationId::from_index(stack.function as usize));
            builder.add(id, column, stack.self_cost)?;
            ids.push(id);
        }
        Ok(builder)
    }
}
