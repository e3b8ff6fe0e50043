//! Filters on stacks.

use super::{HIDDEN, Kept};
use crate::{Error, Identity, Profile, StackId, Stacks, StacksBuilder};

/// Keeps the stacks that hold a selected function or, unless `under`, those that hold none.
pub(super) fn keep(
    profile: &Profile,
    stacks: &Stacks,
    selected: &[bool],
    under: bool,
) -> Result<Profile, Error> {
    let (symbols, nodes) = (&profile.symbols, stacks.nodes());
    let function = |node: usize| symbols.function_at(nodes[node].location).index();
    let mut is_under: Vec<bool> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        is_under
            .push(selected[function(index)] || node.parent.is_some_and(|p| is_under[p.index()]));
    }
    let has_cost = |node: usize| stacks.costs.iter().any(|costs| costs[node] != 0);
    let mut is_needed: Vec<bool> =
        (0..nodes.len()).map(|n| is_under[n] == under && has_cost(n)).collect();
    let mut is_kept = vec![false; selected.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        is_kept[function(index)] |= is_needed[index];
        if let Some(parent) = node.parent {
            is_needed[parent.index()] |= is_needed[index];
        }
    }

    let mut builder = StacksBuilder::default();
    let kept = Kept::new(symbols, |function| is_kept[function], &mut builder.symbols);
    let mut ids: Vec<Option<StackId>> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let parent = node.parent.and_then(|parent| ids[parent.index()]);
        let location = kept.locations[node.location.index()].filter(|_| is_needed[index]);
        ids.push(location.map(|location| builder.child(parent, location)));
        if let Some(id) = ids[index].filter(|_| is_under[index] == under) {
            add_costs(&mut builder, id, stacks, index)?;
        }
    }
    builder.finish(profile.header.clone())
}

/// Takes the selected functions out of every stack.
pub(super) fn hide(
    profile: &Profile,
    stacks: &Stacks,
    selected: &[bool],
) -> Result<Profile, Error> {
    let mut builder = StacksBuilder::default();
    let kept = Kept::new(&profile.symbols, |function| !selected[function], &mut builder.symbols);
    let ids = builder.graft(stacks, |location| kept.locations[location.index()]);
    for (node, id) in ids.into_iter().enumerate() {
        if stacks.costs.iter().any(|costs| costs[node] != 0) {
            let id = id.unwrap_or_else(|| {
                let frame = builder.symbols.add_frame(Identity::named(HIDDEN), None);
                builder.child(None, frame)
            });
            add_costs(&mut builder, id, stacks, node)?;
        }
    }
    builder.finish(profile.header.clone())
}

fn add_costs(
    builder: &mut StacksBuilder,
    to: StackId,
    stacks: &Stacks,
    node: usize,
) -> Result<(), Error> {
    stacks
        .costs
        .iter()
        .enumerate()
        .try_for_each(|(event, costs)| builder.add(to, event, costs[node]))
}
