//! The true stacks of an Xdebug profile.
//!
//! Xdebug writes a block for each call when it returns, with the calls that it made in their order.
//! Read backwards, the file so gives each call before those inside it. A block does not say under
//! whom it ran until its caller's comes, which for `{main}` is at the very end, so the blocks are
//! first noted in a log of a few bytes each.

use pconv_model::{
    Cost, Header, LocationId, Profile, StackId, StacksBuilder, StringId, SymbolTable,
};

/// The largest log, which is that of a file of some 8 GB.
const MAX_LOG_BYTES: usize = 1 << 30;

/// The blocks so far, as numbers that can be read from the end.
#[derive(Default)]
pub(super) struct CallLog {
    bytes: Vec<u8>,
    /// A `fn=` line has come, and its self cost has not.
    awaits_cost: bool,
    /// The file does not have a block for each call, or the log grew too large.
    is_useless: bool,
}

impl CallLog {
    pub(super) fn begin_block(&mut self) {
        self.awaits_cost = true;
    }

    pub(super) fn add_self(&mut self, at: LocationId, costs: &[Cost]) {
        if !std::mem::take(&mut self.awaits_cost) || self.bytes.len() > MAX_LOG_BYTES {
            self.give_up();
        }
        if self.is_useless {
            return;
        }
        for &cost in costs {
            self.push(((cost << 1) ^ (cost >> 63)) as u64);
        }
        self.push(costs.len() as u64);
        self.push((at.index() as u64) << 1);
    }

    pub(super) fn add_call(&mut self, from: LocationId, callee: StringId, count: Option<u64>) {
        if self.awaits_cost || count != Some(1) {
            self.give_up();
        }
        if !self.is_useless {
            self.push(callee.index() as u64);
            self.push((from.index() as u64) << 1 | 1);
        }
    }

    fn give_up(&mut self) {
        self.is_useless = true;
        self.bytes = Vec::new();
    }

    /// Seven bits a byte, the highest first. The top bit says that more bytes come before.
    fn push(&mut self, number: u64) {
        let mut shift = number.checked_ilog2().unwrap_or(0) / 7 * 7;
        self.bytes.push((number >> shift) as u8);
        while shift > 0 {
            shift -= 7;
            self.bytes.push((number >> shift) as u8 | 0x80);
        }
    }

    fn pop(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.bytes.pop()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Some(number)
    }

    /// The stacks, with their call counts. `None` if the blocks do not nest, as when fibers take
    /// turns or another tool has added them up.
    pub(super) fn into_stacks(mut self, symbols: SymbolTable, header: Header) -> Option<Profile> {
        if self.is_useless {
            return None;
        }
        let mut builder = StacksBuilder::default();
        builder.symbols = symbols;
        // The calls of the block that is being read, and those whose blocks are still to come.
        let mut calls: Vec<(LocationId, StringId)> = Vec::new();
        let mut expected: Vec<(StackId, StringId)> = Vec::new();
        while let Some(number) = self.pop() {
            let location = LocationId::from_index((number >> 1) as usize);
            if number & 1 == 1 {
                calls.push((location, StringId::from_index(self.pop()? as usize)));
                continue;
            }
            // A block that no call expects ran after the script, as destructors do.
            let caller = expected.pop();
            let name = builder.symbols.function(builder.symbols.function_at(location)).name;
            if caller.is_some_and(|(_, callee)| callee != name) {
                return None;
            }
            let parent = caller.map(|(stack, _)| stack);
            let stack = builder.child(parent, location);
            builder.add_calls(stack, 1).ok()?;
            for event in (0..self.pop()? as usize).rev() {
                let coded = self.pop()?;
                builder.add(stack, event, (coded >> 1) as Cost ^ -((coded & 1) as Cost)).ok()?;
            }
            for (from, callee) in calls.drain(..).rev() {
                let stack = if from == location { stack } else { builder.child(parent, from) };
                expected.push((stack, callee));
            }
        }
        if !expected.is_empty() || !calls.is_empty() {
            return None;
        }
        builder.finish(header).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_in_reverse() {
        let numbers = [0, 1, 127, 128, 16_383, 16_384, 1 << 62, u64::MAX];
        let mut log = CallLog::default();
        numbers.iter().for_each(|&number| log.push(number));
        assert!(std::iter::from_fn(|| log.pop()).eq(numbers.into_iter().rev()));
    }
}
