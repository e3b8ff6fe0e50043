//! Python's pstats dumps.
//!
//! A dump is one marshalled dict from `(file, line, name)` to `(primitive calls, calls, self,
//! cumulative, callers)`. It has no header, so what else pconv needs to read it back goes into a
//! [`note`] after the dict, where `marshal.load` has stopped reading.

mod keys;
mod marshal;
mod note;

use std::collections::HashMap;
use std::io::{self, Write};

use pconv_model::{Call, CallGraph, Cost, Figure, Profile, apportion};

use self::keys::Keys;
use self::marshal::Marshal;
use self::note::NoteWriter;
pub use self::note::pstats_keeps_lines;

/// Writes one event as a pstats dump. Times are in seconds, and other costs in their own unit.
pub fn write_pstats(profile: &Profile, event: usize, mut out: impl Write) -> io::Result<()> {
    let mut writer = Writer {
        graph: &CallGraph::as_recorded(profile, event),
        self_by_caller: profile.self_costs_by_caller(event),
        keys: Keys::new(profile.symbols()),
        note: NoteWriter::new(profile, event),
    };
    let mut marshal = Marshal::default();
    marshal.share(|marshal| {
        marshal.begin_dict();
        (0..profile.symbols().function_count()).for_each(|node| writer.entry(node, marshal));
        marshal.end_dict();
    });
    if let Some(note) = writer.note.finish(writer.keys.has_builtins()) {
        marshal.string(&note);
    }
    out.write_all(&marshal.into_bytes())
}

struct Writer<'g> {
    graph: &'g CallGraph<'g>,
    self_by_caller: Option<HashMap<(usize, usize), Cost>>,
    keys: Keys<'g>,
    note: NoteWriter<'g>,
}

impl Writer<'_> {
    fn entry(&mut self, function: usize, marshal: &mut Marshal) {
        let node = self.graph.node(function);
        let mut callers: Vec<(usize, &Call)> = self.graph.callers(function).collect();
        callers.sort_unstable_by_key(|&(caller, _)| caller);
        let calls = node.calls.unwrap_or(1);
        // Calls from the function itself are the only ones that are certain to be recursive.
        let own_call = callers.iter().find(|&&(caller, _)| caller == function);
        let recursive = own_call.and_then(|(_, call)| call.calls).filter(|&count| count < calls);
        let primitive_calls = node.primitive_calls.unwrap_or(calls - recursive.unwrap_or(0));

        self.keys.write(function, marshal);
        marshal.begin_tuple(5);
        self.figures([primitive_calls, calls], node.self_cost, node.total, marshal);
        self.note.add_function(node);
        marshal.begin_dict();
        let self_costs = self.self_costs(function, &callers);
        for (&(caller, call), self_cost) in callers.iter().zip(self_costs) {
            let calls = call.calls.unwrap_or(1);
            self.keys.write(caller, marshal);
            marshal.begin_tuple(4);
            // On a caller, the two counts change places.
            let counts = [calls, call.primitive_calls.unwrap_or(calls)];
            self.figures(counts, self_cost, call.total, marshal);
            self.note.add_call((caller, function), call, self.self_by_caller.is_some());
        }
        marshal.end_dict();
    }

    /// By caller, the function's self cost. Where unknown, it follows the cost of the calls.
    fn self_costs(&self, function: usize, callers: &[(usize, &Call)]) -> Vec<Cost> {
        if let Some(known) = &self.self_by_caller {
            let cost = |caller| known.get(&(caller, function)).copied().unwrap_or(0);
            return callers.iter().map(|&(caller, _)| cost(caller)).collect();
        }
        let totals: Vec<Cost> = callers.iter().map(|(_, call)| call.total.cost).collect();
        let shares = apportion(self.graph.node(function).self_cost, &totals).zip(&totals);
        shares.map(|(share, &total)| share.min(total.max(0))).collect()
    }

    fn figures(&self, counts: [u64; 2], self_cost: Cost, total: Figure, marshal: &mut Marshal) {
        let event = self.graph.event();
        counts.into_iter().for_each(|count| marshal.integer(count));
        for cost in [self_cost, total.cost] {
            marshal.float(event.in_seconds(cost).unwrap_or_else(|| event.value(cost)));
        }
    }
}
