//! Measures the faults of a recording that show in its stacks and calls.

use crate::places::stand_ins::{IDLE, UNKNOWN, is_unnamed, starts_stacks};
use crate::places::waits::{Reason, Sign, Waits, is_function, is_wall_time};
use crate::{
    Body, CallGraph, Cost, Evidence, FunctionId, Identity, Packages, Profile, Stacks, Symptom,
    TRUNCATED, installed_path,
};

/// A fault that concerns less of the cost than this is not worth a remark.
pub(super) const LEAST_SHARE: f64 = 0.1;
/// An event loop's waiting is a fault only where it is most of the run.
const LEAST_LOOP_SHARE: f64 = 0.5;
/// A loop that waits beside one busy thread has half of all time, and hides nothing.
const LEAST_LOOP_SHARE_AMONG_THREADS: f64 = 0.75;

impl Profile {
    /// Notes the symptoms in the evidence, so that they outlast a filter which removes the
    /// functions that show them.
    pub fn note_symptoms(&mut self) {
        self.header.evidence = self.evidence_with_symptoms();
    }

    pub(crate) fn evidence_with_symptoms(&self) -> Evidence {
        let mut evidence = self.header.evidence.clone();
        let examination = Examination::new(self);
        for (index, event) in self.events().iter().enumerate() {
            for (symptom, share) in examination.symptoms(index) {
                evidence.note(&event.name, symptom, (share * 100.0).round() as u8);
            }
        }
        evidence
    }
}

/// What is the same for all events of a profile.
pub(super) struct Examination<'p> {
    profile: &'p Profile,
    waits: Waits<'p>,
    /// By function.
    is_unnamed: Vec<bool>,
    /// By function. An installed library's code is what its authors ship, so it does not count.
    is_generated: Vec<bool>,
}

impl<'p> Examination<'p> {
    pub(super) fn new(profile: &'p Profile) -> Self {
        let symbols = &profile.symbols;
        let functions = || symbols.function_ids().map(|id| symbols.identity(id));
        let generated = &profile.header.evidence.generated_files;
        let is_generated = |file: &str| generated.contains(file) && installed_path(file).is_none();
        Self {
            profile,
            waits: Waits::of(profile),
            is_unnamed: functions().map(|it| is_unnamed(it.name)).collect(),
            is_generated: functions().map(|it| it.file.is_some_and(is_generated)).collect(),
        }
    }

    /// The symptoms that are worth a remark, each with the share of the cost that it concerns.
    pub(super) fn symptoms(&self, event: usize) -> Vec<(Symptom, f64)> {
        let whole = self.profile.total(event).cost;
        if whole <= 0 || self.profile.is_signed(event) {
            return Vec::new();
        }
        let share = |cost: Cost| cost as f64 / whole as f64;
        let mut found = Vec::new();
        if is_wall_time(&self.profile.header, event) {
            found = self.of_waits(event);
        }
        if self.is_unnamed.contains(&true) {
            found.push((Symptom::NoSymbols, share(self.unnamed_cost(event, whole))));
        }
        if let Body::Stacks(stacks) = &self.profile.body {
            found.push((Symptom::CutStacks, share(self.cut_cost(stacks, event))));
            found.push((Symptom::GeneratedCode, share(self.generated_cost(stacks, event))));
        }
        found.retain(|&(_, share)| share >= LEAST_SHARE);
        found.into_iter().map(|(symptom, share)| (symptom, share.min(1.0))).collect()
    }

    /// The self cost of code without names. The system's libraries are mostly stripped, and own code
    /// that has names is charged with them all the same. They count then only as most of the cost.
    fn unnamed_cost(&self, event: usize, whole: Cost) -> Cost {
        let symbols = &self.profile.symbols;
        let (mut unnamed, mut installed) = (0, 0);
        for (function, cost) in symbols.function_ids().zip(self.profile.self_costs(event)) {
            if self.is_unnamed[function.index()] {
                unnamed += cost;
                if symbols.identity(function).object.and_then(installed_path).is_some() {
                    installed += cost;
                }
            }
        }
        let has_named_own_code = || {
            let packages = Packages::of(self.profile);
            symbols.function_ids().any(|it| packages.is_own(it) && !self.is_unnamed[it.index()])
        };
        let is_in_doubt = unnamed as f64 >= LEAST_SHARE * whole as f64 && installed < whole / 2;
        if is_in_doubt && has_named_own_code() { unnamed - installed } else { unnamed }
    }

