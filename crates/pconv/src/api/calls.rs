//! The calls of a profile, kept so that asking for each function's in turn stays quick.

use std::collections::HashMap;

use pconv_model::{CallGraph, Packages};

use super::frame::Frame;
use super::function::{Call, Function};

pub(super) struct CallIndex {
    /// The largest total first.
    pub(super) all: Vec<Call>,
    by_function: HashMap<Frame, Ends>,
}

/// The positions of a function's calls among all.
#[derive(Default)]
struct Ends {
    incoming: Vec<usize>,
    outgoing: Vec<usize>,
}

impl CallIndex {
    pub(super) fn new(graph: &CallGraph<'_>, packages: &Packages) -> Self {
        let mut all = Vec::new();
        for (caller, callee, call) in graph.calls() {
            all.push(Call::new(graph, packages, caller, callee, call));
        }
        all.sort_by(|a, b| b.total().total_cmp(&a.total()));

        let mut by_function = HashMap::<Frame, Ends>::new();
        for (position, call) in all.iter().enumerate() {
            by_function.entry(call.callee().frame.clone()).or_default().incoming.push(position);
            by_function.entry(call.caller().frame.clone()).or_default().outgoing.push(position);
        }
        Self { all, by_function }
    }

    pub(super) fn to(&self, function: &Function) -> Vec<Call> {
        self.by_function.get(&function.frame).map_or(Vec::new(), |ends| self.at(&ends.incoming))
    }

    pub(super) fn from(&self, function: &Function) -> Vec<Call> {
        self.by_function.get(&function.frame).map_or(Vec::new(), |ends| self.at(&ends.outgoing))
    }

    fn at(&self, positions: &[usize]) -> Vec<Call> {
        positions.iter().map(|&position| self.all[position].clone()).collect()
    }
}
