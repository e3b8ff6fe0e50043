//! The stacks of one side of a comparison.

use pconv_model::{Body, Cost, StackId};

use crate::Error;
use crate::runs::Side;

/// The stacks of a side's mean run.
pub(crate) struct SideStacks {
    /// Parents come before their children.
    pub(crate) frames: Vec<Frame>,
    /// The runs have no stacks, so these were estimated from their calls.
    pub(crate) is_estimate: bool,
}

/// The last frame of a stack.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) parent: Option<usize>,
    /// Its index in the comparison's changes. `None` for the frame of untraced time.
    pub(crate) function: Option<usize>,
    /// The cost of the stack that ends here.
    pub(crate) cost: f64,
    /// The cost of all stacks that pass through here.
    pub(crate) inclusive: f64,
}

impl SideStacks {
    /// `function_of` gives the comparison's function for each number of the side.
    pub(crate) fn new(side: &Side, function_of: &[usize]) -> Result<Self, Error> {
        let sum = side.sum();
        let (profile, column) = sum.profile.unfolded_event(sum.column)?;
        let Body::Stacks(stacks) = profile.body() else { unreachable!("unfolding gives stacks") };
        let costs: &[Cost] = stacks.costs(column);
        let inclusive = stacks.inclusive_costs(column);
        let mut frames = Vec::with_capacity(costs.len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let number = sum.numbers.get(profile.symbols().function_at(node.location).index());
            frames.push(Frame {
                parent: node.parent.map(StackId::index),
                function: number.map(|&number| function_of[number as usize]),
                cost: side.mean(costs[index]),
                inclusive: side.mean(inclusive[index]),
            });
        }
        Ok(Self { frames, is_estimate: profile.header().estimated_paths })
    }
}
