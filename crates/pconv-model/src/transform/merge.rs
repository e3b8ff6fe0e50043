//! Adds profiles together.

use std::sync::Arc;

use crate::profile::totals::has_levels;
use crate::samples::SampleSum;
use crate::{Body, Edges, EdgesBuilder, Error, Header, Ownership, Profile, StacksBuilder, Traits};

/// The running sum of many profiles. Its memory follows what is distinct among them.
#[derive(Default)]
pub struct Merger {
    /// The only profile so far, which is returned untouched if no other comes.
    first: Option<Profile>,
    sum: Option<Sum>,
    dropped_events: Vec<String>,
    dropped_stacks: bool,
    /// The first profile's, with the packages that the others state.
    ownership: Ownership,
    /// The sum of the stacks that call graphs carry, as long as every profile has carried some.
    carried: Option<Box<Merger>>,
}

struct Sum {
    header: Header,
    body: SumBody,
}

enum SumBody {
    Stacks { builder: StacksBuilder, has_calls: bool, samples: SampleSum },
    Edges { builder: EdgesBuilder, nesting: Nesting, has_site_self: bool },
}

/// How the inputs so far count nested calls.
#[derive(Default)]
struct Nesting {
    has_outermost_only: bool,
    has_levels: bool,
    has_cycles_without_levels: bool,
}

impl Nesting {
    fn add(&mut self, profile: &Profile, edges: &Edges) {
        let has_levels = edges.nested && has_levels(&profile.symbols);
        self.has_outermost_only |= !edges.nested;
        self.has_levels |= has_levels;
        self.has_cycles_without_levels |= !has_levels && edges.sites.iter().any(|site| !site.exact);
    }

    /// Whether the sum may be read as counting every call, nested or not.
    ///
    /// Once a profile has recursion levels, a function that has only a first level is taken never
    /// to have recursed. That is wrong for the cycles of an input that was recorded without levels.
    fn is_nested(&self) -> bool {
        !(self.has_outermost_only || (self.has_levels && self.has_cycles_without_levels))
    }
}

impl Merger {
    /// Adds a profile. Only the events that every profile has are kept.
    pub fn add(&mut self, mut profile: Profile) -> Result<(), Error> {
        let is_first = self.first.is_none() && self.sum.is_none();
        match profile.carried.take() {
            Some(stacks) if is_first || self.carried.is_some() => {
                self.carried.get_or_insert_default().add(Arc::unwrap_or_clone(stacks))?;
            }
            _ => self.carried = None,
        }
        let so_far = self.sum.as_ref().map(|sum| &sum.header);
        let Some(ours) = so_far.or(self.first.as_ref().map(Profile::header)).cloned() else {
            self.ownership = profile.header.ownership.for_other_functions();
            self.first = Some(profile);
            return Ok(());
        };
        self.ownership.merge(&profile.header.ownership);
        let theirs = &profile.header;
        let (our_columns, their_columns): (Vec<usize>, Vec<usize>) = (0..ours.events.len())
            .filter_map(|event| Some((event, ours.counterpart(event, theirs)?)))
            .unzip();
        if our_columns.is_empty() {
            return Err(ours.unlike(theirs));
        }
        for (side, kept) in [(&ours, &our_columns), (theirs, &their_columns)] {
            let dropped = side.events.iter().enumerate().filter(|(n, _)| !kept.contains(n));
            self.dropped_events.extend(dropped.map(|(_, event)| event.name.clone()));
        }
        let is_mixed = ours.format != theirs.format;
        let mut evidence = ours.evidence.clone();
        evidence.merge(&theirs.evidence);
        let header = Header {
            format: if is_mixed { "mixed" } else { &ours.format }.to_owned(),
            traits: if is_mixed { Traits::NONE } else { ours.traits },
            events: (our_columns.iter().zip(&their_columns))
                .map(|(&our, &their)| ours.events[our].joined(&theirs.events[their]))
                .collect(),
            default_event: our_columns.iter().position(|&n| n == ours.default_event).unwrap_or(0),
            command: ours.command.clone().filter(|_| ours.command == theirs.command),
            estimated_paths: ours.estimated_paths || theirs.estimated_paths,
            estimated_total: ours.estimated_total || theirs.estimated_total,
            ownership: Ownership::default(),
            evidence,
        };

        let is_stacks = |profile: &Profile| matches!(profile.body, Body::Stacks(_));
        let fits = |sum: &Sum| {
            sum.header.events == header.events
                && (is_stacks(&profile) || matches!(sum.body, SumBody::Edges { .. }))
        };
        let mut sum = match self.sum.take() {
            Some(sum) if fits(&sum) => sum,
            unfit => {
                let earlier = unfit.map(Sum::finish).transpose()?.or(self.first.take());
                let as_stacks = earlier.iter().chain([&profile]).all(is_stacks);
                let mut sum = Sum::new(header.clone(), as_stacks);
                if let Some(earlier) = earlier {
                    self.dropped_stacks |= sum.absorb(&earlier, our_columns)?;
                }
                sum
            }
        };
        sum.header = header;
        self.dropped_stacks |= sum.absorb(&profile, their_columns)?;
        self.sum = Some(sum);
        Ok(())
    }

