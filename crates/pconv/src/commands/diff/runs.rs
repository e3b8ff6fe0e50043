//! Reads runs that are kept apart, where other commands add them up.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use pconv_diff::{CALLS, counting_calls};
use pconv_model::{Pattern, Profile};
use pconv_parse::Context;
use rayon::prelude::*;

use crate::input::{Detail, InputArgs, Loader, Progress, name_of, open};
use crate::messages::Messages;
use crate::records;

/// The runs that a path stands for: itself, or the files of a folder, `run-9` before `run-10`.
pub(crate) fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut files: Vec<PathBuf> = (entries.with_context(|| name_of(path))?.iter())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|file| !file.is_dir())
        .collect();
    // The logs of one session make one run together.
    if records::kind_of(path).is_some() {
        return Ok(vec![path.to_owned()]);
    }
    ensure!(
        !files.is_empty(),
        "{}: the folder has no files; put one in for each run",
        name_of(path)
    );
    files.sort_by_cached_key(|file| (natural_order(&file.to_string_lossy()), file.clone()));
    Ok(files)
}

/// The pieces of a name, each number with its length first so that it sorts by value.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |piece: &[u8]| {
        let zeros = piece.iter().take_while(|&&byte| byte == b'0').count();
        let length = if piece[0].is_ascii_digit() { piece.len() - zeros } else { usize::MAX };
        (length, piece[zeros..].to_vec())
    };
    pieces.map(key).collect()
}

/// By file, its filtered profile, or `None` if it has no samples.
pub(crate) fn load(
    files: &[PathBuf],
    args: &InputArgs,
    detail: Detail,
    messages: &Messages,
) -> Result<Vec<Option<Profile>>> {
    let (loader, progress) = (Loader::new(args, detail, messages), Progress::new(files, messages));
    let read = |file: &PathBuf| -> Result<_> {
        let mut context = Context::new(loader.options());
        let profile = match file.is_dir() {
            // Its errors name the folder already.
            true => Some(loader.sum(std::slice::from_ref(file))?),
            false => (open(file, &progress))
                .and_then(|source| loader.parse(file, source, &mut context))
                .with_context(|| name_of(file))?,
        };
        let demangle = |run: Profile| if args.no_demangle { Ok(run) } else { run.demangled() };
        let profile = profile.map(demangle).transpose().with_context(|| name_of(file))?;
        Ok((profile, context.into_warnings()))
    };
    let results: Vec<_> = files.par_iter().map(read).collect();
    drop(progress);
    let mut runs = Vec::new();
    for (name, result) in files.iter().map(|file| name_of(file)).zip(results) {
        let (run, warnings) = result?;
        warnings.iter().for_each(|warning| messages.warn(format!("{name}: {warning}")));
        runs.push(run);
    }

    // What a filter names may be new or gone, so it need only be in some run.
    for pattern in args.focus.iter().chain(&args.hide).chain(&args.ignore) {
        let mut all = runs.iter().flatten();
        if let Some(last) = all.clone().next_back().filter(|_| !all.any(|r| matches(pattern, r))) {
            return Err(pattern.no_match(last).into());
        }
    }
    let refine = |(run, file): (Option<Profile>, &PathBuf)| {
        run.map(|run| refine(run, args, detail, messages).with_context(|| name_of(file)))
            .transpose()
    };
    runs.into_par_iter().zip(files).map(refine).collect::<Vec<_>>().into_iter().collect()
}

fn matches(pattern: &Pattern, run: &Profile) -> bool {
    run.symbols().function_ids().any(|function| pattern.matches(run, function))
}

fn refine(run: Profile, args: &InputArgs, detail: Detail, messages: &Messages) -> Result<Profile> {
    let mut args = InputArgs { no_demangle: true, ..args.clone() };
    let has_focus = !args.focus.is_empty();
    for patterns in [&mut args.focus, &mut args.hide, &mut args.ignore] {
        patterns.retain(|pattern| matches(pattern, &run));
    }
    let is_out_of_focus = has_focus && args.focus.is_empty();
    let run =
        if is_out_of_focus { run } else { Loader::new(&args, detail, messages).refine(run)? };
    let wants_calls = args.event.as_ref().is_some_and(|event| event.eq_ignore_ascii_case(CALLS));
    let must_count = wants_calls && run.find_event(Some(CALLS)).is_err();
    let run = if must_count { counting_calls(&run)? } else { run };
    if is_out_of_focus {
        // It stays a run, in which what is in focus cost nothing.
        return Ok(run.focused(&vec![false; run.symbols().function_count()])?);
    }
    Ok(run)
}

/// The runs that have samples, of which there must be one. The others get a warning.
pub(crate) fn with_samples(
    runs: Vec<Option<Profile>>,
    files: &[PathBuf],
    messages: &Messages,
) -> Result<Vec<Profile>> {
    let has_any = runs.iter().any(Option::is_some);
    for (_, file) in runs.iter().zip(files).filter(|(run, _)| run.is_none()) {
        if !has_any {
            bail!("{}: no samples; profile a longer run", name_of(file));
        }
        messages.warn(format!("{}: no samples; it is left out", name_of(file)));
    }
    Ok(runs.into_iter().flatten().collect())
}
