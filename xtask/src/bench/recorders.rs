//! The profilers with which the trials record a program.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::setup::Bench;
use crate::project;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recorder {
    CProfile,
    PySpy,
    Node,
    /// The program writes its own profile to `$PROFILE`, as Go programs do.
    Pprof,
    Perf,
    Callgrind,
}

impl Recorder {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::CProfile => "cprofile",
            Self::PySpy => "py-spy",
            Self::Node => "node",
            Self::Pprof => "pprof",
            Self::Perf => "perf",
            Self::Callgrind => "callgrind",
        }
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::CProfile => "pstats",
            Self::PySpy => "folded",
            Self::Node => "cpuprofile",
            Self::Pprof => "pb.gz",
            Self::Perf => "data",
            Self::Callgrind => "callgrind",
        }
    }

    pub(super) fn install(self, bench: &Bench) -> Result<()> {
        match self {
            Self::CProfile | Self::Node => Ok(()),
            Self::PySpy if bench.kept("peers/bin/py-spy").exists() => Ok(()),
            Self::PySpy => bench.install_python(&["py-spy==0.4.4"]),
            Self::Pprof => bench.install_system_tools(&["go"]),
            Self::Perf => bench.install_system_tools(&["perf"]),
            Self::Callgrind => bench.install_system_tools(&["valgrind"]),
        }
    }

    /// Records one run of a script or an executable, and gives its standard output. Python also
    /// looks for modules in the folder `site-packages` beside the script.
    pub(super) fn record(
        self,
        bench: &Bench,
        program: &Path,
        arguments: &[String],
        profile: &Path,
    ) -> Result<String> {
        let mut command = self.command(bench, program, profile);
        command.args(arguments).env("PYTHONPATH", program.with_file_name("site-packages"));
        let printed = project::run_quietly(&mut command)?;
        ensure!(profile.exists(), "{command:?} wrote no profile");
        Ok(printed)
    }

    fn command(self, bench: &Bench, program: &Path, profile: &Path) -> Command {
        let start = |words: &str| {
            let mut words = words.split(' ');
            let mut command = bench.recorded(words.next().unwrap_or_default());
            command.args(words);
            command
        };
        let mut command;
        match self {
            Self::CProfile => {
                command = start("python -m cProfile -o");
                command.arg(profile).arg(program);
            }
            Self::PySpy => {
                command = start("py-spy record --format raw --full-filenames --rate 500 -o");
                command.arg(profile).args(["--", "python"]).arg(program);
            }
            Self::Node => {
                command = start("node --cpu-prof --cpu-prof-dir");
                command.args(profile.parent()).arg("--cpu-prof-name").args(profile.file_name());
                command.arg(program);
            }
            Self::Pprof => {
                command = bench.recorded(program);
                command.env("PROFILE", profile);
            }
            Self::Perf => {
                command = start("perf record -g -F 999 --no-buildid-cache --no-bpf-event -o");
                command.arg(profile).arg(program);
            }
            Self::Callgrind => {
                let mut output = OsStr::new("--callgrind-out-file=").to_owned();
                output.push(profile);
                command = start("valgrind --tool=callgrind");
                command.arg(output).arg(program);
            }
        }
        command
    }
}
