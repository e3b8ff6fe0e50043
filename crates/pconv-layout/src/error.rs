//! The graphs that are refused.

/// The most nodes in a graph.
pub const MAX_NODES: usize = 20_000;

/// The most edges in a graph.
pub(crate) const MAX_EDGES: usize = 100_000;

/// The most times that edges may pass a rank on their way to another, in all.
pub(crate) const MAX_PASSAGES: usize = 1_000_000;

/// Why a graph cannot be laid out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It has too many nodes or edges.
    #[error(
        "the graph has {nodes} nodes and {edges} edges, and a picture holds at most {MAX_NODES} \
         and {MAX_EDGES}"
    )]
    TooLarge {
        /// The number of nodes.
        nodes: usize,
        /// The number of edges.
        edges: usize,
    },
    /// Its edges pass too many ranks.
    #[error(
        "the graph is too tangled to draw: its edges pass {passages} rows of nodes in all, and \
         the limit is {MAX_PASSAGES}"
    )]
    TooTangled {
        /// How many times its edges pass a rank.
        passages: usize,
    },
    /// An edge names a node that is not there.
    #[error("edge {0} ends at a node that is not in the graph")]
    UnknownNode(usize),
}
