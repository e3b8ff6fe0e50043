//! A whole profile.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::{
    Cost, Edges, Error, Event, Evidence, Figure, FunctionId, Naming, Ownership, StackNode, Stacks,
    Symbols, Traits, base_name,
};

/// What a profile says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The format that the profiler wrote, by its `-f` name. It is for showing; decide by `traits`.
    pub format: String,
    /// What holds for that format.
    pub traits: Traits,
    /// What was measured. Never empty.
    pub events: Vec<Event>,
    /// The event to show when none is asked for.
    pub default_event: usize,
    /// The command that was profiled.
    pub command: Option<String>,
    /// The paths of the stacks were estimated from a call graph, so their totals are estimates.
    pub estimated_paths: bool,
    /// A filter on edges estimated how much cost is left, so the profile total is an estimate.
    pub estimated_total: bool,
    /// What `--own` and `--library` said about the functions.
    pub ownership: Ownership,
    /// What the recording says of its own limits.
    pub evidence: Evidence,
}

impl Header {
    /// A header whose default event is the first.
    pub fn new(format: &str, events: Vec<Event>) -> Self {
        let format = format.to_owned();
        Self {
            format,
            traits: Traits::NONE,
            events,
            default_event: 0,
            command: None,
            estimated_paths: false,
            estimated_total: false,
            ownership: Ownership::default(),
            evidence: Evidence::default(),
        }
    }

    /// A header for other events that were worked out from the same input.
    pub fn derived(&self, events: Vec<Event>) -> Self {
        let ownership = self.ownership.clone();
        let evidence = self.evidence.clone();
        Self { traits: self.traits, ownership, evidence, ..Self::new(&self.format, events) }
    }

    pub(crate) fn event_list(&self) -> String {
        self.events.iter().map(Event::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// The costs, in the shape that the input had: stacks cannot be recovered from edges, and samples
/// carry no call counts.
#[derive(Clone, Debug)]
pub enum Body {
    /// Costs by location and by call site.
    Edges(Edges),
    /// Costs by whole stack.
    Stacks(Stacks),
}

/// One or more runs of a program, as a profiler recorded them.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) header: Header,
    /// Shared with the profiles that only rearrange these stacks.
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) body: Body,
    /// With edges, the stacks that go with them, if any do. See [`Self::with_stacks`].
    pub(crate) carried: Option<Arc<Profile>>,
    pub(crate) is_sorted: bool,
}

impl Profile {
    pub(crate) fn new(header: Header, symbols: impl Into<Arc<Symbols>>, body: Body) -> Self {
        Self { header, symbols: symbols.into(), body, carried: None, is_sorted: false }
    }

    /// The stacks of a profile that was [unfolded](Self::unfolded).
    pub(crate) fn stacks(&self) -> &Stacks {
        let Body::Stacks(stacks) = &self.body else { unreachable!("the profile was unfolded") };
        stacks
    }

    /// Like [`stacks`](Self::stacks), to change their costs.
    pub(crate) fn parts_of_stacks(&mut self) -> (&Symbols, &mut Stacks) {
        let Body::Stacks(stacks) = &mut self.body else { unreachable!("the profile was unfolded") };
        (&self.symbols, stacks)
    }

    /// What the profile says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Replaces the command that was profiled.
    pub fn set_command(&mut self, command: Option<String>) {
        self.header.command = command;
    }

    /// Says what holds for the format that it was read from.
    pub fn set_traits(&mut self, traits: Traits) {
        self.header.traits = traits;
    }

    /// What the recording says of its own limits, to add to it.
    pub fn evidence_mut(&mut self) -> &mut Evidence {
        &mut self.header.evidence
    }

    /// What was measured. Other methods take an index into this list.
    pub fn events(&self) -> &[Event] {
        &self.header.events
    }

    /// The strings, functions and locations.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The costs.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The costs as edges, derived exactly if the profile has stacks.
    pub fn edges(&self) -> Cow<'_, Edges> {
        match &self.body {
            Body::Edges(edges) => Cow::Borrowed(edges),
            Body::Stacks(stacks) => Cow::Owned(self.edges_of(stacks, 0..self.events().len())),
        }
    }

    /// The event of that name, or the default one. Letter case matters only between two events.
    pub fn find_event(&self, name: Option<&str>) -> Result<usize, Error> {
        let Some(name) = name else { return Ok(self.header.default_event) };
        let position = |is_it: &dyn Fn(&Event) -> bool| self.events().iter().position(is_it);
        // Xdebug puts the unit in the name, as in `Time_(10ns)`, and perf puts modifiers there.
        let stem = |event: &Event| event.name.split(['(', ':']).next().map(str::to_owned);
        position(&|event| event.name == name)
            .or_else(|| position(&|event| event.name.eq_ignore_ascii_case(name)))
            .or_else(|| position(&|event| event.description.as_deref() == Some(name)))
            // perf's event under several modifiers means their sum.
            .or_else(|| position(&|event| event.name.strip_suffix(":*") == Some(name)))
            .or_else(|| {
                position(&|event| {
                    stem(event).is_some_and(|s| s.trim_end_matches('_').eq_ignore_ascii_case(name))
                })
            })
            .ok_or_else(|| Error::UnknownEvent {
                name: name.to_owned(),
                known: self.events().iter().map(|e| &*e.name).collect::<Vec<_>>().join(", "),
            })
    }

