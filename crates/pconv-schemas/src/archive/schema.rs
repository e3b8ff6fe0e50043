//! The fields of a file. `docs/json.md` explains them.

use std::borrow::Cow;

use pconv_model::Cost;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::evidence::{StoredEvidence, is_default};

/// The schema that is written, and the newest that is read.
pub(crate) const SCHEMA: u64 = 1;

fn yes() -> bool {
    true
}

/// What precedes the lists.
#[derive(Serialize)]
pub(crate) struct Heading<'a> {
    pub(crate) schema: u64,
    pub(crate) format: &'a str,
    pub(crate) event: EventView,
    pub(crate) total: Number,
    pub(crate) exact: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) keeps_packages: bool,
}

#[derive(Deserialize)]
pub(crate) struct Document<'a> {
    pub(crate) format: Option<String>,
    pub(crate) event: EventView,
    pub(crate) total: Number,
    #[serde(default = "yes")]
    pub(crate) exact: bool,
    /// Whether the functions' packages are read back, since their names and paths may not show them.
    #[serde(default)]
    pub(crate) keeps_packages: bool,
    #[serde(borrow)]
    pub(crate) functions: Vec<FunctionView<'a>>,
    pub(crate) calls: Vec<CallView>,
    pub(crate) profile: Option<Whole<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EventView {
    pub(crate) name: String,
    pub(crate) unit: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FunctionView<'a> {
    pub(crate) id: u64,
    #[serde(borrow)]
    pub(crate) name: Cow<'a, str>,
    pub(crate) file: Option<Cow<'a, str>>,
    pub(crate) line: Option<u32>,
    pub(crate) object: Option<Cow<'a, str>>,
    /// These two are used only with [`Document::keeps_packages`].
    #[serde(borrow)]
    pub(crate) package: Option<Text<'a>>,
    #[serde(borrow)]
    pub(crate) origin: Option<Text<'a>>,
    #[serde(rename = "self")]
    pub(crate) own: Number,
    pub(crate) total: Number,
    #[serde(default = "yes")]
    pub(crate) exact: bool,
    #[serde(default = "yes", skip_serializing_if = "bool::clone")]
    pub(crate) self_exact: bool,
    pub(crate) calls: Option<u64>,
    pub(crate) primitive_calls: Option<u64>,
}

/// A string that is borrowed from the file even inside an `Option`, where serde would copy a `Cow`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

#[derive(Serialize, Deserialize)]
pub(crate) struct CallView {
    pub(crate) caller: u64,
    pub(crate) callee: u64,
    pub(crate) calls: Option<u64>,
    pub(crate) total: Number,
    #[serde(default = "yes")]
    pub(crate) exact: bool,
}

/// By event, then by row: whole numbers of 10^-decimals units.
pub(crate) type Costs<'a> = Vec<Cow<'a, [Cost]>>;

/// A column that is left out where every row is `null`.
pub(crate) type Sparse<T> = Vec<Option<T>>;

/// A cell of such a column. The outer `None` says that the column is too short.
pub(crate) fn cell<T: Copy>(column: &Sparse<T>, row: usize) -> Option<Option<T>> {
    if column.is_empty() { Some(None) } else { column.get(row).copied() }
}

fn is_all_null<T>(column: &Sparse<T>) -> bool {
    column.iter().all(Option::is_none)
}

/// All of a profile but the names of its functions, as tables of columns.
#[derive(Serialize, Deserialize)]
pub(crate) struct Whole<'a> {
    pub(crate) command: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) evidence: StoredEvidence,
    pub(crate) events: Vec<StoredEvent>,
    /// The event that the lists of functions and calls show.
    pub(crate) default_event: usize,
    pub(crate) strings: Vec<Cow<'a, str>>,
    pub(crate) locations: Locations,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stacks: Option<StoredStacks<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) edges: Option<StoredEdges<'a>>,
    /// They add up to the costs of `stacks`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) samples: Option<StoredSamples<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredEvent {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) unit: String,
    pub(crate) decimals: u8,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) estimated_totals: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) base: Option<Cost>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Locations {
    pub(crate) function: Vec<u64>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) line: Sparse<u32>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) file: Sparse<usize>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) context: Sparse<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredStacks<'a> {
    pub(crate) estimated: bool,
    pub(crate) parent: Vec<Option<usize>>,
    pub(crate) location: Vec<usize>,
    pub(crate) costs: Costs<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) calls: Option<Cow<'a, [u64]>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredEdges<'a> {
    pub(crate) nested: bool,
    pub(crate) untraced: Vec<Cost>,
    /// By location.
    #[serde(rename = "self")]
    pub(crate) own: Costs<'a>,
    pub(crate) functions: StoredFunctions<'a>,
    pub(crate) sites: StoredSites<'a>,
    /// The true stacks, where the input holds them too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stacks: Option<StoredStacks<'a>>,
}

/// Rows are in the order of [`Document::functions`].
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFunctions<'a> {
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) calls: Sparse<u64>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) primitive_calls: Sparse<u64>,
    pub(crate) totals: Costs<'a>,
    /// The rows whose self cost is an estimate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) self_estimates: Vec<usize>,
    /// By event, the rows whose total is an estimate.
    pub(crate) estimates: Vec<Vec<usize>>,
    /// The rows that are roots.
    pub(crate) roots: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSites<'a> {
    pub(crate) from: Vec<usize>,
    pub(crate) callee: Vec<u64>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) context: Sparse<usize>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) calls: Sparse<u64>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) primitive_calls: Sparse<u64>,
    pub(crate) costs: Costs<'a>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) callee_self: Costs<'a>,
    /// The rows whose costs are estimates.
    pub(crate) estimates: Vec<usize>,
}

/// A table with a row for each sample. Samples that have no time, and are otherwise alike, share one.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSamples<'a> {
    /// Times are nanoseconds since the first sample.
    pub(crate) length: Option<i64>,
    pub(crate) threads: Vec<StoredThread>,
    pub(crate) label_sets: Vec<Vec<StoredLabel>>,
    /// Rows with no time are single samples, in their order.
    #[serde(default)]
    pub(crate) in_order: bool,
    pub(crate) stack: Vec<usize>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) time: Sparse<i64>,
    /// Only a span has one.
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) duration: Sparse<i64>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) thread: Sparse<usize>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) labels: Sparse<usize>,
    #[serde(default, skip_serializing_if = "is_all_null")]
    pub(crate) calls: Sparse<u64>,
    pub(crate) costs: Costs<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredThread {
    pub(crate) name: Option<String>,
    pub(crate) id: Option<String>,
    pub(crate) process: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) process_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) frames: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLabel {
    pub(crate) key: String,
    pub(crate) value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unit: Option<String>,
}
