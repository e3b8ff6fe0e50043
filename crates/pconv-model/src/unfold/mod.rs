//! Unfolding: stacks estimated from a call graph. `docs/numbers.md` describes the method.
//!
//! Each event goes through four steps:
//!
//! 1. [`graph`] takes what the input states. [`gaps`] adds the calls that the profiler missed,
//!    [`signs`] parts gains from losses, and [`pairing`] matches callers with callees.
//! 2. [`cycle`] replaces each cycle by routes through it, fitted to the stated totals.
//! 3. [`network`] joins those and the other calls into an acyclic flow that balances exactly.
//! 4. [`spread`] follows that flow from the top, and makes a stack of each path that it takes.

mod cycle;
mod gaps;
mod graph;
mod network;
mod pairing;
mod signs;
mod spread;

use std::borrow::Cow;
use std::ops::Range;

use self::graph::{Graph, Numbering};
use self::network::Network;
use crate::{Body, Edges, Error, FunctionId, Header, Identity, Profile, StacksBuilder};

/// The callee that gets the time which the profiler left in no function's self cost.
pub const UNTRACED: &str = "(untraced)";

/// The most stacks that one event may unfold into.
pub(crate) const MAX_ESTIMATED_STACKS: usize = 4_000_000;

/// Calls are paired with their callers' if they cost at least the profile total divided by this.
const SMALLEST_PAIRED: i64 = 8192;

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
        let builder = self.estimate_stacks(edges, events.clone())?;
        let events = self.header.events[events].to_vec();
        let header = Header { events, default_event, estimated_paths: true, ..self.header.clone() };
        builder.finish(header).map(Cow::Owned)
    }

    fn estimate_stacks(&self, edges: &Edges, events: Range<usize>) -> Result<StacksBuilder, Error> {
        let mut builder = StacksBuilder::default();
        builder.symbols = crate::SymbolTable::with_capacity(self.symbols.function_count());
        for id in self.symbols.function_ids() {
            builder.symbols.add_frame(self.symbols.identity(id), None);
        }
        let numbering = Numbering::new(self, edges);
        for (column, event) in events.enumerate() {
            let mut graph = Graph::new(self, edges, event, &numbering);
            if edges.untraced(event) > 0 {
                let frame = builder.symbols.add_frame(Identity::named(UNTRACED), None);
                graph.add_untraced(FunctionId::from_index(frame.index()), edges.untraced(event))?;
            }
            for (sign, mut graph) in signs::split(graph) {
                let total: i64 = graph.vertices.iter().map(|vertex| vertex.own).sum();
                if total == 0 {
                    continue;
                }
                graph.pair_calls((total / SMALLEST_PAIRED).max(1));
                for (stack, amount) in spread::stacks(&graph, &Network::new(&graph), &mut builder)?
                {
                    builder.add(stack, column, sign * amount)?;
                }
            }
        }
        Ok(builder)
    }
}
