//! `pconv run`, on the programs in `fixtures/run`.
#![cfg(unix)]

mod base;
mod behaviour;
mod culprits;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{Runner, Scratch, pconv, program, read_fixture};

const ARCHIVE: &str = "pconv-run.json.gz";

/// A project's folder, beside a folder for pconv's temporary files.
struct Project(Scratch);

impl Project {
    /// It has these files of `fixtures/run`.
    fn with(files: &[&str]) -> Self {
        let project = Self(Scratch::new());
        for folder in ["shop", "tmp"] {
            fs::create_dir(project.0.path(folder)).unwrap();
        }
        for file in files {
            project.write(file, &read_fixture(&format!("run/{file}")));
        }
        project
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path("shop").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(&format!("shop/{name}"), text);
    }

    fn inside(&self, runner: Runner) -> Runner {
        (runner.within(&self.0.path("shop")))
            .env("TMPDIR", self.0.path("tmp"))
            .env("PYTHONDONTWRITEBYTECODE", "1")
    }

    /// A command whose words are separated by spaces.
    fn tool(&self, line: &str) -> Runner {
        let (name, arguments) = line.split_once(' ').unwrap();
        self.inside(program(name)).words(arguments)
    }

    fn run(&self, words: &str) -> Runner {
        self.inside(pconv()).arg("run").words(words)
    }

    /// Starts pconv in a process group of its own, as a shell does, and waits for the first line.
    fn start(&self, arguments: &[&str]) -> (Child, String) {
        let mut command = self.run("").args(arguments).command;
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (child, line.trim().to_owned())
    }

    fn summary(&self) -> Value {
        self.inside(pconv()).args(["summary", ARCHIVE, "-t", "json"]).succeeds().json()
    }

    /// Asserts that the first own function is `name`, at the line that `file` marks as its culprit.
    #[track_caller]
    fn assert_culprit(&self, file: &str, name: &str) {
        let source = read_fixture(&format!("run/{file}"));
        let is_marked = |line: &str| line.ends_with(&format!("CULPRIT of {name}"));
        let line = source.lines().position(is_marked).unwrap() + 1;
        let own = &self.summary()["own"];
        let first = own[0]["name"].as_str().unwrap_or_default();
        assert_eq!(first.rsplit(['.', ':']).next(), Some(name), "{own:#}");
        assert_eq!(own[0]["hot_line"]["line"], line, "{own:#}");
        fs::remove_file(self.path(ARCHIVE)).unwrap();
        self.assert_nothing_is_left();
    }

    #[track_caller]
    fn assert_nothing_is_left(&self) {
        let names = fs::read_dir(self.0.path("tmp")).unwrap().map(|it| it.unwrap().file_name());
        let ours: Vec<_> = names.filter(|it| it.to_string_lossy().contains("pconv")).collect();
        assert!(ours.is_empty(), "{ours:?}");
    }
}

/// Sends a signal to a process, or with a `-` before its id to its whole group, as a terminal does.
fn send(signal: &str, target: &str) {
    program("sh").args(["-c", &format!("kill -s {signal} -- {target}")]).succeeds();
}
