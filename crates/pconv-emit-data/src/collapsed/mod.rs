//! Collapsed stacks: one `frame;frame;… weight` a line, root first.

mod frame;
mod stacks;
mod weights;

use std::collections::BTreeMap;
use std::io::{self, Write};

use pconv_model::{Cost, Profile, Unit};
use pconv_schemas::collapsed::Heading;

pub use self::frame::collapsed_keeps_lines;
use self::frame::is_bare;
use self::stacks::for_each_stack;
use self::weights::{Weights, in_whole_units};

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
    let estimated_paths = profile.header().estimated_paths;
    // With no heading, weights are read as recorded samples.
    if !is_bare(profile) && (written.unit != Unit::Samples || estimated_paths) {
        writeln!(out, "{}", Heading { event: written.clone(), estimated_paths })?;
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
