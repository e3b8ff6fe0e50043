//! Node and cycle timings from the profiler of csp, the stream processing library.

mod read;
mod report;
mod statistics;
mod timings;

pub use read::TimingsReader;
pub(crate) use read::{sniff_cycles, sniff_nodes};
pub use report::SortKey;
pub(crate) use report::{nesting_note, sorted};
pub use statistics::Statistics;
pub use timings::{GraphInfo, Node, Timings, TypeMemory};
