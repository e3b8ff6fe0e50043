//! Gathers csp's files into one set of timings.

mod summary;
mod table;

use std::collections::BTreeMap;

use pconv_parse::pickle::PICKLE_START;
use pconv_parse::{Context, Error, Result, Source};
use rayon::prelude::*;

use self::summary::Summary;
use self::table::{Layout, Times};
use crate::csp::{Node, Statistics, Timings};
use crate::text::lines::{Lines, no_header, opening_lines};

/// The node that answers the profiler's own HTTP requests. csp leaves it out of its figures.
const PROFILER_NODE: &str = "_profile";
/// The whole reply of a profiler that has nothing yet.
const NO_INFO_REPLY: &str = "No profiler info available";

/// The profiler's JSON or pickle, or a node CSV.
pub(crate) fn sniff_nodes(source: &Source<'_>) -> bool {
    let head = source.text_head();
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    let is_summary = match head.trim_ascii_start().first() {
        Some(b'{') => has("\"profiling_data\"") || has("\"node_stats\""),
        Some(&PICKLE_START) => has("csp.profiler"),
        _ => false,
    };
    is_summary || layout_of(source).is_some_and(|layout| layout.name_column.is_some())
}

pub(crate) fn sniff_cycles(source: &Source<'_>) -> bool {
    layout_of(source).is_some_and(|layout| layout.name_column.is_none())
}

fn layout_of(source: &Source<'_>) -> Option<Layout> {
    opening_lines(source).find_map(|line| Layout::of_header(&line))
}

/// Reads any mix of node CSVs, cycle CSVs, JSON replies and pickles.
#[derive(Debug, Default)]
pub struct TimingsReader {
    nodes: Times,
    cycles: Times,
    summaries: Vec<Summary>,
}

impl TimingsReader {
    /// Adds a file, whose kind is found from its content.
    pub fn read(&mut self, source: Source<'_>, context: &mut Context) -> Result<()> {
        let head = source.text_head().trim_ascii_start();
        if head.starts_with(NO_INFO_REPLY.as_bytes()) {
            return Err(Error::new(
                "the profiler had no data yet; ask it again when the graph runs",
            ));
        }
        let summary = match head.first() {
            Some(b'{') => Summary::from_json(&source.read_text(context)?)?,
            Some(&PICKLE_START) => Summary::from_pickle(&source.read_bytes(context)?)?,
            _ => return self.read_table(Lines::new(source), context),
        };
        self.add_summary(summary, context);
        Ok(())
    }

    fn read_table(&mut self, mut lines: Lines<'_>, context: &mut Context) -> Result<()> {
        match lines.find(Layout::of_header)? {
            Some(layout) if layout.name_column.is_some() => self.nodes.read(lines, layout, context),
            Some(layout) => self.cycles.read(lines, layout, context),
            None if lines.were_blank() => {
                Err(Error::new("no samples: the file is empty; check the command that wrote it"))
            }
            None => Err(no_header(
                "csp CSV, JSON reply or pickle",
                "'Node Type,Execution Time' or 'Execution Time'",
            )),
        }
    }

    fn add_summary(&mut self, summary: Summary, context: &mut Context) {
        let Some(earlier) = self.summaries.iter_mut().find(|it| it.is_same_run(&summary)) else {
            return self.summaries.push(summary);
        };
        context
            .warn("an earlier input is a snapshot of the same run, so only the longer one counts");
        if summary.cycle_count >= earlier.cycle_count {
            *earlier = summary;
        }
    }

    /// Works out the figures. Those of a CSV take the place of a summary's.
    pub fn finish(self, context: &mut Context) -> Result<Timings> {
        let mut timings = add_up(self.summaries);
        let mut lists = self.nodes.into_lists();
        lists.retain(|(name, _)| name != PROFILER_NODE);
        drop_sum_row(&mut lists, context);
        let node =
            |(name, mut times): (String, Vec<f64>)| Node { name, time: Statistics::of(&mut times) };
        let nodes: Vec<Node> = lists.into_par_iter().map(node).collect();
        if !nodes.is_empty() {
            let executions =
                |nodes: &[Node]| nodes.iter().map(|node| u128::from(node.time.count)).sum();
            warn_if_unlike("executions", executions(&nodes), executions(&timings.nodes), context);
            timings.nodes = nodes;
        }
        if let Some((_, mut times)) = self.cycles.into_lists().pop() {
            let summarised = timings.cycles.map_or(0, |cycles| cycles.count.into());
            warn_if_unlike("cycles", times.len() as u128, summarised, context);
            timings.cycles = Some(Statistics::of(&mut times));
            timings.cycle_times = times;
        }
        if timings.nodes.is_empty() && timings.cycles.is_none() {
            return Err(Error::new(
                "no samples: no node was executed and no cycle ran; profile a longer run",
            ));
        }
        Ok(timings)
    }
}

fn add_up(summaries: Vec<Summary>) -> Timings {
    let mut nodes: BTreeMap<&str, Statistics> = BTreeMap::new();
    let mut cycles = Statistics::default();
    for summary in &summaries {
        for (name, node) in &summary.node_stats {
            nodes.entry(name).or_default().add(node.executions, node.total_time, node.max_time);
        }
        if let (Some(mean), Some(max), count @ 1..) =
            (summary.average_cycle_time, summary.max_cycle_time, summary.cycle_count)
        {
            cycles.add(count, mean * count as f64, max);
        }
    }
    let weighted =
        |it: &Summary| Some(it.utilization? * (it.cycle_count as f64 / cycles.count as f64));
    let graph = summaries.first().and_then(|first| first.graph_info.clone());
    Timings {
        nodes: nodes.into_iter().map(|(name, time)| Node { name: name.to_owned(), time }).collect(),
        cycles: (cycles.count > 0).then_some(cycles),
        cycle_times: Vec::new(),
        utilization: summaries
            .iter()
            .map(weighted)
            .sum::<Option<f64>>()
            .filter(|_| cycles.count > 0),
        build_time: summaries.iter().map(|it| it.build_time).reduce(|a, b| Some(a? + b?)).flatten(),
        graph: graph
            .filter(|graph| summaries.iter().all(|it| it.graph_info.as_ref() == Some(graph))),
        memory: summaries.last().map(|last| last.memory.clone()).unwrap_or_default(),
    }
}

/// A sum that was added under the rows in a spreadsheet would double the total.
fn drop_sum_row(lists: &mut Vec<(String, Vec<f64>)>, context: &mut Context) {
    let total: f64 = lists.iter().flat_map(|(_, times)| times).sum();
    let is_sum = |(name, times): &mut (String, Vec<f64>)| {
        let is_so_named = ["total", "sum"].iter().any(|word| name.to_lowercase().contains(word));
        is_so_named && matches!(times[..], [time] if (2.0 * time - total).abs() < 0.005 * total)
    };
    if let Some((name, _)) = lists.pop_if(is_sum) {
        context.warn(format!("skipped the row \"{name}\", which is the sum of the others"));
    }
}

fn warn_if_unlike(what: &str, rows: u128, summarised: u128, context: &mut Context) {
    if summarised > 0 && summarised != rows {
        context.warn(format!(
            "the CSV has {rows} {what} and the profiler's summary {summarised}; the figures are the CSV's"
        ));
    }
}
