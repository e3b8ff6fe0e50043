//! Finds each function of one run in another.
//!
//! Files and objects are paired first, then the functions of one name in one place, and last what
//! moved. A pair is always one function with one, so two that a profile tells apart stay apart.

mod candidate;
mod places;
mod twins;

use foldhash::{HashMap, HashMapExt};
use pconv_model::is_anonymous;

pub(crate) use self::candidate::{Candidate, Kinship};
use self::twins::Landmarks;

/// What must be equal for two functions to be candidates for each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    name: u32,
    file: u32,
    object: u32,
}

/// A function's key, whether it is in the later run, and its index in its run.
type Row = (Key, bool, usize);

/// By function of `later`, the function of `earlier` that it is.
pub(crate) fn pair(
    earlier: &[Candidate<'_>],
    later: &[Candidate<'_>],
    kinship: Kinship,
) -> Vec<Option<usize>> {
    let rows = sorted_rows(earlier, later);
    let mut partners = vec![None; later.len()];
    let mut landmarks = Landmarks::default();
    let mut ambiguous = Vec::new();
    for group in rows.chunk_by(|a, b| a.0 == b.0) {
        let (olds, news) = by_side(group);
        match (olds, news) {
            ([], _) | (_, []) => {}
            (&[(key, _, old)], &[(_, _, new)])
                if is_certain(&earlier[old], &later[new], kinship) =>
            {
                partners[new] = Some(old);
                landmarks.add(key.file, &earlier[old], &later[new]);
            }
            _ => ambiguous.push((olds, news)),
        }
    }
    landmarks.sort();
    for (olds, news) in ambiguous {
        let [old_twins, new_twins] = [(olds, earlier), (news, later)]
            .map(|(rows, run)| rows.iter().map(|row| &run[row.2]).collect::<Vec<_>>());
        let file = landmarks.of_file(olds[0].0.file);
        for (old, new) in twins::pair(&old_twins, &new_twins, file, kinship) {
            partners[news[new].2] = Some(olds[old].2);
        }
    }
    if kinship == Kinship::Revision {
        pair_moved(&rows, earlier, later, &mut partners);
    }
    partners
}

fn sorted_rows(earlier: &[Candidate<'_>], later: &[Candidate<'_>]) -> Vec<Row> {
    let all = || earlier.iter().chain(later);
    let classes = |place: for<'a> fn(&Candidate<'a>) -> Option<&'a str>| {
        places::classes(all().map(|candidate| (place(candidate), candidate.name)), earlier.len())
    };
    let (mut names, mut files, mut objects) = (Vec::new(), Vec::new(), Vec::new());
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| files = classes(|candidate| candidate.identity.real_file()));
        let mut ids: HashMap<&str, u32> = HashMap::with_capacity(earlier.len());
        for candidate in all() {
            let next = ids.len() as u32;
            names.push(*ids.entry(candidate.name).or_insert(next));
        }
        objects = classes(|candidate| candidate.identity.real_object());
    });
    let mut rows: Vec<Row> = (0..names.len())
        .map(|at| {
            let key = Key { name: names[at], file: files[at], object: objects[at] };
            at.checked_sub(earlier.len()).map_or((key, false, at), |index| (key, true, index))
        })
        .collect();
    rows.sort_unstable();
    rows
}

fn by_side(group: &[Row]) -> (&[Row], &[Row]) {
    group.split_at(group.partition_point(|row| !row.1))
}

/// Whether the only two functions of a key are the same function.
fn is_certain(old: &Candidate<'_>, new: &Candidate<'_>, kinship: Kinship) -> bool {
    old.line == new.line
        || old.line.is_none()
        || new.line.is_none()
        || (kinship == Kinship::Revision && !is_anonymous(old.name))
}

/// Pairs a function that left one place with its namesake that came to another, if they are the
/// only such two and have a caller or callee in common.
fn pair_moved(
    rows: &[Row],
    earlier: &[Candidate<'_>],
    later: &[Candidate<'_>],
    partners: &mut [Option<usize>],
) {
    let mut is_taken = vec![false; earlier.len()];
    partners.iter().flatten().for_each(|&old| is_taken[old] = true);
    for group in rows.chunk_by(|a, b| a.0.name == b.0.name) {
        let is_free = |&&(_, is_later, index): &&Row| match is_later {
            true => partners[index].is_none(),
            false => !is_taken[index],
        };
        let free: Vec<Row> = group.iter().filter(is_free).copied().collect();
        let (&[(_, false, old), (_, true, new)] | &[(_, true, new), (_, false, old)]) = &free[..]
        else {
            continue;
        };
        let (from, to) = (&earlier[old], &later[new]);
        let lacks_place = from.identity.file.is_none() != to.identity.file.is_none();
        let is_generic = is_anonymous(from.name) || from.name == "<module>";
        let shares_neighbour = || from.behaviour().shared_neighbours(&to.behaviour()) > 0.0;
        if lacks_place || (!is_generic && shares_neighbour()) {
            partners[new] = Some(old);
        }
    }
}

#[cfg(test)]
mod tests;
