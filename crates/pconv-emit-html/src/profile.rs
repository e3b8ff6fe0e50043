//! The explorer of one profile.

use std::collections::HashMap;

use pconv_emit_svg::call_graph;
use pconv_model::{CallGraph, Figures, Profile, Pruning, RecursiveCalls};
use pconv_report::document::Report;
use pconv_report::summary::Summary;
use pconv_report::{Reportable, Request};
use pconv_style::palette::PackageColors;
use pconv_style::{Style, printable};
use rayon::prelude::*;

use crate::calls::{Calls, Recursion, rows_of_calls};
use crate::costs::Scale;
use crate::data::{Data, Measure, ProfileData, describe};
use crate::error::Error;
use crate::functions::{Functions, Paths, package_names, packed};
use crate::graphs::{Budget, Thresholds, draw_overview, graphs};
use crate::lines::{MAX_LINES, line_costs};
use crate::numbering::Numbering;
use crate::packages::package_tree;
use crate::page::Page;
use crate::recipe::Recipe;
use crate::samples::SampleData;
use crate::sources::{ReadSource, read_sources};
use crate::summary::SummaryData;
use crate::trees::{MAX_FRAMES, Trees};

/// The event that the page opens with gets the page's limits, and the other events share as much
/// again. The own code gets one part in this many of both.
const OWN_CODE_PARTS: usize = 4;

/// What the explorer shows of a profile.
#[derive(Clone, Copy)]
pub struct Explorer<'a, 'p> {
    /// The inputs' name.
    pub title: &'a str,
    /// How they were read and filtered.
    pub recipe: &'a Recipe,
    /// The figures of each event to offer, all of one profile.
    pub figures: &'a [&'a Figures<'p>],
    /// Which of those the page opens with.
    pub first: usize,
    /// The look of the call graph.
    pub style: &'a Style,
    /// Its pruning, which leaves the other views whole.
    pub thresholds: &'a Thresholds,
}

impl Explorer<'_, '_> {
    /// The page. It holds source text only if `read_source` is given.
    pub fn page(&self, read_source: Option<ReadSource<'_>>) -> Result<Page, Error> {
        rayon::in_place_scope(|scope| {
            // Estimating stacks takes longest and one core, so it starts first. Its error is given
            // again to whoever asks for the stacks.
            scope.spawn(|_| drop(self.figures[self.first].unfolded()));
            self.assemble(read_source)
        })
    }

    fn assemble(&self, read_source: Option<ReadSource<'_>>) -> Result<Page, Error> {
        let graphs: Vec<&CallGraph<'_>> = self.figures.par_iter().map(|it| it.graph()).collect();
        let figures = self.figures[self.first];
        let (profile, packages) = (figures.profile(), figures.packages());
        let functions = || profile.symbols().function_ids();
        let names = figures.names();
        let labels: Vec<String> = functions().map(|it| names.distinct(it)).collect();
        let paths = Paths::of(profile.symbols());
        let has_both = packages.has_own() && functions().any(|it| !packages.is_own(it));
        let (whole, own) = rayon::join(
            || self.data(&labels, &paths, 1),
            || has_both.then(|| self.own_code(&figures.own_code()?, &labels, &paths)).transpose(),
        );
        let (whole, report) = whole?;
        let lines: Vec<_> = whole.measures.iter().map(|measure| &measure.lines).collect();
        let sources = read_source.map(|read| read_sources(&graphs, &lines, &paths, read));
        let header = profile.header();
        let facts = [&header.format].into_iter().chain(&header.command);
        let data = Data {
            title: printable(self.title).into_owned(),
            facts: facts.map(|fact| printable(fact).into_owned()).collect(),
            recipe: self.recipe.clone(),
            paths: paths.shown,
            sources: sources.unwrap_or_default(),
            first_measure: self.first,
            whole,
            own: own?,
        };
        data.page(&report)
    }

    /// Functions keep their `labels` from the whole profile, so that a selection outlasts the switch.
    fn own_code(
        &self,
        own: &Profile,
        labels: &[String],
        paths: &Paths<'_>,
    ) -> Result<ProfileData, Error> {
        let whole = self.figures[self.first].graph();
        let label_of: HashMap<_, &str> =
            labels.iter().enumerate().map(|(it, label)| (whole.identity(it), &**label)).collect();
        let mut labels = Vec::new();
        for identity in own.symbols().function_ids().map(|id| own.symbols().identity(id)) {
            labels.push(label_of.get(&identity).copied().unwrap_or(identity.name).to_owned());
        }
        let first = Figures::new(own, whole.event_index());
        let figures: Vec<_> =
            self.figures.iter().map(|it| first.of_event(it.event_index())).collect();
        let figures: Vec<_> = figures.iter().collect();
        // `--root` and `--leaf` may name functions that are no longer there.
        let pruning =
            Pruning { roots: Vec::new(), leaves: Vec::new(), ..self.thresholds.pruning.clone() };
        let thresholds = Thresholds { pruning, ..*self.thresholds };
        let Self { title, recipe, first, style, .. } = *self;
        let explorer =
            Explorer { title, recipe, figures: &figures, first, style, thresholds: &thresholds };
        Ok(explorer.data(&labels, paths, OWN_CODE_PARTS)?.0)
    }

