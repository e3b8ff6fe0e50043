//! Stacks that travel with a call graph, so that they need not be estimated.
//!
//! They are the true ones where the reader could rebuild them, or those that a filter left.

use std::sync::Arc;

use crate::profile::symbol_table::Translation;
use crate::{Body, Error, FunctionId, Profile, SymbolTable};

impl Profile {
    /// This call graph, together with `stacks`: the same costs, with the same events.
    pub fn with_stacks(self, stacks: Self) -> Self {
        debug_assert!(matches!(stacks.body, Body::Stacks(_)));
        Self { carried: Some(Arc::new(stacks)), ..self }
    }

    /// The true stacks that a call graph carries. Their functions have ids of their own.
    pub fn true_stacks(&self) -> Option<&Self> {
        self.carried.as_deref().filter(|stacks| !stacks.header.estimated_paths)
    }

    /// Whether [`unfolded`](Self::unfolded) gives estimated paths.
    pub fn has_estimated_paths(&self) -> bool {
        match self.body {
            Body::Edges(_) => self.true_stacks().is_none(),
            Body::Stacks(_) => self.header.estimated_paths,
        }
    }

    /// The stacks that are carried, with this profile's header and function ids.
    pub(crate) fn carried_stacks(&self) -> Result<Option<Self>, Error> {
        let Some(stacks) = self.carried.as_deref() else { return Ok(None) };
        let mut table = SymbolTable::with_capacity(self.symbols.function_count());
        for id in self.symbols.function_ids() {
            table.add_identity(self.symbols.identity(id));
        }
        let ids = table.import(&stacks.symbols);
        let mut aligned = stacks.translated(table, &ids)?;
        aligned.header = self.header.clone();
        aligned.header.estimated_paths = stacks.header.estimated_paths;
        Ok(Some(aligned))
    }

    /// This call graph with `stacks`, whose function `n` has become `functions[n]` here.
    pub(crate) fn with_renamed(
        self,
        stacks: &Self,
        functions: &[FunctionId],
    ) -> Result<Self, Error> {
        let mut table = SymbolTable::default();
        for id in self.symbols.function_ids() {
            table.add_identity(self.symbols.identity(id));
        }
        let added = stacks.symbols.function_ids().skip(functions.len());
        let mut functions = functions.to_vec();
        functions.extend(added.map(|id| table.add_identity(stacks.symbols.identity(id))));
        let locations = (stacks.symbols.locations().iter())
            .map(|&at| table.import_location(&stacks.symbols, at, functions[at.function.index()]))
            .collect();
        let renamed = stacks.translated(table, &Translation { functions, locations })?;
        Ok(self.with_stacks(renamed))
    }
}
