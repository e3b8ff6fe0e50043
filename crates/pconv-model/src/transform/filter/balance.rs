//! Corrects estimated self costs, so that they agree with the totals that are known.

use crate::{Cost, Lists, Profile, StackNode, apportion};

/// By function, the self cost in a profile of stacks.
pub(super) fn self_costs(profile: &Profile, event: usize) -> Vec<Cost> {
    let stacks = profile.stacks();
    let mut sums = vec![0; profile.symbols.function_count()];
    for (node, cost) in stacks.nodes().iter().zip(stacks.costs(event)) {
        sums[profile.symbols.function_at(node.location).index()] += cost;
    }
    sums
}

/// Scales the stacks that end in each function, so that they add up to its entry in `wanted`.
///
/// Where none has a cost, the first that `may_gain` gets it, or else a new stack of one frame.
pub(super) fn set_self_costs(
    profile: &mut Profile,
    event: usize,
    wanted: &[Cost],
    may_gain: impl Fn(usize) -> bool,
) {
    let present = self_costs(profile, event);
    let (symbols, stacks) = profile.parts_of_stacks();
    let functions = stacks.nodes.iter().map(|node| symbols.function_at(node.location).index());
    let nodes_of = Lists::new(wanted.len(), functions.zip(0_u32..));
    let mut location_of = vec![None; wanted.len()];
    for location in symbols.location_ids() {
        location_of[symbols.function_at(location).index()].get_or_insert(location);
    }
    for function in (0..wanted.len()).filter(|&function| wanted[function] != present[function]) {
        let nodes = nodes_of[function].iter().map(|&node| node as usize);
        if present[function] != 0 {
            let weights: Vec<Cost> = nodes.clone().map(|node| stacks.costs[event][node]).collect();
            for (node, cost) in nodes.zip(apportion(wanted[function], &weights)) {
                stacks.costs[event][node] = cost;
            }
        } else if let Some(node) = nodes.clone().find(|&node| may_gain(node)) {
            stacks.costs[event][node] = wanted[function];
        } else {
            let Some(location) = location_of[function] else { continue };
            stacks.nodes.push(StackNode { parent: None, location });
            for (column, costs) in stacks.costs.iter_mut().enumerate() {
                costs.push(if column == event { wanted[function] } else { 0 });
            }
        }
    }
}
