//! Collapsed stacks: one `frame;frame;… weight` a line, root first.

mod frame;
mod stacks;
mod weights;

use std::collections::BTreeMap;
use std::io::{self, Write};

use pconv_model::{Cost, Event, Naming, Profile, Unit};

use self::stacks::for_each_stack;
use self::weights::{Weights, in_whole_units};

/// Whether frames keep their executing lines. They do where they came as `name (file:line)`, so that
/// such a file loses nothing. From other formats each function is one frame.
pub fn collapsed_keeps_lines(profile: &Profile) -> bool {
    let symbols = profile.symbols();
    profile.header().traits.naming == Naming::WithPlace
        && profile.has_lines()
        && symbols.function_ids().all(|id| symbols.function(id).line.is_none())
}

/// Whether the profile came from a file with two weights on each line, as `difffolded.pl` writes.
pub fn is_differential(profile: &Profile) -> bool {
    profile.header().traits.may_be_two_sided
        && profile.events().iter().map(|event| &*event.name).eq(["before", "after"])
}

/// Writes one event of a profile that has stacks; see [`Profile::unfolded`].
///
/// Lines are sorted bytewise by their stacks. `docs/outputs.md` describes frames and weights.
pub fn write_collapsed(profile: &Profile, event: usize, out: &mut dyn Write) -> io::Result<()> {
    let source = &profile.events()[event];
    let written = in_whole_units(source);
    if !is_bare(profile) {
        write_heading(&written, profile.header().estimated_paths, out)?;
    }
    let mut weights = Weights::new(source, &written);
    for_each_stack(profile, event, |line, cost| {
        weights.append(cost, line)?;
        line.push(b'\n');
        out.write_all(line)
    })
}

/// Writes both weights of a profile that [`is_differential`].
pub fn write_differential(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut stacks: BTreeMap<Vec<u8>, [Cost; 2]> = BTreeMap::new();
    for side in 0..2 {
        for_each_stack(profile, side, |stack, cost| {
            stacks.entry(stack.clone()).or_default()[side] += cost;
            Ok(())
        })?;
    }
    let mut sides: Vec<_> = profile.events().iter().map(|it| Weights::new(it, it)).collect();
    stacks.into_iter().try_for_each(|(mut line, costs)| {
        sides.iter_mut().zip(costs).try_for_each(|(side, cost)| side.append(cost, &mut line))?;
        line.push(b'\n');
        out.write_all(&line)
    })
}

/// FlameGraph's and inferno's collapsers have set what is expected of perf's stacks.
fn is_bare(profile: &Profile) -> bool {
    profile.header().traits.naming == Naming::Symbol && !profile.header().estimated_paths
}

/// A comment to pconv and inferno, and a stack with no weight to tools that know no comments.
fn write_heading(event: &Event, is_estimated: bool, out: &mut dyn Write) -> io::Result<()> {
    if event.unit == Unit::Samples && !is_estimated {
        return Ok(());
    }
    let (name, unit) = (frame::word(&event.name), frame::word(&event.unit.to_string()));
    let paths = if is_estimated { "estimated" } else { "recorded" };
    writeln!(out, "# pconv event={name} unit={unit} paths={paths} 0")
}
