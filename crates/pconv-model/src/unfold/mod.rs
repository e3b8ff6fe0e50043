//! Unfolding: stacks estimated from a call graph. `docs/flame-graphs.md` describes the method.
//!
//! Each event goes through four steps:
//!
//! 1. [`graph`] takes its figures. [`gaps`] adds the calls that the profiler missed, and [`signs`]
//!    parts gains from losses.
//! 2. [`routes`] replaces each cycle by paths through it, fitted to the recorded totals.
//! 3. [`network`] joins those and the other calls into an acyclic flow that balances exactly.
//! 4. [`spread`] follows that flow from the top, and makes a stack of each path that it takes.

mod gaps;
mod graph;
mod network;
mod routes;
mod signs;
mod spread;
mod walks;

use std::borrow::Cow;
use std::ops::Range;

use self::graph::Graph;
use self::network::Network;
use crate::{Body, CallGraph, Error, Header, Identity, Profile, StacksBuilder};

/// The callee that gets the time which the profiler left in no function's self cost.
pub const UNTRACED: &str = "(untraced)";

impl Profile {
    /// The profile as stacks: itself if it has them, else with paths estimated from its edges.
    ///
    /// Each function keeps its id and its self cost, and the profile keeps its total. With no
    /// cycles, totals stay as they are too. Executing lines and direct recursion are left out.
    pub fn unfolded(&self) -> Result<Cow<'_, Self>, Error> {
        self.unfold(0..self.events().len(), self.header.default_event)
    }

    /// Like [`unfolded`](Self::unfolded), without the work on other events. Also gives the index of
    /// the event in the result.
    pub fn unfolded_event(&self, event: usize) -> Result<(Cow<'_, Self>, usize), Error> {
        let unfolded = self.unfold(event..event + 1, 0)?;
        let index = if matches!(unfolded, Cow::Borrowed(_)) { event } else { 0 };
        Ok((unfolded, index))
    }

    fn unfold(&self, events: Range<usize>, default_event: usize) -> Result<Cow<'_, Self>, Error> {
        let Body::Edges(edges) = &self.body else { return Ok(Cow::Borrowed(self)) };
        let mut builder = StacksBuilder::default();
        let identities = self.symbols.function_ids().map(|id| self.symbols.identity(id));
        let frames: Vec<_> = identities.map(|it| builder.symbols.add_frame(it, None)).collect();

        for (column, event) in events.clone().enumerate() {
            let mut graph = Graph::new(&CallGraph::new(self, event), edges, &frames);
            if edges.untraced(event) > 0 {
                let frame = builder.symbols.add_frame(Identity::named(UNTRACED), None);
                graph.add_untraced(frame, edges.untraced(event))?;
            }
            for (sign, graph) in signs::split(graph) {
                for (stack, amount) in spread::stacks(&Network::new(&graph), &mut builder) {
                    builder.add(stack, column, sign * amount)?;
                }
            }
        }
        let events = self.header.events[events].to_vec();
        let header = Header { events, default_event, estimated_paths: true, ..self.header.clone() };
        builder.finish(header).map(Cow::Owned)
    }
}
