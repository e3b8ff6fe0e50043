//! The explorer of one profile.

use std::cmp::Reverse;

use pconv_model::{CallGraph, Event, Figure, LocationId, Node, Pruning};
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_style::palette::PackageColors;
use pconv_style::{Style, percent, printable};
use rayon::prelude::*;

use crate::data::{self, Data, Functions, Measure, Paths, Scale};
use crate::graphs::{Budget, graphs};
use crate::lines::{line_costs, sources};
use crate::packages::packages;
use crate::trees::Trees;
use crate::{Error, Page, ReadSource, Thresholds};

/// How many frames of each tree, and how many lines, the event that the page opens with keeps.
/// The other events share as many again.
pub(crate) const MAX_FRAMES: usize = 30_000;
const MAX_LINES: usize = 100_000;
/// Rows of each table that shows without scripts.
pub(crate) const SUMMARY_ROWS: usize = 20;
pub(crate) const NO_SCRIPTS: &str =
    "Scripts are blocked here. Save the file and open it to explore the whole profile.";

/// What the explorer shows of a profile.
#[derive(Clone, Copy)]
pub struct Explorer<'a> {
    /// The inputs' name.
    pub title: &'a str,
    /// The whole graph of each event to offer, all of one profile.
    pub graphs: &'a [CallGraph<'a>],
    /// Which of those the page opens with.
    pub first: usize,
    /// The look of the call graph.
    pub style: &'a Style,
    /// Its pruning, which leaves the other views whole.
    pub thresholds: &'a Thresholds,
}

impl Explorer<'_> {
    /// The page. It holds source text only if `read_source` is given.
    pub fn page(&self, read_source: Option<ReadSource<'_>>) -> Result<Page, Error> {
        let graph = &self.graphs[self.first];
        let profile = graph.profile();
        let (mut functions, mut paths) = (Functions::default(), Paths::default());
        let colors = PackageColors::new(profile, graph.event_index());
        for (index, node) in graph.nodes().enumerate() {
            let color = colors.of_function(node.function);
            functions.name(&profile.label(node.function), graph.identity(index), color, &mut paths);
            functions.calls.push(node.calls);
            functions.primitive_calls.push(node.primitive_calls);
        }
        for index in 0..profile.symbols().locations().len() {
            paths.add(profile.symbols().file_at(LocationId::from_index(index)));
        }

        let measures: Vec<Measure> = (0..self.graphs.len())
            .into_par_iter()
            .map(|index| self.measure(index, &paths))
            .collect::<Result<_, _>>()?;
        let lines: Vec<_> = measures.iter().map(|measure| &measure.lines).collect();
        let sources = read_source.map(|read| sources(self.graphs, &lines, &paths, read));
        let header = profile.header();
        let facts = [Some(&header.format), header.command.as_ref()].into_iter().flatten();
        let data = Data {
            title: printable(self.title).into_owned(),
            facts: facts.map(|fact| printable(fact).into_owned()).collect(),
            paths: paths.shown,
            functions,
            calls: graph.calls().map(|(from, to, call)| (from, to, call.calls)).collect(),
            measures,
            first_measure: self.first,
            sources: sources.unwrap_or_default(),
        };
        Page::explorer(&data, &self.summary())
    }

    fn measure(&self, index: usize, paths: &Paths<'_>) -> Result<Measure, Error> {
        let graph = &self.graphs[index];
        let event = graph.event();
        let (budget, sharers) = match index == self.first {
            true => (Budget::Main, 1),
            false => (Budget::Other, self.graphs.len() - 1),
        };
        let style = |pruning: &Pruning| Ok(self.style.apply(&graph.pruned(pruning)?.0));
        let trees = || {
            let (profile, event) = graph.profile().unfolded_event(graph.event_index())?;
            let (functions, max_frames) = (graph.nodes().len(), MAX_FRAMES / sharers);
            Ok::<_, Error>(Trees { profile: &profile, functions, max_frames }.of_event(event))
        };
        let (graphs, stacks) = rayon::join(|| graphs(self.thresholds, budget, &style), trees);
        let own_cost = |(index, node): (usize, &Node)| (graph.identity(index), node.self_cost, 0);
        Ok(Measure {
            name: event.name.clone(),
            description: describe(event),
            scale: Scale::of(event),
            summary: format!("Total {}", shown(event, graph.total())),
            whole: data::whole(|cost| graph.share(cost)),
            self_costs: graph.nodes().map(|node| Some(node.self_cost)).collect(),
            totals: graph.nodes().map(|node| Some(node.total)).collect(),
            per_call: graph.nodes().map(|node| data::per_call(node.total, node.calls)).collect(),
            call_totals: graph.calls().map(|(_, _, call)| Some(call.total)).collect(),
            lines: line_costs(graph, paths, MAX_LINES / sharers),
            graphs: graphs?,
            stacks: stacks?,
            packages: packages(graph.nodes().enumerate().map(own_cost), None),
            change: None,
        })
    }

    fn summary(&self) -> Report {
        let graph = &self.graphs[self.first];
        let mut report = Report::new(self.title);
        report.facts([("Total", shown(graph.event(), graph.total()))]).paragraph(NO_SCRIPTS);
        let mut list = |name: &str, figure: fn(&Node) -> Figure| {
            let mut nodes: Vec<&Node> = graph.nodes().collect();
            nodes.sort_by_key(|node| Reverse(figure(node).cost.unsigned_abs()));
            let columns =
                [Column::number("Share"), Column::number("Cost"), Column::text("Function")];
            let mut table = Table::new(columns);
            for node in nodes.into_iter().take(SUMMARY_ROWS) {
                let figure = figure(node);
                let share = format!("{}{}", figure.mark(), percent(graph.share(figure.cost)));
                let label = graph.profile().label(node.function).into_owned();
                table.push([share, shown(graph.event(), figure), label].map(Cell::text));
            }
            report.heading(format!("Hottest by {name}")).table(table);
        };
        list("total", |node| node.total);
        list("self", |node| Figure::exact(node.self_cost));
        report
    }
}

/// A figure with its unit, and its mark if it is an estimate.
pub(crate) fn shown(event: &Event, figure: Figure) -> String {
    printable(&format!("{}{}", figure.mark(), event.show(figure.cost))).into_owned()
}

pub(crate) fn describe(event: &Event) -> String {
    let longer = event.description.iter().filter(|&longer| *longer != event.name);
    let names: Vec<&str> = [&event.name].into_iter().chain(longer).map(|name| &**name).collect();
    printable(&names.join(": ")).into_owned()
}
