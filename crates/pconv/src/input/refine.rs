//! Applies the flags that change names and costs to the sum of the inputs.

use anyhow::{Result, ensure};
use pconv_model::{Body, Pattern, Profile};

use super::InputArgs;
use super::args::GroupBy;
use crate::messages::Messages;

/// Makes a profile from another and, by function, whether it is selected.
pub(crate) type Filter = fn(&Profile, &[bool]) -> Result<Profile, pconv_model::Error>;

pub(super) fn refine(profile: Profile, args: &InputArgs, messages: &Messages) -> Result<Profile> {
    let mut profile = if args.no_demangle { profile } else { profile.demangled()? };
    let InputArgs { focus, ignore, hide, group_by, .. } = args;
    let patterns = [&focus[..], ignore, hide].concat();
    if patterns.is_empty() && *group_by == GroupBy::Function {
        return Ok(profile);
    }
    // Checked at the start, since one filter may remove what another names.
    Pattern::select(&patterns, &profile)?;
    if matches!(profile.body(), Body::Edges(_)) {
        messages
            .note("this input has calls but no stacks, so filters and groups give estimates (~)");
    }

    // Estimates add up floats, which must meet in the same order however the input was read.
    profile = profile.sorted();
    let filters =
        [(focus, Profile::focused as Filter), (ignore, Profile::ignoring), (hide, Profile::hiding)];
    for (patterns, filter) in filters.into_iter().filter(|(patterns, _)| !patterns.is_empty()) {
        profile = filter(&profile, &Pattern::select_any(patterns, &profile))?;
    }
    ensure!(!profile.is_empty(), "no samples are left after --focus and --ignore; loosen them");
    Ok(match group_by {
        GroupBy::Function => profile,
        GroupBy::Line if !profile.has_lines() => {
            messages.warn("this input has no executing lines, so costs stay by function");
            profile
        }
        GroupBy::Line => profile.by_line()?,
        GroupBy::File => profile.by_file()?,
        GroupBy::Object => profile.by_object()?,
    })
}
