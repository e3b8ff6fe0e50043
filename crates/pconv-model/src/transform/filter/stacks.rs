//! Filters on stacks.

use foldhash::HashSet;

use super::kept::Kept;
use crate::places::stand_ins::HIDDEN;
use crate::samples::Moved;
use crate::{Error, Identity, Profile, StackId, StacksBuilder};

/// By node, whether its stack holds a selected function.
pub(super) fn under(profile: &Profile, selected: &[bool]) -> Vec<bool> {
    let nodes = profile.stacks().nodes();
    let mut is_under: Vec<bool> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let is_selected = selected[profile.symbols.function_at(node.location).index()];
        is_under.push(is_selected || node.parent.is_some_and(|parent| is_under[parent.index()]));
    }
    is_under
}

/// Keeps the stacks that hold a selected function or, unless `keeps_under`, those that hold none.
pub(super) fn keep(
    profile: &Profile,
    selected: &[bool],
    keeps_under: bool,
) -> Result<Profile, Error> {
    let stacks = profile.stacks();
    let nodes = stacks.nodes();
    let function = |node: usize| profile.symbols.function_at(nodes[node].location);
    let keeps_cost: Vec<bool> =
        under(profile, selected).iter().map(|&it| it == keeps_under).collect();
    let has_calls = |node: usize| stacks.calls().is_some_and(|calls| calls[node] > 0);
    let mut is_needed: Vec<bool> = (0..nodes.len())
        .map(|node| keeps_cost[node] && (stacks.has_cost(node) || has_calls(node)))
        .collect();
    let mut is_kept = vec![false; selected.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        is_kept[function(index).index()] |= is_needed[index];
        if let Some(parent) = node.parent {
            is_needed[parent.index()] |= is_needed[index];
        }
    }
    if stacks.calls().is_some() && profile.has_lines() {
        // A caller's calls may be counted on another of its lines than the one that leads on.
        let call = |node: usize| (nodes[node].parent, function(node));
        let made: HashSet<_> = (0..nodes.len()).filter(|&it| is_needed[it]).map(call).collect();
        for (node, is_needed) in is_needed.iter_mut().enumerate() {
            *is_needed |= has_calls(node) && made.contains(&call(node));
        }
    }

    let mut builder = StacksBuilder::default();
    let kept = Kept::new(profile, |function| is_kept[function], &mut builder.symbols);
    let mut ids: Vec<Option<StackId>> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let parent = node.parent.and_then(|parent| ids[parent.index()]);
        let location = kept.locations[node.location.index()].filter(|_| is_needed[index]);
        let id = location.map(|location| builder.child(parent, location));
        ids.push(id);
        let Some(id) = id else { continue };
        if keeps_cost[index] {
            builder.copy_costs(id, stacks, index)?;
        }
        builder.copy_calls(id, stacks, index)?;
    }
    let moved =
        |node: usize| Moved { costs: ids[node].filter(|_| keeps_cost[node]), calls: ids[node] };
    builder.carry_samples(stacks, moved)?;
    builder.finish(profile.header.clone())
}

/// Takes the selected functions out of every stack. The others keep their order.
pub(super) fn hide(profile: &Profile, selected: &[bool]) -> Result<Profile, Error> {
    let stacks = profile.stacks();
    let mut builder = StacksBuilder::default();
    let kept = Kept::new(profile, |function| !selected[function], &mut builder.symbols);
    let ids = builder.graft(stacks, |location| kept.locations[location.index()]);
    let mut moves = Vec::with_capacity(ids.len());
    for (node, id) in ids.into_iter().enumerate() {
        let is_visible = kept.locations[stacks.nodes()[node].location.index()].is_some();
        if let (Some(id), Some(calls), true) = (id, stacks.calls(), is_visible) {
            builder.add_calls(id, calls[node])?;
        }
        moves.push(Moved { costs: None, calls: id.filter(|_| is_visible) });
        if stacks.has_cost(node) {
            let id = id.unwrap_or_else(|| {
                let frame = builder.symbols.add_frame(Identity::named(HIDDEN), None);
                builder.child(None, frame)
            });
            builder.copy_costs(id, stacks, node)?;
            moves[node].costs = Some(id);
        }
    }
    builder.carry_samples(stacks, |node| moves[node])?;
    builder.finish(profile.header.clone())
}
