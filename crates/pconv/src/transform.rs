//! What is done to a profile between reading and writing: filters and groups, as a list.

use anyhow::Result;
use pconv_model::{Body, Pattern, Profile};

use crate::host::Host;

/// One step from a profile to another.
#[derive(Clone, Debug)]
pub(crate) enum Transform {
    /// A filter on the functions that match any of the patterns.
    Filter(Filter, Vec<Pattern>),
    GroupBy(GroupBy),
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
}

impl Transform {
    pub(crate) fn is_filter(&self) -> bool {
        matches!(self, Self::Filter(..))
    }

    /// Whether it needs the executing lines, which readers otherwise skip.
    pub(crate) fn needs_lines(&self) -> bool {
        matches!(self, Self::GroupBy(GroupBy::Line))
    }

    fn patterns(&self) -> &[Pattern] {
        match self {
            Self::Filter(_, patterns) => patterns,
            Self::GroupBy(_) => &[],
        }
    }

    /// Whether this is a filter that finds nothing in the profile.
    fn misses(&self, profile: &Profile) -> bool {
        self.is_filter() && !self.patterns().iter().any(|pattern| matches(pattern, profile))
    }

    fn apply(&self, profile: Profile, host: &dyn Host) -> Result<Profile, pconv_model::Error> {
        let selected = || Pattern::select_any(self.patterns(), &profile);
        match self {
            Self::Filter(Filter::Focus, _) => profile.focused(&selected()),
            Self::Filter(Filter::Ignore, _) => profile.ignoring(&selected()),
            Self::Filter(Filter::Hide, _) => profile.hiding(&selected()),
            Self::GroupBy(GroupBy::Line) if !profile.has_lines() => {
                host.warn("this input has no executing lines, so costs stay by function");
                Ok(profile)
            }
            Self::GroupBy(GroupBy::Line) => profile.by_line(),
            Self::GroupBy(GroupBy::File) => profile.by_file(),
            Self::GroupBy(GroupBy::Object) => profile.by_object(),
        }
    }
}

fn matches(pattern: &Pattern, profile: &Profile) -> bool {
    profile.symbols().function_ids().any(|function| pattern.matches(profile, function))
}

/// Refuses a pattern that matches in none of the runs. One is enough, since what a filter names may
/// be new or gone. This comes before any transform, which might remove what a later one names.
pub(crate) fn check_patterns(transforms: &[Transform], runs: &[&Profile]) -> Result<()> {
    let Some(latest) = runs.last() else { return Ok(()) };
    for pattern in transforms.iter().flat_map(Transform::patterns) {
        if !runs.iter().any(|run| matches(pattern, run)) {
            return Err(pattern.no_match(latest).into());
        }
    }
    Ok(())
}

/// Whether a run has none of the functions that are in focus.
pub(crate) fn is_out_of_focus(transforms: &[Transform], run: &Profile) -> bool {
    transforms.iter().any(|it| matches!(it, Transform::Filter(Filter::Focus, _)) && it.misses(run))
}

/// Applies the transforms in order, leaving out filters that find nothing.
pub(crate) fn apply(
    transforms: &[Transform],
    profile: Profile,
    host: &dyn Host,
) -> Result<Profile> {
    let steps: Vec<&Transform> = transforms.iter().filter(|it| !it.misses(&profile)).collect();
    if steps.is_empty() {
        return Ok(profile);
    }
    if matches!(profile.body(), Body::Edges(_)) {
        host.note("this input has calls but no stacks, so filters and groups give estimates (~)");
    }
    // Estimates add up floats, which must meet in the same order however the input was read.
    let mut profile = profile.sorted();
    for step in steps {
        if profile.is_empty() {
            break;
        }
        profile = step.apply(profile, host)?;
    }
    Ok(profile)
}
