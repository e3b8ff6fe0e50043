//! The explorer of a comparison: the new side's figures, with the base's and the changes beside them.

use pconv_diff::{CallChange, Comparison, Sides, Status, UnionEvent};
use pconv_model::{CallGraph, Cost, Figure, Figures, Names, Pruning, RecursiveCalls};
use pconv_report::diff::Outcome;
use pconv_report::{Reportable, Request};
use pconv_style::{StyledGraph, palette, printable};

use crate::calls::{Calls, Ends, Recursion};
use crate::costs::{Scale, unless_blank};
use crate::data::{Change, Data, Measure, ProfileData, describe};
use crate::error::Error;
use crate::functions::{Functions, Paths, package_names, packed};
use crate::graphs::{Budget, Thresholds, draw_overview, graphs};
use crate::packages::package_tree;
use crate::page::Page;
use crate::recipe::Recipe;
use crate::shown::{LeftOut, Shown};
use crate::trees::{MAX_FRAMES, Trees};

/// The page of a comparison, which opens with its report. `whole` is the call graph of its union,
/// whose functions are numbered like its changes, and `style` draws that.
pub fn comparison_page(
    outcome: &Outcome<'_>,
    recipe: Recipe,
    request: Request,
    whole: &CallGraph<'_>,
    thresholds: &Thresholds,
    style: &(dyn Fn(&Pruning) -> Result<StyledGraph, Error> + Sync),
) -> Result<(Page, LeftOut), Error> {
    let comparison = &outcome.comparison;
    let changes = comparison.changes();
    let event = comparison.event();
    let shown = Shown::of(outcome);
    let numbering = &shown.numbering;
    let new = || numbering.functions().map(|it| changes[it].figures.new);
    let names = Names::new(whole.profile());
    let labels: Vec<String> =
        numbering.functions().map(|it| names.distinct(whole.node(it).function)).collect();
    let union = comparison.union_of_stacks()?;
    let new_event = UnionEvent::New as usize;
    let of_new = Figures::new(&union, new_event);
    let of_base = of_new.of_event(UnionEvent::Base as usize);
    let packages = of_new.packages();
    let paths = Paths::of_functions(numbering.functions().map(|it| whole.identity(it)));
    let mut functions = Functions::new(whole, numbering, &labels, &paths, packages);
    functions.calls = unless_blank(new().map(|new| new?.calls).collect());

    let trees = Trees { profile: &union, numbering, max_frames: MAX_FRAMES / 2 };
    let treemap = || {
        let base = (&of_base.attribution()?, comparison);
        Ok::<_, Error>(package_tree(&of_new.attribution()?, Some(base), numbering))
    };
    let ((graphs, treemap), ((stacks, top_down), overview)) = rayon::join(
        || rayon::join(|| graphs(thresholds, Budget::Main, style), treemap),
        || rayon::join(|| trees.of_changes(comparison), || outcome.overview()),
    );
    let (mut graphs, overview) = (graphs?, overview?);
    if !overview.edges.is_empty() {
        graphs.add_overview(draw_overview(overview)?);
    }

    // The calls of either side, and then the new side's calls from outside.
    let mut calls = Vec::new();
    for CallChange { caller, callee, figures, .. } in &shown.calls {
        let new = figures.new;
        calls.push(((Some(*caller), *callee), new.and_then(|it| it.calls), new.map(|it| it.total)));
    }
    for (root, call) in CallGraph::new(whole.profile(), new_event).entries(&union, new_event) {
        if numbering.row(root).is_none() {
            continue;
        }
        let new = changes[root].figures.new.map(|_| call);
        calls.push(((None, root), new.and_then(|it| it.calls), new.map(|it| it.total)));
    }
    let (_, totals) = pconv_report::diff::total_in_words(comparison);
    let measure = Measure {
        name: event.name.clone(),
        description: describe(event),
        scale: Scale::of(event),
        headline: format!("Total {}", printable(&totals)),
        facts: facts(comparison),
        summary: None,
        whole: comparison.whole(),
        self_costs: new().map(|new| Some(new?.self_figure())).collect(),
        totals: new().map(|new| Some(new?.total)).collect(),
        call_totals: calls.iter().map(|&(_, _, total)| total).collect(),
        recursion: Recursion::new(
            &RecursiveCalls::new(whole, &top_down),
            calls.iter().map(|it| it.0),
        ),
        lines: Default::default(),
        graphs: graphs.numbered(numbering),
        stacks,
        packages: treemap?,
        change: Some(differences(outcome, &shown)),
    };
    let in_rows = |&((caller, callee), count, _): &(Ends, _, _)| {
        Some(((caller.and_then(|it| numbering.row(it)), numbering.row(callee)?), count))
    };
    let whole = ProfileData {
        functions,
        package_names: package_names(packages.all()),
        calls: Calls::new(calls.iter().filter_map(in_rows)),
        measures: vec![measure],
        samples: None,
    };
    let data = Data {
        title: printable(&outcome.title()).into_owned(),
        facts: Vec::new(),
        recipe,
        paths: paths.shown,
        sources: Default::default(),
        first_measure: 0,
        whole,
        own: None,
    };
    Ok((data.page(&outcome.report(request))?, shown.left_out))
}

fn differences(outcome: &Outcome<'_>, shown: &Shown<'_>) -> Change {
    let comparison = &outcome.comparison;
    let changes: Vec<_> = shown.numbering.functions().map(|it| &comparison.changes()[it]).collect();
    let growth = comparison.strength(comparison.total().map(|figure| figure.cost));
    let base = || changes.iter().map(|change| change.figures.base);
    let delta = |costs: Sides<Cost>, exact| Figure { cost: costs.delta(), exact };
    Change {
        base_self: base().map(|base| Some(base?.self_figure())).collect(),
        base_totals: base().map(|base| Some(base?.total)).collect(),
        base_calls: unless_blank(base().map(|base| base?.calls).collect()),
        self_costs: changes.iter().map(|it| delta(it.self_cost(), it.is_self_exact())).collect(),
        totals: changes.iter().map(|it| delta(it.total(), it.is_exact())).collect(),
        ratio: changes.iter().map(|change| change.total().relative()).collect(),
        call_totals: shown.calls.iter().map(|it| delta(it.total(), it.is_exact())).collect(),
        status: changes.iter().map(|change| change.status.name()).collect(),
        causes: outcome.causes.iter().filter_map(|it| shown.numbering.row(it.source)).collect(),
        trend: match growth {
            0.0 => "same",
            ..0.0 => "better",
            _ => "worse",
        },
        palette: (-100..=100).map(|it| packed(palette::of_change(f64::from(it) / 100.0))).collect(),
    }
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
