//! The stacks that the rows of the table of samples refer to.

use std::collections::BTreeMap;

use pconv_model::{Cost, Figures, FrameTree, Stacks, TreeShape};
use serde::Serialize;

use crate::numbering::Numbering;
use crate::trees::TreeData;

/// Each event's costs are scaled to add up to this, so that all events have an equal say.
const WHOLE: f64 = 1e12;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SampleTree {
    /// It has no weights. If it is thinned, small stacks count for their callers.
    pub(crate) tree: TreeData,
    /// By node, the package that it counts for where that is not its function's, as for a built-in.
    callers_package: BTreeMap<usize, usize>,
    #[serde(skip)]
    pub(crate) node_of_stack: Vec<usize>,
}

impl SampleTree {
    /// Keeps the `most` frames with the largest share of the events.
    pub(crate) fn new(
        figures: &Figures<'_>,
        stacks: &Stacks,
        events: &[usize],
        most: usize,
    ) -> Self {
        let (profile, packages) = (figures.profile(), figures.packages());
        let mut sizes = vec![0; stacks.nodes().len()];
        for costs in events.iter().map(|&event| stacks.costs(event)) {
            let whole: f64 = costs.iter().map(|&cost| (cost as f64).abs()).sum();
            for (size, &cost) in sizes.iter_mut().zip(costs) {
                *size += ((cost as f64).abs() * WHOLE / whole.max(1.0)).ceil() as Cost;
            }
        }
        // A call that was too brief to cost anything is still counted.
        for (size, &calls) in sizes.iter_mut().zip(stacks.calls().unwrap_or_default()) {
            *size += Cost::from(calls > 0);
        }
        let shape = TreeShape { max_frames: Some(most), ..TreeShape::default() };
        let frames = FrameTree::of_costs(profile, &sizes, shape);

        let mut of_frame: Vec<usize> = Vec::with_capacity(frames.frames.len());
        let mut callers_package = BTreeMap::new();
        for frame in &frames.frames {
            let package = packages.counted_for(frame.function, frame.parent.map(|it| of_frame[it]));
            of_frame.push(package);
            if package != packages.index(frame.function) {
                callers_package.insert(of_frame.len(), package);
            }
        }
        let numbering = Numbering::of_all(profile.symbols().function_count());
        let tree = TreeData::outline(&frames, profile, &numbering);
        Self { tree, callers_package, node_of_stack: frames.rows_of_stacks(profile, &sizes) }
    }
}
