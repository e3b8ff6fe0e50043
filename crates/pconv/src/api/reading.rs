//! Reading profiles from files and streams.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use pconv_diff::{Sides, Version};
use pconv_model::{Keep, PathRule};
use pconv_parse::Source;
use pconv_report::words::short_names;

use super::comparison::{CompareOptions, Comparison};
use super::profile::Profile;
use super::runs::Runs;
use super::samples::Part;
use crate::error::{Error, Result, invalid_argument, io_failure, pattern};
use crate::idle::{Purpose, Versions};
use crate::input::load::{Loader, Side, name_of_sum};
use crate::input::opener::name_of;
use crate::input::options::ReadOptions;
use crate::input::steps::Steps;
use crate::needs::Needs;
use crate::session::{Messages, Session};
use crate::transform::{GroupBy, Transform};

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
        let unknown = || invalid_argument(format!("no input format is called '{name}'"));
        self.format = Some(pconv_parse::Format::named(name).ok_or_else(unknown)?);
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

    /// Adds a folder in which the source maps of V8's profiles are looked for first. They are also
    /// looked for at each script's recorded path, and beside the profile.
    pub fn source_maps(mut self, folder: impl AsRef<Path>) -> Self {
        self.source_map_folders.push(folder.as_ref().to_owned());
        self
    }

    /// Whether source maps give JavaScript functions their original names, files and lines. They do
    /// by default.
    pub fn use_source_maps(mut self, yes: bool) -> Self {
        self.ignores_source_maps = !yes;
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

    /// Counts idle time in reports, comparisons, pictures and pages, which otherwise set it aside.
    pub fn keep_idle(mut self, yes: bool) -> Self {
        self.keep_idle = yes;
        self
    }

    /// Reads only what some outputs need, which is quicker. Anything else that is asked of the
    /// profile may then lack lines, times or threads, and may count idle time.
    pub fn only_for(mut self, needs: Needs) -> Self {
        self.needs = needs;
        self
    }

    /// Reads as part of a session, which gets the messages and learns which files were opened.
    pub fn session(mut self, session: &Session) -> Self {
        self.session = Some(session.clone());
        self
    }
}

/// Filters, as the command's flags have them. They apply to the sum of the inputs, or to each run,
/// and in the order in which they stand here. Those that take a glob may be repeated.
impl ReadOptions {
    /// Counts the packages or functions that match as own code.
    pub fn own(mut self, glob: &str) -> Result<Self> {
        self.own.push(pattern(glob)?);
        Ok(self)
    }

    /// Counts the packages or functions that match as library code.
    pub fn library(mut self, glob: &str) -> Result<Self> {
        self.library.push(pattern(glob)?);
        Ok(self)
    }

    /// Keeps only the cost under the functions that match.
    pub fn focus(mut self, glob: &str) -> Result<Self> {
        self.focus.push(pattern(glob)?);
        Ok(self)
    }

    /// Drops all cost under the functions that match.
    pub fn ignore(mut self, glob: &str) -> Result<Self> {
        self.ignore.push(pattern(glob)?);
        Ok(self)
    }

    /// Gives the cost of the functions that match to their callers.
    pub fn hide(mut self, glob: &str) -> Result<Self> {
        self.hide.push(pattern(glob)?);
        Ok(self)
    }

    /// Keeps only own functions, each with the cost of the library code that it calls.
    pub fn mine(mut self, yes: bool) -> Self {
        self.mine = yes;
        self
    }

    /// Adds costs up by something other than the function.
    pub fn group_by(mut self, grouping: GroupBy) -> Self {
        self.grouping = Some(Transform::GroupBy(grouping));
        self
    }

    /// Adds costs up by the values of a label.
    pub fn group_by_label(mut self, key: &str) -> Self {
        self.grouping = Some(Transform::GroupByLabel(key.to_owned()));
        self
    }
}

