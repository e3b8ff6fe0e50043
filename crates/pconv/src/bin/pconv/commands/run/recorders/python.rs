//! Python: a `sitecustomize` module on `PYTHONPATH`, which every process imports as it starts.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pconv::{Profile, ReadOptions};

use super::setting::{Measure, Prepared, Setting, files_in, read_all};
use crate::commands::run::launch::Launch;
use crate::console::Console;

const SAMPLER: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/python/pconv/_sampler.py"));
const CPROFILE: &str = include_str!("cprofile_hook.py");

pub(super) fn prepare_sampler(launch: &mut Launch, setting: &Setting) -> Prepared {
    install(SAMPLER, launch, setting)?;
    if setting.measure == Measure::Memory {
        launch.set("PCONV_PYTHON_MEMORY", "1");
    }
    Ok(None)
}

pub(super) fn prepare_cprofile(launch: &mut Launch, setting: &Setting) -> Prepared {
    install(CPROFILE, launch, setting)?;
    Ok(None)
}

fn install(source: &str, launch: &mut Launch, setting: &Setting) -> Result<()> {
    let modules = setting.folder.join("modules");
    fs::create_dir(&modules)?;
    fs::write(modules.join("sitecustomize.py"), source)?;
    launch.prepend_folder("PYTHONPATH", &modules);
    launch.set("PCONV_PYTHON_OUTPUT", setting.profiles());
    Ok(())
}

pub(super) fn read_samples(
    folder: &Path,
    options: ReadOptions,
    console: &Console,
) -> Result<Option<Profile>> {
    // The sampler must not print, so it leaves its warnings in files.
    for warning in files_in(folder, &["txt"])? {
        console.warn(String::from_utf8_lossy(&fs::read(warning)?).trim());
    }
    read_all(folder, &["pb"], options)
}
