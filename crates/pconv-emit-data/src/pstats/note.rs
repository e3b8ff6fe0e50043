//! Gathers the note that follows the table.

use std::collections::HashMap;

use pconv_model::{Body, Call, Cost, Location, Naming, Node, Profile};
use pconv_schemas::pstats::{LineCosts, Marks, Note};

/// Whether costs by line go into the note. They do for the dumps of Python's sampler alone, so that
/// those lose nothing; a native profile's lines would outweigh the table that Python reads.
pub fn pstats_keeps_lines(profile: &Profile) -> bool {
    profile.header().traits.naming == Naming::Python && !profile.has_calls() && profile.has_lines()
}

/// A function's self cost (with no callee), or the cost of its calls to a callee.
type Part = (usize, Option<usize>);

/// Follows the table as it is written, figure by figure.
pub(super) struct NoteWriter<'p> {
    profile: &'p Profile,
    event: usize,
    /// Empty unless lines are kept.
    line_costs: HashMap<Part, LineCosts>,
    note: Note,
}

impl<'p> NoteWriter<'p> {
    pub(super) fn new(profile: &'p Profile, event: usize) -> Self {
        let symbols = profile.symbols();
        let mut line_costs: HashMap<Part, LineCosts> = HashMap::new();
        if pstats_keeps_lines(profile) {
            let edges = profile.edges();
            let mut add = |at: Location, callee: Option<usize>, cost: Cost| {
                line_costs.entry((at.function.index(), callee)).or_default().push((at.line, cost));
            };
            for (&at, &cost) in symbols.locations().iter().zip(edges.self_costs(event)) {
                add(at, None, cost);
            }
            for (site, &cost) in edges.sites().iter().zip(edges.site_costs(event)) {
                add(symbols.location(site.from), Some(site.callee.index()), cost);
            }
        }
        let note = Note {
            event: profile.events()[event].clone(),
            has_definition_lines: symbols
                .function_ids()
                .any(|id| symbols.function(id).line.is_some()),
            estimated_total: profile.header().estimated_total,
            ..Note::default()
        };
        Self { profile, event, line_costs, note }
    }

    pub(super) fn add_function(&mut self, node: &Node) {
        let marks = Marks {
            exact: node.total.exact,
            has_calls: node.calls.is_some(),
            has_primitive_calls: node.primitive_calls.is_some(),
            has_self: true,
        };
        self.add((node.function.index(), None), marks);
    }

    pub(super) fn add_call(
        &mut self,
        (caller, callee): (usize, usize),
        call: &Call,
        has_self: bool,
    ) {
        let marks = Marks {
            exact: call.total.exact,
            has_calls: call.calls.is_some(),
            has_primitive_calls: call.primitive_calls.is_some(),
            has_self,
        };
        self.add((caller, Some(callee)), marks);
    }

    fn add(&mut self, part: Part, marks: Marks) {
        self.note.marks.push_back(marks);
        if !self.line_costs.is_empty() {
            self.note.line_costs.push_back(self.line_costs.get(&part).cloned().unwrap_or_default());
        }
    }

    /// What a reader would get wrong from the table alone, if anything.
    pub(super) fn finish(mut self, has_builtins: bool) -> Option<String> {
        let untraced = match self.profile.body() {
            Body::Edges(edges) => edges.untraced(self.event),
            Body::Stacks(_) => 0,
        };
        // Readers take a table with no built-ins for yappi's, and look for untraced time in it.
        if untraced != 0 || !has_builtins || self.note.write().is_some() {
            let event = &self.note.event;
            self.note.untraced = Some(event.in_seconds(untraced).unwrap_or(event.value(untraced)));
        }
        self.note.write()
    }
}
