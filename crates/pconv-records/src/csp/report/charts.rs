//! Time by node type, and the histogram of cycle times.

use pconv_emit_svg::chart::{Axis, BarChart, Chart, Histogram, Size, format_seconds, palette};
use pconv_model::with_separators;

use super::tables::{PERCENTILES, percent};
use crate::csp::{Node, Statistics, Timings};

/// The node types after these share one bar.
const MOST_BARS: usize = 25;

pub(super) fn time_by_node(timings: &Timings, size: Size) -> Chart {
    let mut nodes: Vec<&Node> = timings.nodes.iter().collect();
    nodes.sort_by(|a, b| b.time.total.total_cmp(&a.time.total));
    let (shown, others) = nodes.split_at(nodes.len().min(MOST_BARS));
    let total = timings.total();
    let note = |time: f64| format!("{}, {:.1}%", format_seconds(time), percent(time, total));

    let mut chart = BarChart::new("Time by node type", Axis::seconds("Total time"))
        .subtitle(format!("{} in all", format_seconds(total)));
    for node in shown {
        let group = match node.contains_others() {
            true => ("Dynamic graph, with the nodes inside it", palette::series(1)),
            false => ("All executions of a node type", palette::series(0)),
        };
        chart.bar(&node.name, node.time.total, note(node.time.total), group);
    }
    if !others.is_empty() {
        let time = others.iter().map(|node| node.time.total).sum();
        chart.bar(
            &format!("{} more", others.len()),
            time,
            note(time),
            ("Other types together", palette::MUTED),
        );
    }
    chart.draw(size)
}

pub(super) fn cycle_times(times: &[f64], cycles: &Statistics, size: Size) -> Chart {
    let (mean, max) = (format_seconds(cycles.mean()), format_seconds(cycles.max));
    let mut chart =
        Histogram::new("Cycle times", Axis::seconds("Time of one cycle"), "Cycles", times)
            .subtitle(format!("{} cycles, mean {mean}, max {max}", with_separators(cycles.count)));
    let rules = PERCENTILES.into_iter().zip([palette::INK, palette::series(1), palette::ALERT]);
    for ((name, colour), time) in rules.zip(cycles.percentiles.into_iter().flatten()) {
        chart = chart.rule(name, time, colour);
    }
    chart.draw(size)
}
