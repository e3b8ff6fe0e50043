//! The note after the table: one more marshalled string, whose lines are `key: value`.

use std::collections::HashMap;

use pconv_model::{Body, Call, Cost, Event, Figure, Location, Naming, Node, Profile, Unit};

/// The bits of the note's `marks`, which has a hexadecimal digit for each set of four figures.
const ESTIMATE: u32 = 1;
const UNKNOWN_CALLS: u32 = 2;
const UNKNOWN_PRIMITIVE_CALLS: u32 = 4;
const UNKNOWN_SELF: u32 = 8;

/// Whether costs by line go into the note. They do for the dumps of Python's sampler alone, so that
/// those lose nothing; a native profile's lines would outweigh the table that Python reads.
pub fn pstats_keeps_lines(profile: &Profile) -> bool {
    profile.header().traits.naming == Naming::Python && !profile.has_calls() && profile.has_lines()
}

/// A function's self cost (with no callee), or the cost of its calls to a callee.
type Part = (usize, Option<usize>);

/// Follows the table as it is written, figure by figure.
pub(super) struct Note<'p> {
    profile: &'p Profile,
    event: usize,
    marks: String,
    /// By part, its `line=cost` pairs. Empty unless lines are kept.
    pairs: HashMap<Part, Vec<String>>,
    line_costs: Vec<String>,
}

impl<'p> Note<'p> {
    pub(super) fn new(profile: &'p Profile, event: usize) -> Self {
        let mut pairs: HashMap<Part, Vec<String>> = HashMap::new();
        if pstats_keeps_lines(profile) {
            let symbols = profile.symbols();
            let edges = profile.edges();
            let mut add = |at: Location, callee: Option<usize>, cost: Cost| {
                let line = at.line.map(|line| line.to_string()).unwrap_or_default();
                pairs
                    .entry((at.function.index(), callee))
                    .or_default()
                    .push(format!("{line}={cost}"));
            };
            for (&at, &cost) in symbols.locations().iter().zip(edges.self_costs(event)) {
                add(at, None, cost);
            }
            for (site, &cost) in edges.sites().iter().zip(edges.site_costs(event)) {
                add(symbols.location(site.from), Some(site.callee.index()), cost);
            }
        }
        Self { profile, event, marks: String::new(), pairs, line_costs: Vec::new() }
    }

    pub(super) fn add_function(&mut self, node: &Node) {
        let bits = bits(node.total, node.calls, node.primitive_calls);
        self.add((node.function.index(), None), bits);
    }

    pub(super) fn add_call(
        &mut self,
        (caller, callee): (usize, usize),
        call: &Call,
        has_self: bool,
    ) {
        let bits = bits(call.total, call.calls, call.primitive_calls);
        self.add((caller, Some(callee)), if has_self { bits } else { bits | UNKNOWN_SELF });
    }

    fn add(&mut self, part: Part, bits: u32) {
        self.marks.extend(char::from_digit(bits, 16));
        if !self.pairs.is_empty() {
            self.line_costs.push(self.pairs.get(&part).map(|p| p.join(",")).unwrap_or_default());
        }
    }

    /// What a reader would get wrong from the table alone, if anything.
    pub(super) fn text(&self, has_builtins: bool) -> Option<String> {
        let mut lines = Vec::new();
        let event @ Event { name, unit, decimals, .. } = &self.profile.events()[self.event];
        if !matches!(unit, Unit::Time { .. }) {
            lines.push(format!("event: {name}"));
            lines.push(format!("unit: {unit}"));
            lines.push(format!("decimals: {decimals}"));
        }
        let symbols = self.profile.symbols();
        if symbols.function_ids().all(|id| symbols.function(id).line.is_none()) {
            lines.push("definition lines: no".to_owned());
        }
        if self.marks.bytes().any(|digit| digit != b'0') {
            lines.push(format!("marks: {}", self.marks));
        }
        if self.profile.header().estimated_total {
            lines.push("profile total: estimated".to_owned());
        }
        if !self.line_costs.is_empty() {
            lines.push(format!("line costs: {}", self.line_costs.join(" ")));
        }
        // Readers take a table with no built-ins for yappi's, and look for untraced time in it.
        let untraced = match self.profile.body() {
            Body::Edges(edges) => edges.untraced(self.event),
            Body::Stacks(_) => 0,
        };
        if !lines.is_empty() || untraced != 0 || !has_builtins {
            lines.push(format!(
                "untraced: {}",
                event.in_seconds(untraced).unwrap_or(event.value(untraced))
            ));
        }
        let text: String = lines.iter().map(|line| line.replace('\n', " ") + "\n").collect();
        (!text.is_empty()).then(|| format!("pconv note\n{text}"))
    }
}

fn bits(total: Figure, calls: Option<u64>, primitive_calls: Option<u64>) -> u32 {
    let bit = |is_known: bool, bit: u32| if is_known { 0 } else { bit };
    bit(total.exact, ESTIMATE)
        | bit(calls.is_some(), UNKNOWN_CALLS)
        | bit(primitive_calls.is_some(), UNKNOWN_PRIMITIVE_CALLS)
}
