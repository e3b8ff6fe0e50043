//! The explorer of one profile.

use std::cmp::Reverse;
use std::collections::HashMap;

use pconv_model::{CallGraph, Event, Figure, Figures, Names, Node, Profile, Pruning};
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_style::palette::PackageColors;
use pconv_style::{Style, percent, printable};
use rayon::prelude::*;

use crate::data::{self, Data, Measure, Scale};
use crate::functions::{Functions, Paths, package_names, packed};
use crate::graphs::{Budget, graphs};
use crate::lines::line_costs;
use crate::packages::packages;
use crate::samples::SampleTable;
use crate::sources::Sources;
use crate::summary::{Summary, overview};
use crate::trees::Trees;
use crate::{Error, Page, ReadSource, Thresholds};

/// How many frames of each tree, and how many lines, the event that the page opens with keeps.
/// The other events share as many again.
pub(crate) const MAX_FRAMES: usize = 30_000;
const MAX_LINES: usize = 100_000;
/// The own code gets one part in so many of those again.
const OWN_CODE_PARTS: usize = 4;
/// Rows of each table that shows without scripts.
const SUMMARY_ROWS: usize = 20;

/// What the explorer shows of a profile.
#[derive(Clone, Copy)]
pub struct Explorer<'a, 'p> {
    /// The inputs' name.
    pub title: &'a str,
    /// The whole graph of each event to offer, all of one profile.
    pub graphs: &'a [CallGraph<'a>],
    /// Which of those the page opens with.
    pub first: usize,
    /// The stacks of that event.
    pub figures: &'a Figures<'p>,
    /// The look of the call graph.
    pub style: &'a Style,
    /// Its pruning, which leaves the other views whole.
    pub thresholds: &'a Thresholds,
}

impl Explorer<'_, '_> {
    /// The page. It holds source text only if `read_source` is given.
    pub fn page(&self, read_source: Option<ReadSource<'_>>) -> Result<Page, Error> {
        let graph = &self.graphs[self.first];
        let profile = graph.profile();
        let names = Names::new(profile);
        let labels: Vec<String> = graph.nodes().map(|node| names.distinct(node.function)).collect();
        let paths = Paths::of(profile.symbols());
        let colors = PackageColors::new(profile, graph.event_index());
        let has_both = colors.packages().has_own()
            && graph.nodes().any(|it| !colors.packages().is_own(it.function));
        let (data, own) = rayon::join(
            || self.data(&labels, &colors, &paths, 1),
            || has_both.then(|| self.own_code(&profile.own_code()?, &labels, &paths)).transpose(),
        );
        let mut data = data?;
        if let Some(read) = read_source {
            data.sources = Sources::read(self.graphs, &data.measures, &paths, read);
        }
        if let Some((mut own, origins)) = own? {
            own.sources = data.sources.renumbered(&origins);
            data.own = Some(Box::new(own));
        }
        data.paths = paths.shown;
        Page::explorer(&data, &self.summary(&labels))
    }

    /// The data of the own code, and the number that each of its functions has in the whole profile.
    /// They keep their labels from there, so that a selection outlasts the switch.
    fn own_code(
        &self,
        own: &Profile,
        labels: &[String],
        paths: &Paths<'_>,
    ) -> Result<(Data, Vec<Option<usize>>), Error> {
        let whole = &self.graphs[self.first];
        let numbers: HashMap<_, _> = (0..labels.len()).map(|it| (whole.identity(it), it)).collect();
        let mut origins = Vec::new();
        let mut own_labels = Vec::new();
        for identity in own.symbols().function_ids().map(|id| own.symbols().identity(id)) {
            let origin = numbers.get(&identity).copied();
            own_labels.push(origin.map_or(identity.name, |it| &labels[it]).to_owned());
            origins.push(origin);
        }
        let graphs: Vec<_> =
            self.graphs.iter().map(|it| CallGraph::new(own, it.event_index())).collect();
        // `--root` and `--leaf` may name functions that are no longer there.
        let pruning =
            Pruning { roots: Vec::new(), leaves: Vec::new(), ..self.thresholds.pruning.clone() };
        let thresholds = Thresholds { pruning, ..*self.thresholds };
        let figures = &Figures::new(own, whole.event_index());
        let explorer = Explorer {
            graphs: &graphs,
            figures,
            thresholds: &thresholds,
            title: self.title,
            first: self.first,
            style: self.style,
        };
        let colors = PackageColors::new(own, whole.event_index());
        Ok((explorer.data(&own_labels, &colors, paths, OWN_CODE_PARTS)?, origins))
    }

