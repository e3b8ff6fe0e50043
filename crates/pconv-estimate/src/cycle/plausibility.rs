//! Tells likely places of a single call from unlikely ones, where the totals allow both.

use super::edges::Cycle;
use super::sample::{Path, Sample};

/// How odd it would be for a single call to have been made on `path`.
pub(super) fn oddness(cycle: &Cycle<'_>, samples: &[Sample], call: &Sample, path: &Path) -> f32 {
    let file = |call: &Sample| cycle.members[cycle.edges[call.edge?].callee?].file;
    let files = file(call).zip(path.under.and_then(|outer| file(&samples[outer])));
    let folders = files.map_or(0, |(inner, outer)| folders_apart(inner, outer));
    let doublings = path.edges.iter().map(|&edge| doublings_longer(cycle, call, edge)).max();
    folders as f32 + doublings.unwrap_or(0) as f32
}

/// How many folders, up to three, part two files. A module is mostly imported by another of its
/// own package. This takes about a point off the error of `--focus` in programs with many imports.
fn folders_apart(inner: &str, outer: &str) -> usize {
    let shared = inner.bytes().zip(outer.bytes()).take_while(|(a, b)| a == b).count();
    let folders = |path: &str| path.bytes().skip(shared).filter(|it| b"/\\".contains(it)).count();
    folders(inner).min(2) + folders(outer).min(1)
}

/// How many doublings longer a single call is than the usual call of an edge. One import of a
/// second hardly ran under one of a thousand calls that took a second together. Without this, the
/// totals of some programs are left 7 points off.
fn doublings_longer(cycle: &Cycle<'_>, call: &Sample, edge: usize) -> u32 {
    let Some(outer) = cycle.call(edge) else { return 0 };
    let usual = cycle.in_samples(outer.cost) / outer.outermost.unwrap_or(1).max(1) as f32;
    ((call.size / usual) as u64).checked_ilog2().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_package_are_closest() {
        assert_eq!(folders_apart("lib/shop/views.py", "lib/shop/urls.py"), 0);
        assert_eq!(folders_apart("lib/shop/db/rows.py", "lib/shop/urls.py"), 1);
        assert_eq!(folders_apart("lib\\json\\decoder.py", "lib\\shop\\urls.py"), 2);
        assert_eq!(folders_apart("lib/a/b/c/d.py", "lib/e/f/g.py"), 3);
    }
}
