//! One run as matching needs it, and what is remembered of a function once its run is let go.

use std::borrow::Cow;
use std::sync::OnceLock;

use pconv_model::{
    Call, CallGraph, Cost, Event, Figure, Identity, Lists, Node, Profile, stable_builtin,
    stable_name,
};

/// One event of a profile by function and by call. Functions are numbered as in the profile.
pub(crate) struct Snapshot {
    pub(crate) profile: Profile,
    /// The index of the event in the profile.
    pub(crate) column: usize,
    pub(crate) total: Figure,
    pub(crate) nodes: Vec<Node>,
    /// Every call, as caller, callee and figures.
    pub(crate) calls: Vec<(u32, u32, Call)>,
    /// By function, its stable name if that is not its name, and its line of definition.
    names: Vec<(Option<Box<str>>, Option<u32>)>,
    /// By function, its callers (`true`) and callees. Only namesakes are told apart by them.
    neighbours: OnceLock<Lists<(bool, u32)>>,
}

/// How a function behaves, which tells it from its namesakes where its place does not.
#[derive(Clone)]
pub(crate) struct Behaviour<'a> {
    pub(crate) calls: Option<u64>,
    /// Its self cost and total, in seconds if they are times.
    pub(crate) costs: [f64; 2],
    /// The stable names of its callers and callees, sorted, each with whether it is a caller.
    pub(crate) neighbours: Vec<(bool, Cow<'a, str>)>,
}

/// A function as it was in the last run that had it.
pub(crate) struct Remembered {
    name: String,
    file: Option<String>,
    line: Option<u32>,
    object: Option<String>,
    pub(crate) label: String,
    pub(crate) stable_name: String,
    pub(crate) stable_line: Option<u32>,
    /// Its total and self cost.
    pub(crate) costs: (Cost, Cost),
    pub(crate) behaviour: Behaviour<'static>,
}

impl Snapshot {
    pub(crate) fn new(profile: Profile, column: usize) -> Self {
        let graph = CallGraph::new(&profile, column);
        let total = graph.total();
        let nodes: Vec<Node> = graph.nodes().copied().collect();
        let calls = graph.calls().map(|(from, to, call)| (from as u32, to as u32, *call)).collect();
        let names = (0..nodes.len()).map(|node| stable_parts(graph.identity(node))).collect();
        Self { profile, column, total, nodes, calls, names, neighbours: OnceLock::new() }
    }

    pub(crate) fn event(&self) -> &Event {
        &self.profile.events()[self.column]
    }

    pub(crate) fn identity(&self, node: usize) -> Identity<'_> {
        self.profile.symbols().identity(self.nodes[node].function)
    }

    pub(crate) fn label(&self, node: usize) -> Cow<'_, str> {
        self.profile.label(self.nodes[node].function)
    }

    /// The name without what differs between runs.
    pub(crate) fn stable_name(&self, node: usize) -> &str {
        self.names[node].0.as_deref().unwrap_or_else(|| self.identity(node).name)
    }

    /// The line of definition, which some formats put in the name.
    pub(crate) fn stable_line(&self, node: usize) -> Option<u32> {
        self.names[node].1
    }

    /// The total and self cost.
    pub(crate) fn costs(&self, node: usize) -> (Cost, Cost) {
        (self.nodes[node].total.cost, self.nodes[node].self_cost)
    }

    pub(crate) fn behaviour(&self, node: usize) -> Behaviour<'_> {
        let lists = self.neighbours.get_or_init(|| {
            let both_ends = self.calls.iter().flat_map(|&(caller, callee, _)| {
                [(callee as usize, (true, caller)), (caller as usize, (false, callee))]
            });
            Lists::new(self.nodes.len(), both_ends)
        });
        let mut neighbours = Vec::with_capacity(lists[node].len());
        for &(is_caller, other) in &lists[node] {
            neighbours.push((is_caller, Cow::Borrowed(self.stable_name(other as usize))));
        }
        neighbours.sort_unstable();
        neighbours.dedup();

        let event = self.event();
        let amount = |cost| event.in_seconds(cost).unwrap_or(event.value(cost)).abs();
        let Node { self_cost, total, calls, .. } = self.nodes[node];
        Behaviour { calls, costs: [amount(self_cost), amount(total.cost)], neighbours }
    }

    pub(crate) fn remember(&self, node: usize) -> Remembered {
        let identity = self.identity(node);
        let Behaviour { calls, costs, neighbours } = self.behaviour(node);
        let owned = |(is_caller, name): (bool, Cow<'_, str>)| (is_caller, name.into_owned().into());
        let neighbours = neighbours.into_iter().map(owned).collect();
        Remembered {
            name: identity.name.to_owned(),
            file: identity.file.map(str::to_owned),
            line: identity.line,
            object: identity.object.map(str::to_owned),
            label: self.label(node).into_owned(),
            stable_name: self.stable_name(node).to_owned(),
            stable_line: self.stable_line(node),
            costs: self.costs(node),
            behaviour: Behaviour { calls, costs, neighbours },
        }
    }
}

impl Remembered {
    pub(crate) fn identity(&self) -> Identity<'_> {
        Identity {
            name: &self.name,
            file: self.file.as_deref(),
            line: self.line,
            object: self.object.as_deref(),
        }
    }
}

fn stable_parts(identity: Identity<'_>) -> (Option<Box<str>>, Option<u32>) {
    let (mut name, line_in_name) = stable_name(identity.name);
    if identity.is_python_builtin() {
        name = stable_builtin(&name).into();
    }
    let line = identity.line.filter(|&line| line > 0).or(line_in_name);
    ((name != identity.name).then(|| name.into()), line)
}
