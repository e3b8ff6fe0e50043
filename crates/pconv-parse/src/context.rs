//! What a reader is asked to do, and what it has to say.

use std::collections::{BTreeMap, BTreeSet};

use pconv_model::{Evidence, Keep, Profile, SampleOptions, SampleSink, Selection, with_separators};

use crate::resolver::{Resolver, Unresolved};
use crate::script_files::{self, ScriptFiles, Unusable};
use crate::{Error, Place, Result};

/// An event is a small part of a profile if another has this many times its samples.
const SMALL_PART: u64 = 5;

/// How to read. The default keeps all detail and refuses damaged files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Read what is whole of a damaged or cut-off file.
    pub lenient: bool,
    /// Keep the frames that name a process or thread.
    pub keep_threads: bool,
    /// No output needs executing lines, so a reader may save that work.
    pub functions_only: bool,
    /// No output needs stacks, so a reader of call graphs may save the work of finding them.
    pub without_stacks: bool,
    /// Give the symbols that a resolver finds as the linker has them.
    pub keep_mangled: bool,
}

/// The options and warnings of reading one input.
#[derive(Debug, Default)]
pub struct Context {
    /// How to read.
    pub options: Options,
    /// Which samples count.
    pub selection: Selection,
    /// What the outputs use of the samples.
    pub keep: Keep,
    /// What the user should know. Each is said once, after the file's name.
    pub warnings: Vec<String>,
    /// What the input says of its own limits. It ends up in the profile's header.
    pub evidence: Evidence,
    /// Finds what lies outside the input. Without one, addresses get no names.
    pub resolver: Option<Box<dyn Resolver>>,
    /// The binaries whose symbols were asked for in vain.
    unresolved: BTreeMap<Unresolved, BTreeSet<String>>,
    /// Finds source maps. Without it, V8's functions stay as they were recorded.
    pub script_files: Option<Box<dyn ScriptFiles>>,
    /// By script, why its source map is not used.
    pub(crate) unusable_maps: BTreeMap<String, Unusable>,
    /// By event, how many samples have a cost in it, where events may have samples of their own.
    pub(crate) samples_by_event: Vec<u64>,
    first_damage: Option<Error>,
    more_damage: u64,
}

impl Context {
    /// A context with no warnings yet.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Where a reader of stacks puts its samples.
    pub(crate) fn sample_sink(&self) -> SampleSink {
        SampleSink::new(SampleOptions {
            selection: self.selection.clone(),
            keep: self.keep,
            thread_frames: self.options.keep_threads,
        })
    }

    /// Adds a warning.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// The content of the file that has the input's name with another extension.
    pub(crate) fn file_beside(&self, extension: &str) -> Option<Vec<u8>> {
        self.resolver.as_ref()?.file_beside(extension)
    }

    /// Notes that a binary's code lacks names or lines. Each reason makes one warning.
    pub(crate) fn note_unresolved(&mut self, reason: Unresolved, path: &str) {
        self.unresolved.entry(reason).or_default().insert(path.to_owned());
    }

    /// Warns if `event` of the profile that was just read has far fewer samples than another.
    pub fn warn_of_few_samples(&mut self, profile: &Profile, event: usize) {
        let counts = &self.samples_by_event;
        let Some(&own) = counts.get(event).filter(|&&own| own > 0) else { return };
        let mut others = Vec::new();
        for (other, &count) in profile.events().iter().zip(counts) {
            if count / SMALL_PART >= own {
                others.push(format!("{} has {}", other.name, with_separators(count)));
            }
        }
        if !others.is_empty() {
            self.warn(format!(
                "the event shown, {}, has only {} of the samples; {}; --event picks another",
                profile.events()[event].name,
                with_separators(own),
                others.join(", ")
            ));
        }
    }

    /// Reports damage that the reader can skip: an error, unless reading is lenient.
    #[cold]
    pub fn damaged(&mut self, error: Error) -> Result<()> {
        if !self.options.lenient {
            return Err(error.advise("--lenient reads what is whole"));
        }
        match self.first_damage {
            None => self.first_damage = Some(error),
            Some(_) => self.more_damage += 1,
        }
        Ok(())
    }

    /// Like [`damaged`](Self::damaged), for a place that is costly to find and mostly not shown.
    #[cold]
    pub(crate) fn damaged_at(&mut self, error: Error, place: impl FnOnce() -> Place) -> Result<()> {
        self.damaged(if self.first_damage.is_none() { error.at(place()) } else { error })
    }

    /// The first damage that lenient reading skipped.
    pub(crate) fn damage(&self) -> Option<&Error> {
        self.first_damage.as_ref()
    }

    /// The warnings, ending with one for all that was skipped as damaged.
    pub fn into_warnings(mut self) -> Vec<String> {
        for (&reason, paths) in &self.unresolved {
            self.warnings.push(unresolved_warning(reason, paths));
        }
        self.warnings.extend(script_files::warning(&self.unusable_maps));
        if let Some(first) = self.first_damage {
            self.warnings.push(match self.more_damage {
                0 => format!("{first}; skipped that and read what is whole"),
                more => format!("{first}; skipped that and {more} more, and read what is whole"),
            });
        }
        self.warnings
    }
}

fn unresolved_warning(reason: Unresolved, paths: &BTreeSet<String>) -> String {
    const NAMED: usize = 3;
    let mut list = paths.iter().take(NAMED).cloned().collect::<Vec<_>>().join(", ");
    if paths.len() > NAMED {
        list += &format!(" and {} more", paths.len() - NAMED);
    }
    let (lost, cause) = match reason {
        Unresolved::Missing => {
            ("function names", "no such binary is here; read it where it was recorded")
        }
        Unresolved::OtherBuild => (
            "function names",
            "the build id differs from the recorded one; record again, or restore that build",
        ),
        Unresolved::Damaged => ("function names", "the file is damaged; restore that build"),
        Unresolved::NoDebugFile => (
            "lines or local functions",
            "its debug file is missing, damaged or of another build; put it beside the binary",
        ),
        Unresolved::DamagedDebugInfo => (
            "lines or inlined functions",
            "some of its debug information is damaged; restore that build",
        ),
    };
    format!("no {lost} for {list}: {cause}")
}
