//! Reads an input as the registry says.

use pconv_model::Profile;

use crate::pickle::PICKLE_START;
use crate::registry::{Claim, Content};
use crate::{Context, Error, Format, RecordKind, Result, Source, mistakes};

/// What an input turned out to be.
#[expect(clippy::large_enum_variant, reason = "there is one for each input, and not for long")]
pub enum Input<'a> {
    /// A profile with cost or calls.
    Profile(Profile),
    /// An empty file, or a profile with neither cost nor calls.
    Empty,
    /// A file of a run record, still unread, for its reader in [`records`](crate::records).
    Record(RecordKind, Source<'a>),
}

/// Reads an input in the given format, or else in the one that its content has.
pub fn read<'a>(
    mut source: Source<'a>,
    named: Option<&Format>,
    context: &mut Context,
) -> Result<Input<'a>> {
    let mut detected = Format::detect(&source);
    if let Some(kind) = named.or(detected).and_then(Format::record) {
        return Ok(Input::Record(kind, source));
    }
    if source.is_short() && source.text_head().trim_ascii().is_empty() {
        return Ok(Input::Empty);
    }
    // An input in which nothing was selected has samples all the same.
    let selects = !context.selection.is_all();
    let is_empty =
        |profile: &Profile| profile.is_empty() && !(selects && profile.samples().is_some());
    if let Some(mistake) = mistakes::recognise(&source) {
        return Err(Error::new(mistake));
    }
    let named = named.filter(|format| !(format.means_any_json && source.has_json()));
    if named.is_none() && source.has_json() {
        // The telling keys may come after more than detection sees.
        if detected.is_none_or(|format| format.claim == Claim::Loose) {
            source = source.with_all_json_keys(context)?;
            detected = Format::detect(&source);
        }
        if let Some(mistake) = mistakes::foreign_json(&source) {
            return Err(Error::new(mistake));
        }
    }
    let Some(format) = named.or(detected) else {
        return Err(mistakes::unknown_format(&source));
    };
    let parsed = match format.content {
        Content::Profile(parse) => parse(source, context),
        Content::Record(kind) => return Ok(Input::Record(kind, source)),
    };
    // Where lenient reading saved nothing, the damage is the cause.
    if let Some(damage) = context.damage()
        && parsed.as_ref().map_or(true, is_empty)
    {
        return Err(damage.clone().advise("no part of it is whole, so get the file again"));
    }
    let mut profile = parsed.map_err(|error| match detected {
        Some(other) if other.name != format.name && other.record().is_none() => {
            error.advise(&format!("it looks like {}, so leave out -f", other.name))
        }
        _ => error.or_advise("check that it is the profiler's whole file, or record it again"),
    })?;
    // An archive names the format that its profile first had.
    if let Some(first) = Format::profiles().find(|it| it.name == profile.header().format) {
        profile.set_traits(first.traits);
    }
    if profile.symbols().has_lost_characters() {
        context.warn("some names are not UTF-8; their other bytes show as \u{fffd}");
    }
    Ok(if is_empty(&profile) { Input::Empty } else { Input::Profile(profile) })
}

/// An error that names the right subcommand, if `source` is a profile, or a record for another
/// subcommand than that of `wanted`.
pub fn refuse_other_input(source: &Source<'_>, wanted: RecordKind) -> Result<()> {
    let Some(format) = Format::detect(source) else { return Ok(()) };
    let is_sure = match format.claim {
        Claim::Sure => true,
        Claim::AnyPickle => {
            !(wanted.may_be_pickled() && source.head().starts_with(&[PICKLE_START]))
        }
        Claim::Loose => false,
    };
    match format.record() {
        Some(kind) if kind.command() != wanted.command() => Err(Error::new(format!(
            "this is {}; use `pconv {}`",
            kind.description(),
            kind.command()
        ))),
        None if is_sure => Err(Error::new(format!(
            "this is a profile in the {} format, which `pconv {}` does not read; use \
             `pconv FILE` or `pconv top`",
            format.name,
            wanted.command()
        ))),
        _ => Ok(()),
    }
}
