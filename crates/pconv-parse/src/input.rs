//! Reads an input as the registry says.

use pconv_model::Profile;

use crate::registry::Claim;
use crate::{Context, Format, Result, Source, mistakes};

/// Reads an input in the given format, or else in the one that its content has.
///
/// Gives `None` for an empty file, and for a profile with neither cost nor calls.
pub fn read(
    mut source: Source<'_>,
    named: Option<&Format>,
    context: &mut Context,
) -> Result<Option<Profile>> {
    let mut detected = Format::detect(&source);
    if source.is_short() && source.text_head().trim_ascii().is_empty() {
        return Ok(None);
    }
    // An input in which nothing was selected has samples all the same.
    let selects = !context.selection.is_all();
    let is_empty =
        |profile: &Profile| profile.is_empty() && !(selects && profile.samples().is_some());
    if let Some(mistake) = mistakes::recognise(&source) {
        return Err(mistakes::error(mistake));
    }
    let named = named.filter(|format| !(format.means_any_json && source.has_json()));
    if named.is_none() && source.has_json() {
        // The telling keys may come after more than detection sees.
        if detected.is_none_or(|format| format.claim == Claim::Loose) {
            source = source.with_all_json_keys(context)?;
            detected = Format::detect(&source);
        }
        if let Some(mistake) = mistakes::foreign_json(&source) {
            return Err(mistakes::error(mistake));
        }
    }
    let Some(format) = named.or(detected) else {
        return Err(mistakes::unknown_format(&source));
    };
    let parsed = (format.parse)(source, context);
    // Where lenient reading saved nothing, the damage is the cause.
    if let Some(damage) = context.damage()
        && parsed.as_ref().map_or(true, is_empty)
    {
        return Err(damage.clone().advise("no part of it is whole, so get the file again"));
    }
    let mut profile = parsed.map_err(|error| match detected {
        Some(other) if other.name != format.name => {
            error.advise(&format!("it looks like {}, so leave out -f", other.name))
        }
        _ => error.or_advise("check that it is the profiler's whole file, or record it again"),
    })?;
    // An archive names the format that its profile first had.
    if let Some(first) = Format::profiles().find(|it| it.name == profile.header().format) {
        profile.set_traits(first.traits);
    }
    profile.evidence_mut().merge(&std::mem::take(&mut context.evidence));
    if profile.symbols().has_lost_characters() {
        context.warn("some names are not UTF-8; their other bytes show as \u{fffd}");
    }
    Ok(if is_empty(&profile) { None } else { Some(profile) })
}
