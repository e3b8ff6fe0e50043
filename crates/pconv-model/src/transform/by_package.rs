//! `--group-by package` and `--mine`: profiles whose functions follow from the packages.

use crate::samples::Moved;
use crate::{
    Error, FunctionId, Identity, Ownership, Packages, Profile, StackId, Stacks, StacksBuilder,
};

impl Packages {
    /// The package that a frame counts for, given the one that its caller counts for. A built-in
    /// counts for its caller's, so one at the root, such as cProfile's `exec`, counts for itself.
    pub fn counted_for(&self, function: FunctionId, of_caller: Option<usize>) -> usize {
        match of_caller {
            Some(package) if self.follows_caller(function) => package,
            _ => self.index(function),
        }
    }
}

/// By stack node, the package that it [counts for](Packages::counted_for).
pub(crate) fn packages_by_node(
    profile: &Profile,
    stacks: &Stacks,
    packages: &Packages,
) -> Vec<usize> {
    let mut of_node: Vec<usize> = Vec::with_capacity(stacks.nodes().len());
    for node in stacks.nodes() {
        let function = profile.symbols().function_at(node.location);
        let of_caller = node.parent.map(|parent| of_node[parent.index()]);
        of_node.push(packages.counted_for(function, of_caller));
    }
    of_node
}

impl Profile {
    /// A profile whose functions are this one's packages. Calls within a package are left out, so
    /// a package's call count is how often it was entered.
    pub fn by_package(&self) -> Result<Self, Error> {
        let unfolded = self.unfolded()?;
        let stacks = unfolded.stacks();
        let packages = Packages::of(&unfolded);
        let of_node = packages_by_node(&unfolded, stacks, &packages);
        let mut builder = StacksBuilder::default();
        let mut frames = vec![None; packages.all().len()];
        let mut moves: Vec<Moved<StackId>> = Vec::with_capacity(of_node.len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let package = of_node[index];
            let caller = node.parent.and_then(|parent| moves[parent.index()].costs);
            let stays = node.parent.is_some_and(|parent| of_node[parent.index()] == package);
            if let Some(id) = caller.filter(|_| stays) {
                builder.copy_costs(id, stacks, index)?;
                moves.push(Moved { costs: Some(id), calls: None });
                continue;
            }
            let identity = Identity::named(&packages.all()[package].name);
            let frame =
                *frames[package].get_or_insert_with(|| builder.symbols.add_frame(identity, None));
            let id = builder.child(caller, frame);
            builder.copy_costs(id, stacks, index)?;
            builder.copy_calls(id, stacks, index)?;
            moves.push(Moved::whole(Some(id)));
        }
        builder.carry_samples(stacks, |node| moves[node])?;
        let mut header = unfolded.header().clone();
        let groups =
            packages.all().iter().map(|it| (Identity::named(&it.name), &*it.name, it.origin));
        header.ownership = Ownership::stating(groups);
        builder.finish(header)
    }

    /// Only the own functions, each with its charged cost as its self cost.
    pub fn own_code(&self) -> Result<Self, Error> {
        self.own_code_of(&Packages::of(self), &*self.unfolded()?)
    }

    /// The same, where the profile's packages and its stacks are at hand.
    pub(crate) fn own_code_of(&self, packages: &Packages, unfolded: &Self) -> Result<Self, Error> {
        if !packages.has_own() {
            return Err(Error::NoOwnCode);
        }
        // Idle time is nobody's, so it stays what it is.
        let is_idle = self.idle_functions();
        let mut is_other = Vec::new();
        for function in self.symbols.function_ids() {
            is_other.push(!packages.is_own(function) && !is_idle[function.index()]);
        }
        // Untraced time, for which unfolding may add a function, is charged to its caller too.
        is_other.push(true);
        let mut own = self.hiding_in(unfolded, &is_other)?;
        own.header.ownership = self.header.ownership.settled_like(packages);
        Ok(own)
    }
}
