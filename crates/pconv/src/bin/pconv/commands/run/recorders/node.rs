//! Node: a script in `NODE_OPTIONS`, which every process and worker loads as it starts.

use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use pconv::{ErrorKind, Profile, ReadOptions};

use super::setting::{Measure, Prepared, Setting, read_all};
use crate::commands::run::launch::Launch;
use crate::console::Console;

const SCRIPT: &str = "preload.cjs";
const PRELOAD: &str = include_str!("preload.cjs");
/// The functions of that script under which all its work is done.
const OWN_WORK: [&str; 2] = ["pconvStart", "pconvSave"];

pub(super) fn prepare(launch: &mut Launch, setting: &Setting) -> Prepared {
    let script = setting.folder.join(SCRIPT);
    fs::write(&script, PRELOAD)?;
    fs::create_dir(setting.folder.join("maps"))?;
    fs::create_dir(setting.folder.join("running"))?;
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

/// Removes all in a run's folder but the script, which is emptied, if a Node process has outlived
/// the command. Says whether it did. Such a daemon hands `NODE_OPTIONS` on, and Node does not start
/// if a script in there is missing.
pub(in crate::commands::run) fn leave_script_for_daemons(of_run: &Path) -> io::Result<bool> {
    let folder = of_run.join("node");
    let mut marks = fs::read_dir(folder.join("running"))?.flatten();
    if !marks.any(|mark| mark.file_name().to_string_lossy().parse().is_ok_and(may_be_running)) {
        return Ok(false);
    }
    let script = folder.join(SCRIPT);
    fs::write(&script, "")?;
    for entry in fs::read_dir(of_run)?.chain(fs::read_dir(&folder)?) {
        let path = entry?.path();
        if !script.starts_with(&path) {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(true)
}

/// A process that a signal has ended leaves its mark behind.
#[cfg(unix)]
fn may_be_running(pid: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    pid > 0 && Pid::from_raw(pid).is_some_and(|pid| test_kill_process(pid).is_ok())
}

#[cfg(not(unix))]
fn may_be_running(_: i32) -> bool {
    true
}
