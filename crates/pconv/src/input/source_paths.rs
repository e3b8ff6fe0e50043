//! Which file under a source root each of a profile's paths stands for.
//!
//! The profile was often made elsewhere, so only the end of a path is looked for. Many files share
//! such an end (`utils.py`), and it is better to show no source than the wrong one.
//!
//! If `/app/net/util.c` is found as `ROOT/net/util.c`, that is a vote that the root is a copy of
//! `/app`. A guess is trusted only if the other files of the profile do not speak against it. So
//! `/vendor/utils.py` is not taken for `ROOT/utils.py` when most files say that the root is `/app`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use pconv_model::{
    has_drive, installed_path, is_absolute, is_windows_path, without_long_path_prefix,
};

/// How many of a recorded path's last parts are tried under a folder.
pub(super) const DEEPEST: usize = 64;

/// A file whose path under its root is the end of a recorded path.
struct Match<'p> {
    recorded: &'p str,
    file: PathBuf,
    folder: Folder,
    /// How many parts the two paths share.
    length: usize,
}

/// The folder on the recording's machine of which a root is a copy, if a match is right.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Folder {
    root: usize,
    is_absolute: bool,
    /// In lower case, for a Windows path.
    parts: Vec<String>,
}

/// By recorded path, its file. `is_allowed` says whether a file exists and may be shown.
pub(super) fn locate<'p>(
    recorded: impl Iterator<Item = &'p str>,
    roots: &[PathBuf],
    is_allowed: impl Fn(&Path) -> bool,
) -> HashMap<String, PathBuf> {
    let mut located = HashMap::new();
    let mut guesses = Vec::new();
    for path in recorded {
        let installed = installed_path(path);
        let fits =
            |file: &Path| is_allowed(file) && installed.as_ref().is_none_or(|it| is_copy(file, it));
        match longest_match(path, roots, fits) {
            Some(found) if installed.is_some() => drop(located.insert(path.to_owned(), found.file)),
            found => guesses.extend(found),
        }
    }

    let mut votes: HashMap<&Folder, usize> = HashMap::new();
    // By file under a root, the recorded paths that would all be that file.
    let mut rivals: HashMap<(&Path, bool), Vec<&Match<'_>>> = HashMap::new();
    for guess in &guesses {
        *votes.entry(&guess.folder).or_default() += 1;
        // A relative path and an absolute one may well be the same file.
        rivals.entry((&guess.file, guess.folder.is_absolute)).or_default().push(guess);
    }
    let mut most_votes: HashMap<(usize, bool), usize> = HashMap::new();
    for (folder, &count) in &votes {
        let most = most_votes.entry((folder.root, folder.is_absolute)).or_default();
        *most = count.max(*most);
    }
    for claims in rivals.into_values() {
        // A path that was found whole is surely right; else the folder with more files wins.
        let strength = |it: &Match<'_>| (it.folder.parts.is_empty(), it.length, votes[&it.folder]);
        let best = claims.iter().map(|claim| strength(claim)).max();
        let winners: Vec<_> = claims.into_iter().filter(|it| Some(strength(it)) == best).collect();
        let is_contested = winners.iter().any(|it| it.folder != winners[0].folder);
        for winner in winners {
            let own = votes[&winner.folder];
            let most = most_votes[&(winner.folder.root, winner.folder.is_absolute)];
            let is_by_name_alone = winner.length == 1 && !winner.folder.parts.is_empty();
            let is_doubtful = (is_contested && own == 1) || (is_by_name_alone && 2 * own <= most);
            if !is_doubtful && !is_inside_another(&winner.folder, &votes) {
                located.insert(winner.recorded.to_owned(), winner.file.clone());
            }
        }
    }
    located
}

fn longest_match<'p>(
    recorded: &'p str,
    roots: &[PathBuf],
    fits: impl Fn(&Path) -> bool,
) -> Option<Match<'p>> {
    let ignores_case = is_windows_path(recorded);
    let plain = without_long_path_prefix(recorded);
    let is_absolute = is_absolute(&plain);
    let parts: Vec<&str> =
        plain.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    // On Windows, joining a drive to a root would replace the root.
    let first = parts.len().saturating_sub(DEEPEST).max(usize::from(has_drive(&plain)));
    for start in first..parts.len() {
        let (folder, end) = parts.split_at(start);
        for (root, path) in roots.iter().enumerate() {
            let mut file = path.join(end.iter().collect::<PathBuf>());
            if ignores_case && !file.exists() {
                file = in_any_case(path, end).unwrap_or(file);
            }
            if fits(&file) {
                let spell =
                    |&part: &&str| if ignores_case { part.to_lowercase() } else { part.to_owned() };
                let folder =
                    Folder { root, is_absolute, parts: folder.iter().map(spell).collect() };
                return Some(Match { recorded, file, folder, length: end.len() });
            }
        }
    }
    None
}

/// The file under `root` whose path has these parts but for their letter case. Microsoft's debug
/// files have `cart.cpp` for `Cart.cpp`.
fn in_any_case(root: &Path, parts: &[&str]) -> Option<PathBuf> {
    let mut path = root.to_owned();
    for part in parts {
        let names = fs::read_dir(&path).ok()?.flatten().map(|entry| entry.file_name());
        let name = names.filter(|name| name.eq_ignore_ascii_case(part)).min()?;
        path.push(name);
    }
    Some(path)
}

/// The path as a profile recorded it, unless looking at it would make Windows log in to a server
/// of the profile's choosing, as `\\server\share` does.
pub(super) fn local_path(recorded: &str) -> Option<&Path> {
    let plain = without_long_path_prefix(recorded);
    let is_remote = matches!(plain.as_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]);
    let is_device = recorded.starts_with(r"\\?\") && !has_drive(&plain);
    (!(cfg!(windows) && (is_remote || is_device))).then_some(Path::new(recorded))
}

/// Whether a folder above this one has at least as many votes. The root cannot be a copy of both.
fn is_inside_another(folder: &Folder, votes: &HashMap<&Folder, usize>) -> bool {
    let mut above = folder.clone();
    while above.parts.pop().is_some_and(|part| part != "..") {
        if votes.get(&above) >= Some(&votes[folder]) {
            return true;
        }
    }
    false
}

/// Whether `file` is the installed file `site-packages/requests/utils.py` or the like: installed in the
/// same way, or in a checkout of its package.
fn is_copy(file: &Path, installed: &str) -> bool {
    let Ok(real) = file.canonicalize() else { return false };
    let is_installed_alike =
        |path: &Path| installed_path(&path.to_string_lossy()).as_deref() == Some(installed);
    let is_in_checkout = match installed.split_once('/') {
        Some(("stdlib", below)) => real.ends_with(Path::new("Lib").join(below)),
        Some((_, below)) => below.contains('/') && real.ends_with(below),
        None => false,
    };
    is_installed_alike(file) || is_installed_alike(&real) || is_in_checkout
}
