//! Fills in what stackprof and pprof leave out of the callgrind files that they write.

use foldhash::HashMap;
use pconv_model::{Cost, EdgesBuilder, FunctionId, Identity, Location, LocationId, StringId};

use super::names::{Home, NameIndex};
use crate::Result;

/// stackprof's root for the samples that it takes while Ruby collects garbage.
const GARBAGE_COLLECTION: &str = "(garbage collection)";

/// stackprof writes self costs by line, so C functions and the collector have none. Theirs is what
/// enters them and does not leave.
#[derive(Default)]
pub(super) struct Flows {
    /// By function, the cost of the calls to it, less its own lines and calls.
    surplus: Vec<i128>,
    has_lines: Vec<bool>,
    written: i128,
}

impl Flows {
    pub(super) fn add_line(&mut self, function: FunctionId, cost: Cost) {
        self.make_room(function);
        self.has_lines[function.index()] = true;
        self.written += i128::from(cost);
    }

    pub(super) fn add_call(&mut self, caller: FunctionId, callee: FunctionId, cost: Cost) {
        for (function, sign) in [(caller, -1), (callee, 1)] {
            self.make_room(function);
            self.surplus[function.index()] += sign * i128::from(cost);
        }
    }

    fn make_room(&mut self, function: FunctionId) {
        let length = self.surplus.len().max(function.index() + 1);
        self.surplus.resize(length, 0);
        self.has_lines.resize(length, false);
    }

    /// Adds the missing self costs, up to the total that the file states.
    pub(super) fn fill(self, stated_total: i128, builder: &mut EdgesBuilder) -> Result<()> {
        let mut missing = Cost::try_from(stated_total - self.written).unwrap_or(0).max(0);
        let mut add = |builder: &mut EdgesBuilder, function, most: i128| {
            let cost = most.clamp(0, missing.into()) as Cost;
            missing -= cost;
            let location = builder.symbols.add_location(Location::within(function));
            builder.add_self(location, 0, cost)
        };
        for (index, &surplus) in self.surplus.iter().enumerate() {
            if !self.has_lines[index] && surplus > 0 {
                add(builder, FunctionId::from_index(index), surplus)?;
            }
        }
        let is_collector = |&id: &FunctionId| {
            matches!(builder.symbols.identity(id), Identity { name: GARBAGE_COLLECTION, .. })
        };
        if let Some(collector) = builder.symbols.function_ids().find(is_collector) {
            add(builder, collector, i128::MAX)?;
        }
        Ok(())
    }
}

/// A call as the file has it.
pub(super) struct Call {
    pub(super) from: LocationId,
    pub(super) callee: NameIndex,
    pub(super) home: Home,
    pub(super) count: Option<u64>,
}

/// pprof never writes `cob=`, so a callee in another object is found by its file and name. That may
/// be defined later, so the calls of a file with no `cob=` wait for its end.
#[derive(Default)]
pub(super) struct Objects {
    /// By name and file, the objects that have such a function.
    defined: HashMap<(NameIndex, Option<StringId>), Vec<Option<StringId>>>,
    waiting: Vec<(Call, Vec<Cost>)>,
    pub(super) are_stated: bool,
}

impl Objects {
    pub(super) fn define(&mut self, name: NameIndex, (file, object): Home) {
        let objects = self.defined.entry((name, file)).or_default();
        // Two are enough to know that the name is ambiguous.
        if objects.len() < 2 && !objects.contains(&object) {
            objects.push(object);
        }
    }

    pub(super) fn postpone(&mut self, call: Call, costs: &[Cost]) {
        self.waiting.push((call, costs.to_vec()));
    }

    /// The calls that waited, each to the object that has its callee.
    pub(super) fn into_calls(mut self) -> Vec<(Call, Vec<Cost>)> {
        for (call, _) in self.waiting.iter_mut().filter(|_| !self.are_stated) {
            if let Some(&[only]) = self.defined.get(&(call.callee, call.home.0)).map(Vec::as_slice)
            {
                call.home.1 = only;
            }
        }
        self.waiting
    }
}
