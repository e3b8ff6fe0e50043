//! `--collapse-recursion`: stacks without their repeats.

use crate::{Error, FunctionId, Profile, StackId, StacksBuilder, Step};

/// A frame of the collapsed stack that the walk is on.
#[derive(Clone, Copy)]
struct Kept {
    stack: StackId,
    function: FunctionId,
    /// The depth of the innermost frame, up to this one, whose function is new to the stack.
    last_new: usize,
}

/// What entering a frame changed, so that leaving it can put that back.
struct Undo {
    depth: usize,
    latest: Option<usize>,
    overwritten: Option<Kept>,
}

impl Profile {
    /// The profile as stacks in which recursion goes round only once: `a;b;a;b;a;b;c` becomes
    /// `a;b;c`.
    ///
    /// A round is left out only if it brings no new function. So every function keeps its id, its
    /// self cost and its total, and no call is made up.
    pub fn without_recursion(&self) -> Result<Self, Error> {
        let unfolded = self.unfolded()?;
        let stacks = unfolded.stacks();
        let symbols = unfolded.symbols();
        let mut builder = StacksBuilder::with_capacity(stacks.nodes().len());

        // The collapsed stack is `path[..depth]`. Frames beyond that wait for the walk to return.
        let mut path: Vec<Kept> = Vec::new();
        let mut depth: usize = 0;
        // By function, where it was last put on the path.
        let mut latest: Vec<Option<usize>> = vec![None; symbols.function_count()];
        let mut undos: Vec<Undo> = Vec::new();
        for step in stacks.walk() {
            let (Step::Enter(node) | Step::Leave(node)) = step;
            let location = stacks.node(node).location;
            let function = symbols.function_at(location);
            let latest = &mut latest[function.index()];
            if step == Step::Leave(node) {
                let Some(undo) = undos.pop() else { break };
                if let Some(kept) = undo.overwritten {
                    path[undo.depth] = kept;
                }
                depth = undo.depth;
                *latest = undo.latest;
                continue;
            }

            let mut undo = Undo { depth, latest: *latest, overwritten: None };
            let top = depth.checked_sub(1).map(|top| path[top]);
            let last_new = top.map_or(0, |top| top.last_new);
            let repeated = latest
                .filter(|&at| (last_new..depth).contains(&at) && path[at].function == function);
            if let Some(at) = repeated {
                depth = at + 1;
            } else {
                let stack = builder.child(top.map(|top| top.stack), location);
                let last_new = if latest.is_none() { depth } else { last_new };
                let kept = Kept { stack, function, last_new };
                match path.get_mut(depth) {
                    Some(slot) => undo.overwritten = Some(std::mem::replace(slot, kept)),
                    None => path.push(kept),
                }
                *latest = Some(depth);
                depth += 1;
            }
            undos.push(undo);
            builder.copy_costs(path[depth - 1].stack, stacks, node.index())?;
            builder.copy_calls(path[depth - 1].stack, stacks, node.index())?;
        }
        builder.finish_with(unfolded.symbols.clone(), unfolded.header().clone())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::stacks;
    use crate::{Body, CallGraph, Cost, Profile, StackId};

    fn of_letters(rows: &[String]) -> Profile {
        let frames: Vec<Vec<&str>> =
            rows.iter().map(|row| (0..row.len()).map(|at| &row[at..=at]).collect()).collect();
        stacks(&frames.iter().map(|frames| (&frames[..], 1)).collect::<Vec<_>>())
    }

    #[test]
    fn rounds_that_bring_nothing_new_are_left_out() {
        for (before, after) in
            [("maaab", "mab"), ("abababc", "abc"), ("ababa", "aba"), ("gxgy", "gxgy")]
        {
            let profile = of_letters(&[before.to_owned()]).without_recursion().unwrap();
            let Body::Stacks(body) = profile.body() else { panic!() };
            let last = body.costs(0).iter().position(|&cost| cost == 1).unwrap();
            let name = |at| profile.symbols.identity(profile.symbols.function_at(at)).name;
            let mut names: Vec<&str> = body.frames(StackId::from_index(last)).map(name).collect();
            names.reverse();
            assert_eq!(names.concat(), after);
        }
    }

    #[test]
    fn self_costs_and_totals_stay_and_no_call_is_made_up() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut row = |length| (0..length).map(|_| random.char('a'..='d')).collect::<String>();
            let profile = of_letters(&(1..14).map(&mut row).collect::<Vec<_>>());
            let collapsed = profile.without_recursion().unwrap();
            let [before, after] = [&profile, &collapsed].map(|it| CallGraph::new(it, 0));
            let figures = |graph: &CallGraph<'_>| -> Vec<(Cost, Cost)> {
                graph.nodes().map(|node| (node.self_cost, node.total.cost)).collect()
            };
            assert_eq!(figures(&before), figures(&after));
            for (caller, callee, _) in after.calls() {
                assert!(caller != callee && before.callees(caller).any(|it| it.0 == callee));
            }
        }
    }
}
