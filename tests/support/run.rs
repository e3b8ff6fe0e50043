//! Runs pconv and other programs.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// The pconv binary, in the root of the repository.
pub(crate) fn pconv() -> Runner {
    program(env!("CARGO_BIN_EXE_pconv"))
}

/// Any program, in the root of the repository.
pub(crate) fn program(name: impl AsRef<OsStr>) -> Runner {
    let mut command = Command::new(name);
    command.current_dir(super::root()).env_remove("CLICOLOR_FORCE");
    // On Windows, Python would write to a pipe in the system's code page.
    command.env("PYTHONUTF8", "1");
    Runner { command, stdin: Vec::new() }
}

pub(crate) struct Runner {
    pub(crate) command: Command,
    stdin: Vec<u8>,
}

/// A finished program.
pub(crate) struct Run {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
    command: String,
}

impl Runner {
    pub(crate) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub(crate) fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Adds arguments that are separated by spaces.
    pub(crate) fn words(self, words: &str) -> Self {
        self.args(words.split_whitespace())
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn within(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub(crate) fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    pub(crate) fn run(mut self) -> Run {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // A program that refuses its input closes the pipe early.
        let feeder = std::thread::spawn(move || drop(stdin.write_all(&self.stdin)));
        let output = child.wait_with_output().unwrap();
        feeder.join().unwrap();
        Run {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            command: format!("{:?}", self.command),
        }
    }

    /// Runs, and asserts the exit status.
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Run {
        let run = self.run();
        assert_eq!(run.code, Some(code), "{}\n{}", run.command, run.stderr);
        run
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Run {
        self.exits(0)
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    /// The data of the explorer that was written to standard output.
    pub(crate) fn page_data(&self) -> serde_json::Value {
        let start = r#"<script id="data" type="application/json">"#;
        let (_, rest) = self.text().split_once(start).expect("the output is no explorer");
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }

    /// Asserts that standard error holds `words`.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "{}\nexpected '{words}' in: {}",
            self.command,
            self.stderr
        );
        self
    }
}
