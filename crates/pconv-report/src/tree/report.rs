//! A call tree as a report, a table and JSON.

use std::io::{self, Write};

use pconv_model::{
    CallGraph, CallTree, Error, Figure, Figures, Names, Packages, Profile, TreeLimits, TreeNode,
    with_separators,
};
use serde::Serialize;

use super::folding::{Row, rows};
use crate::cells::{
    cost_cells, event_and_total, exact_cell, identity_cells, name_and_place, optional_cell,
    raw_cell,
};
use crate::document::{Cell, Column, Report, Table};
use crate::json::{Costs, Head, Name, write_json};
use crate::{Reportable, Request};

/// The percentage under which people see no node, unless they choose another.
const USUAL_THRESHOLD: f64 = 2.0;
/// The most rows that people see. Past this, the narrowest are left out.
const MOST_ROWS: usize = 200_000;
/// A tree of callers repeats each path for every function that it starts from, so it can be far
/// larger than its profile. One for programs is refused past this many rows.
const MOST_CALLER_ROWS: usize = 2_000_000;
/// Deeper rows are indented no further, and show their depth.
const DEEPEST_INDENT: usize = 32;

/// Which tree to show.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By function, whether to show its callers. With `None`, the tree starts at the roots.
    pub callers_of: Option<Vec<bool>>,
    /// In percent. With `None`, CSV and JSON are whole, and reports have a usual threshold.
    pub threshold: Option<f64>,
    /// Show each recursion only once.
    pub collapse_recursion: bool,
    /// Show every frame of a library, and of an estimated recursion.
    pub unfold: bool,
    /// The output is CSV or JSON, which have every frame and every path.
    pub for_programs: bool,
}

/// The call tree of a profile.
pub struct Tree<'a> {
    tree: CallTree,
    /// The profile as stacks, which has the functions of the tree.
    unfolded: &'a Profile,
    graph: &'a CallGraph<'a>,
    packages: &'a Packages,
    title: &'a str,
    /// In percent.
    threshold: f64,
    options: Options,
}

impl<'a> Tree<'a> {
    /// The tree that `options` ask for.
    pub fn new(figures: &'a Figures<'_>, title: &'a str, options: Options) -> Result<Self, Error> {
        let mut stacks = figures.attribution()?;
        let folds = !options.unfold && !options.for_programs;
        if folds {
            stacks = stacks.with_own_paths(options.callers_of.as_deref().unwrap_or(&[]))?;
        }
        // A call graph does not say how deep a recursion went, so its estimated stacks spread over
        // many depths, and the tree would have a branch for each.
        if options.collapse_recursion || (folds && !stacks.figure(0).exact) {
            stacks = stacks.without_recursion()?;
        }

        let (usual_threshold, max_nodes) = match (options.for_programs, &options.callers_of) {
            (false, _) => (USUAL_THRESHOLD, Some(MOST_ROWS)),
            (true, Some(_)) => (0.0, Some(MOST_CALLER_ROWS)),
            (true, None) => (0.0, None),
        };
        let threshold = options.threshold.unwrap_or(usual_threshold);
        let limits = TreeLimits { min_share: threshold / 100.0, max_nodes };
        let graph = figures.graph();
        let tree = match &options.callers_of {
            Some(selected) => CallTree::of_callers(&stacks, selected, graph, limits),
            None => CallTree::from_roots(&stacks, graph, limits),
        };
        if options.for_programs && tree.is_cut {
            return Err(Error::TooManyRows { limit: MOST_CALLER_ROWS });
        }
        let (unfolded, packages) = (figures.unfolded()?.0, stacks.packages());
        Ok(Self { tree, unfolded, graph, packages, title, threshold, options })
    }

    /// The nodes, depth first.
    pub fn nodes(&self) -> &[TreeNode] {
        &self.tree.nodes
    }

    fn is_of_callers(&self) -> bool {
        self.options.callers_of.is_some()
    }

    fn rows_table(&self, tree: &CallTree, rows: &[Row], request: Request) -> Table {
        let figures = ["Total", "%", "Self", "Calls"].map(Column::number);
        let mut table = Table::new(figures.into_iter().chain(name_and_place()));
        let names = Names::new(self.unfolded);
        let mut guides = Guides { open: Vec::new(), is_drawn: !request.is_markdown };
        for row in rows {
            let node = &tree.nodes[row.node];
            let [total, share] = cost_cells(self.graph, node.total);
            let has_self_cost = node.self_cost.cost != 0 && !self.is_of_callers();
            let [self_cost, _] = cost_cells(self.graph, node.self_cost);
            let skipped = if row.skips { "… " } else { "" };
            let star = if self.packages.is_own(node.function) { " *" } else { "" };
            let name = names.short(node.function);
            table.push([
                total,
                share,
                if has_self_cost { self_cost } else { Cell::Empty },
                node.calls.map(calls_cell).unwrap_or_default(),
                Cell::text(format!("{}{skipped}{name}{star}", guides.before(row))),
                optional_cell(names.place(node.function)),
            ]);
        }
        table.without_empty_columns()
    }

