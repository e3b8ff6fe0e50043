//! The call chains of all samples, as a tree of addresses. It becomes stacks once they have names.

use foldhash::HashMap;
use pconv_model::{Identity, LocationId, NO_STACK, StackId, StacksBuilder};

use super::names::Frames;
use super::objects::Position;

/// A stack that has reached one of these is whole, even if nothing says that it has no caller. musl
/// and glibc's loader have no call frame information for their first functions, and Go's has no end.
const OUTERMOST_FUNCTIONS: [&str; 12] = [
    "main",
    "_start",
    "_dl_start_user",
    "libc_start_main_stage2",
    "__libc_start_call_main",
    "__libc_start_main",
    "start_thread",
    "__clone",
    "runtime.goexit",
    "runtime.goexit.abi0",
    "runtime.mstart",
    "runtime.mstart.abi0",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodeId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// The frame that names the command.
    Command(LocationId),
    /// The callers that were not found.
    Cut,
    /// All that a sample without addresses has.
    NoStack,
    Code(Option<Position>),
}

#[derive(Default)]
pub(super) struct Tree {
    /// Each with its parent, which comes before it.
    nodes: Vec<(Option<NodeId>, Step)>,
    ids: HashMap<(Option<NodeId>, Step), NodeId>,
    /// The chain that was last added, outermost first. Most of it is usually that of the next.
    path: Vec<(Step, NodeId)>,
}

/// The stack of each node.
pub(super) struct Stacks(Vec<Option<StackId>>);

impl Stacks {
    /// The stack of a node that [`Tree::add`] gave.
    pub(super) fn of(&self, node: NodeId) -> StackId {
        self.0[node.0 as usize].expect("a chain ends in a frame")
    }
}

impl Tree {
    /// Adds a chain, whose positions are innermost first.
    pub(super) fn add(
        &mut self,
        command: Option<LocationId>,
        is_cut: bool,
        positions: &[Option<Position>],
    ) -> NodeId {
        let mut depth = 0;
        if let Some(command) = command {
            self.descend(&mut depth, Step::Command(command));
        }
        if positions.is_empty() {
            self.descend(&mut depth, Step::NoStack);
        } else if is_cut {
            self.descend(&mut depth, Step::Cut);
        }
        for &position in positions.iter().rev() {
            self.descend(&mut depth, Step::Code(position));
        }
        self.path[depth - 1].1
    }

    /// Makes `step` the one of `path` at `depth`, and moves past it.
    #[inline]
    fn descend(&mut self, depth: &mut usize, step: Step) {
        if self.path.get(*depth).is_none_or(|&(before, _)| before != step) {
            self.path.truncate(*depth);
            let node = (self.path.last().map(|&(_, id)| id), step);
            let id = *self.ids.entry(node).or_insert_with(|| {
                self.nodes.push(node);
                NodeId(self.nodes.len() as u32 - 1)
            });
            self.path.push((step, id));
        }
        *depth += 1;
    }

    /// The position of each node that has one.
    pub(super) fn positions(&self) -> impl Iterator<Item = Option<Position>> {
        self.nodes.iter().filter_map(|&(_, step)| match step {
            Step::Code(position) => Some(position),
            _ => None,
        })
    }

    pub(super) fn stacks(&self, frames: &Frames, builder: &mut StacksBuilder) -> Stacks {
        let mut stacks: Vec<Option<StackId>> = Vec::with_capacity(self.nodes.len());
        for &(parent, step) in &self.nodes {
            let mut stack = parent.and_then(|parent| stacks[parent.0 as usize]);
            match step {
                Step::Command(frame) => stack = Some(builder.child(stack, frame)),
                // Whether it gets a frame depends on the function under it.
                Step::Cut => {}
                Step::NoStack => {
                    let frame = builder.symbols.add_frame(Identity::named(NO_STACK), None);
                    stack = Some(builder.child(stack, frame));
                }
                Step::Code(position) => {
                    let frames = frames.at(position);
                    let is_cut = parent.is_some_and(|it| self.nodes[it.0 as usize].1 == Step::Cut);
                    if is_cut && !is_outermost(frames[0], builder) {
                        let frame = builder.truncated_frame();
                        stack = Some(builder.child(stack, frame));
                    }
                    for &frame in frames {
                        stack = Some(builder.child(stack, frame));
                    }
                }
            }
            stacks.push(stack);
        }
        Stacks(stacks)
    }
}

fn is_outermost(frame: LocationId, builder: &StacksBuilder) -> bool {
    let symbols = &builder.symbols;
    OUTERMOST_FUNCTIONS.contains(&symbols.identity(symbols.location(frame).function).name)
}
