//! What the profiler measured.

use std::collections::BTreeMap;

use pconv_model::{EdgesBuilder, Event, Figure, Header, Identity, Profile, Summary, Totals};
use serde::{Deserialize, Serialize};

use super::Statistics;

/// The name of the format in a profile's header.
const FORMAT: &str = "csp";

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

/// The shape of the graph as it was built.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct GraphInfo {
    /// Nodes, adapters included.
    pub node_count: u64,
    /// Time-series inputs.
    pub edge_count: u64,
    /// How many nodes there are of each type.
    pub nodetype_counts: BTreeMap<String, u64>,
    /// The types along the longest path, source first.
    pub longest_path: Vec<String>,
}

/// The Python objects of one type in a memory snapshot.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TypeMemory {
    /// The type as Python prints it.
    #[serde(rename = "type")]
    pub name: String,
    /// How many objects there are.
    pub count: u64,
    /// Their size.
    pub bytes: u64,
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
            let cost = event.cost(time.total)?;
            let calls = Some(time.count);
            builder.add_self(location, 0, cost)?;
            builder.add_total(function, 0, Figure::exact(cost))?;
            builder.add_summary(function, Summary { calls, primitive_calls: calls, root: true })?;
        }
        builder.finish(Header::new(FORMAT, vec![event]), Totals::Recorded, &mut Vec::new())
    }
}