    /// The sum, or `None` if nothing was added. `warnings` gets what was lost.
    pub fn finish(mut self, warnings: &mut Vec<String>) -> Result<Option<Profile>, Error> {
        self.dropped_events.sort();
        self.dropped_events.dedup();
        if !self.dropped_events.is_empty() {
            let names = self.dropped_events.join(", ");
            warnings.push(format!("events that only some inputs have are left out: {names}"));
        }
        if self.dropped_stacks {
            warnings.push("only some inputs have stacks, so the sum is a call graph".to_owned());
        }
        if let Some(sum) = &mut self.sum {
            sum.header.ownership = self.ownership;
        }
        let mut sum = self.sum.map(Sum::finish).transpose()?.or(self.first);
        if let (Some(sum), Some(carried)) = (&mut sum, self.carried) {
            sum.carried = carried.finish(&mut Vec::new())?.map(Arc::new);
        }
        Ok(sum)
    }
}

impl Sum {
    fn new(header: Header, as_stacks: bool) -> Self {
        let body = if as_stacks {
            SumBody::Stacks {
                builder: StacksBuilder::default(),
                has_calls: true,
                samples: SampleSum::default(),
            }
        } else {
            SumBody::Edges {
                builder: EdgesBuilder::default(),
                nesting: Nesting::default(),
                has_site_self: true,
            }
        };
        Self { header, body }
    }

    /// Adds the given columns of a profile, and says whether its stacks were lost.
    fn absorb(&mut self, profile: &Profile, columns: Vec<usize>) -> Result<bool, Error> {
        let events = profile.header.event_map_to(&self.header, columns.into_iter());
        match (&mut self.body, &profile.body) {
            (SumBody::Stacks { builder, has_calls, samples }, Body::Stacks(stacks)) => {
                *has_calls &= stacks.nodes.is_empty() || stacks.calls.is_some();
                let ids = builder.symbols.import(&profile.symbols);
                let new_stacks = builder.absorb(stacks, &ids.locations, &events)?;
                samples.add(stacks, &new_stacks, &events)?;
            }
            (SumBody::Edges { builder, nesting, has_site_self }, body) => {
                let ids = builder.symbols.import(&profile.symbols);
                let edges = profile.edges();
                builder.absorb((&profile.symbols, &edges), &ids, &events)?;
                nesting.add(profile, &edges);
                *has_site_self &= edges.sites.is_empty() || !edges.site_self_costs.is_empty();
                return Ok(matches!(body, Body::Stacks(_)));
            }
            (SumBody::Stacks { .. }, Body::Edges(_)) => {
                unreachable!("the sum was turned into edges")
            }
        }
        Ok(false)
    }

    fn finish(self) -> Result<Profile, Error> {
        match self.body {
            SumBody::Stacks { mut builder, has_calls, samples } => {
                if !has_calls {
                    builder.drop_calls();
                }
                let mut sum = builder.finish(self.header)?;
                if let Body::Stacks(stacks) = &mut sum.body {
                    samples.finish(stacks)?;
                }
                Ok(sum)
            }
            SumBody::Edges { mut builder, nesting, has_site_self } => {
                if !has_site_self {
                    builder.drop_site_self_costs();
                }
                builder.finish_settled(self.header, nesting.is_nested())
            }
        }
    }
}