    /// The profile total: the sum of self costs, plus time that yappi left in no function.
    pub fn total(&self, event: usize) -> Figure {
        let exact = !self.header.estimated_total;
        match &self.body {
            Body::Stacks(stacks) => Figure { cost: stacks.costs(event).iter().sum(), exact },
            Body::Edges(edges) => {
                let untraced = edges.untraced(event);
                let cost = edges.self_costs(event).iter().sum::<Cost>().saturating_add(untraced);
                Figure { cost, exact: exact && untraced == 0 }
            }
        }
    }

    /// By function, its self cost.
    pub(crate) fn self_costs(&self, event: usize) -> Vec<Cost> {
        let stacks = match &self.body {
            Body::Edges(edges) => return edges.function_self_costs(&self.symbols, event),
            Body::Stacks(stacks) => stacks,
        };
        let mut costs = vec![0; self.symbols.function_count()];
        for (node, cost) in stacks.nodes().iter().zip(stacks.costs(event)) {
            costs[self.symbols.function_at(node.location).index()] += cost;
        }
        costs
    }

    /// By the function indexes of caller and callee, the callee's self cost in those calls.
    /// `None` if the input does not say.
    pub fn self_costs_by_caller(&self, event: usize) -> Option<HashMap<(usize, usize), Cost>> {
        let mut sums = HashMap::new();
        let add = |(ends, &cost): ((usize, usize), &Cost)| {
            let sum: &mut Cost = sums.entry(ends).or_default();
            *sum = sum.saturating_add(cost);
        };
        match &self.body {
            Body::Edges(edges) => {
                edges.ends(&self.symbols).zip(edges.site_self_costs(event)?).for_each(add)
            }
            Body::Stacks(stacks) => {
                let function = |node: StackNode| self.symbols.function_at(node.location).index();
                let calls = stacks.nodes().iter().zip(stacks.costs(event));
                calls
                    .filter_map(|(&node, cost)| {
                        Some(((function(stacks.node(node.parent?)), function(node)), cost))
                    })
                    .for_each(add)
            }
        }
        Some(sums)
    }

    /// Whether any cost of the event is not zero.
    pub fn has_cost(&self, event: usize) -> bool {
        let any = |costs: &[Cost]| costs.iter().any(|&cost| cost != 0);
        match &self.body {
            Body::Stacks(stacks) => any(stacks.costs(event)),
            Body::Edges(edges) => any(edges.self_costs(event)) || edges.untraced(event) != 0,
        }
    }

    /// Whether the event has negative costs, which exempts it from `self ≤ total ≤ profile total`.
    pub fn is_signed(&self, event: usize) -> bool {
        match &self.body {
            Body::Edges(edges) => edges.is_signed(event),
            Body::Stacks(stacks) => stacks.costs(event).iter().any(|&cost| cost < 0),
        }
    }

    /// Whether any call was counted.
    pub fn has_calls(&self) -> bool {
        let edges = match &self.body {
            Body::Edges(edges) => edges,
            Body::Stacks(stacks) => return stacks.calls.iter().flatten().any(|&calls| calls > 0),
        };
        let of_sites = edges.sites().iter().map(|site| site.calls);
        of_sites.chain(edges.summaries().iter().map(|summary| summary.calls)).any(|n| n > Some(0))
    }

    /// Whether the profile has neither cost nor calls.
    pub fn is_empty(&self) -> bool {
        !(0..self.events().len()).any(|event| self.has_cost(event)) && !self.has_calls()
    }

    /// Whether any location has an executing line.
    pub fn has_lines(&self) -> bool {
        self.symbols.locations().iter().any(|location| location.line.is_some())
    }

    /// The short name of a function in pictures and patterns.
    ///
    /// Python functions are `stem:line:name`, as in gprof2dot; others have their bare name.
    pub fn label(&self, function: FunctionId) -> Cow<'_, str> {
        let identity = self.symbols.identity(function);
        let (Some(file), Some(line)) = (identity.file, identity.line) else {
            return identity.name.into();
        };
        if self.header.traits.naming != Naming::Python && !file.ends_with(".py") {
            return identity.name.into();
        }
        let stem = match base_name(file).rsplit_once('.') {
            // `<frozen importlib._bootstrap>` has a dot and no extension.
            _ if file.starts_with('<') && file.ends_with('>') => file,
            Some((stem, _)) if !stem.is_empty() => stem,
            _ => base_name(file),
        };
        // A pattern is tried on every label, and this is several times as quick as `format!`.
        [stem, ":", itoa::Buffer::new().format(line), ":", identity.name].concat().into()
    }
}
