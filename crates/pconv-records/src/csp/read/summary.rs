//! The profiler's own summary: its JSON reply, or the pickle that `dump_stats` writes.

use std::collections::BTreeMap;
use std::fmt::Display;

use pconv_parse::Error;
use pconv_parse::pickle::check_pickle;
use serde::Deserialize;

use crate::csp::{GraphInfo, TypeMemory};

/// csp's `ProfilerInfo`.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Summary {
    pub(super) node_stats: BTreeMap<String, NodeStats>,
    pub(super) cycle_count: u64,
    /// The profiler divides by the number of cycles, so with none these are missing or NaN.
    pub(super) average_cycle_time: Option<f64>,
    pub(super) max_cycle_time: Option<f64>,
    pub(super) utilization: Option<f64>,
    pub(super) build_time: Option<f64>,
    pub(super) graph_info: Option<GraphInfo>,
    #[serde(skip)]
    pub(super) memory: Vec<TypeMemory>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct NodeStats {
    pub(super) executions: u64,
    pub(super) max_time: f64,
    pub(super) total_time: f64,
}

#[derive(Deserialize)]
struct Reply {
    profiling_data: Summary,
    build_time: Option<f64>,
    memory_data: Option<BTreeMap<String, (u64, u64)>>,
}

impl Summary {
    /// Reads the reply to `?format=json`, or a bare `ProfilerInfo` as JSON.
    pub(super) fn from_json(json: &[u8]) -> Result<Self, Error> {
        let refused = |error: serde_json::Error| match error.is_eof() {
            true => Error::truncated("its JSON ends early; fetch or write it again"),
            false => unreadable("JSON", &error),
        };
        // Python writes the mean of no cycles as NaN, which JSON lacks.
        let json = String::from_utf8_lossy(json).replace("\": NaN", "\": null");
        if !json.contains("\"profiling_data\"") {
            return serde_json::from_str(&json).map_err(refused).and_then(Self::checked);
        }
        let Reply { profiling_data, build_time, memory_data } =
            serde_json::from_str(&json).map_err(refused)?;
        let types = memory_data.into_iter().flatten();
        let mut memory: Vec<_> =
            types.map(|(name, (count, bytes))| TypeMemory { name, count, bytes }).collect();
        memory.sort_by_key(|of_type| std::cmp::Reverse(of_type.bytes));
        Self { build_time: profiling_data.build_time.or(build_time), memory, ..profiling_data }
            .checked()
    }

    pub(super) fn from_pickle(pickle: &[u8]) -> Result<Self, Error> {
        check_pickle(pickle)?;
        let summary = serde_pickle::from_slice(pickle, serde_pickle::DeOptions::new());
        summary.map_err(|error| unreadable("pickle", &error)).and_then(Self::checked)
    }

    fn checked(self) -> Result<Self, Error> {
        let is_time = |time: f64| time.is_finite() && time >= 0.0;
        match self
            .node_stats
            .iter()
            .find(|(_, node)| !is_time(node.total_time) || !is_time(node.max_time))
        {
            Some((name, _)) => Err(Error::new(format!(
                "the time of the node {name:?} is negative or not a number"
            ))),
            None => Ok(self),
        }
    }

    /// Whether both are snapshots of one run. Building the graph never takes exactly as long twice.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        self.build_time.is_some_and(|time| time > 0.0) && self.build_time == other.build_time
    }
}

fn unreadable(format: &str, cause: &dyn Display) -> Error {
    Error::new(format!("not the {format} of csp's profiler: {cause}"))
}