    /// The unnamed function with the most self cost.
    pub(super) fn costliest_unnamed(&self, event: usize) -> Option<Identity<'p>> {
        let costs = self.profile.self_costs(event);
        let unnamed = (0..costs.len()).filter(|&it| self.is_unnamed[it]);
        let function = unnamed.max_by_key(|&it| costs[it])?;
        Some(self.profile.symbols.identity(FunctionId::from_index(function)))
    }

    fn function(&self, stacks: &Stacks, node: usize) -> FunctionId {
        self.profile.symbols.function_at(stacks.nodes()[node].location)
    }

    /// The cost of the stacks that start in the middle of the program. They stand under
    /// `(truncated)`, or under the garbage that was found in place of a frame pointer.
    fn cut_cost(&self, stacks: &Stacks, event: usize) -> Cost {
        #[derive(Clone, Copy, PartialEq)]
        enum Start {
            /// Only the frames of a process or thread have come so far.
            Open,
            /// The frame says that the outer ones are lost.
            Lost,
            Cut,
            Whole,
        }
        let mut starts: Vec<Start> = Vec::with_capacity(stacks.nodes().len());
        let mut cut = 0;
        for (index, node) in stacks.nodes().iter().enumerate() {
            let above = node.parent.map_or(Start::Open, |parent| starts[parent.index()]);
            let function = self.function(stacks, index);
            let identity = self.profile.symbols.identity(function);
            let is_lost = matches!(identity.name, TRUNCATED | UNKNOWN);
            let start = match above {
                Start::Whole => Start::Whole,
                // Unwinders often find one more, false, frame above the true root.
                _ if starts_stacks(identity.name) => Start::Whole,
                Start::Cut => Start::Cut,
                _ if is_lost => Start::Lost,
                // Code without a name may be the root. The remark on symbols deals with that.
                Start::Lost if self.is_unnamed[function.index()] => Start::Whole,
                Start::Lost => Start::Cut,
                Start::Open if self.may_name_a_thread(stacks, index) => Start::Open,
                Start::Open => Start::Whole,
            };
            if start == Start::Cut {
                cut += stacks.costs(event)[index];
            }
            starts.push(start);
        }
        cut
    }

    /// Whether a node is one of the two outermost frames, and has nothing but a name.
    fn may_name_a_thread(&self, stacks: &Stacks, node: usize) -> bool {
        let identity = self.profile.symbols.identity(self.function(stacks, node));
        let parent = stacks.nodes()[node].parent;
        identity == Identity::named(identity.name)
            && parent.is_none_or(|parent| stacks.node(parent).parent.is_none())
    }

    /// The cost while generated code is on the stack.
    fn generated_cost(&self, stacks: &Stacks, event: usize) -> Cost {
        if !self.is_generated.contains(&true) {
            return 0;
        }
        let is_generated = |node: usize| self.is_generated[self.function(stacks, node).index()];
        let totals = stacks.outermost_costs(stacks.costs(event), 2, |it| is_generated(it).into());
        (0..totals.len()).filter(|&node| is_generated(node)).map(|node| totals[node]).sum()
    }

    fn of_waits(&self, event: usize) -> Vec<(Symptom, f64)> {
        let waits = &self.waits;
        if waits.is_empty() && !waits.shows(Sign::StartsThreads) {
            let share = self.share_of_node_loop(event);
            return Vec::from_iter((share > LEAST_LOOP_SHARE).then_some((Symptom::Waiting, share)));
        }
        let mut run = self.profile.total(event).cost;
        let mut costs = [0; Reason::COUNT];
        match &self.profile.body {
            Body::Stacks(stacks) => {
                for (reason, cost) in waits.in_stacks(stacks).into_iter().zip(stacks.costs(event)) {
                    if let Some(reason) = reason {
                        costs[reason as usize] += cost;
                    }
                }
            }
            Body::Edges(_) => {
                let graph = CallGraph::new(self.profile, event);
                if let Some(share) = mixed_share(waits, &graph) {
                    return vec![(Symptom::MixedThreads, share)];
                }
                for wait in waits.in_graph(&graph) {
                    let sum: &mut Cost = &mut costs[wait.reason as usize];
                    // `Event.wait` calls `Condition.wait`, so the costs of signals overlap.
                    *sum = match wait.reason {
                        Reason::Signal => wait.cost.max(*sum),
                        _ => sum.saturating_add(wait.cost),
                    };
                }
                // yappi counts the time of each task beside that of the loop which runs them all.
                let is_of_yappi = self.profile.header.format == "ystat" || !graph.total().exact;
                if is_of_yappi && !waits.shows(Sign::InThread) && costs[Reason::Loop as usize] > 0 {
                    run = graph.nodes().map(|node| node.total.cost).max().unwrap_or(run);
                }
            }
        }
        let share = |reason: Reason| costs[reason as usize] as f64 / run.max(1) as f64;
        let mut found = Vec::new();

        let (mut of_loop, mut least) = (share(Reason::Loop), LEAST_LOOP_SHARE);
        if waits.shows(Sign::InThread) {
            of_loop /= (1.0 - share(Reason::Pool) - share(Reason::Join)).max(f64::EPSILON);
            least = LEAST_LOOP_SHARE_AMONG_THREADS;
        }
        if of_loop > least {
            found.push((Symptom::Waiting, of_loop));
        }
        if !waits.has_workers() {
            let mut for_workers = share(Reason::Join);
            if waits.shows(Sign::StartsThreads) || waits.shows(Sign::StartsProcesses) {
                for_workers = for_workers.max(share(Reason::Signal));
            }
            if waits.shows(Sign::HandsToThreads) && found.is_empty() {
                for_workers += share(Reason::Loop);
            }
            found.push((Symptom::UnrecordedWorkers, for_workers));
        }
        found
    }

    /// The share of `(idle)` in a profile of Node that has no workers to wait for.
    fn share_of_node_loop(&self, event: usize) -> f64 {
        let symbols = &self.profile.symbols;
        let functions = || symbols.function_ids().map(|id| symbols.identity(id));
        let Some(idle) = functions().position(|it| it.name == IDLE) else { return 0.0 };
        let has_file =
            |start| functions().any(|it| it.file.is_some_and(|it| it.starts_with(start)));
        if !has_file("node:") || has_file("node:internal/main/worker_thread") {
            return 0.0;
        }
        self.profile.self_costs(event)[idle] as f64 / self.profile.total(event).cost as f64
    }
}

