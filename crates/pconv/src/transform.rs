//! What is done to a profile between reading and writing: filters and groups, as a list.

use anyhow::Result;
use pconv_model::{Body, Keep, Packages, Pattern, Profile, Selection};

use crate::needs::Needs;
use crate::session::Session;

/// One step from a profile to another.
#[derive(Clone, Debug)]
pub(crate) enum Transform {
    /// Overrules the origins of the functions and packages that match.
    Origins {
        own: Vec<Pattern>,
        library: Vec<Pattern>,
    },
    /// A filter on the functions that match any of the patterns.
    Filter(Filter, Vec<Pattern>),
    /// Keeps own functions, each with its charged cost.
    Mine,
    /// Selects among samples that were kept. Readers do the same as they read.
    Select(Selection),
    GroupBy(GroupBy),
    /// Adds costs up by the values of the label with this key.
    GroupByLabel(String),
}

/// What becomes of the functions that a filter selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    Focus,
    Ignore,
    Hide,
}

/// What to add costs up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroupBy {
    /// The executing line.
    Line,
    /// The source file.
    File,
    /// The executable or library.
    Object,
    /// The package, such as `django` or `libc`.
    Package,
    /// The thread.
    Thread,
}

impl Transform {
    pub(crate) fn is_filter(&self) -> bool {
        matches!(self, Self::Filter(..) | Self::Mine)
    }

    pub(crate) fn is_grouping(&self) -> bool {
        matches!(self, Self::GroupBy(_) | Self::GroupByLabel(_))
    }

    /// What it needs of the input, beside what the outputs do.
    pub(crate) fn needs(&self) -> Needs {
        let stacks = Needs { stacks: true, ..Needs::TOTALS };
        match self {
            Self::Origins { .. } => Needs::TOTALS,
            Self::GroupBy(GroupBy::Line) => Needs { lines: true, ..Needs::TOTALS },
            Self::GroupBy(GroupBy::Thread) | Self::GroupByLabel(_) => {
                Needs { samples: Keep::Tags, ..stacks }
            }
            _ => stacks,
        }
    }

    fn patterns(&self) -> &[Pattern] {
        match self {
            Self::Filter(_, patterns) => patterns,
            _ => &[],
        }
    }

    /// Whether this is a filter that finds nothing in the profile.
    fn misses(&self, profile: &Profile) -> bool {
        matches!(self, Self::Filter(..))
            && !self.patterns().iter().any(|pattern| matches(pattern, profile))
    }

    fn apply(
        &self,
        mut profile: Profile,
        session: &Session,
    ) -> Result<Profile, pconv_model::Error> {
        let selected = || Pattern::select_any(self.patterns(), &profile);
        match self {
            Self::Origins { own, library } => {
                profile.set_origins(own, library);
                Ok(profile)
            }
            Self::Mine => profile.own_code(),
            Self::Filter(Filter::Focus, _) => profile.focused(&selected()),
            Self::Filter(Filter::Ignore, _) => profile.ignoring(&selected()),
            Self::Filter(Filter::Hide, _) => profile.hiding(&selected()),
            Self::GroupBy(GroupBy::Line) if !profile.has_lines() => {
                session.warn("this input has no executing lines, so costs stay by function");
                Ok(profile)
            }
            Self::GroupBy(GroupBy::Line) => profile.by_line(),
            Self::GroupBy(GroupBy::File) => profile.by_file(),
            Self::GroupBy(GroupBy::Object) => profile.by_object(),
            Self::GroupBy(GroupBy::Package) => profile.by_package(),
            Self::GroupBy(GroupBy::Thread) => profile.by_thread(),
            Self::GroupByLabel(key) => profile.by_label(key),
            Self::Select(selection) => profile.selected(selection),
        }
    }
}

fn matches(pattern: &Pattern, profile: &Profile) -> bool {
    !pattern.functions(profile).is_empty()
}

/// Refuses a pattern that matches in none of the runs. One is enough, since what a filter names may
/// be new or gone. This comes before any transform, which might remove what a later one names.
pub(crate) struct PatternCheck<'a> {
    /// Each with whether it may also name a package.
    unmatched: Vec<(&'a Pattern, bool)>,
    /// While any is unmatched, the latest run, from which the error takes the nearest names.
    latest: Option<Profile>,
}

impl<'a> PatternCheck<'a> {
    pub(crate) fn new(transforms: &'a [Transform]) -> Self {
        let mut unmatched = Vec::new();
        for transform in transforms {
            unmatched.extend(transform.patterns().iter().map(|pattern| (pattern, false)));
            if let Transform::Origins { own, library } = transform {
                unmatched.extend(own.iter().chain(library).map(|pattern| (pattern, true)));
            }
        }
        Self { unmatched, latest: None }
    }

    pub(crate) fn look_in(&mut self, run: &Profile) {
        self.unmatched.retain(|&(pattern, may_name_package)| {
            !((may_name_package && names_package(pattern, run)) || matches(pattern, run))
        });
        self.latest = (!self.unmatched.is_empty()).then(|| run.clone());
    }

    pub(crate) fn finish(self) -> Result<()> {
        match (self.unmatched.first(), self.latest) {
            (Some((pattern, _)), Some(run)) => Err(pattern.no_match(&run).into()),
            _ => Ok(()),
        }
    }
}

/// A [`PatternCheck`] of one profile.
pub(crate) fn check_patterns(transforms: &[Transform], profile: &Profile) -> Result<()> {
    let mut check = PatternCheck::new(transforms);
    check.look_in(profile);
    check.finish()
}

/// The same for a part of a run, as `--time` selects it. What a pattern names may run in another part,
/// and the same flags must serve for every part. So a miss is only a warning, unless nothing is in focus.
pub(crate) fn check_patterns_in_part(
    transforms: &[Transform],
    part: &Profile,
    session: &Session,
) -> Result<()> {
    let mut check = PatternCheck::new(transforms);
    check.look_in(part);
    if is_out_of_focus(transforms, part) {
        return check.finish();
    }
    for (pattern, _) in check.unmatched {
        session.warn(format!("no function in the selected samples matches '{}'", pattern.text()));
    }
    Ok(())
}

fn names_package(pattern: &Pattern, profile: &Profile) -> bool {
    Packages::of(profile).all().iter().any(|package| pattern.matches_package(&package.name))
}

/// Whether a run has none of the functions that are in focus.
pub(crate) fn is_out_of_focus(transforms: &[Transform], run: &Profile) -> bool {
    transforms.iter().any(|it| matches!(it, Transform::Filter(Filter::Focus, _)) && it.misses(run))
}

/// Applies the transforms in order, leaving out filters that find nothing.
pub(crate) fn apply(
    transforms: &[Transform],
    profile: Profile,
    session: &Session,
) -> Result<Profile> {
    let steps: Vec<&Transform> = transforms.iter().filter(|it| !it.misses(&profile)).collect();
    if steps.is_empty() {
        return Ok(profile);
    }
    let changes_costs = steps.iter().any(|step| !matches!(step, Transform::Origins { .. }));
    if changes_costs && matches!(profile.body(), Body::Edges(_)) && profile.has_estimated_paths() {
        session
            .note("this input has calls but no stacks, so filters and groups give estimates (~)");
    }
    // Remainders are shared out row by row, so the order must not depend on how the input was read.
    let mut profile = profile.sorted();
    // A filter may remove the entry point, by which own code is known.
    profile.set_origins(&[], &[]);
    profile.note_symptoms();
    for step in steps {
        if profile.is_empty() {
            break;
        }
        profile = step.apply(profile, session)?;
    }
    Ok(profile)
}