    /// All but the paths and the sources, within one part in `parts` of the page's limits.
    fn data(
        &self,
        labels: &[String],
        colors: &PackageColors<'_>,
        paths: &Paths<'_>,
        parts: usize,
    ) -> Result<Data, Error> {
        let graph = &self.graphs[self.first];
        let mut functions = Functions::default();
        for (index, node) in graph.nodes().enumerate() {
            functions.name(&labels[index], graph.identity(index), paths);
            functions.package.push(colors.packages().index(node.function));
            functions.color.push(packed(colors.of_function(node.function)));
            functions.calls.push(node.calls);
            functions.primitive_calls.push(node.primitive_calls);
        }
        let measures =
            (0..self.graphs.len()).into_par_iter().map(|it| self.measure(it, colors, paths, parts));
        let events: Vec<usize> = self.graphs.iter().map(CallGraph::event_index).collect();
        let header = graph.profile().header();
        let facts = [Some(&header.format), header.command.as_ref()].into_iter().flatten();
        Ok(Data {
            title: printable(self.title).into_owned(),
            facts: facts.map(|fact| printable(fact).into_owned()).collect(),
            paths: Vec::new(),
            functions,
            package_names: package_names(colors.packages().all()),
            roots: data::roots(graph),
            calls: graph.calls().map(|(from, to, call)| (from, to, call.calls)).collect(),
            measures: measures.collect::<Result<_, _>>()?,
            first_measure: self.first,
            sources: Sources::default(),
            samples: SampleTable::new(graph.profile(), &events, parts),
            own: None,
        })
    }

    fn measure(
        &self,
        index: usize,
        colors: &PackageColors<'_>,
        paths: &Paths<'_>,
        parts: usize,
    ) -> Result<Measure, Error> {
        let graph = &self.graphs[index];
        let event = graph.event();
        let functions = graph.nodes().len();
        let is_first = index == self.first;
        let parts = if is_first { parts } else { parts * (self.graphs.len() - 1) };
        let budget = if parts == 1 && is_first { Budget::Main } else { Budget::Other };
        let style = |pruning: &Pruning| Ok(self.style.apply(&graph.pruned(pruning)?.0));
        let from_stacks = || {
            let of_other_event = Figures::new(graph.profile(), graph.event_index());
            let attribution = if is_first {
                self.figures.attribution()?
            } else {
                of_other_event.attribution()?
            };
            let (profile, event) = attribution.unfolded();
            let has_overview = is_first && profile.has_cost(event);
            let (trees, overview) = rayon::join(
                || Trees { profile, functions, max_frames: MAX_FRAMES / parts }.of_event(event),
                || has_overview.then(|| overview(&attribution)).transpose(),
            );
            Ok::<_, Error>((trees, overview?, Summary::new(&attribution, graph, colors)?))
        };
        let (graphs, from_stacks) =
            rayon::join(|| graphs(self.thresholds, budget, &style), from_stacks);
        let (stacks, overview, summary) = from_stacks?;
        let mut graphs = graphs?;
        if let Some(overview) = overview {
            graphs.add_overview(overview, functions);
        }
        let own_cost = |(index, node): (usize, &Node)| {
            let package = colors.packages().package(node.function);
            (&*package.name, graph.identity(index), node.self_cost, 0)
        };
        Ok(Measure {
            name: event.name.clone(),
            description: describe(event),
            scale: Scale::of(event),
            headline: format!("Total {}", shown(event, graph.total())),
            summary: Some(summary),
            whole: data::whole(|cost| graph.share(cost)),
            self_costs: graph.nodes().map(|node| Some(node.self_cost)).collect(),
            totals: graph.nodes().map(|node| Some(node.total)).collect(),
            call_totals: graph.calls().map(|(_, _, call)| Some(call.total)).collect(),
            lines: line_costs(graph, paths, MAX_LINES / parts),
            graphs,
            stacks,
            packages: packages(graph.nodes().enumerate().map(own_cost), None),
            change: None,
        })
    }

    fn summary(&self, labels: &[String]) -> Report {
        let graph = &self.graphs[self.first];
        let mut report = Report::new(self.title);
        report.facts([("Total", shown(graph.event(), graph.total()))]);
        let mut list = |name: &str, figure: fn(&Node) -> Figure| {
            let mut nodes: Vec<&Node> = graph.nodes().collect();
            nodes.sort_by_key(|node| Reverse(figure(node).cost.unsigned_abs()));
            let columns =
                [Column::number("Share"), Column::number("Cost"), Column::text("Function")];
            let mut table = Table::new(columns);
            for node in nodes.into_iter().take(SUMMARY_ROWS) {
                let figure = figure(node);
                let share = format!("{}{}", figure.mark(), percent(graph.share(figure.cost)));
                let label = labels[node.function.index()].clone();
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
    printable(&figure.show(event)).into_owned()
}

pub(crate) fn describe(event: &Event) -> String {
    let longer = event.description.iter().filter(|&longer| *longer != event.name);
    let names: Vec<&str> = [&event.name].into_iter().chain(longer).map(|name| &**name).collect();
    printable(&names.join(": ")).into_owned()
}
