//! The lines that the samples' stacks pass through, so that costs by line can follow a pick.

use pconv_model::{Profile, Stacks};
use serde::Serialize;

use crate::functions::Paths;

/// The stacks with a frame for each line, where the tree of the samples has one for each function.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SampleLines {
    /// By stack, the stack that called it, or -1.
    parent: Vec<i64>,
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
        let nodes = stacks.nodes();
        Self {
            parent: nodes.iter().map(|it| it.parent.map_or(-1, |id| id.index() as i64)).collect(),
            location: nodes.iter().map(|it| it.location.index()).collect(),
            locations: symbols.location_ids().map(place).collect(),
        }
    }
}
