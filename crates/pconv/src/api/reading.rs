//! Reading profiles from files and streams.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pconv_model::{Keep, PathRule};
use pconv_parse::Source;

use super::profile::Profile;
use super::runs::Runs;
use crate::error::{Error, Result, io_failure, wrong_usage};
use crate::host::Messages;
use crate::input::load::{Loader, name_of_sum};
use crate::input::opener::Opener;
use crate::input::options::{Detail, ReadOptions};
use crate::input::runs::files_of;

impl Profile {
    /// Reads a file in any format, plain, gzip or zstd. The path `-` is standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().open(path)
    }

    /// Reads several files in parallel and adds them up. Unlike units are an error.
    pub fn open_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        ReadOptions::new().open_all(paths)
    }

    /// Reads a profile from any source of bytes.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        ReadOptions::new().read(reader)
    }
}

impl Runs {
    /// Reads each file of a folder as a run, or one file as the only run.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().open_runs(path)
    }
}

impl ReadOptions {
    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the input format, as `-f` does, in place of finding it from the content.
    pub fn format(mut self, name: &str) -> Result<Self> {
        let unknown = || wrong_usage(format!("no input format is called '{name}'"));
        self.format =
            Some(pconv_parse::Format::named(name).ok_or_else(unknown).map_err(Error::new)?);
        Ok(self)
    }

    /// Chooses the event, such as `Ir` or `calls`, in place of the format's default.
    pub fn event(mut self, name: &str) -> Self {
        self.event = Some(name.to_owned());
        self
    }

    /// Reads what is whole of a damaged or cut-off input, with a warning.
    pub fn lenient(mut self, yes: bool) -> Self {
        self.lenient = yes;
        self
    }

    /// Keeps threads and processes apart, where the stacks name them.
    pub fn keep_threads(mut self, yes: bool) -> Self {
        self.keep_threads = yes;
        self
    }

    /// Keeps Valgrind's recursion levels (`f'2`) as functions of their own.
    pub fn separate_recursion(mut self, yes: bool) -> Self {
        self.separate_recursion = yes;
        self
    }

    /// Keeps Valgrind's caller chains (`f'a'b`) as functions of their own.
    pub fn separate_callers(mut self, yes: bool) -> Self {
        self.separate_callers = yes;
        self
    }

    /// Whether to demangle Rust and C++ names, which is the default.
    pub fn demangle(mut self, yes: bool) -> Self {
        self.keep_mangled = !yes;
        self
    }

    /// Replaces the folder `old` at the start of paths. An empty `new` makes them relative.
    pub fn map_path(mut self, old: &str, new: &str) -> Self {
        self.path_rules.push(PathRule::new(old, new));
        self
    }

    /// Takes out machine paths, memory addresses, build hashes and thread ids.
    pub fn normalize(mut self, yes: bool) -> Self {
        self.normalize = yes;
        self
    }

    /// Averages several inputs rather than adding them up.
    pub fn mean(mut self, yes: bool) -> Self {
        self.mean = yes;
        self
    }

    /// Like [`Profile::open`], with these options.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Profile> {
        self.open_all([path])
    }

    /// Like [`Profile::open_all`], with these options.
    pub fn open_all(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Profile> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        self.load(name_of_sum(&paths), |loader| loader.transformed_sum(&paths))
    }

    /// Like [`Profile::read`], with these options.
    pub fn read(&self, reader: impl Read + Send) -> Result<Profile> {
        let mut reader = Watched { reader, error: None };
        let result = self.load("profile".to_owned(), |loader| {
            loader.transformed_source(Source::open(&mut reader, 0)?)
        });
        match (result, reader.error) {
            (Err(error), Some(cause)) => Err(Error::new(io_failure(cause, error.to_string()))),
            (result, _) => result,
        }
    }

    /// Like [`Runs::open`], with these options.
    pub fn open_runs(&self, path: impl AsRef<Path>) -> Result<Runs> {
        let path = path.as_ref();
        let messages = Messages::default();
        let opener = Opener::new(&messages);
        let loader = Loader::new(self, Detail::Functions, &opener);
        let files = files_of(path, &opener).map_err(Error::new)?;
        let profiles =
            loader.stream_runs(&files, &[&|_| true], |runs| Ok(runs.map(|(_, run)| run).collect()));
        Ok(Runs {
            profiles: profiles.map_err(Error::new)?,
            event: self.event.clone(),
            name: name_of_sum(&[path.components().collect()]),
            warnings: messages.texts(),
        })
    }

    fn load(
        &self,
        name: String,
        read: impl FnOnce(&Loader<'_, '_>) -> anyhow::Result<pconv_model::Profile>,
    ) -> Result<Profile> {
        let messages = Messages::default();
        let profile = read(
            &Loader::new(self, Detail::Everything, &Opener::new(&messages)).keeping(Keep::Times),
        );
        Profile::new(profile.map_err(Error::new)?, name, self.event.as_deref(), messages.texts())
    }
}

/// Keeps the stream's own error, which the readers of formats turn into text.
struct Watched<R> {
    reader: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|error| {
            let copy = io::Error::new(error.kind(), error.to_string());
            if error.kind() != io::ErrorKind::Interrupted {
                self.error.get_or_insert(error);
            }
            copy
        })
    }
}
