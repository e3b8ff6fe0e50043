//! Node and cycle timings from the profiler of csp, the stream processing library.

mod read;
mod statistics;
mod summary;
mod table;

use pconv_model::{EdgesBuilder, Event, Figure, Header, Identity, Profile, Summary, Totals};

pub use read::TimingsReader;
pub use statistics::Statistics;
pub use summary::{GraphInfo, TypeMemory};

/// The name of the format in a profile's header.
pub const FORMAT: &str = "csp";

/// What the profiler measured. Whatever the inputs do not say is `None` or empty.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// The node types.
    pub nodes: Vec<Node>,
    /// The engine's cycles.
    pub cycles: Option<Statistics>,
    /// The time of each cycle, in no particular order.
    pub cycle_times: Vec<f64>,
    /// The mean share of the graph's nodes that ran in a cycle.
    pub utilization: Option<f64>,
    /// Seconds spent building the graph.
    pub build_time: Option<f64>,
    /// The graph as it was built.
    pub graph: Option<GraphInfo>,
    /// The Python types that hold the most memory, largest first.
    pub memory: Vec<TypeMemory>,
}

/// All nodes of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The type.
    pub name: String,
    /// Its executions.
    pub time: Statistics,
}

impl Node {
    /// Whether this is a dynamic graph, whose time includes that of the nodes inside it.
    pub fn contains_others(&self) -> bool {
        self.name.starts_with("dynamic<") && self.name.ends_with('>')
    }
}

impl Timings {
    /// The sum over all node types, of which csp gives percentages.
    pub fn total(&self) -> f64 {
        self.nodes.iter().fold(0.0, |sum, node| sum + node.time.total)
    }

    /// A flat profile: each node type is a function, and its executions are calls.
    pub fn to_profile(&self) -> Result<Profile, pconv_model::Error> {
        let event = Event::seconds("time");
        let mut builder = EdgesBuilder::default();
        for Node { name, time } in &self.nodes {
            let function = builder.symbols.add_identity(Identity::named(name));
            let location = builder.symbols.add_frame(Identity::named(name), None);
            let (cost, calls) = (event.cost(time.total)?, Some(time.count));
            builder.add_self(location, 0, cost)?;
            builder.add_total(function, 0, Figure::exact(cost))?;
            builder.add_summary(function, Summary { calls, primitive_calls: calls, root: true })?;
        }
        builder.finish(Header::new(FORMAT, vec![event]), Totals::Recorded, &mut Vec::new())
    }
}

/// Whether `head` opens the profiler's JSON or pickle.
pub(crate) fn is_summary(head: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    match head.trim_ascii_start().first() {
        Some(b'{') => has("\"profiling_data\"") || has("\"node_stats\""),
        Some(&read::PICKLE_START) => has("csp.profiler"),
        _ => false,
    }
}

/// Whether `line` is the header of a node CSV (`true`) or of a cycle CSV (`false`).
pub(crate) fn header_has_nodes(line: &str) -> Option<bool> {
    table::Layout::of_header(line).map(|layout| layout.name_column.is_some())
}
