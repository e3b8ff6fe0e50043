//! Calls that yappi misses when it does not trace builtins.
//!
//! They leave a gap: a total that is more than the function's self cost and calls explain.

use super::graph::{Call, Graph, Vertex};
use crate::{Cost, Error, FunctionId, apportion};

impl Graph<'_> {
    /// A generator expression that a builtin runs has no caller. Makes it a callee of the function
    /// that it is written in, if that has a gap for it.
    pub(super) fn adopt_generators(&mut self) {
        let symbols = self.symbols;
        let functions: Vec<FunctionId> = self.vertices.iter().map(|it| it.function).collect();
        let identity = |vertex: usize| symbols.identity(functions[vertex]);
        let is_generator = |function: usize| identity(function).name.contains("<genexpr>");
        let mut is_orphan: Vec<bool> = (self.vertices.iter().enumerate())
            .map(|(index, function)| function.root && function.total > 0 && is_generator(index))
            .collect();
        self.calls.iter().for_each(|call| is_orphan[call.callee] = false);
        if !is_orphan.contains(&true) {
            return;
        }
        let mut gaps = self.gaps();
        let mut by_place: Vec<usize> =
            (0..gaps.len()).filter(|&function| identity(function).line.is_some()).collect();
        by_place.sort_by_key(|&it| (identity(it).file, identity(it).line, is_generator(it)));
        let mut enclosing = None;
        for callee in by_place {
            if !is_generator(callee) {
                enclosing = Some(callee);
            }
            let cost = self.vertices[callee].total;
            let fits = |&caller: &usize| {
                identity(caller).file == identity(callee).file && gaps[caller] >= cost - cost / 100
            };
            if let Some(caller) = enclosing.filter(|_| is_orphan[callee]).filter(fits) {
                gaps[caller] -= cost;
                self.vertices[callee].root = false;
                self.calls.push(missed_call(caller, callee, cost));
            }
        }
    }

    /// Adds a function with the self cost `untraced`, which those with gaps call.
    pub(super) fn add_untraced(
        &mut self,
        function: FunctionId,
        untraced: Cost,
    ) -> Result<(), Error> {
        let mut magnitudes = self.vertices.iter().map(|function| function.own.abs());
        magnitudes.try_fold(untraced, Cost::checked_add).ok_or(Error::Overflow)?;

        let (gaps, callee) = (self.gaps(), self.vertices.len());
        if gaps.iter().any(|&gap| gap > 0) {
            let shares = apportion(untraced, &gaps).enumerate().filter(|&(_, cost)| cost > 0);
            self.calls.extend(shares.map(|(caller, cost)| missed_call(caller, callee, cost)));
        }
        self.vertices.push(Vertex {
            function,
            own: untraced,
            total: untraced,
            calls: None,
            root: false,
            may_recur: false,
            function_may_recur: false,
            function_total: Some(untraced),
        });
        self.index_calls();
        self.root_the_unreached();
        Ok(())
    }

    fn gaps(&self) -> Vec<Cost> {
        let mut gaps: Vec<Cost> =
            self.vertices.iter().map(|it| it.total.saturating_sub(it.own).max(0)).collect();
        for call in &self.calls {
            gaps[call.caller] = gaps[call.caller].saturating_sub(call.cost).max(0);
        }
        gaps
    }
}

fn missed_call(caller: usize, callee: usize, cost: Cost) -> Call {
    Call { caller, callee, cost, may_recur: true, ..Call::default() }
}
