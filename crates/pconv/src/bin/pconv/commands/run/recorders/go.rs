//! Go: `-exec` in `GOFLAGS` has `go test` start each package's tests through a script of pconv's.
//!
//! The plain `-cpuprofile` takes only one package, and leaves the test binary in the user's folder.
//!
//! `go run` writes no profile, so perf records it. Its program is built with names and lines, and the
//! script runs a copy of it, since Go removes the original before pconv can read those.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;

use super::setting::{Measure, Prepared, Setting};
use crate::commands::run::launch::{Launch, find_program};
use crate::console::Console;

const UNIX_SCRIPT: &str = r#"#!/bin/sh
folder=${0%/*} program=$1
shift
case $program in
*.test) exec "$program" "-test.KIND=$folder/profiles/$$.pb.gz" "$@" BENCHTIME ;;
esac
mkdir "$folder/$$" && cp "$program" "$folder/$$" && program=$folder/$$/${program##*/}
exec "$program" "$@"
"#;

const WINDOWS_SCRIPT: &str = r#"@echo off
set "PCONV_PROGRAM=%~n1"
if "%PCONV_PROGRAM:~-5%"==".test" goto test
%*
exit /b
:test
%* "-test.KIND=%~dp0profiles\%~n1-%RANDOM%.pb.gz" BENCHTIME
"#;

/// These undo the flags with which `go run` leaves out names and lines.
const WITH_DEBUG_INFO: [&str; 2] = ["-gcflags=-dwarf=true", "-ldflags=-s=false -w=false"];

/// Benchmarks whose speeds are further apart than this cannot share one count of iterations.
const WIDEST_SPREAD: u64 = 10;

pub(super) fn prepare(launch: &mut Launch, setting: &Setting) -> Prepared {
    let Some(flags) = users_flags(launch) else { return Ok(None) };
    let (name, script) =
        if cfg!(windows) { ("exec.cmd", WINDOWS_SCRIPT) } else { ("exec", UNIX_SCRIPT) };
    let kind = if setting.measure == Measure::Memory { "memprofile" } else { "cpuprofile" };
    let benchtime = setting.go_iterations.map(|count| format!("-test.benchtime={count}x"));
    let script = script.replace("KIND", kind).replace("BENCHTIME", &benchtime.unwrap_or_default());
    let file = setting.folder.join(name);
    write_executable(&file, &script)?;

    let file = file.to_string_lossy();
    // Older versions of Go know no quotes here.
    let exec =
        if file.contains(' ') { format!("\"-exec='{file}'\"") } else { format!("-exec={file}") };
    launch.set("GOFLAGS", format!("{exec} {flags}"));

    // Ours would replace the user's in GOFLAGS. Those on the command line come later, and win.
    let has_build_flags = flags.contains("gcflags") || flags.contains("ldflags");
    let is_go_run = is_go(launch) && launch.arguments().first().is_some_and(|word| word == "run");
    if is_go_run && !has_build_flags {
        launch.insert_arguments(1, WITH_DEBUG_INFO);
    }
    Ok(None)
}

fn is_go(launch: &Launch) -> bool {
    Path::new(launch.program()).file_stem().is_some_and(|name| name == "go")
}

/// The variable would hide what `go env -w` has set, so Go is asked. `None` if there is no Go.
fn users_flags(launch: &Launch) -> Option<String> {
    let go = if is_go(launch) { launch.program_file() } else { find_program("go") }?;
    let ask = Launch::new(vec![go.into(), "env".into(), "GOFLAGS".into()], &launch.folder);
    let answer = ask.command().stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
}

fn write_executable(file: &Path, script: &str) -> Result<()> {
    fs::write(file, script)?;
    #[cfg(unix)]
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// A count of iterations for both sides, from what their benchmarks printed.
///
/// Left alone, Go repeats a benchmark for a fixed time, so a slower one takes no longer.
pub(in crate::commands::run) fn iterations(outputs: [&str; 2], console: &Console) -> Option<u64> {
    let count_in = |line: &str| {
        let mut words = line.strip_prefix("Benchmark")?.split_whitespace();
        words.nth(1)?.parse::<u64>().ok().filter(|_| line.contains("/op"))
    };
    let counts = outputs.map(|output| output.lines().filter_map(count_in).collect::<Vec<_>>());
    let range = |counts: &[u64]| Some((*counts.iter().min()?, *counts.iter().max()?));
    let (fewest, most) = range(&counts[0])?;
    if most / WIDEST_SPREAD > fewest {
        console.warn(
            "all benchmarks repeat as often as the slowest, so the quickest hardly count; compare \
             those by themselves with -bench",
        );
    }
    range(&counts.concat()).map(|(fewest, _)| fewest.max(1))
}
