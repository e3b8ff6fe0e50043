//! Which recorders to try on a command.
//!
//! A command that names its runtime gets that runtime's recorder. Any other may start anything, so
//! it gets every recorder that stays out of the way until its runtime starts, and perf.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use pconv::recorders::Runtime;

use super::launch::{Launch, find_program};
use super::recorders::{self, Measure, RECORDERS, Recorder};
use crate::child::NotStarted;
use crate::errors::wrong_usage;

/// The value of `--with` that adds `self` to the default.
pub(super) const ANY: &str = "any";

/// Programs whose job is to start another, whatever they are written in themselves.
const WRAPPERS: &str = "bash cmd conda dash env fish hatch just make mamba micromamba mise nice \
    nohup nox npm npx pdm pipenv pipx pixi pnpm poetry powershell pwsh sh task time timeout tox uv \
    uvx xargs yarn zsh";

/// A recorder to try.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub(super) recorder: &'static Recorder,
    /// If it cannot start, the command is not run.
    pub(super) is_needed: bool,
}

impl Attempt {
    pub(super) fn only(recorder: &'static Recorder) -> Vec<Self> {
        vec![Self { recorder, is_needed: true }]
    }
}

enum Kind {
    Of(Runtime),
    Wrapper,
}

/// The recorders for `launch`, given the value of `--with`.
pub(super) fn attempts(launch: &Launch, with: Option<&str>, what: Measure) -> Result<Vec<Attempt>> {
    let Some(file) = launch.program_file() else {
        return Err(NotStarted::missing(launch.program().display().to_string()).into());
    };
    if let Some(recorder) = RECORDERS.iter().find(|row| Some(row.name) == with) {
        if !recorder.measures.contains(&what) {
            return Err(wrong_usage(match what {
                Measure::Memory => format!("{} records no memory; leave --with out", recorder.name),
                Measure::Time => format!("{} records only memory; add --memory", recorder.name),
            }));
        }
        return Ok(Attempt::only(recorder));
    }

    let kind = kind_of(launch, &file);
    let mut attempts = Vec::new();
    if with == Some(ANY) {
        attempts.push(Attempt { recorder: &recorders::SELF, is_needed: false });
    }
    for recorder in RECORDERS.iter().filter(|row| row.runtime.is_some()) {
        match kind {
            Kind::Of(runtime) if recorder.runtime == Some(runtime) => {
                attempts.push(Attempt { recorder, is_needed: true });
            }
            Kind::Of(Runtime::Native) | Kind::Wrapper => {
                attempts.push(Attempt { recorder, is_needed: false });
            }
            Kind::Of(_) => {}
        }
    }
    match kind {
        Kind::Of(Runtime::Native) if with != Some(ANY) => {
            attempts.push(Attempt { recorder: native_recorder(what)?, is_needed: true });
        }
        // Valgrind and samply would get in the way of the runtime that a wrapper may start.
        Kind::Of(Runtime::Native) | Kind::Wrapper if what == Measure::Time => {
            attempts.push(Attempt { recorder: &recorders::PERF, is_needed: false });
        }
        _ => {}
    }
    Ok(attempts)
}

fn native_recorder(what: Measure) -> Result<&'static Recorder> {
    if what == Measure::Memory {
        return Ok(&recorders::DHAT);
    }
    if cfg!(target_os = "linux") && find_program("perf").is_some() {
        return Ok(&recorders::PERF);
    }
    if find_program("samply").is_some() {
        return Ok(&recorders::SAMPLY);
    }
    bail!(
        "native code needs perf or samply, and neither is on the PATH; {}, or {}. If the command \
         starts Python, Node, Java or `go test`, name that with --with",
        recorders::HOW_TO_GET_PERF,
        recorders::HOW_TO_GET_SAMPLY
    )
}

fn kind_of(launch: &Launch, file: &Path) -> Kind {
    let name = name_of(file);
    if WRAPPERS.split(' ').any(|wrapper| wrapper == name) {
        return Kind::Wrapper;
    }
    match Runtime::of_program(&name) {
        // Only tests write Go's own profiles.
        Some(Runtime::Go) if !launch.arguments().iter().any(|word| word == "test") => {
            Kind::Of(Runtime::Native)
        }
        Some(runtime) => Kind::Of(runtime),
        None => match interpreter_line(file) {
            Some(line) => {
                let mut names = line.split_whitespace().map(|word| name_of(word.as_ref()));
                names.find_map(|name| Runtime::of_program(&name)).map_or(Kind::Wrapper, Kind::Of)
            }
            None if file.extension().is_some_and(|it| it == "cmd" || it == "bat") => Kind::Wrapper,
            None => Kind::Of(Runtime::Native),
        },
    }
}

/// A program's name, without its folder and the ending that it has on Windows.
fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending));
    stem.unwrap_or(&name).to_owned()
}

/// What follows the `#!` of a script.
fn interpreter_line(file: &Path) -> Option<String> {
    let mut start = Vec::new();
    File::open(file).ok()?.take(512).read_to_end(&mut start).ok()?;
    Some(String::from_utf8_lossy(start.strip_prefix(b"#!")?).lines().next()?.to_owned())
}