/// Reading.
impl ReadOptions {
    /// Like [`Profile::open`], with these options.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Profile> {
        self.open_all([path])
    }

    /// Like [`Profile::open_all`], with these options.
    pub fn open_all(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Profile> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        self.load(&paths, |loader| loader.transformed_sum(&paths))
    }

    /// Like [`Profile::read`], with these options.
    pub fn read(&self, reader: impl Read + Send) -> Result<Profile> {
        let mut reader = Watched { reader, error: None };
        let result =
            self.load(&[], |loader| loader.transformed_source(Source::open(&mut reader, 0)?));
        match (result, reader.error) {
            (Err(error), Some(cause)) => Err(Error::new(io_failure(cause, error.to_string()))),
            (result, _) => result,
        }
    }

    /// Like [`Runs::open`], with these options.
    pub fn open_runs(&self, path: impl AsRef<Path>) -> Result<Runs> {
        let path = path.as_ref();
        let loader = self.loader_of_runs();
        let profiles = Side::of([path], self.selection.clone(), &loader.session).and_then(|side| {
            loader.stream_runs(&[side], |runs| Ok(runs.map(|run| run.profile).collect()))
        });
        Ok(Runs {
            profiles: profiles.map_err(Error::new)?,
            event: self.event.clone(),
            name: name_of_sum(&[path.components().collect()]),
            warnings: Messages::of(&loader.session).texts,
        })
    }

    /// Compares two files, or two folders of repeated runs, as `pconv diff` does. Unlike [`Runs`],
    /// it has only a few runs in memory at once.
    pub fn compare(
        &self,
        base: impl AsRef<Path>,
        new: impl AsRef<Path>,
        options: &CompareOptions,
    ) -> Result<Comparison> {
        self.compare_parts((base.as_ref(), &Part::new()), (new.as_ref(), &Part::new()), options)
    }

    /// The same for a part of each side. The two paths may be the same.
    pub fn compare_parts(
        &self,
        base: (&Path, &Part),
        new: (&Path, &Part),
        options: &CompareOptions,
    ) -> Result<Comparison> {
        let loader = self.loader_of_runs();
        let mut names = short_names(&[name_of(base.0), name_of(new.0)]);
        let mut sides = Vec::new();
        for ((path, Part(part)), name) in [base, new].into_iter().zip(&mut names) {
            let side = Side::of([path], part.or(&self.selection), &loader.session);
            sides.push(side.map_err(Error::new)?);
            if !part.is_all() {
                *name = format!("{name} {part}");
            }
        }
        let names = Sides { base: names[0].clone(), new: names[1].clone() };
        let runs = loader.stream_runs(&sides, |runs| {
            let runs = runs.map(|run| ([Version::Base, Version::New][run.side], run.profile));
            pconv_diff::Runs::of_stream(runs, self.event.as_deref())
                .with_context(|| format!("{} against {}", names.base, names.new))
        });
        let mut comparison = Comparison::new(runs.map_err(Error::new)?, names, options)?;
        comparison.steps =
            Steps::of(self, &[base.0, new.0]).comparing([&base.1.0, &new.1.0], options.flags());
        Ok(comparison)
    }

    /// A comparison has no use for the times of samples.
    fn loader_of_runs(&self) -> Loader<'_> {
        let needs = Needs { samples: self.needs.samples.min(Keep::Tags), ..self.needs };
        Loader::new(self, Purpose::Report.needing(needs))
    }

    /// `paths` is empty for a profile that is read from a stream.
    pub(super) fn load(
        &self,
        paths: &[PathBuf],
        read: impl FnOnce(&Loader<'_>) -> anyhow::Result<Versions>,
    ) -> Result<Profile> {
        let name = if paths.is_empty() { "profile".to_owned() } else { name_of_sum(paths) };
        let loader = Loader::new(self, self.needs);
        let mut profile = read(&loader)
            .and_then(|read| Profile::new(read, name, self.event.as_deref(), &loader.session))
            .map_err(Error::new)?;
        profile.is_grouped = self.grouping.is_some();
        profile.steps = Steps::of(self, paths);
        Ok(profile)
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
