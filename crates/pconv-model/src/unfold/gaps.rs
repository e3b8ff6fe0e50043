//! Calls that yappi misses when it does not trace builtins.
//!
//! They leave a gap: a total that is more than the function's self cost and calls explain.

use super::graph::{Call, Function, Graph};
use crate::{Cost, Error, Identity, LocationId, apportion};

impl Graph {
    /// A generator expression that a builtin runs has no caller. Makes it a callee of the function
    /// that it is written in, if that has a gap for it.
    pub(super) fn adopt_generators<'a>(&mut self, identity: impl Fn(usize) -> Identity<'a>) {
        let is_generator = |function: usize| identity(function).name.contains("<genexpr>");
        let mut is_orphan: Vec<bool> = (self.functions.iter().enumerate())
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
            let cost = self.functions[callee].total;
            let fits = |&caller: &usize| {
                identity(caller).file == identity(callee).file && gaps[caller] >= cost - cost / 100
            };
            if let Some(caller) = enclosing.filter(|_| is_orphan[callee]).filter(fits) {
                gaps[caller] -= cost;
                self.functions[callee].root = false;
                self.calls.push(Call { caller, callee, cost });
            }
        }
    }

    /// Adds a function with the self cost `untraced`, which those with gaps call.
    pub(super) fn add_untraced(&mut self, frame: LocationId, untraced: Cost) -> Result<(), Error> {
        let mut magnitudes = self.functions.iter().map(|function| function.own.abs());
        magnitudes.try_fold(untraced, Cost::checked_add).ok_or(Error::Overflow)?;

        let (gaps, callee) = (self.gaps(), self.functions.len());
        if gaps.iter().any(|&gap| gap > 0) {
            let shares = apportion(untraced, &gaps).enumerate().filter(|&(_, cost)| cost > 0);
            self.calls.extend(shares.map(|(caller, cost)| Call { caller, callee, cost }));
        }
        let (own, total) = (untraced, untraced);
        self.functions.push(Function { frame, own, total, root: false, may_recur: false });
        self.index_calls();
        Ok(())
    }

    fn gaps(&self) -> Vec<Cost> {
        let mut gaps: Vec<Cost> =
            self.functions.iter().map(|it| it.total.saturating_sub(it.own).max(0)).collect();
        for call in &self.calls {
            gaps[call.caller] = gaps[call.caller].saturating_sub(call.cost).max(0);
        }
        gaps
    }
}
