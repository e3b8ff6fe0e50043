//! The figures of the reports, as plain data.
//!
//! Fields have the names and meanings of the fields in the command's JSON, except that `self` is
//! `self_cost`. Costs are in the [unit](crate::Profile::unit) of the profile.

use serde::Deserialize;

/// What identifies a function.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Name {
    /// The bare name.
    pub name: String,
    /// The source file.
    pub file: Option<String>,
    /// The line of definition.
    pub line: Option<u32>,
    /// The executable or library.
    pub object: Option<String>,
}

/// What a function, package or line cost.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Costs {
    /// The cost in it alone.
    #[serde(rename = "self")]
    pub self_cost: f64,
    /// The cost in it and in what it calls.
    pub total: f64,
    /// Whether the input determines these costs. If not, they are estimates.
    pub exact: bool,
    /// The number of calls, if the profiler counts them.
    pub calls: Option<u64>,
}

/// The figures of a [`Summary`](crate::Summary).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct SummaryFigures {
    /// The cost of the whole profile.
    pub total: f64,
    /// The idle time that was set aside.
    pub idle: f64,
    /// What the recording cannot show.
    pub health: Vec<Remark>,
    /// The slowest modules, where importing is a large part of the cost.
    pub imports: Vec<Import>,
    /// The slowest tests and fixtures, where a test runner ran.
    pub tests: Vec<Test>,
    /// Every package.
    pub packages: Vec<Package>,
    /// The program's own functions, the most charged first.
    pub own: Vec<OwnFunction>,
    /// The costliest way down through the calls, outermost first.
    pub hot_path: Vec<Step>,
    /// The functions with the most self cost.
    pub hottest: Vec<HotFunction>,
}

/// Something that a recording cannot show.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Remark {
    /// Its kind, such as `cut_stacks`.
    pub kind: String,
    /// The part of the cost that it concerns, up to 1.
    pub share: f64,
    /// One sentence, which ends with how to record properly.
    pub message: String,
}

/// An imported module in a summary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Import {
    /// Its name.
    pub module: String,
    /// Its cost, with that of the modules that it was the first to import.
    pub total: f64,
}

/// A test or fixture in a summary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Test {
    /// Its name.
    pub name: String,
    /// Its source file.
    pub file: Option<String>,
    /// `test` or `fixture`.
    pub kind: String,
    /// The cost of all its runs.
    pub total: f64,
}

/// A package in a summary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Package {
    /// Its name, such as `django`.
    pub name: String,
    /// `own`, `library` or `runtime`.
    pub origin: String,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs,
}

/// One of the program's own functions in a summary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct OwnFunction {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its self cost, plus the library code that it calls.
    pub charged: f64,
    /// The cost in it and in what it calls.
    pub total: f64,
    /// Whether the input determines these costs. If not, they are estimates.
    pub exact: bool,
    /// The number of calls, if the profiler counts them.
    pub calls: Option<u64>,
    /// Its hottest line, if the profile tells which that is.
    pub hot_line: Option<HotLine>,
}

/// The line of a function that is charged with the most cost.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct HotLine {
    /// Its file, which differs from the function's where code was inlined.
    pub file: Option<String>,
    /// Its number.
    pub line: u32,
    /// Its self cost, plus the library code that it calls if its function is own.
    pub charged: f64,
    /// Whether the input determines that. If not, it is an estimate.
    pub exact: bool,
}

/// A frame of the hot path.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its total on this path, or its stated total if about all of that is on the path.
    pub total: f64,
    /// Whether the input determines these costs. If not, they are estimates.
    pub exact: bool,
    /// Whether frames are left out before it.
    pub skips_frames: bool,
    /// Where it calls the next frame, if the profile has that line.
    pub call_site: Option<CallSite>,
}

/// The line of a call.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct CallSite {
    /// Its file, which differs from the function's where code was inlined.
    pub file: Option<String>,
    /// Its number.
    pub line: u32,
}

/// One of the hottest functions in a summary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct HotFunction {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// The cost in it alone.
    #[serde(rename = "self")]
    pub self_cost: f64,
    /// The number of calls, if the profiler counts them.
    pub calls: Option<u64>,
    /// The caller that the summary names for it.
    pub caller: Option<Name>,
}

