//! Which code was edited between the two sides, as far as their profiles tell.
//!
//! An edit moves the definitions below it, and an upgrade often changes a version in the path. So if
//! `parse` stays on line 10 and the next function goes from line 30 to 34, the edit is in `parse`.
//! An edit that keeps a function's length leaves no trace, so this is only a hint.

use foldhash::HashMap;
use pconv_model::{Origin, Package, is_anonymous};

use crate::Comparison;

/// A library counts as the same on both sides if this many of its definitions are seen, and none moved.
const ENOUGH_DEFINITIONS: usize = 10;

/// What is known of the edits to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Edit {
    /// It is in a library or a runtime that is the same on both sides.
    Impossible,
    /// There are edits elsewhere, but it kept its length.
    Unlikely,
    /// Nothing says.
    Possible,
    /// Its length changed.
    Likely,
}

/// What the definitions of a package or a file show.
#[derive(Clone, Copy, Default)]
struct Evidence {
    definitions: usize,
    is_edited: bool,
}

/// By function, what is known of its edits.
pub(crate) fn edits(comparison: &Comparison<'_>) -> Vec<Edit> {
    let changes = comparison.changes();
    let packages = comparison.packages();

    // Each definition that both sides have: its file, its line in the base, its function, how far it moved.
    let mut definitions: Vec<(&str, u32, usize, i64)> = Vec::new();
    let mut of_package: HashMap<&Package, Evidence> = HashMap::default();
    let mut of_file: HashMap<&str, Evidence> = HashMap::default();
    for (function, change) in changes.iter().enumerate() {
        let Some(file) = change.identity.file else { continue };
        let is_upgraded = comparison.versions(function).is_some_and(|it| it.base != it.new);
        of_package.entry(&packages[function]).or_default().is_edited |= is_upgraded;
        // Functions without a name are paired by their order, which an edit may upset.
        let lines = comparison.lines(function).filter(|_| !is_anonymous(change.identity.name));
        let Some(lines) = lines else { continue };
        let shift = i64::from(lines.new) - i64::from(lines.base);
        definitions.push((file, lines.base, function, shift));
        for evidence in
            [of_package.entry(&packages[function]).or_default(), of_file.entry(file).or_default()]
        {
            evidence.definitions += 1;
            evidence.is_edited |= shift != 0;
        }
    }
    let is_any_file_edited = of_file.values().any(|it| it.is_edited);

    let mut edits = Vec::with_capacity(changes.len());
    for (change, package) in changes.iter().zip(packages) {
        let evidence = of_package.get(package).copied().unwrap_or_default();
        let is_same_package = match package.origin {
            Origin::Own => false,
            Origin::Library => !evidence.is_edited && evidence.definitions >= ENOUGH_DEFINITIONS,
            Origin::Runtime => !evidence.is_edited,
        };
        let file = change.identity.file.and_then(|file| of_file.get(file));
        edits.push(if is_same_package {
            Edit::Impossible
        } else if is_any_file_edited && file.is_some_and(|it| !it.is_edited) {
            Edit::Unlikely
        } else {
            Edit::Possible
        });
    }

    definitions.sort_unstable();
    for pair in definitions.windows(2) {
        let [(file, _, function, shift), (next_file, _, _, next_shift)] = *pair else { continue };
        // A module's code lies all over its file.
        let is_module = changes[function].identity.name == "<module>";
        if file == next_file && of_file[file].is_edited && !is_module {
            if shift != next_shift {
                edits[function] = Edit::Likely;
            } else if !has_new_call(comparison, function) {
                edits[function] = Edit::Unlikely;
            }
        }
    }
    edits
}

/// Whether most of a function's change is in a call that only one side makes. Then it may have been
/// edited below a definition that is nested in it, as the methods of a class are.
fn has_new_call(comparison: &Comparison<'_>, function: usize) -> bool {
    let change = comparison.changes()[function].total().delta().abs();
    comparison.callees(function).any(|call| {
        (call.figures.base.is_none() || call.figures.new.is_none())
            && call.total().delta().abs() > change / 2
    })
}
