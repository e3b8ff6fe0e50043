//! Finds the stacks that a recorder cut without saying so.

use crate::samples::Moved;
use crate::{Body, Error, Profile, StackId, Stacks, StacksBuilder};

impl Profile {
    /// The profile with `(truncated)` above the stacks that a limit of `limit` frames has cut.
    ///
    /// V8 counts frames that it does not list, so a cut stack may be somewhat shorter than the
    /// limit. What gives it away is its root: a true root also has shallow stacks.
    pub fn with_cut_stacks_marked(self, limit: u32) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self) };
        let is_cut = self.cut_roots(stacks, limit);
        if !is_cut.contains(&true) {
            return Ok(self);
        }
        let mut builder = StacksBuilder::default();
        let locations = builder.symbols.import(&self.symbols).locations;
        let truncated = builder.truncated_frame();
        let mut ids: Vec<StackId> = Vec::with_capacity(is_cut.len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let parent = match node.parent {
                Some(parent) => Some(ids[parent.index()]),
                None => is_cut[index].then(|| builder.child(None, truncated)),
            };
            let id = builder.child(parent, locations[node.location.index()]);
            builder.copy_costs(id, stacks, index)?;
            builder.copy_calls(id, stacks, index)?;
            ids.push(id);
        }
        builder.carry_samples(stacks, |node| Moved::whole(Some(ids[node])))?;
        let mut header = self.header.clone();
        header.evidence.frame_limit = Some(limit);
        Ok(builder.finish(header)?.sorted())
    }

    /// By node, whether it is a root all of whose stacks are deep, and some near the limit.
    fn cut_roots(&self, stacks: &Stacks, limit: u32) -> Vec<bool> {
        let nodes = stacks.nodes();
        // By node, the fewest and the most frames of the stacks with cost that start at it.
        let mut lengths: Vec<(u32, u32)> = (0..nodes.len())
            .map(|it| if stacks.has_cost(it) { (1, 1) } else { (u32::MAX, 0) })
            .collect();
        let mut is_cut = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let (fewest, most) = lengths[index];
            if let Some(parent) = node.parent {
                let above = &mut lengths[parent.index()];
                *above = (above.0.min(fewest.saturating_add(1)), above.1.max(most + 1));
            } else {
                let file = self.symbols.identity(self.symbols.function_at(node.location)).file;
                let is_of_runtime = file.is_some_and(|file| file.starts_with("node:"));
                is_cut[index] = fewest > limit / 2 && most > limit * 3 / 4 && !is_of_runtime;
            }
        }
        is_cut
    }
}
