//! The stacks of one side of a comparison.

use pconv_model::{Figures, StackId};

use crate::Error;
use crate::runs::Side;

/// The stacks of a side's mean run.
pub(crate) struct SideStacks {
    /// Parents come before their children.
    pub(crate) frames: Vec<Frame>,
    /// The runs have no stacks, so these were estimated from their calls.
    pub(crate) is_estimate: bool,
    /// The self cost of each package, which is given as one of its functions.
    pub(crate) packages: Vec<(usize, f64)>,
}

/// The last frame of a stack.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) parent: Option<usize>,
    /// Its index in the comparison's changes. `None` for the frame of untraced time.
    pub(crate) function: Option<usize>,
    /// The cost of the stack that ends here.
    pub(crate) cost: f64,
}

impl SideStacks {
    /// `function_of` gives the comparison's function for each number of the side.
    pub(crate) fn new(side: &Side, function_of: &[usize]) -> Result<Self, Error> {
        let sum = side.sum();
        let figures = Figures::new(sum.profile, sum.column);
        let attribution = figures.attribution()?;
        let (profile, stacks, costs) =
            (attribution.unfolded().0, attribution.stacks(), attribution.costs());
        let mut frames = Vec::with_capacity(costs.len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let number = sum.numbers.get(profile.symbols().function_at(node.location).index());
            frames.push(Frame {
                parent: node.parent.map(StackId::index),
                function: number.map(|&number| function_of[number as usize]),
                cost: side.mean(costs[index]),
            });
        }

        let mut members = vec![None; attribution.packages().all().len()];
        for (id, &number) in sum.profile.symbols().function_ids().zip(sum.numbers) {
            members[attribution.packages().index(id)] = Some(function_of[number as usize]);
        }
        let mut packages = Vec::new();
        for cost in attribution.package_costs() {
            packages.extend(members[cost.package].map(|it| (it, side.mean(cost.self_cost.cost))));
        }
        Ok(Self { frames, packages, is_estimate: profile.header().estimated_paths })
    }
}
