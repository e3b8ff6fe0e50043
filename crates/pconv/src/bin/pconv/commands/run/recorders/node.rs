//! Node: a script in `NODE_OPTIONS`, which every process and worker loads as it starts.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pconv::{ErrorKind, Profile, ReadOptions};

use super::setting::{Measure, Prepared, Setting, read_all};
use crate::commands::run::launch::Launch;
use crate::console::Console;

const PRELOAD: &str = include_str!("preload.cjs");
/// The functions of that script under which all its work is done.
const OWN_WORK: [&str; 2] = ["pconvStart", "pconvSave"];

pub(super) fn prepare(launch: &mut Launch, setting: &Setting) -> Prepared {
    let script = setting.folder.join("preload.cjs");
    fs::write(&script, PRELOAD)?;
    fs::create_dir(setting.folder.join("maps"))?;
    let quoted = script.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    launch.prepend("NODE_OPTIONS", format!("--require \"{quoted}\""), " ");
    if setting.measure == Measure::Memory {
        launch.set("PCONV_NODE_MEMORY", "1");
    }
    Ok(None)
}

pub(super) fn read(folder: &Path, options: ReadOptions, _: &Console) -> Result<Option<Profile>> {
    let options = options.source_maps(folder.join("maps"));
    let Some(mut profile) = read_all(folder, &["cpuprofile", "heapprofile"], options)? else {
        return Ok(None);
    };
    for function in OWN_WORK {
        match profile.ignore(function) {
            Ok(program) => profile = program,
            Err(error) if error.kind() == ErrorKind::NoSamples => return Ok(None),
            // No sample fell in it.
            Err(_) => {}
        }
    }
    Ok(Some(profile))
}