/// The figures of a [`Tree`](crate::Tree).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TreeFigures {
    /// The cost of the whole profile, as the report counts it.
    pub total: f64,
    /// Its nodes, parents first.
    pub nodes: Vec<TreeNode>,
}

/// A function at one place in a tree.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// The index of its parent.
    pub parent: Option<usize>,
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs,
}

/// The figures of a [`Top`](crate::Top).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TopFigures {
    /// The cost of the whole profile, as the report counts it.
    pub total: f64,
    /// The functions, in the order of the table.
    pub functions: Vec<TopFunction>,
}

/// A row of the table of functions.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TopFunction {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs,
    /// The functions that call it.
    pub callers: Vec<Neighbour>,
    /// The functions that it calls.
    pub callees: Vec<Neighbour>,
}

/// A caller or callee, with the figures of the calls between the two.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// The cost while such a call is on the stack.
    pub total: f64,
    /// Whether the input determines these costs. If not, they are estimates.
    pub exact: bool,
    /// The number of calls, if the profiler counts them.
    pub calls: Option<u64>,
}

/// The figures of an [`Annotation`](crate::Annotation).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct AnnotationFigures {
    /// The cost of the whole profile, as the report counts it.
    pub total: f64,
    /// The functions that have costs by line.
    pub functions: Vec<AnnotatedFunction>,
}

/// A function with its costs by line.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct AnnotatedFunction {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs,
    /// For an own function, its self cost plus the library code that it calls.
    pub charged: Option<f64>,
    /// Its hottest line, if the profile tells which that is.
    pub hot_line: Option<HotLine>,
    /// Its lines that have a cost.
    pub lines: Vec<SourceLine>,
}

/// A line of an annotated function.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// Its file, which differs from the function's where code was inlined.
    pub file: Option<String>,
    /// Its number. `None` holds the cost that the profiler put on no line.
    pub line: Option<u32>,
    /// The cost in it alone.
    #[serde(rename = "self")]
    pub self_cost: f64,
    /// The cost in it and in what it calls, unless the profiler gives calls no line, as V8 does.
    pub total: Option<f64>,
    /// Whether the input determines these costs. If not, they are estimates.
    pub exact: bool,
    /// The number of calls that it made, if the profiler counts them.
    pub calls: Option<u64>,
    /// Its text, if the file was found.
    pub source: Option<String>,
}

/// The figures of a [`Trend`](crate::Trend).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TrendFigures {
    /// The runs, oldest first.
    pub runs: Vec<Run>,
    /// The lasting changes, largest first.
    pub steps: Vec<TrendStep>,
    /// The functions that are followed.
    pub functions: Vec<Track>,
}

/// A lasting change in a trend.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct TrendStep {
    /// The index of the first run after it.
    pub run: usize,
    /// How much the total changed.
    pub change: f64,
    /// What is behind it, largest first.
    pub causes: Vec<StepCause>,
}

/// A cause of a step.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct StepCause {
    /// The own function that pays.
    #[serde(flatten)]
    pub function: Name,
    /// How much of the step it explains.
    pub change: f64,
    /// The function whose behaviour changed.
    pub source: Name,
}

/// A run in a trend.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The name of its file.
    pub name: String,
    /// Its whole cost.
    pub total: f64,
}

/// A function through the runs of a trend.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Track {
    /// The function.
    #[serde(flatten)]
    pub function: Name,
    /// Its costs in each run that has it.
    pub runs: Vec<Option<Costs>>,
}

/// The figures of a [`BudgetCheck`](crate::BudgetCheck).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct BudgetFigures {
    /// Whether no ceiling was exceeded.
    pub passed: bool,
    /// One for each ceiling.
    pub checks: Vec<Ceiling>,
}

/// How a profile fared against one ceiling.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Ceiling {
    /// The budget's pattern, or `None` for a ceiling on the whole profile.
    #[serde(rename = "match")]
    pub pattern: Option<String>,
    /// The function that was measured.
    pub function: Option<String>,
    /// `self`, `total` or `calls`.
    pub measure: String,
    /// What was measured.
    pub actual: f64,
    /// Whether the input determines that. If not, it is an estimate.
    pub exact: bool,
    /// The ceiling.
    pub limit: f64,
    /// Whether it was kept.
    pub passed: bool,
}
