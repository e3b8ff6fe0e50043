//! perf's events, and the sums of those that are one event under several names.

use std::cell::LazyCell;

use pconv_model::{Body, Event, Header, SampleSink, Unit};

use super::samples::Recorded;
use crate::Result;

const MODIFIERS: &str = "ukhIGHpPSDWebR";
/// The events that best stand for time. The default is the first of these that was recorded, or
/// else the first by name.
const PREFERRED: [&str; 5] = ["cycles", "cpu-cycles", "cpu-clock", "task-clock", "instructions"];

/// The events of a profile, and for each the number of its samples.
pub(super) struct Events {
    pub(super) header: Header,
    pub(super) samples: Vec<u64>,
}

/// Names the sink's columns: the count of samples, then `recorded`. Adds a column for each event
/// that was recorded in parts, and makes it the default in place of its part.
pub(super) fn settle(sink: &mut SampleSink, recorded: &[Recorded]) -> Result<Events> {
    let names: Vec<_> = recorded.iter().map(|it| String::from_utf8_lossy(&it.name)).collect();
    let parts: Vec<Name<'_>> = names.iter().map(|name| Name::parse(name)).collect();
    let mut header = Header::new("perf", vec![Event::new("samples", Unit::Samples)]);
    let mut samples = vec![0];
    for (event, name) in recorded.iter().zip(&names) {
        header.events.push(Event::new(&**name, unit(name, event.has_period)));
        samples.push(event.samples);
    }
    // The order of the columns is that of the first samples, which differs from run to run.
    let rank =
        |name: &Name<'_>| PREFERRED.iter().position(|&it| it == name.stem).unwrap_or(usize::MAX);
    let default = (0..parts.len()).min_by_key(|&it| (rank(&parts[it]), &names[it]));
    header.default_event = default.map_or(0, |index| index + 1);

    // Modifiers that could overlap, as in `cycles` and `cycles:u`, seldom need this look.
    let counted = LazyCell::new(|| sink.clone().finish(header.clone()));
    let share_a_stack = |a: usize, b: usize| match counted.as_ref().map(|it| it.body()) {
        Ok(Body::Stacks(stacks)) => {
            stacks.costs(a + 1).iter().zip(stacks.costs(b + 1)).any(|(&a, &b)| a != 0 && b != 0)
        }
        _ => true,
    };
    let sums: Vec<_> = parts.iter().map(|part| part.sum_among(&parts, share_a_stack)).collect();

    let mut sum_of = vec![None; header.events.len()];
    for (index, name) in sums.into_iter().enumerate() {
        let Some(name) = name else { continue };
        let column = index + 1;
        let sum = header.events.iter().position(|event| event.name == name).unwrap_or_else(|| {
            header.events.push(Event::new(name, header.events[column].unit.clone()));
            samples.push(0);
            samples.len() - 1
        });
        samples[sum] += samples[column];
        sum_of[column] = Some(sum);
    }
    for (column, sum) in sum_of.iter().enumerate() {
        if let Some(sum) = *sum {
            sink.add_event_to(column, sum)?;
        }
    }
    header.default_event = sum_of[header.default_event].unwrap_or(header.default_event);
    Ok(Events { header, samples })
}

fn unit(name: &str, has_period: bool) -> Unit {
    match name.split([':', '/']).next() {
        _ if !has_period => Unit::Samples,
        Some("cpu-clock" | "task-clock") => Unit::NANOSECONDS,
        _ => Unit::Count,
    }
}

/// `cycles:u`, `cpu_core/cycles:u/` or `cpu_core/cycles/u`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Name<'a> {
    /// The kind of core, on a chip that has several.
    core: Option<&'a str>,
    stem: &'a str,
    modifiers: &'a str,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Self {
        let are_modifiers = |text: &str| text.chars().all(|letter| MODIFIERS.contains(letter));
        let split = |event: &'a str| {
            event.rsplit_once(':').filter(|(_, last)| are_modifiers(last)).unwrap_or((event, ""))
        };
        let is_core = |pmu: &str| ["cpu_", "armv", "apple_"].iter().any(|it| pmu.starts_with(it));
        if let Some((core, rest)) = name.split_once('/').filter(|(pmu, _)| is_core(pmu))
            && let Some((inner, outer)) = rest.rsplit_once('/')
            && let outer = outer.trim_start_matches(':')
            && are_modifiers(outer)
        {
            let (stem, modifiers) = split(inner);
            let modifiers = if outer.is_empty() { modifiers } else { outer };
            return Self { core: Some(core), stem, modifiers };
        }
        let (stem, modifiers) = split(name);
        Self { core: None, stem, modifiers }
    }

    /// Whether nothing is counted by both: they are of different cores, or of different levels.
    fn is_apart_from(&self, other: &Self) -> bool {
        let differ_in = |letters: &str| {
            let [ours, theirs] = [self, other].map(|name| name.modifiers);
            let is_shared = |letter| ours.contains(letter) && theirs.contains(letter);
            let is_limited = |modifiers: &str| modifiers.contains(|c| letters.contains(c));
            is_limited(ours) && is_limited(theirs) && !letters.chars().any(is_shared)
        };
        let are_other_cores = self.core.zip(other.core).is_some_and(|(a, b)| a != b);
        are_other_cores || differ_in("ukh") || differ_in("GH")
    }

    /// The name of the sum that this is a part of. One kind of core has its sum even alone, so that
    /// runs compare wherever they were scheduled.
    fn sum_among(
        &self,
        all: &[Self],
        share_a_stack: impl Fn(usize, usize) -> bool,
    ) -> Option<String> {
        let overlap = |a: usize, b: usize| !all[a].is_apart_from(&all[b]) && share_a_stack(a, b);
        let are_apart = |parts: &[usize]| {
            let mut places = parts.iter().enumerate();
            places.all(|(at, &part)| parts[..at].iter().all(|&other| !overlap(part, other)))
        };
        let mut parts: Vec<usize> =
            (0..all.len()).filter(|&it| all[it].stem == self.stem).collect();
        if !are_apart(&parts) {
            parts.retain(|&part| all[part].modifiers == self.modifiers);
        }
        if !are_apart(&parts) || (parts.len() == 1 && self.core.is_none()) {
            return None;
        }
        let differs =
            |&part: &usize| all[part].modifiers != self.modifiers || all[part].core.is_none();
        Some(match self.modifiers {
            _ if parts.iter().any(differs) => format!("{}:*", self.stem),
            "" => self.stem.to_owned(),
            own => format!("{}:{own}", self.stem),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_parts_that_do_not_overlap_are_added() {
        for (recorded, expected) in [
            ("cpu_atom/cycles/P cpu_core/cycles/P", "cycles:P cycles:P"),
            ("cpu_core/cycles:Pu/", "cycles:Pu"),
            ("armv8_cortex_a55/cycles/ armv8_cortex_a76/cycles/", "cycles cycles"),
            ("cycles:u cycles:k faults:u", "cycles:* cycles:* -"),
            ("cycles cycles:u", "- -"),
            ("cpu_atom/a/ cpu_core/a/ cpu_atom/a/u cpu_core/a/u", "a a a:u a:u"),
            ("sched:sched_switch cpu/event=0x3c/", "- -"),
        ] {
            let all: Vec<_> = recorded.split(' ').map(Name::parse).collect();
            let sums =
                all.iter().map(|name| name.sum_among(&all, |_, _| true).unwrap_or("-".into()));
            assert_eq!(sums.collect::<Vec<_>>().join(" "), expected);
        }
    }
}
