//! The list of names that gprof2dot's `--list-functions` prints.

use std::io::{self, Write};

use pconv_model::{CallGraph, Pattern};
use pconv_style::printable;

/// The functions of a graph that match a pattern, in the order of their labels.
pub struct FunctionList<'a> {
    graph: &'a CallGraph<'a>,
    nodes: Vec<usize>,
}

impl<'a> FunctionList<'a> {
    /// Lists the matches.
    pub fn new(graph: &'a CallGraph<'a>, pattern: &Pattern) -> Self {
        let profile = graph.profile();
        let mut nodes: Vec<usize> = (0..graph.nodes().len()).collect();
        let selected = Pattern::select_any(std::slice::from_ref(pattern), profile);
        nodes.retain(|&node| selected[graph.node(node).function.index()]);
        nodes.sort_by_cached_key(|&node| {
            (profile.label(graph.node(node).function), graph.identity(node))
        });
        Self { graph, nodes }
    }

    /// Whether nothing matches.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Writes one numbered name a line and, if asked, each function's figures below it.
    pub fn write(&self, with_figures: bool, out: &mut dyn Write) -> io::Result<()> {
        for (number, &index) in (1..).zip(&self.nodes) {
            let node = self.graph.node(index);
            let label = self.graph.profile().label(node.function);
            let comma = if number < self.nodes.len() && !with_figures { "," } else { "" };
            writeln!(out, "{number}:\t{}{comma}", printable(&label))?;
            if !with_figures {
                continue;
            }
            let identity = self.graph.identity(index);
            let facts = [
                ("file", identity.file.map(str::to_owned)),
                ("object", identity.object.map(str::to_owned)),
                ("self", Some(node.self_figure().show(self.graph.event()))),
                ("total", Some(node.total.show(self.graph.event()))),
                ("calls", node.calls.map(|calls| calls.to_string())),
            ];
            for (name, value) in facts {
                if let Some(value) = value {
                    writeln!(out, "\t{name}: {}", printable(&value))?;
                }
            }
        }
        Ok(())
    }
}