    /// How to read the table.
    fn key(&self, tree: &CallTree, rows: &[Row], threshold: f64) -> String {
        let mut sentences = Vec::new();
        if self.is_of_callers() {
            sentences.push("Each row calls the one that it hangs from.".to_owned());
            if tree.nodes.iter().any(|node| node.calls.is_some()) {
                sentences.push("Its count is of all such calls, on any path.".to_owned());
            }
        }
        if tree.nodes.iter().any(|node| self.packages.is_own(node.function)) {
            sentences.push("* marks own code.".to_owned());
        }
        if tree.nodes.iter().any(|node| !node.total.exact) {
            sentences.push("~ marks an estimate.".to_owned());
        }
        if threshold > 0.0 {
            let whole = if self.is_of_callers() { "the top rows' cost" } else { "the total" };
            sentences.push(format!(
                "Paths under {threshold}% of {whole} are left out; -n changes that."
            ));
        }
        if rows.iter().any(|row| row.skips) {
            sentences.push("… stands for library frames, which --unfold shows.".to_owned());
        }
        if tree.is_cut {
            let most = with_separators(MOST_ROWS as u64);
            sentences.push(format!("Only the {most} largest rows are shown."));
        }
        sentences.join(" ")
    }
}

fn calls_cell(calls: Figure) -> Cell {
    Cell::number(format!("{}{}", calls.mark(), with_separators(calls.cost)), calls.cost)
}

/// The lines that lead from a row up to the row that it hangs from.
struct Guides {
    /// By depth, whether a later row hangs from the same row.
    open: Vec<bool>,
    /// Markdown's letters differ in width, so it gets plain indentation.
    is_drawn: bool,
}

impl Guides {
    fn before(&mut self, row: &Row) -> String {
        self.open.truncate(row.depth);
        self.open.push(row.has_next_sibling);
        let indent = row.depth.min(DEEPEST_INDENT);
        let mut text = String::new();
        for depth in 1..=indent {
            text += match (depth == indent, self.open[depth]) {
                _ if !self.is_drawn => "  ",
                (true, true) => "├ ",
                (true, false) => "└ ",
                (false, true) => "│ ",
                (false, false) => "  ",
            };
        }
        if row.depth > indent {
            text += &format!("[{}] ", row.depth);
        }
        text
    }
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    /// Always false, since a tree for programs is whole or refused.
    cut: bool,
    nodes: Vec<NodeJson<'a>>,
}

#[derive(Serialize)]
struct NodeJson<'a> {
    id: usize,
    parent: Option<usize>,
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(flatten)]
    costs: Costs,
    calls: Option<i64>,
    calls_exact: Option<bool>,
}

impl Reportable for Tree<'_> {
    fn report(&self, request: Request) -> Report {
        let tree = &self.tree;
        let rows = rows(tree, (!self.options.unfold).then_some(self.packages));
        let mut report = Report::new(self.title);
        report.facts(event_and_total(self.graph));
        if !rows.is_empty() {
            report.table(self.rows_table(tree, &rows, request));
        }
        let key = self.key(tree, &rows, self.threshold);
        if !key.is_empty() {
            report.paragraph(key);
        }
        report
    }

    fn table(&self, _: Request) -> Table {
        let headings = "id,parent,name,file,line,object,self,total,exact,calls,unit";
        let mut table = Table::new(headings.split(',').map(Column::text));
        let event = self.graph.event();
        for (id, node) in self.tree.nodes.iter().enumerate() {
            let function = self.unfolded.symbols().identity(node.function);
            let [name, file, line, object] = identity_cells(function);
            table.push([
                Cell::plain(id),
                node.parent.map_or(Cell::Empty, Cell::plain),
                name,
                file,
                line,
                object,
                raw_cell(event, node.self_cost.cost),
                raw_cell(event, node.total.cost),
                exact_cell(node.self_cost, node.total),
                node.calls.map_or(Cell::Empty, |calls| Cell::plain(calls.cost)),
                Cell::text(event.unit.to_string()),
            ]);
        }
        table
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        let event = self.graph.event();
        let tree = &self.tree;
        let node = |(id, node): (usize, &TreeNode)| NodeJson {
            id,
            parent: node.parent,
            name: self.unfolded.symbols().identity(node.function).into(),
            costs: Costs::new(event, node.self_cost, node.total),
            calls: node.calls.map(|calls| calls.cost),
            calls_exact: node.calls.map(|calls| calls.exact),
        };
        let nodes = tree.nodes.iter().enumerate().map(node).collect();
        let document = Document { head: Head::of(self.graph), cut: tree.is_cut, nodes };
        write_json(&document, out)
    }
}
