//! The functions to annotate, and their sources.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::{CallGraph, Figures, LineCost, LineCosts, Packages};

/// The text of a source file.
#[derive(Debug)]
pub struct SourceFile {
    /// Where it was found.
    pub path: String,
    /// Its lines, without their endings. Line 1 is the first.
    pub lines: Vec<String>,
}

impl SourceFile {
    /// Whether the file is too short to have a line that a profile names.
    pub fn ends_before(&self, line: u32) -> bool {
        // Compilers put a function's end on the line after the last.
        self.lines.len() + 1 < line as usize
    }
}

/// The warning about files that [end before](SourceFile::ends_before) a line, if there are any.
pub fn short_files_warning(paths: &[String]) -> Option<String> {
    const NAMED_FILES: usize = 3;
    let named = crate::words::listed(paths.iter().map(String::as_str), NAMED_FILES);
    (!paths.is_empty()).then(|| {
        format!(
            "the profile has lines past the end of {named}; is it the version that was profiled?"
        )
    })
}

/// Functions that have costs by line.
pub struct Annotation<'p> {
    pub(super) graph: &'p CallGraph<'p>,
    packages: &'p Packages,
    costs: LineCosts<'p>,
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
    /// Every function that has costs by line, with no sources yet.
    pub fn new(figures: &'p Figures<'_>, title: &'p str, context: u32) -> Self {
        let graph = figures.graph();
        let costs = LineCosts::new(figures.profile(), figures.event_index());
        let mut nodes: Vec<usize> = (0..graph.nodes().len()).collect();
        nodes.retain(|&node| costs.of(graph.node(node).function).iter().any(|c| c.line.is_some()));
        nodes.sort_by_key(|&node| {
            let node = graph.node(node);
            Reverse((node.self_cost.unsigned_abs(), node.total.cost.unsigned_abs()))
        });
        let candidates = nodes.len();
        Self {
            graph,
            packages: figures.packages(),
            costs,
            title,
            nodes,
            order: "self cost",
            candidates,
            context,
            sources: BTreeMap::new(),
        }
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

    /// Moves the program's own functions, whose source the reader has, before all others.
    pub fn put_own_code_first(&mut self) {
        let is_foreign = |&node: &usize| !self.packages.is_own(self.graph.node(node).function);
        if !self.nodes.is_sorted_by_key(is_foreign) {
            self.nodes.sort_by_key(is_foreign);
            self.order = "self cost, own code first";
        }
    }

    /// Keeps the first functions.
    pub fn truncate(&mut self, limit: usize) {
        self.nodes.truncate(limit);
    }

    /// The recorded paths of the files to show, each with its last line that has a cost.
    pub fn files(&self) -> BTreeMap<&'p str, u32> {
        let mut last_lines: BTreeMap<&'p str, u32> = BTreeMap::new();
        for cost in self.nodes.iter().flat_map(|&node| self.lines(node)) {
            if let (Some(file), Some(line)) = (cost.file, cost.line) {
                let last = last_lines.entry(file).or_default();
                *last = line.max(*last);
            }
        }
        last_lines
    }

    /// Gives the text of one of the [`files`](Self::files).
    pub fn add_source(&mut self, recorded: &'p str, source: SourceFile) {
        self.sources.insert(recorded, source);
    }

    pub(super) fn lines(&self, node: usize) -> &[LineCost<'p>] {
        self.costs.of(self.graph.node(node).function)
    }

    pub(super) fn source(&self, file: Option<&str>) -> Option<&SourceFile> {
        self.sources.get(file?)
    }

    pub(super) fn text(&self, file: Option<&str>, line: Option<u32>) -> Option<&str> {
        let index = line?.checked_sub(1)?;
        self.source(file)?.lines.get(index as usize).map(String::as_str)
    }
}
