//! The explorer of a comparison: the new side's figures, with the base's and the changes beside them.

use pconv_diff::{CallChange, Change, Comparison, Sides, Status};
use pconv_model::{Cost, Figure, Pruning};
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_style::{StyledGraph, palette, printable};

use crate::data::{self, Data, Functions, Measure, Paths, Scale};
use crate::graphs::{Budget, graphs};
use crate::packages::packages;
use crate::profile::{MAX_FRAMES, NO_SCRIPTS, SUMMARY_ROWS, describe, shown};
use crate::trees::Trees;
use crate::{Error, Page, Thresholds};

/// The page of a comparison. `style` draws its call graph, whose functions are numbered like the
/// comparison's changes.
pub fn comparison_page(
    title: &str,
    comparison: &Comparison<'_>,
    thresholds: &Thresholds,
    style: &(dyn Fn(&Pruning) -> Result<StyledGraph, Error> + Sync),
) -> Result<Page, Error> {
    let (changes, calls, event) = (comparison.changes(), comparison.calls(), comparison.event());
    let (mut functions, mut paths) = (Functions::default(), Paths::default());
    for (index, change) in changes.iter().enumerate() {
        // In a comparison, boxes take the colour of their change.
        functions.name(&comparison.label(index), change.identity, palette::NEUTRAL, &mut paths);
        functions.calls.push(change.figures.new.and_then(|new| new.calls));
        functions.primitive_calls.push(None);
    }

    let union = comparison.union_of_stacks()?;
    let trees = Trees { profile: &union, functions: changes.len(), max_frames: MAX_FRAMES / 2 };
    let (graphs, stacks) =
        rayon::join(|| graphs(thresholds, Budget::Main, style), || trees.of_changes(comparison));
    let new = || changes.iter().map(|change| change.figures.new);
    let own_costs = changes.iter().map(|it| (it.identity, it.self_cost().new, it.self_cost().base));
    let measure = Measure {
        name: event.name.clone(),
        description: describe(event),
        scale: Scale::of(event),
        summary: format!("Total {}", totals(comparison)),
        whole: data::whole(|cost| comparison.share(cost)),
        self_costs: new().map(|new| Some(new?.self_cost)).collect(),
        totals: new().map(|new| Some(new?.total)).collect(),
        per_call: new().map(|new| data::per_call(new?.total, new?.calls)).collect(),
        call_totals: calls.iter().map(|call| Some(call.figures.new?.total)).collect(),
        lines: Default::default(),
        graphs: graphs?,
        stacks,
        packages: packages(own_costs, Some(comparison)),
        change: Some(differences(changes, calls)),
    };
    let new_count = |call: &CallChange| call.figures.new.and_then(|new| new.calls);
    let data = Data {
        title: printable(title).into_owned(),
        facts: facts(comparison),
        paths: paths.shown,
        functions,
        calls: calls.iter().map(|call| (call.caller, call.callee, new_count(call))).collect(),
        measures: vec![measure],
        first_measure: 0,
        sources: Default::default(),
    };
    Page::explorer(&data, &summary(title, comparison))
}

fn differences(changes: &[Change<'_>], calls: &[CallChange]) -> data::Change {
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

fn summary(title: &str, comparison: &Comparison<'_>) -> Report {
    let signed = |figure: Figure| {
        let plus = if figure.cost > 0 { "+" } else { "" };
        format!("{}{plus}{}", figure.mark(), comparison.event().show(figure.cost))
    };
    let mut table =
        Table::new([Column::number("Δ Self"), Column::number("Δ Total"), Column::text("Function")]);
    let changed =
        comparison.changes().iter().enumerate().filter(|(_, it)| it.status != Status::Same);
    for (index, change) in changed.take(SUMMARY_ROWS) {
        let own: Cost = change.self_cost().delta();
        let label = comparison.label(index).into_owned();
        table.push(
            [signed(Figure::exact(own)), signed(total_change(change)), label].map(Cell::text),
        );
    }
    let mut report = Report::new(title);
    report.facts([("Total", totals(comparison))]).paragraph(NO_SCRIPTS);
    report.heading("Most changed").table(table);
    report
}
