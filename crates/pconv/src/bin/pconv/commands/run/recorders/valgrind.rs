//! Valgrind's tools: they run the command and its children, and write a file for each process.

use std::ffi::OsString;

use anyhow::ensure;
use pconv::recorders::{CALLGRIND, DHAT, Recorder};

use super::setting::{Prepared, Setting};
use crate::commands::run::launch::{Launch, find_program};

pub(super) fn prepare_callgrind(launch: &mut Launch, setting: &Setting) -> Prepared {
    prepare(CALLGRIND, "--callgrind-out-file=", launch, setting)
}

pub(super) fn prepare_dhat(launch: &mut Launch, setting: &Setting) -> Prepared {
    prepare(DHAT, "--dhat-out-file=", launch, setting)
}

fn prepare(tool: Recorder, output_flag: &str, launch: &mut Launch, setting: &Setting) -> Prepared {
    ensure!(
        find_program("valgrind").is_some(),
        "{} is part of Valgrind, which is missing; on Linux, install the package valgrind",
        tool.name
    );
    let mut output = OsString::from(output_flag);
    output.push(setting.profiles().join("%p.out"));
    launch.wrap([output]);
    // Whole paths tell the project's files from others, and a debugger's pipes would be left behind.
    let flags = ["--quiet", "--trace-children=yes", "--fullpath-after=", "--vgdb=no"];
    launch.wrap(tool.command.split(' ').chain(flags));
    Ok(None)
}
