//! What each data format can hold, and the note on what a conversion loses.

use pconv_model::{Body, Profile, Unit};

/// How many other events a note names.
const NAMED_EVENTS: usize = 4;

/// What a format holds beside each function's self cost, and what it cannot do without.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub(super) call_counts: bool,
    /// Whole stacks, and not only pairs of caller and callee.
    pub(super) stacks: bool,
    /// Costs by executing line.
    pub(super) lines: bool,
    /// The executable or library of each function.
    pub(super) objects: bool,
    /// More events than one.
    pub(super) events: bool,
    /// When each sample was taken.
    pub(super) times: bool,
    /// The order of the samples, even without their times.
    pub(super) order: bool,
    pub(super) threads: bool,
    pub(super) labels: bool,
    pub(super) negative_costs: bool,
    /// Its readers take every cost for seconds.
    pub(super) only_seconds: bool,
    pub(super) shape: Shape,
}

/// What the rows of a format are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Whatever the profile has.
    Any,
    /// Functions alone.
    Functions,
    /// Calls, each with a count.
    CountedCalls,
    /// Functions and calls, each with a count.
    CountedFunctions,
    /// Stacks, so a call graph has to be unfolded.
    Stacks,
}

impl Capabilities {
    pub(super) const LITTLE: Self = Self {
        call_counts: false,
        stacks: false,
        lines: false,
        objects: false,
        events: false,
        times: false,
        order: false,
        threads: false,
        labels: false,
        negative_costs: true,
        only_seconds: false,
        shape: Shape::Any,
    };
    pub(super) const EVERYTHING: Self = Self {
        call_counts: true,
        stacks: true,
        lines: true,
        objects: true,
        events: true,
        times: true,
        threads: true,
        labels: true,
        ..Self::LITTLE
    };
    /// One event, thread by thread, in the order of time.
    pub(super) const TIMELINE: Self = Self {
        stacks: true,
        objects: true,
        times: true,
        threads: true,
        negative_costs: false,
        shape: Shape::Stacks,
        ..Self::LITTLE
    };
    /// One event by function.
    pub(super) const TABLE: Self = Self { call_counts: true, objects: true, ..Self::LITTLE };

    /// What `pconv formats` lists.
    pub(crate) fn words(self) -> Vec<&'static str> {
        let things = [
            (self.call_counts, "calls"),
            (self.stacks, "stacks"),
            (self.lines, "lines"),
            (self.objects, "objects"),
            (self.events, "events"),
            (self.times, "times"),
            (self.threads, "threads"),
            (self.labels, "labels"),
        ];
        things.into_iter().filter_map(|(is_kept, thing)| is_kept.then_some(thing)).collect()
    }

    /// What the output called `name` cannot hold of a profile, and what it needs that the profile
    /// lacks. `None` if it is all there.
    pub(super) fn losses(self, name: &str, profile: &Profile, event: usize) -> Option<String> {
        let (has_stacks, has_callers) = match profile.body() {
            Body::Stacks(stacks) => (true, stacks.nodes().iter().any(|node| node.parent.is_some())),
            Body::Edges(edges) => (false, !edges.sites().is_empty()),
        };
        let is_unfolded =
            self.shape == Shape::Stacks && !has_stacks && profile.has_estimated_paths();
        let is_table = self.shape == Shape::Functions;
        let symbols = profile.symbols();
        let has_objects = || symbols.function_ids().any(|id| symbols.function(id).object.is_some());

        let samples = profile.samples();
        let has_times = samples.is_some_and(|it| it.length().is_some());
        // Threads that have become frames are in the stacks, whatever the format.
        let threads = samples.map_or(&[][..], |it| it.tags().threads());
        let has_threads = threads.len() > 1
            && threads.iter().any(|it| it.frames.as_ref().is_none_or(|it| !it.is_empty()));
        let has_labels = samples.is_some_and(|it| !it.tags().label_sets().is_empty());

        let losses = [
            (!self.call_counts && profile.has_calls(), "call counts"),
            (is_table && has_callers, "callers"),
            (!self.stacks && has_stacks, "whole stacks"),
            // Lines are not read for a table of functions, and nobody looks for them there.
            ((!self.lines || is_unfolded) && !is_table && profile.has_lines(), "costs by line"),
            (!self.objects && has_objects(), "objects"),
            (!self.times && has_times, if self.order { "times (but not order)" } else { "times" }),
            (!self.threads && has_threads, "threads"),
            (!self.labels && has_labels, "labels"),
            (!self.negative_costs && profile.is_signed(event), "negative costs"),
        ];
        let mut lost: Vec<String> = Vec::new();
        for (is_lost, what) in losses {
            if is_lost {
                lost.push(what.to_owned());
            }
        }
        if !self.events && profile.events().len() > 1 {
            lost.push(other_events(profile, event));
        }

        let mut clauses = Vec::new();
        if let Some((last, rest)) = lost.split_last() {
            let and = if rest.is_empty() { "" } else { " and " };
            clauses.push(format!("leaves out {}{and}{last}", rest.join(", ")));
        }
        if is_unfolded {
            clauses.push(
                "has estimated paths and exact self costs, as the input has no stacks".into(),
            );
        }
        let needs_counts = self.shape == Shape::CountedFunctions
            || (self.shape == Shape::CountedCalls && has_callers);
        if needs_counts && !profile.has_calls() {
            clauses.push("has 1 for every call count, as the input has none".into());
        }
        // Of the formats, only callgrind has counted calls and no counted functions.
        if self.shape == Shape::CountedCalls && profile.is_signed(event) {
            clauses.push("has negative costs as an event of their own, as it allows none".into());
        }
        let event = &profile.events()[event];
        if self.only_seconds && !matches!(event.unit, Unit::Time { .. }) {
            clauses.push(format!("holds {event} where Python's tools say seconds"));
        }
        (!clauses.is_empty()).then(|| format!("the {name} output {}", clauses.join("; it ")))
    }
}

fn other_events(profile: &Profile, written: usize) -> String {
    let others = profile.events().iter().enumerate().filter(|&(event, _)| event != written);
    let mut names: Vec<&str> = others.map(|(_, event)| &*event.name).collect();
    if names.len() > NAMED_EVENTS {
        names.splice(NAMED_EVENTS.., ["…"]);
    }
    let written = &profile.events()[written].name;
    format!("events other than {written} (--event picks {})", names.join(", "))
}
