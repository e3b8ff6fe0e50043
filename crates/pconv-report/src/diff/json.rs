//! A comparison as JSON.

use pconv_diff::{
    Basis, Behaviour, Cause, Comparison, Doubt, Error, Excuse, Excused, Finding, Sides, Verdict,
    Watched,
};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use crate::health;
use crate::json::{EventName, Name, SCHEMA, Side};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    schema: u32,
    event: EventName<'a>,
    health: Vec<health::Entry<'a>>,
    runs: Pair<usize>,
    total: Pair<Number>,
    /// It is in no other figure, but for a regression whose cost is `total_with_idle`.
    idle: Pair<Number>,
    spread: Pair<[Number; 2]>,
    machine_slowdown: Option<f64>,
    gate: Option<GateResult<'a>>,
    causes: Vec<Explanation<'a>>,
    packages: Vec<Package<'a>>,
    tests: Option<Tests<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Tests<'a> {
    shared: usize,
    added: &'a [String],
    removed: &'a [String],
    slower: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    #[serde(flatten)]
    costs: Pair<Number>,
}

#[derive(Serialize)]
struct Package<'a> {
    name: &'a str,
    origin: &'static str,
    #[serde(flatten)]
    costs: Pair<Number>,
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
    excused: Vec<TakenOff<'a>>,
}

#[derive(Serialize)]
struct TakenOff<'a> {
    function: Option<Name<'a>>,
    cost: &'static str,
    #[serde(flatten)]
    costs: Pair<Number>,
    taken_off: Number,
    reason: &'static str,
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
pub(crate) struct Explanation<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    changed_line: Option<Line>,
    change: Number,
    exact: bool,
    #[serde(flatten)]
    costs: Pair<Number>,
    path: Vec<Name<'a>>,
    calls: Option<Jump<'a>>,
    source: Source<'a>,
}

#[derive(Serialize)]
struct Source<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    package: &'a str,
    /// The function in which it spends the difference, if one stands out.
    callee: Option<Name<'a>>,
    calls: Option<Pair<u64>>,
    changed_line: Option<Line>,
}

#[derive(Serialize)]
struct Line {
    file: Option<String>,
    line: u32,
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
    found: &[Cause],
) -> Result<Document<'a>, Error> {
    let event = comparison.event();
    let functions = comparison.changes().iter().enumerate().map(|(index, change)| {
        let Sides { base, new } = change.figures.map(|side| side.map(|f| Side::new(event, f)));
        let was = comparison.base_identity(index).filter(|&was| was != change.identity);
        let name = change.identity.into();
        let status = change.status.name();
        Function { name, status, base, new, was: was.map(Name::from) }
    });
    let packages = comparison.package_costs()?.into_iter().map(|(package, costs)| Package {
        name: &package.name,
        origin: package.origin.name(),
        costs: costs.map(|cost| number(event, cost)).into(),
    });
    Ok(Document {
        schema: SCHEMA,
        event: event.into(),
        health: health::entries(comparison.health()),
        runs: comparison.run_counts().into(),
        total: comparison.total().map(|total| number(event, total.cost)).into(),
        idle: comparison.idle().map(|idle| number(event, idle)).into(),
        spread: comparison.spread().map(|ends| ends.map(|cost| number(event, cost))).into(),
        machine_slowdown: comparison.machine_slowdown().map(rounded),
        gate: verdict.map(|verdict| gate_result(comparison, verdict)),
        causes: causes(comparison, found),
        packages: packages.collect(),
        tests: tests(comparison),
        functions: functions.collect(),
    })
}

fn tests<'a>(comparison: &Comparison<'a>) -> Option<Tests<'a>> {
    let suite = comparison.suite()?;
    let slower = comparison.slower_tests().into_iter().map(|test| Test {
        name: test.name,
        costs: test.costs.map(|cost| number(comparison.event(), cost)).into(),
    });
    let (added, removed) = (&suite.added, &suite.removed);
    Some(Tests { shared: suite.shared(), added, removed, slower: slower.collect() })
}

pub(crate) fn causes<'a>(comparison: &'a Comparison<'a>, causes: &[Cause]) -> Vec<Explanation<'a>> {
    causes.iter().map(|cause| explanation(comparison, cause)).collect()
}

fn explanation<'a>(comparison: &'a Comparison<'a>, cause: &Cause) -> Explanation<'a> {
    let event = comparison.event();
    let name = |function: usize| Name::from(comparison.changes()[function].identity);
    let (callee, calls) = match cause.behaviour {
        Behaviour::Itself | Behaviour::Spread => (None, None),
        Behaviour::Calls(jump) => (Some(name(jump.function)), Some(jump.calls.into())),
        Behaviour::SpendsIn(callee) => (Some(name(callee)), None),
    };
    let package = &comparison.packages()[cause.source].name;
    let line = |it: &pconv_diff::Line| Line { file: it.file.clone(), line: it.number };
    let changed_line = cause.source_line.as_ref().map(line);
    Explanation {
        source: Source { name: name(cause.source), package, callee, calls, changed_line },
        name: name(cause.function),
        changed_line: cause.line.as_ref().map(line),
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
        cost: cost_name(finding.watched),
        costs: finding.costs.map(|cost| number(comparison.event(), cost)).into(),
        confidence: finding.confidence.map(|confidence| rounded(confidence * 100.0)),
    };
    let taken_off = |excused: &Excused| TakenOff {
        function: excused.watched.function().map(|it| comparison.changes()[it].identity.into()),
        cost: cost_name(excused.watched),
        costs: excused.costs.map(|cost| number(comparison.event(), cost)).into(),
        taken_off: number(comparison.event(), excused.amount),
        reason: match excused.excuse {
            Excuse::Moved => "moved",
            Excuse::Pause => "collector_pause",
        },
    };
    let (basis, confidence) = match verdict.basis {
        Basis::Exact => ("exact", None),
        Basis::SingleRun => ("single_run", None),
        Basis::Repeated => ("repeated_runs", Some(verdict.gate.confidence)),
    };
    let (doubt, more_runs) = match verdict.doubt() {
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
        excused: verdict.excused.iter().map(taken_off).collect(),
    }
}

fn cost_name(watched: Watched) -> &'static str {
    match watched {
        Watched::SelfCost(_) => "self",
        Watched::Total(_) | Watched::Profile => "total",
        Watched::Run => "total_with_idle",
    }
}

/// The last digits of logarithms differ between systems, and the output must not.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
