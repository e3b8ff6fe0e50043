//! Whole stacks with their costs.

use std::fmt;
use std::sync::Arc;

use pconv_model::{Body, Profile, StackId};

use super::frame::Frame;

/// A distinct stack, and the cost spent in its innermost frame.
#[derive(Clone)]
pub struct Stack {
    /// Shared, since spelling out every stack could take the square of the profile's size.
    profile: Arc<Profile>,
    id: StackId,
    cost: f64,
}

impl Stack {
    /// The stacks of an unfolded profile that have any cost.
    pub(super) fn all_of(profile: Profile, event: usize) -> Vec<Self> {
        let profile = Arc::new(profile);
        let Body::Stacks(stacks) = profile.body() else { return Vec::new() };
        let mut all = Vec::new();
        for (index, &cost) in stacks.costs(event).iter().enumerate() {
            if cost != 0 {
                let cost = profile.events()[event].value(cost);
                all.push(Self {
                    profile: Arc::clone(&profile),
                    id: StackId::from_index(index),
                    cost,
                });
            }
        }
        all
    }

    /// The frames, outermost first.
    pub fn frames(&self) -> Vec<Frame> {
        let Body::Stacks(stacks) = self.profile.body() else { return Vec::new() };
        let symbols = self.profile.symbols();
        let frame =
            |at| Frame::of(symbols.identity(symbols.function_at(at)), symbols.location(at).line);
        let mut frames: Vec<Frame> = stacks.frames(self.id).map(frame).collect();
        frames.reverse();
        frames
    }

    /// The cost spent with exactly this stack.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Whether the profiler recorded this path. If not, it was estimated from a call graph.
    pub fn is_exact(&self) -> bool {
        !self.profile.header().estimated_paths
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stack").field("frames", &self.frames()).field("cost", &self.cost).finish()
    }
}