/// The share of the cost that cProfile has given to the wrong callers, if it is worth a remark.
///
/// Since Python 3.12, cProfile sees all threads and keeps one stack for them. A return in one thread
/// then ends a call in another, so some functions cost far more than the calls that lead to them.
pub(crate) fn mixed_share(waits: &Waits<'_>, graph: &CallGraph<'_>) -> Option<f64> {
    if !waits.shows(Sign::StartsThreads) {
        return None;
    }
    let (mut sees_all_threads, mut misplaced) = (false, 0);
    for (index, node) in graph.nodes().enumerate() {
        let function = graph.identity(index);
        if graph.callers(index).next().is_none() {
            continue;
        }
        // A thread starts here, so a caller can only be another thread's function.
        if is_function("threading.py:_bootstrap", function) {
            sees_all_threads = true;
            misplaced = misplaced.max(node.total.cost);
        }
        sees_all_threads |= function.is_python_builtin() && starts_thread_since_3_12(graph, index);
        // cProfile runs the program through `exec`, and that one call has no caller.
        if !function.name.contains("builtins.exec") {
            let calls = graph.callers(index).map(|(_, call)| call.total.cost);
            misplaced = misplaced.max(calls.fold(node.total.cost, Cost::saturating_sub));
        }
    }
    Some(graph.share(misplaced)).filter(|&share| sees_all_threads && share >= LEAST_SHARE)
}

/// Python 3.13 has a function of its own for it. 3.12 shows only in the path of the caller.
fn starts_thread_since_3_12(graph: &CallGraph<'_>, builtin: usize) -> bool {
    let name = graph.identity(builtin).name;
    let is_of_3_12 = |caller: usize| {
        let file = graph.identity(caller).file.unwrap_or_default();
        file.contains("python3.12") || file.contains("Python312")
    };
    name.contains("_thread.start_joinable_thread")
        || (name.contains("_thread.start_new_thread")
            && graph.callers(builtin).any(|(caller, _)| is_of_3_12(caller)))
}
