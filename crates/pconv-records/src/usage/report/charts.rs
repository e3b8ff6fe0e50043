//! Memory and CPU time over time, stacked by process.

use std::collections::BTreeMap;

use pconv_emit_svg::chart::{Axis, Chart, Layer, LineChart, Series, Size, palette};
use pconv_style::Color;

use super::figures::{Usage, share};
use crate::usage::Process;

/// With more processes than this, those of one colour share a band.
const MOST_BANDS: usize = 64;
/// The most characters of a process's arguments in a legend.
const LEGEND_ARGUMENTS: usize = 24;

pub(super) fn memory(usage: &Usage, size: Size) -> Chart {
    let record = &usage.record;
    let summary = &usage.summary;
    let layers = layers(usage, |index, band| {
        record.processes[index].samples.iter().for_each(|sample| band[sample.row] += sample.memory);
    });
    stacked(
        usage,
        "Memory by process",
        Axis::unit("Memory", "MB"),
        layers,
        record.totals(|it| it.memory),
    )
    .rule("Mean", summary.mean_memory, palette::CALM)
    .rule("Peak", summary.max_memory, palette::ALERT)
    .draw(size)
}

pub(super) fn cpu(usage: &Usage, size: Size) -> Chart {
    let record = &usage.record;
    let layers = layers(usage, |index, band| {
        let samples = &record.processes[index].samples;
        let Some(own) = usage.own_cpu.as_ref().map(|own| &own[index]) else {
            return samples.iter().for_each(|sample| band[sample.row] += sample.cpu);
        };
        // A process's own time stays in the picture when it has ended.
        let ends = samples.iter().skip(1).map(|next| next.row).chain([band.len()]);
        for ((sample, end), own) in samples.iter().zip(ends).zip(own) {
            band[sample.row..end].iter_mut().for_each(|value| *value += own);
        }
    });
    let title = match usage.own_cpu {
        Some(_) => "CPU time by process",
        None => "CPU time by process (a parent takes over the time of a child that ends)",
    };
    let totals = record.totals(|sample| sample.cpu);
    let mean = record.mean(totals.iter().copied().enumerate());
    stacked(usage, title, Axis::unit("CPU time so far", "s"), layers, totals)
        .rule("Mean", mean, palette::CALM)
        .rule("Peak", usage.summary.max_cpu, palette::ALERT)
        .draw(size)
}

fn stacked(
    usage: &Usage,
    title: &str,
    axis: Axis,
    layers: Vec<Layer>,
    totals: Vec<f64>,
) -> LineChart {
    let times = &usage.record.times;
    let gaps = usage.record.late_rows().into_iter().map(|row| (times[row - 1], times[row]));
    LineChart::new(title, Axis::seconds("Time"), axis)
        .unmeasured(gaps.collect())
        .subtitle(&usage.record.command)
        .stacked(times.clone(), layers)
        .series(Series::line("Total", times.iter().copied().zip(totals)).coloured(palette::INK))
}

/// The bands, to which `add` adds the values of the process at an index.
fn layers(usage: &Usage, add: impl Fn(usize, &mut [f64])) -> Vec<Layer> {
    let is_crowded = usage.record.processes.len() > MOST_BANDS;
    let mut layers = Vec::new();
    for Group { name, colour, members } in groups(usage) {
        for band in members.chunks(if is_crowded { members.len() } else { 1 }) {
            let mut values = vec![0.0; usage.record.times.len()];
            band.iter().for_each(|&index| add(index, &mut values));
            layers.push(Layer { name: name.clone(), colour, values });
        }
    }
    layers
}

/// Processes that share a colour and an entry in the legend.
struct Group {
    name: String,
    colour: Color,
    members: Vec<usize>,
}

/// Each process has its own colour if there are enough. Else each name has, and if those are still
/// too many, the smallest are grey. Both charts get the same groups.
fn groups(usage: &Usage) -> Vec<Group> {
    let processes = &usage.record.processes;
    let mut by_label: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, process) in processes.iter().enumerate() {
        let shared = process.name.clone().filter(|_| processes.len() > palette::DISTINCT);
        by_label.entry(shared.unwrap_or_else(|| label(process))).or_default().push(index);
    }
    let weight = |&index: &usize| {
        let process = &processes[index];
        let presence = process.samples.len() as f64 / usage.record.times.len() as f64;
        share(process.mean_memory(&usage.record) * presence, usage.summary.mean_memory)
            + share(usage.cpu_of(index), usage.summary.max_cpu)
    };
    let weighed =
        |(name, members): (String, Vec<usize>)| (members.iter().map(weight).sum(), name, members);
    let mut named: Vec<(f64, String, Vec<usize>)> = by_label.into_iter().map(weighed).collect();
    named.sort_by(|a, b| b.0.total_cmp(&a.0));
    let others = named.split_off(named.len().min(palette::DISTINCT));
    named.sort_by_key(|(_, _, members)| members[0]);

    let group = |(index, (_, name, members)): (usize, (f64, String, Vec<usize>))| {
        let name = match members[..] {
            [only] => label(&processes[only]),
            _ => format!("{name} × {}", members.len()),
        };
        Group { name, colour: palette::series(index), members }
    };
    let mut groups: Vec<Group> = named.into_iter().enumerate().map(group).collect();
    let members: Vec<usize> = others.into_iter().flat_map(|(_, _, members)| members).collect();
    if !members.is_empty() {
        groups.push(Group {
            name: format!("{} more", members.len()),
            colour: palette::MUTED,
            members,
        });
    }
    groups
}

/// A process as a legend or a sentence names it.
pub(super) fn label(process: &Process) -> String {
    match (&process.name, &process.arguments) {
        (Some(name), Some(arguments)) => {
            format!(
                "{name} {} ({})",
                pconv_style::shorten(arguments, LEGEND_ARGUMENTS),
                process.pid
            )
        }
        (Some(name), None) => format!("{name} ({})", process.pid),
        (None, _) => format!("PID {}", process.pid),
    }
}
