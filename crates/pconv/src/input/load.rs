//! Reads, merges and filters profiles.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail};
use pconv_model::{Merger, Profile, base_name};
use pconv_parse::{Context, Input, Options, Source};
use rayon::prelude::*;

use super::args::GroupBy;
use super::{InputArgs, Progress, name_of, open};
use crate::messages::Messages;
use crate::output::OutputFormat;
use crate::records;

const NO_SAMPLES: &str = "no samples; profile a longer run, or check the command that wrote it";

/// How much of a profile the outputs use. Less is quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Figures by function, with ids in no particular order.
    Totals,
    /// Also a [sorted](Profile::sorted) profile.
    Functions,
    /// Also executing lines and Valgrind's callers.
    Everything,
}

impl Detail {
    pub(crate) fn needed_for(format: OutputFormat) -> Self {
        use OutputFormat::*;
        match format {
            Dot | Svg | Png => Self::Totals,
            Flamegraph | Csv | Text | Markdown => Self::Functions,
            Html | Callgrind | Pstats | Collapsed | Pprof | Speedscope | Json => Self::Everything,
        }
    }
}

/// The sum of the inputs, filtered.
pub(crate) struct Loaded {
    pub(crate) profile: Profile,
    /// The event that `--event` picks.
    pub(crate) event: usize,
    /// Whether the user named it, rather than leaving it to the format.
    pub(crate) is_event_named: bool,
    /// The inputs' name in captions, with no folder.
    pub(crate) name: String,
}

pub(crate) struct Loader<'a> {
    args: &'a InputArgs,
    detail: Detail,
    messages: &'a Messages,
}

/// The sum of some of the inputs.
#[derive(Default)]
struct Part {
    sum: Option<Profile>,
    runs: usize,
    warnings: Vec<String>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(args: &'a InputArgs, detail: Detail, messages: &'a Messages) -> Self {
        Self { args, detail, messages }
    }

    /// Reads, adds up and filters the inputs.
    pub(crate) fn load(&self, paths: &[PathBuf]) -> Result<Loaded> {
        let first = paths.first().map(|path| name_of(path)).unwrap_or_default();
        let name = match paths.len() {
            0 | 1 => base_name(&first).to_owned(),
            count => format!("{} and {} more", base_name(&first), count - 1),
        };
        self.choose_event(self.refine(self.sum(paths)?)?, name)
    }

    /// Like [`load`](Self::load), for bytes that have no path.
    pub(crate) fn load_from(&self, reader: impl Read + Send) -> Result<Loaded> {
        let mut context = Context::new(self.options());
        let profile = self.parse(Path::new("-"), Source::open(reader, 0)?, &mut context)?;
        context.into_warnings().into_iter().for_each(|warning| self.messages.warn(warning));
        self.choose_event(self.refine(profile.context(NO_SAMPLES)?)?, "profile".to_owned())
    }

    fn choose_event(&self, profile: Profile, name: String) -> Result<Loaded> {
        let event = profile.find_event(self.args.event.as_deref())?;
        if !profile.has_cost(event) {
            self.messages.warn(format!(
                "every cost in {} is zero, so nothing is pruned; profile a longer run or pick \
                 another --event",
                profile.events()[event].name
            ));
        }
        Ok(Loaded { profile, event, is_event_named: self.args.event.is_some(), name })
    }

    /// The sum of the inputs, not yet filtered. It is an error if none has samples.
    pub(crate) fn sum(&self, paths: &[PathBuf]) -> Result<Profile> {
        if let Some(session) = records::read_together(paths, self.options(), self.messages)? {
            return self.args.archive.finish(self.prepare(session)?, 1);
        }
        let paths = &*records::without_cycles(paths, self.messages);
        let progress = Progress::new(paths, self.messages);
        let is_alone = paths.len() == 1;
        let sum_of = |paths: &[PathBuf]| self.sum_in_order(paths, is_alone, &progress);
        // Sums are exact, so how the inputs are shared among threads does not show in the result.
        let parts: Vec<Result<Part>> = if is_alone {
            vec![sum_of(paths)]
        } else {
            let share = paths.len().div_ceil(rayon::current_num_threads()).max(1);
            paths.par_chunks(share).map(sum_of).collect()
        };
        drop(progress);

        let (mut merger, mut runs, mut warnings) = (Merger::default(), 0, Vec::new());
        for part in parts {
            let part = part?;
            part.warnings.into_iter().for_each(|warning| self.messages.warn(warning));
            part.sum.map_or(Ok(()), |sum| merger.add(sum))?;
            runs += part.runs;
        }
        let sum =
            merger.finish(&mut warnings)?.ok_or_else(|| anyhow!("no samples in any input"))?;
        warnings.into_iter().for_each(|warning| self.messages.warn(warning));
        self.args.archive.finish(sum, runs)
    }

    fn sum_in_order(&self, paths: &[PathBuf], is_alone: bool, progress: &Progress) -> Result<Part> {
        let (mut part, mut merger) = (Part::default(), Merger::default());
        for path in paths {
            let name = name_of(path);
            let mut context = Context::new(self.options());
            let profile = self.read(path, progress, &mut context).with_context(|| name.clone())?;
            let warnings = context.into_warnings();
            part.warnings.extend(warnings.iter().map(|warning| format!("{name}: {warning}")));
            match profile {
                Some(profile) => merger.add(profile).context(name).map(|()| part.runs += 1)?,
                None if is_alone => bail!("{name}: {NO_SAMPLES}"),
                None => part.warnings.push(format!("{name}: no samples; it is left out")),
            }
        }
        part.sum = merger.finish(&mut part.warnings)?;
        Ok(part)
    }

    pub(crate) fn options(&self) -> Options {
        let wants_detail = self.args.group_by == GroupBy::Line || self.args.separate_callers;
        Options {
            lenient: self.args.lenient,
            keep_threads: self.args.keep_threads,
            functions_only: self.detail < Detail::Everything && !wants_detail,
        }
    }

    fn read(
        &self,
        path: &Path,
        progress: &Progress,
        context: &mut Context,
    ) -> Result<Option<Profile>> {
        if path.is_dir() {
            let profile = records::read_folder(path, context)?;
            let advice = || anyhow!("this is a folder; name the profiles in it, as in DIR/*");
            return self.prepare(profile.ok_or_else(advice)?).map(Some);
        }
        self.parse(path, open(path, progress)?, context)
    }

    /// Reads one opened input. `None` if it has no samples.
    pub(crate) fn parse(
        &self,
        path: &Path,
        source: Source<'_>,
        context: &mut Context,
    ) -> Result<Option<Profile>> {
        let profile = match pconv_parse::read(source, self.args.format, context)? {
            Input::Profile(profile) => Some(profile),
            Input::Empty => None,
            Input::Record(kind, source) => records::read(path, kind, source, context)?,
        };
        profile.map(|profile| self.prepare(profile)).transpose()
    }

    /// What is done to each input before merging.
    fn prepare(&self, profile: Profile) -> Result<Profile> {
        let InputArgs { separate_recursion, separate_callers, archive, .. } = self.args;
        archive.prepare(profile.separated(*separate_recursion, *separate_callers)?)
    }

    /// Demangles, filters and groups a sum.
    pub(crate) fn refine(&self, profile: Profile) -> Result<Profile> {
        let profile = super::refine::refine(profile, self.args, self.messages)?;
        Ok(if self.detail > Detail::Totals { profile.sorted() } else { profile })
    }
}
