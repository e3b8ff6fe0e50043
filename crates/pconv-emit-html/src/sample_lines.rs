//! The lines that the samples' stacks pass through, so that costs by line can follow a pick.

use pconv_model::{Profile, StackNode, Stacks};
use serde::Serialize;

use crate::functions::Paths;

/// The stacks with a frame for each line, where the tree of the samples has one for each function.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SampleLines {
    /// By stack, how far before it the stack that called it is. That is mostly 1, and so takes little
    /// room. A root points just before the first stack.
    back: Vec<usize>,
    /// By stack, the location of its innermost frame.
    location: Vec<usize>,
    /// By location, its function, file and line. The line is 0 if it is not known.
    locations: Vec<(usize, Option<usize>, u32)>,
}

impl SampleLines {
    pub(crate) fn new(profile: &Profile, stacks: &Stacks, paths: &Paths<'_>) -> Self {
        let symbols = profile.symbols();
        let place = |id| {
            let location = symbols.location(id);
            (location.function.index(), paths.find(symbols.file_at(id)), location.line.unwrap_or(0))
        };
        let back = |(index, node): (usize, &StackNode)| match node.parent {
            Some(parent) => index - parent.index(),
            None => index + 1,
        };
        let nodes = stacks.nodes();
        Self {
            back: nodes.iter().enumerate().map(back).collect(),
            location: nodes.iter().map(|it| it.location.index()).collect(),
            locations: symbols.location_ids().map(place).collect(),
        }
    }
}
