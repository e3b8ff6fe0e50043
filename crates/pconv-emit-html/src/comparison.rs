//! The explorer of a comparison: the new side's figures, with the base's and the changes beside them.

use pconv_diff::{CallChange, Change, Comparison, Sides, Status};
use pconv_model::{CallGraph, Figure, Names, Packages, Pruning};
use pconv_report::diff::Outcome;
use pconv_report::{Reportable, Request};
use pconv_style::{StyledGraph, printable};

use crate::data::{self, Data, Measure, Scale};
use crate::functions::{Functions, Paths, package_names};
use crate::graphs::{Budget, draw, graphs};
use crate::packages::packages;
use crate::profile::{MAX_FRAMES, describe, shown};
use crate::trees::Trees;
use crate::{Error, Page, Thresholds};

/// The page of a comparison, which opens with its report. `whole` is the call graph of its union,
/// whose functions are numbered like its changes, and `style` draws that.
pub fn comparison_page(
    outcome: &Outcome<'_>,
    request: Request,
    whole: &CallGraph<'_>,
    thresholds: &Thresholds,
    style: &(dyn Fn(&Pruning) -> Result<StyledGraph, Error> + Sync),
) -> Result<Page, Error> {
    let comparison = &outcome.comparison;
    let changes = comparison.changes();
    let calls = comparison.calls();
    let event = comparison.event();
    let names = Names::new(whole.profile());
    let of_functions = Packages::of(whole.profile());
    let paths = Paths::of(whole.profile().symbols());
    let mut functions = Functions::default();
    for (change, node) in changes.iter().zip(whole.nodes()) {
        functions.name(&names.distinct(node.function), change.identity, &paths);
        functions.package.push(of_functions.index(node.function));
        functions.calls.push(change.figures.new.and_then(|new| new.calls));
        functions.primitive_calls.push(None);
    }

    let union = comparison.union_of_stacks()?;
    let trees = Trees { profile: &union, functions: changes.len(), max_frames: MAX_FRAMES / 2 };
    let (graphs, (stacks, overview)) = rayon::join(
        || graphs(thresholds, Budget::Main, style),
        || rayon::join(|| trees.of_changes(comparison), || outcome.overview()),
    );
    let mut graphs = graphs?;
    let mut overview = overview?;
    if !overview.edges.is_empty() {
        // The report beside it says the same.
        overview.caption.clear();
        graphs.add_overview(draw(&overview, None)?, changes.len());
    }
    let new = || changes.iter().map(|change| change.figures.new);
    let own_costs = changes.iter().zip(whole.nodes()).map(|(change, node)| {
        let Sides { base, new } = change.self_cost();
        (&*of_functions.package(node.function).name, change.identity, new, base)
    });
    let measure = Measure {
        name: event.name.clone(),
        description: describe(event),
        scale: Scale::of(event),
        summary: None,
        headline: format!("Total {}", totals(comparison)),
        whole: data::whole(|cost| comparison.share(cost)),
        self_costs: new().map(|new| Some(new?.self_cost)).collect(),
        totals: new().map(|new| Some(new?.total)).collect(),
        call_totals: calls.iter().map(|call| Some(call.figures.new?.total)).collect(),
        lines: Default::default(),
        graphs,
        stacks,
        packages: packages(own_costs, Some(comparison)),
        change: Some(differences(outcome, calls)),
    };
    let new_count = |call: &CallChange| call.figures.new.and_then(|new| new.calls);
    let data = Data {
        title: printable(&outcome.title()).into_owned(),
        facts: facts(comparison),
        paths: paths.shown,
        functions,
        package_names: package_names(of_functions.all()),
        roots: data::roots(whole),
        calls: calls.iter().map(|call| (call.caller, call.callee, new_count(call))).collect(),
        measures: vec![measure],
        first_measure: 0,
        sources: Default::default(),
        samples: None,
        own: None,
    };
    Page::explorer(&data, &outcome.report(request))
}

fn differences(outcome: &Outcome<'_>, calls: &[CallChange]) -> data::Change {
    let comparison = &outcome.comparison;
    let changes = comparison.changes();
    let growth = comparison.strength(comparison.total().map(|figure| figure.cost));
    let base = || changes.iter().map(|change| change.figures.base);
    let of_call = |call: &CallChange| {
        let exact = [call.figures.base, call.figures.new].iter().flatten().all(|it| it.total.exact);
        Some(Figure { cost: call.total().delta(), exact })
    };
    data::Change {
        base_self: base().map(|base| Some(base?.self_cost)).collect(),
        base_totals: base().map(|base| Some(base?.total)).collect(),
        base_calls: base().map(|base| base?.calls).collect(),
        self_costs: changes.iter().map(|change| change.self_cost().delta()).collect(),
        totals: changes.iter().map(|change| Some(total_change(change))).collect(),
        ratio: changes.iter().map(|change| change.total().relative()).collect(),
        call_totals: calls.iter().map(of_call).collect(),
        status: changes.iter().map(|change| change.status.name()).collect(),
        causes: outcome.causes.iter().map(|cause| cause.function).collect(),
        trend: match growth {
            0.0 => "same",
            ..0.0 => "better",
            _ => "worse",
        },
    }
}

fn total_change(change: &Change<'_>) -> Figure {
    Figure { cost: change.total().delta(), exact: change.is_exact() }
}

/// Both profile totals, and how much they differ.
fn totals(comparison: &Comparison<'_>) -> String {
    let total = comparison.total();
    let Sides { base, new } = total.map(|figure| shown(comparison.event(), figure));
    let relative = total.map(|figure| figure.cost).relative();
    let change = relative.map_or(String::new(), |share| format!(" ({:+.2}%)", share * 100.0));
    format!("{base} → {new}{change}")
}

fn facts(comparison: &Comparison<'_>) -> Vec<String> {
    let count = |status: Status| {
        let count = comparison.changes().iter().filter(|change| change.status == status).count();
        format!("{count} {}", status.name())
    };
    let mut facts = Vec::from([Status::Changed, Status::Added, Status::Removed].map(count));
    let Sides { base, new } = comparison.run_counts();
    facts.extend(
        (base + new > 2).then(|| format!("medians of {base} and {new} runs; boxes show means")),
    );
    facts
}
