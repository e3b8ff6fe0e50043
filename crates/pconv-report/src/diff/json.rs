//! A comparison as JSON.

use pconv_diff::{Basis, Cause, Comparison, Doubt, Finding, Sides, Verdict, Watched};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use crate::json::{EventName, Name, SCHEMA, Side};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    schema: u32,
    event: EventName<'a>,
    runs: Pair<usize>,
    total: Pair<Number>,
    spread: Pair<[Number; 2]>,
    machine_slowdown: Option<f64>,
    gate: Option<GateResult<'a>>,
    causes: Vec<Explanation<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Pair<T> {
    base: T,
    new: T,
}

#[derive(Serialize)]
struct Function<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    status: &'static str,
    base: Option<Side>,
    new: Option<Side>,
    /// What the base calls the function, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Name<'a>>,
}

#[derive(Serialize)]
struct GateResult<'a> {
    verdict: &'static str,
    passed: bool,
    doubt: Option<&'static str>,
    more_runs: Option<usize>,
    fail_over: f64,
    min_change: f64,
    basis: &'static str,
    confidence: Option<f64>,
    regressions: Vec<Growth<'a>>,
    doubtful: Vec<Growth<'a>>,
}

#[derive(Serialize)]
struct Growth<'a> {
    function: Option<Name<'a>>,
    cost: &'static str,
    #[serde(flatten)]
    costs: Pair<Number>,
    confidence: Option<f64>,
}

#[derive(Serialize)]
struct Explanation<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    change: Number,
    exact: bool,
    #[serde(flatten)]
    costs: Pair<Number>,
    path: Vec<Name<'a>>,
    calls: Option<Jump<'a>>,
}

#[derive(Serialize)]
struct Jump<'a> {
    function: Name<'a>,
    #[serde(flatten)]
    calls: Pair<u64>,
}

impl<T> From<Sides<T>> for Pair<T> {
    fn from(Sides { base, new }: Sides<T>) -> Self {
        Self { base, new }
    }
}

pub(super) fn document<'a>(
    comparison: &'a Comparison<'a>,
    verdict: Option<&Verdict>,
    causes: &[Cause],
) -> Document<'a> {
    let event = comparison.event();
    let functions = comparison.changes().iter().enumerate().map(|(index, change)| {
        let Sides { base, new } = change.figures.map(|side| side.map(|f| Side::new(event, f)));
        let was = comparison.base_identity(index).filter(|&was| was != change.identity);
        let name = change.identity.into();
        let status = change.status.name();
        Function { name, status, base, new, was: was.map(Name::from) }
    });
    Document {
        schema: SCHEMA,
        event: event.into(),
        runs: comparison.run_counts().into(),
        total: comparison.total().map(|total| number(event, total.cost)).into(),
        spread: comparison.spread().map(|ends| ends.map(|cost| number(event, cost))).into(),
        machine_slowdown: comparison.machine_slowdown().map(rounded),
        gate: verdict.map(|verdict| gate_result(comparison, verdict)),
        causes: causes.iter().map(|cause| explanation(comparison, cause)).collect(),
        functions: functions.collect(),
    }
}

fn explanation<'a>(comparison: &Comparison<'a>, cause: &Cause) -> Explanation<'a> {
    let event = comparison.event();
    let name = |function: usize| Name::from(comparison.changes()[function].identity);
    Explanation {
        name: name(cause.function),
        change: number(event, cause.change.cost),
        exact: cause.change.exact,
        costs: cause.costs.map(|cost| number(event, cost)).into(),
        path: cause.path.iter().copied().map(name).collect(),
        calls: cause.jump.map(|it| Jump { function: name(it.function), calls: it.calls.into() }),
    }
}

fn gate_result<'a>(comparison: &Comparison<'a>, verdict: &Verdict) -> GateResult<'a> {
    let growth = |finding: &Finding| Growth {
        function: finding.watched.function().map(|it| comparison.changes()[it].identity.into()),
        cost: if matches!(finding.watched, Watched::SelfCost(_)) { "self" } else { "total" },
        costs: finding.costs.map(|cost| number(comparison.event(), cost)).into(),
        confidence: finding.confidence.map(|confidence| rounded(confidence * 100.0)),
    };
    let (basis, confidence) = match verdict.basis {
        Basis::Exact => ("exact", None),
        Basis::SingleRun => ("single_run", None),
        Basis::Repeated => ("repeated_runs", Some(verdict.gate.confidence)),
    };
    let (doubt, more_runs) = match verdict.doubt {
        Some(Doubt::Noise { more_runs }) => (Some("noise"), more_runs),
        Some(Doubt::Machine) => (Some("machine"), None),
        None => (None, None),
    };
    GateResult {
        verdict: verdict.outcome().name(),
        passed: verdict.passed(),
        doubt,
        more_runs,
        fail_over: verdict.gate.fail_over,
        min_change: verdict.gate.min_change,
        basis,
        confidence,
        regressions: verdict.regressions.iter().map(growth).collect(),
        doubtful: verdict.doubtful.iter().map(growth).collect(),
    }
}

/// The last digits of logarithms differ between systems, and the output must not.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
