//! A comparison as a flame graph. Each stack is as wide as on the side where it costs more, so
//! that removed code shows beside added code.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use pconv_diff::{BETTER, Change, Sides, Status, UNCHANGED, UnionEvent, WORSE, change_color};
use pconv_emit_svg::flame::Flame;
use pconv_model::{Body, Cost, FrameTree, FunctionId, Profile, StackId};

use super::{Outcome, words};
use crate::output::Target;

pub(super) fn write(outcome: &Outcome<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (comparison, args) = (outcome.comparison, &outcome.job.render.flame);
    let (union, look) = (comparison.union_of_stacks()?, args.look(target));
    let larger = UnionEvent::Larger as usize;
    let tree = FrameTree::new(&union, larger, look.shape(args.reverse));
    let mut flame = Flame::of_tree(&union, larger, &tree, args.reverse);

    let (event, is_estimate) = (comparison.event(), union.header().estimated_paths);
    let mark = if is_estimate { "~" } else { "" };
    let changes = [None]
        .into_iter()
        .chain(tree.frames.iter().map(|frame| comparison.changes().get(frame.function.index())));
    for ((block, costs), change) in
        flame.blocks.iter_mut().zip(costs_by_block(&union, &tree, args.reverse)).zip(changes)
    {
        block.details =
            format!("{mark}{}, {}", words::from_to(event, costs), words::delta(event, costs));
        // A call graph cannot say which path changed, so unchanged functions stay gray.
        let is_steady = |change: &Change<'_>| {
            change.status == Status::Same
                && (is_estimate || comparison.machine_slowdown().is_some())
        };
        let has_changed =
            comparison.is_beyond_tolerance(costs.delta()) && !change.is_some_and(is_steady);
        let amount = costs.delta() as f64 / (costs.base as f64).abs().max((costs.new as f64).abs());
        block.color = if has_changed { change_color(amount) } else { UNCHANGED };
        if let Some(status @ (Status::Added | Status::Removed)) = change.map(|change| change.status)
        {
            block.details += &format!("\n{}", status.name());
        }
    }

    let ((name, total), Sides { base, new }) = (words::total(comparison), &outcome.names);
    flame.title = args.title.clone().unwrap_or_else(|| format!("{base} → {new}"));
    flame.caption =
        vec![format!("{name}: {total}."), "Each stack has the larger of its two widths.".into()];
    flame.caption.extend(is_estimate.then(|| "Paths are estimated (~) from a call graph.".into()));
    let legend = [
        (WORSE, "added, or many times more"),
        (change_color(0.5), "doubled"),
        (change_color(0.1), "grew a little"),
        (UNCHANGED, "unchanged"),
        (change_color(-0.1), "shrank a little"),
        (change_color(-0.5), "halved"),
        (BETTER, "removed, or nearly"),
    ];
    flame.legend = legend.map(|(color, meaning)| (color, meaning.to_owned())).to_vec();
    target.write_picture(&flame.draw(&look), out)
}

/// The cost on each side of the whole profile, and then of each frame of the tree.
fn costs_by_block(union: &Profile, tree: &FrameTree, from_leaves: bool) -> Vec<Sides<Cost>> {
    let mut sums = vec![Sides::<Cost>::default(); tree.frames.len() + 1];
    let Body::Stacks(stacks) = union.body() else { return sums };
    let blocks: HashMap<(usize, FunctionId), usize> = (tree.frames.iter().zip(1..))
        .map(|(frame, block)| {
            ((frame.parent.map_or(0, |parent| parent + 1), frame.function), block)
        })
        .collect();
    let next = |block: usize, at| blocks.get(&(block, union.symbols().function_at(at))).copied();
    let sides = Sides { base: UnionEvent::Base, new: UnionEvent::New }.map(|event| event as usize);
    // Each stack's cost goes to the last of its frames that is drawn, and from there to the rest.
    let mut reached: Vec<Result<usize, usize>> = Vec::with_capacity(stacks.nodes().len());
    for (index, node) in stacks.nodes().iter().enumerate() {
        let step = |block: usize, at| next(block, at).ok_or(block);
        let end = match from_leaves {
            true => stacks.frames(StackId::from_index(index)).try_fold(0, step),
            false => node
                .parent
                .map_or(Ok(0), |p| reached[p.index()])
                .and_then(|b| step(b, node.location)),
        };
        reached.push(end);
        let (Ok(block) | Err(block)) = end;
        add(&mut sums[block], sides.map(|event| stacks.costs(event)[index]));
    }
    for (index, frame) in tree.frames.iter().enumerate().rev() {
        let costs = sums[index + 1];
        add(&mut sums[frame.parent.map_or(0, |parent| parent + 1)], costs);
    }
    sums
}

fn add(sum: &mut Sides<Cost>, costs: Sides<Cost>) {
    sum.base += costs.base;
    sum.new += costs.new;
}
