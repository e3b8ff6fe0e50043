//! Stacks without the insides of the frameworks that call own code back.

use crate::{Error, Packages, Profile, StackId, StacksBuilder};

impl Profile {
    /// The profile as stacks in which library frames that lead to own code are left out, but for
    /// the first of each run: `view;render;for;lookup;label;get` becomes `view;render;label;get`.
    ///
    /// A framework reaches a callback along many paths, and this joins them. Library frames that
    /// lead to no own code stay, as do all those right above a function that is `spared`. Functions
    /// keep their ids and self costs.
    pub(crate) fn own_paths(&self, packages: &Packages, spared: &[bool]) -> Result<Self, Error> {
        let stacks = self.stacks();
        let mut builder = StacksBuilder::with_capacity(stacks.nodes().len());

        let mut ids: Vec<StackId> = Vec::with_capacity(stacks.nodes().len());
        // By node, the first frame of the run of library frames that it is in.
        let mut entries: Vec<Option<StackId>> = Vec::with_capacity(stacks.nodes().len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let function = self.symbols.function_at(node.location);
            let is_own = packages.is_own(function);
            let entry = node.parent.and_then(|parent| entries[parent.index()]);
            let mut parent = node.parent.map(|parent| ids[parent.index()]);
            if is_own && spared.get(function.index()) != Some(&true) {
                parent = entry.or(parent);
            }
            let id = builder.child(parent, node.location);
            builder.copy_costs(id, stacks, index)?;
            builder.copy_calls(id, stacks, index)?;
            ids.push(id);
            entries.push(if is_own { None } else { entry.or(Some(id)) });
        }
        builder.finish_with(self.symbols.clone(), self.header.clone())
    }
}
