//! The folder in which `--save` keeps the runs of a comparison.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pconv::{ReadOptions, Summary};

/// The folders of the two sides.
pub(super) const SIDES: [&str; 2] = ["base", "new"];

/// Makes the folder, and refuses one in which anything but earlier runs would be mixed in or lost.
pub(super) fn prepare(folder: &Path) -> Result<()> {
    earlier_runs(folder)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

/// Replaces the runs in `folder` by those in `fresh`.
pub(super) fn replace(folder: &Path, fresh: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write in {}", folder.display());
    for run in earlier_runs(folder)? {
        fs::remove_file(run).with_context(cannot_write)?;
    }
    for side in SIDES {
        fs::create_dir_all(folder.join(side)).with_context(cannot_write)?;
        for run in fs::read_dir(fresh.join(side))? {
            let run = run?;
            fs::copy(run.path(), folder.join(side).join(run.file_name()))
                .with_context(cannot_write)?;
        }
    }
    Ok(())
}

/// Refuses to replace anything but a file that `pconv run` saved.
pub(super) fn check_replaceable(path: &Path) -> Result<()> {
    let read = ReadOptions::new().only_for(Summary::NEEDS);
    if !(path.is_file() && read.open(path).is_ok_and(|profile| profile.is_from_run())) {
        let shown = path.display();
        bail!("{shown} is no recording of `pconv run`, so it stays; give another --save");
    }
    Ok(())
}

fn earlier_runs(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut runs = Vec::new();
    for side in SIDES.map(|side| folder.join(side)).iter().filter(|side| side.exists()) {
        for entry in fs::read_dir(side).with_context(|| side.display().to_string())? {
            let entry = entry?;
            // `diff` passes over hidden files too.
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let path = entry.path();
            check_replaceable(&path)?;
            runs.push(path);
        }
    }
    Ok(runs)
}
