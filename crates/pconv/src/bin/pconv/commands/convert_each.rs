//! `-o DIR/`: converts many inputs one by one.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use pconv::Format;
use rayon::prelude::*;

use crate::console::Console;
use crate::errors::describe;
use crate::flags::input::is_stdin;
use crate::status::Status;

/// Endings of inputs that no output has.
const INPUT_ENDINGS: [&str; 6] = [".prof", ".ystat", ".perf", ".cpuprofile", ".sleepy", ".out"];

/// Calls `convert` with each input and the path of its output in `folder`.
pub(super) fn convert_each(
    mut inputs: Vec<PathBuf>,
    folder: &Path,
    format: Option<Format>,
    console: &Console,
    convert: impl Fn(PathBuf, PathBuf) -> Result<()> + Sync,
) -> Result<Status> {
    let mut seen = HashSet::new();
    inputs.retain(|path| seen.insert(real_path(path)));
    let ending = format.unwrap_or(Format::Dot).endings()[0];
    fs::create_dir_all(folder).map_err(|error| {
        anyhow!("cannot make {}: {error}; give -o another folder", folder.display())
    })?;

    let convert_one = |(input, stem): (&PathBuf, String)| {
        let path = folder.join(stem + ending);
        let shown = path.display();
        ensure!(!seen.contains(&real_path(&path)), "{shown} is an input; write to another folder");
        convert(input.clone(), path)
    };
    let results: Vec<Result<()>> = inputs.par_iter().zip(stems(&inputs)).map(convert_one).collect();

    let mut failures = 0;
    for (input, result) in inputs.iter().zip(results) {
        let Err(error) = result else { continue };
        let (name, message) = (input.display().to_string(), describe(&error));
        let names_input = is_stdin(input) || message.starts_with(&name);
        console.error(if names_input { message } else { format!("{name}: {message}") });
        failures += 1;
    }
    if failures > 0 && inputs.len() > 1 {
        let (all, done) = (inputs.len(), inputs.len() - failures);
        console.error(format!("{failures} of {all} inputs failed; {done} were converted"));
    }
    Ok(if failures == 0 { Status::Done } else { Status::Failed })
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// By input, the name of its output without the ending: its own name without its ending or, where
/// those clash, as much of its path as tells them apart.
fn stems(inputs: &[PathBuf]) -> Vec<String> {
    let choices: Vec<Vec<String>> = inputs.iter().map(|input| choices(input)).collect();
    // Some file systems ignore letter case.
    let mut claims: HashMap<String, usize> = HashMap::new();
    for name in choices.iter().flatten() {
        *claims.entry(name.to_lowercase()).or_default() += 1;
    }
    let pick = |(number, choices): (usize, &Vec<String>)| {
        let own = choices.iter().find(|name| claims[&name.to_lowercase()] == 1);
        own.cloned().unwrap_or_else(|| format!("{}-{}", choices[0], number + 1))
    };
    choices.iter().enumerate().map(pick).collect()
}

/// Names for an input's output, the best first.
fn choices(input: &Path) -> Vec<String> {
    let mut parts = input.components().rev().filter_map(|part| match part {
        Component::Normal(part) => Some(part.to_string_lossy().into_owned()),
        _ => None,
    });
    let file = parts.next().filter(|_| !is_stdin(input)).unwrap_or_else(|| "stdin".to_owned());
    let plain = file.strip_suffix(".gz").or(file.strip_suffix(".zst")).unwrap_or(&file);
    let of_outputs = Format::of_file(plain).into_iter().flat_map(|it| it.endings().iter().copied());
    let stem = of_outputs.chain(INPUT_ENDINGS).find_map(|ending| plain.strip_suffix(ending));
    let stem = stem.filter(|stem| !stem.is_empty()).unwrap_or(plain);

    let mut choices = vec![stem.to_owned(), file.clone()];
    let mut folders = String::new();
    for folder in parts {
        folders = format!("{folder}-{folders}");
        choices.extend([format!("{folders}{stem}"), format!("{folders}{file}")]);
    }
    choices.dedup();
    choices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_are_named_after_their_inputs_and_never_clash() {
        let inputs =
            ["a/x.pstats", "b/x.pstats", "y.prof", "y.folded.gz", "callgrind.out.7", "z.pb.gz"];
        let stems = stems(&inputs.map(PathBuf::from));
        assert_eq!(stems, ["a-x", "b-x", "y.prof", "y.folded.gz", "callgrind.out.7", "z"]);
    }
}
