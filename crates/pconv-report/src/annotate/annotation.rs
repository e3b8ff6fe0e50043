//! The functions to annotate, and their sources.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::{CallGraph, Error, Figure, Figures, HotLine, HotLines, LineCost, LineCosts};

use crate::SourceFile;

/// Functions that have costs by line.
pub struct Annotation<'p> {
    pub(super) graph: &'p CallGraph<'p>,
    costs: LineCosts<'p>,
    hot_lines: HotLines<'p>,
    /// By node, the charged cost of an own function.
    pub(super) charged: Vec<Option<Figure>>,
    pub(super) title: &'p str,
    pub(super) nodes: Vec<usize>,
    /// Completes "functions, by …".
    pub(super) order: &'static str,
    /// The number of functions before the list was cut.
    pub(super) candidates: usize,
    /// Lines to show before and after each line with a cost.
    pub(super) context: u32,
    /// By recorded path, the files that could be read.
    sources: BTreeMap<&'p str, SourceFile>,
}

impl<'p> Annotation<'p> {
    /// Every function that has costs by line, with no sources yet. Own functions come first, as the
    /// summary ranks them, and the others follow by self cost.
    pub fn new(figures: &'p Figures<'_>, title: &'p str, context: u32) -> Result<Self, Error> {
        let graph = figures.graph();
        let costs = LineCosts::new(figures.profile(), figures.event_index());
        let mut nodes: Vec<usize> = (0..graph.nodes().len()).collect();
        let has_lines = figures.profile().has_lines();
        nodes.retain(|&node| {
            let is_on_a_line = costs.of(graph.node(node).function).iter().any(|c| c.line.is_some());
            // Minified code has only lines of definition, and must not be missing from the ranking.
            let is_defined = has_lines && graph.identity(node).line.is_some_and(|line| line > 0);
            is_on_a_line || (is_defined && graph.node(node).self_cost != 0)
        });
        let mut charged = vec![None; graph.nodes().len()];
        if !nodes.is_empty() {
            let attribution = figures.attribution()?;
            charged = graph.nodes().map(|node| attribution.charged(node.function)).collect();
        }
        nodes.sort_by_key(|&node| {
            let charged = charged[node].map(|charged| charged.cost.unsigned_abs());
            let node = graph.node(node);
            Reverse((charged, node.self_cost.unsigned_abs(), node.total.cost.unsigned_abs()))
        });
        let has_own_code = nodes.iter().any(|&node| charged[node].is_some());
        Ok(Self {
            graph,
            costs,
            hot_lines: HotLines::new(figures)?,
            charged,
            title,
            candidates: nodes.len(),
            nodes,
            order: if has_own_code {
                "cost with library calls, own code first"
            } else {
                "self cost"
            },
            context,
            sources: BTreeMap::new(),
        })
    }

    /// Whether there is no function to show.
    pub fn is_empty(&self) -> bool {
        self.candidates == 0
    }

    /// Keeps the selected functions.
    pub fn select(&mut self, selected: &[bool]) {
        self.nodes.retain(|&node| selected[node]);
        self.candidates = self.nodes.len();
    }

    /// Keeps the first functions.
    pub fn truncate(&mut self, limit: usize) {
        self.nodes.truncate(limit);
    }

    /// The recorded paths of the files to show, each with its last line that has a cost.
    pub fn files(&self) -> BTreeMap<&'p str, u32> {
        let mut last_lines: BTreeMap<&'p str, u32> = BTreeMap::new();
        for &node in &self.nodes {
            for cost in self.lines(node) {
                let line = cost.line.or(self.graph.identity(node).line);
                if let (Some(file), Some(line)) = (cost.file, line) {
                    let last = last_lines.entry(file).or_default();
                    *last = line.max(*last);
                }
            }
        }
        last_lines
    }

    /// The name of the first function to show that has no cost on any line.
    pub fn first_without_lines(&self) -> Option<&'p str> {
        let has_none = |&&node: &&usize| self.lines(node).iter().all(|cost| cost.line.is_none());
        self.nodes.iter().find(has_none).map(|&node| self.graph.identity(node).name)
    }

    /// Whether a text plainly is not that of the file `recorded`, by the first function whose
    /// hottest line is in it.
    pub fn is_contradicted_by(&self, recorded: &str, source: &SourceFile) -> bool {
        for &node in &self.nodes {
            if let Some(hot_line) = self.hot_line(node).filter(|it| it.file == Some(recorded)) {
                return source.contradicts(self.graph.identity(node), hot_line);
            }
        }
        false
    }

    /// Gives the text of one of the [`files`](Self::files).
    pub fn add_source(&mut self, recorded: &'p str, source: SourceFile) {
        self.sources.insert(recorded, source);
    }

    pub(super) fn lines(&self, node: usize) -> &[LineCost<'p>] {
        self.costs.of(self.graph.node(node).function)
    }

    pub(super) fn has_totals(&self, node: usize) -> bool {
        self.costs.has_totals(self.graph.node(node).function)
    }

    pub(super) fn hot_line(&self, node: usize) -> Option<HotLine<'p>> {
        self.hot_lines.of(self.graph.node(node).function)
    }

    pub(super) fn source(&self, file: Option<&str>) -> Option<&SourceFile> {
        self.sources.get(file?)
    }

    pub(super) fn text(&self, file: Option<&str>, line: Option<u32>) -> Option<&str> {
        self.source(file)?.line(line?)
    }
}