    /// The data within one part in `parts` of the page's limits, and the first event's summary.
    fn data(
        &self,
        labels: &[String],
        paths: &Paths<'_>,
        parts: usize,
    ) -> Result<(ProfileData, Report), Error> {
        let figures = self.figures[self.first];
        let (graph, packages) = (figures.graph(), figures.packages());
        let colors =
            PackageColors::of_packages(figures.profile(), figures.event_index(), packages.clone());
        let numbering = Numbering::of_all(graph.nodes().len());
        let mut functions = Functions::new(graph, &numbering, labels, paths, packages);
        functions.color = graph.nodes().map(|it| packed(colors.of_function(it.function))).collect();
        let measures = (0..self.figures.len()).into_par_iter();
        let measures = measures.map(|it| self.measure(it, &colors, paths, parts));
        let events: Vec<usize> = self.figures.iter().map(|it| it.event_index()).collect();
        let (measures, samples) = rayon::join(
            || measures.collect::<Result<_, _>>(),
            || SampleData::new(figures, &events, paths, parts),
        );
        let (measures, mut reports): (_, Vec<Report>) = measures?;
        let data = ProfileData {
            functions,
            package_names: package_names(packages.all()),
            calls: Calls::new(
                rows_of_calls(figures)?.iter().map(|(ends, call)| (*ends, call.calls)),
            ),
            measures,
            samples,
        };
        Ok((data, reports.swap_remove(self.first)))
    }

    fn measure(
        &self,
        index: usize,
        colors: &PackageColors<'_>,
        paths: &Paths<'_>,
        parts: usize,
    ) -> Result<(Measure, Report), Error> {
        let figures = self.figures[index];
        let (graph, event) = (figures.graph(), figures.event());
        let functions = graph.nodes().len();
        let numbering = &Numbering::of_all(functions);
        let is_first = index == self.first;
        let parts = if is_first { parts } else { parts * (self.figures.len() - 1) };
        let budget = if parts == 1 && is_first { Budget::Main } else { Budget::Other };
        let style = |pruning: &Pruning| Ok(self.style.apply(&graph.pruned(pruning)?.0));
        let from_stacks = || {
            let attribution = figures.attribution()?;
            let (profile, event) = attribution.unfolded();
            let has_overview = is_first && profile.has_cost(event);
            let (trees, overview) = rayon::join(
                || Trees { profile, numbering, max_frames: MAX_FRAMES / parts }.of_event(event),
                || has_overview.then(|| draw_overview(call_graph::overview(&attribution, "")?)),
            );
            Ok::<_, Error>((trees, overview, Summary::new(figures, self.title)?))
        };
        let (graphs, from_stacks) =
            rayon::join(|| graphs(self.thresholds, budget, &style), from_stacks);
        let ((stacks, top_down), overview, summary) = from_stacks?;
        let mut graphs = graphs?;
        if let Some(overview) = overview {
            graphs.add_overview(overview?);
        }
        let calls = rows_of_calls(figures)?;
        let idle = format!("{} of idle time is set aside", event.show(event.idle));
        let measure = Measure {
            name: event.name.clone(),
            description: describe(event),
            scale: Scale::of(event),
            headline: format!("Total {}", printable(&graph.total().show(event))),
            facts: Vec::from_iter((event.idle != 0).then_some(idle)),
            summary: Some(SummaryData::new(&summary, functions, colors, paths)),
            whole: graph.whole() as f64,
            self_costs: graph.nodes().map(|node| node.self_figure()).collect(),
            totals: graph.nodes().map(|node| node.total).collect(),
            call_totals: calls.iter().map(|(_, call)| call.total).collect(),
            recursion: Recursion::new(
                &RecursiveCalls::new(graph, &top_down),
                calls.iter().map(|it| it.0),
            ),
            lines: line_costs(graph, paths, MAX_LINES / parts),
            graphs: graphs.numbered(numbering),
            stacks,
            packages: package_tree(&summary.attribution, None, numbering),
            change: None,
        };
        Ok((measure, summary.report(Request::default())))
    }
}
