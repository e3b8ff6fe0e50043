//! The profilers that `pconv run` can use: a row for each, and a module that starts and reads it.
//!
//! [`pconv::recorders`] has the runtimes, and the commands that run these profilers by hand.

mod go;
mod java;
mod node;
mod perf;
mod python;
mod samply;
mod setting;
mod valgrind;

use std::path::Path;

use anyhow::Result;
use pconv::recorders::Runtime;
use pconv::{Profile, ReadOptions};

pub(super) use self::go::iterations as go_iterations;
pub(super) use self::java::SAMPLE_PERIOD as JAVA_SAMPLE_PERIOD;
pub(super) use self::node::leave_script_for_daemons;
pub(super) use self::perf::HOW_TO_GET as HOW_TO_GET_PERF;
pub(super) use self::samply::HOW_TO_GET as HOW_TO_GET_SAMPLY;
pub(super) use self::setting::{Companion, Measure, Setting, profiles_in};
use self::setting::{Prepared, read_all};
use super::launch::Launch;
use crate::console::Console;

pub(super) struct Recorder {
    /// The value of `--with`.
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    /// The runtime whose usual recorder it is. Such a recorder only sets variables that this runtime
    /// reads, so it can be tried on any command.
    pub(super) runtime: Option<Runtime>,
    pub(super) measures: &'static [Measure],
    /// It charges the wait of a task to the `await`.
    pub(super) follows_tasks: bool,
    /// What to tell the user if it recorded nothing.
    pub(super) if_nothing: &'static str,
    /// Changes the command so that it is recorded. If that fails, the command is as it was.
    pub(super) prepare: fn(&mut Launch, &Setting) -> Prepared,
    /// Reads what is in its folder after the run. `None` if nothing is.
    pub(super) read: fn(&Path, ReadOptions, &Console) -> Result<Option<Profile>>,
}

const TIME: &[Measure] = &[Measure::Time];
const BOTH: &[Measure] = &[Measure::Time, Measure::Memory];

pub(super) static RECORDERS: [Recorder; 10] =
    [PYTHON, NODE, JAVA, GO, PERF, SAMPLY, CPROFILE, CALLGRIND, DHAT, SELF];

const PYTHON: Recorder = Recorder {
    name: "python",
    about: "pconv's sampler of Python, with threads, child processes and awaits",
    runtime: Some(Runtime::Python),
    measures: BOTH,
    follows_tasks: true,
    if_nothing: "profile a longer run, and start Python without -I, -E, -S or another PYTHONPATH",
    prepare: python::prepare_sampler,
    read: python::read_samples,
};

const NODE: Recorder = Recorder {
    name: "node",
    about: "V8's sampler, with workers and source maps",
    runtime: Some(Runtime::Node),
    measures: BOTH,
    follows_tasks: false,
    if_nothing: "profile a longer run, and let NODE_OPTIONS reach Node",
    prepare: node::prepare,
    read: node::read,
};

const JAVA: Recorder = Recorder {
    name: "java",
    about: "Java Flight Recorder, with deep stacks and locks",
    runtime: Some(Runtime::Java),
    if_nothing: "profile a longer run, in a JVM that ends with the command and is not killed",
    prepare: java::prepare,
    read: java::read,
    ..NODE
};

pub(super) const GO: Recorder = Recorder {
    name: "go",
    about: "The profiles of `go test`",
    runtime: Some(Runtime::Go),
    if_nothing: "let longer tests run to their end, without -exec, -cpuprofile or -memprofile",
    prepare: go::prepare,
    read: |folder, options, _| read_all(folder, &["gz"], options),
    ..NODE
};

pub(super) const PERF: Recorder = Recorder {
    name: "perf",
    about: "Linux's sampler of native code, with DWARF stacks",
    runtime: None,
    measures: TIME,
    follows_tasks: false,
    if_nothing: "profile a longer run, since perf sees only CPU time",
    prepare: perf::prepare,
    read: |folder, options, _| read_all(folder, &["data"], options),
};

pub(super) const SAMPLY: Recorder = Recorder {
    name: "samply",
    about: "A sampler of native code for Linux, macOS and Windows",
    if_nothing: "see samply's own message, or profile a longer run",
    prepare: samply::prepare,
    read: |folder, options, _| read_all(folder, &["gz"], options),
    ..PERF
};

const CPROFILE: Recorder = Recorder {
    name: "cprofile",
    about: "Python's own profiler, which counts calls",
    if_nothing: "let Python end by itself, and start it without -I, -E or -S",
    prepare: python::prepare_cprofile,
    read: |folder, options, _| read_all(folder, &["pstats"], options),
    ..PERF
};

const CALLGRIND: Recorder = Recorder {
    name: "callgrind",
    about: "Valgrind's exact count of instructions and calls",
    if_nothing: "see Valgrind's own message",
    prepare: valgrind::prepare_callgrind,
    read: |folder, options, _| read_all(folder, &["out"], options),
    ..PERF
};

pub(super) const DHAT: Recorder = Recorder {
    name: "dhat",
    about: "Valgrind's profile of allocations, for --memory",
    measures: &[Measure::Memory],
    prepare: valgrind::prepare_dhat,
    ..CALLGRIND
};

pub(super) const SELF: Recorder = Recorder {
    name: "self",
    about: "The command writes a profile to the file $PROFILE",
    measures: BOTH,
    if_nothing: "it must write a profile to the file $PROFILE",
    prepare: |launch, setting| {
        launch.set("PROFILE", setting.profiles().join("profile"));
        Ok(None)
    },
    read: |folder, options, _| {
        let file = profiles_in(folder).join("profile");
        Ok(file.exists().then(|| options.open(file)).transpose()?)
    },
    ..PERF
};
