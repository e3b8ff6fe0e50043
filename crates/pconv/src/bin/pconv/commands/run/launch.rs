//! A command that is about to be started, and what is known of it from the disk.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The files that stand at the top of a project which is not under Git.
const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "setup.py",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "CMakeLists.txt",
];

/// A program with its arguments, its folder and the variables that it gets beside pconv's own.
#[derive(Clone)]
pub(super) struct Launch {
    words: Vec<OsString>,
    pub(super) folder: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Launch {
    /// `words` must not be empty.
    pub(super) fn new(words: Vec<OsString>, folder: &Path) -> Self {
        Self { words, folder: folder.to_owned(), variables: Vec::new() }
    }

    /// A shell line. Plain words need no shell, whose cost would count for one side alone.
    pub(super) fn of_line(line: &str, folder: &Path) -> Self {
        let words: Vec<OsString> = line.split_whitespace().map(Into::into).collect();
        if line.split(' ').all(is_plain_word) && !words.is_empty() {
            let direct = Self::new(words, folder);
            // What is not found may be a word of the shell's own, such as `exit`.
            if direct.program_file().is_some() {
                return direct;
            }
        }
        let shell = if cfg!(windows) { ["cmd", "/C", line] } else { ["sh", "-c", line] };
        Self::new(shell.map(Into::into).to_vec(), folder)
    }

    pub(super) fn program(&self) -> &OsStr {
        &self.words[0]
    }

    pub(super) fn arguments(&self) -> &[OsString] {
        &self.words[1..]
    }

    /// The file that would be run.
    pub(super) fn program_file(&self) -> Option<PathBuf> {
        let program = Path::new(self.program());
        if program.components().count() > 1 {
            with_ending(self.folder.join(program))
        } else {
            find_program(program)
        }
    }

    /// Has another program run the command.
    pub(super) fn wrap(&mut self, words: impl IntoIterator<Item: Into<OsString>>) {
        self.words.splice(0..0, words.into_iter().map(Into::into));
    }

    /// Puts more arguments before the one at `index`.
    pub(super) fn insert_arguments(
        &mut self,
        index: usize,
        words: impl IntoIterator<Item: Into<OsString>>,
    ) {
        self.words.splice(index + 1..index + 1, words.into_iter().map(Into::into));
    }

    pub(super) fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    /// Puts `value` before what the user has in a variable.
    pub(super) fn prepend(&mut self, name: &'static str, value: impl Into<OsString>, gap: &str) {
        let mut value = value.into();
        if let Some(users) = env::var_os(name).filter(|users| !users.is_empty()) {
            value.push(gap);
            value.push(users);
        }
        self.set(name, value);
    }

    /// Puts a folder first in a search path. A line for the shell or for `env` may set the variable
    /// anew, as `PYTHONPATH=src python` does, so the folder is put in there too.
    pub(super) fn prepend_folder(&mut self, name: &'static str, folder: &Path) {
        self.prepend(name, folder, if cfg!(windows) { ";" } else { ":" });
        let program = Path::new(self.program()).file_name().unwrap_or_default();
        let takes_assignments =
            ["sh", "bash", "dash", "zsh", "env"].iter().any(|it| program == *it);
        let Some(folder) = folder.to_str().filter(|it| takes_assignments && is_plain_word(it))
        else {
            return;
        };
        for word in &mut self.words[1..] {
            if let Some(line) = word.to_str() {
                *word = with_first_folder(line, name, folder).into();
            }
        }
    }

    pub(super) fn command(&self) -> Command {
        // By itself, Windows would not find a script such as `npm.cmd`.
        let file = if cfg!(windows) { self.program_file() } else { None };
        let mut command = Command::new(file.as_deref().map_or(self.program(), Path::as_os_str));
        match self.arguments() {
            // `cmd` has its own rules for quotes.
            #[cfg(windows)]
            [flag, line] if self.program() == "cmd" && flag == "/C" => {
                std::os::windows::process::CommandExt::raw_arg(command.arg(flag), line)
            }
            arguments => command.args(arguments),
        };
        if env::current_dir().ok().as_ref() != Some(&self.folder) {
            command.current_dir(&self.folder).env("PWD", &self.folder);
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// The command as a recording keeps it. The value of `NAME=value` may be a secret, so it is cut
    /// from there to the end of its argument.
    pub(super) fn shown(&self) -> String {
        let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let without_value = |word: &OsString| {
            let word = word.to_string_lossy();
            match word.match_indices('=').find(|(at, _)| word[..*at].ends_with(is_in_name)) {
                Some((at, _)) => format!("{}=…", &word[..at]),
                None => word.into_owned(),
            }
        };
        self.words.iter().map(without_value).collect::<Vec<_>>().join(" ")
    }

    /// The top of the project that the command runs in. The root of the disk is no project.
    pub(super) fn project(&self) -> Option<&Path> {
        let folders = || self.folder.ancestors().filter(|folder| folder.parent().is_some());
        let has_manifest = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).exists());
        (folders().find(|folder| folder.join(".git").exists()))
            .or_else(|| folders().filter(has_manifest).last())
            .or_else(|| folders().next())
    }
}

/// Whether a shell takes the word as it is.
fn is_plain_word(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "-_./,:+@".contains(c))
}

/// A shell line in which each assignment to the variable `name` starts with `folder`.
fn with_first_folder(line: &str, name: &str, folder: &str) -> String {
    let assignment = format!("{name}=");
    let mut changed = String::new();
    for piece in line.split_inclusive(&assignment) {
        changed += piece;
        let Some(before) = changed.strip_suffix(&assignment) else { continue };
        // After a command's name, as in `echo PYTHONPATH=src`, it is merely an argument.
        let command = before.rsplit([';', '&', '|', '(', '\n']).next().unwrap_or_default();
        let may_precede = |word: &str| word.contains('=') || word == "export" || word == "env";
        let starts_word = command.is_empty() || command.ends_with(' ');
        if starts_word && command.split_whitespace().all(may_precede) {
            changed += &format!("{folder}:");
        }
    }
    changed
}

/// The first file of that name on the `PATH`.
pub(super) fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| with_ending(folder.join(&name)))
}

/// The file, or on Windows the first that has an ending of programs added.
fn with_ending(file: PathBuf) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
    endings.iter().find_map(|ending| {
        let mut name = file.clone().into_os_string();
        name.push(ending);
        Some(PathBuf::from(name)).filter(|file| file.is_file())
    })
}

#[cfg(test)]
mod tests {
    use super::with_first_folder;

    #[test]
    fn only_assignments_get_the_folder() {
        for (line, expected) in [
            ("P=src python", "P=/x:src python"),
            ("cd a && Q=1 P='b c' python", "cd a && Q=1 P=/x:'b c' python"),
            ("export P=a\nenv P=b python", "export P=/x:a\nenv P=/x:b python"),
            ("echo P=a; MYP=b python", "echo P=a; MYP=b python"),
        ] {
            assert_eq!(with_first_folder(line, "P", "/x"), expected);
        }
    }
}
