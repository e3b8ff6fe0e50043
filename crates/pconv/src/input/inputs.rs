//! Makes a profile of one input, whatever it holds.
//!
//! An input is a file, a folder, or several files that make sense only together. A run record is
//! turned into a profile here, so that the loader sees nothing but profiles.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use pconv_model::Profile;
use pconv_parse::{Context, Format, Source};
use pconv_records::files::Reader;
use pconv_records::{Kind, Record};

use super::opener::name_of;
use super::record_host::RecordHost;
use crate::error::{ErrorKind, failure};
use crate::session::{Messages, Session};

/// Divides `paths` into inputs. Nearly always, each path is one.
pub(super) fn group(paths: &[PathBuf], session: &Session) -> Vec<Vec<PathBuf>> {
    let host = RecordHost::new(session);
    if paths.len() > 1
        && let Some(record) = Record::find(paths, &host)
    {
        return record.into_groups(&host);
    }
    paths.iter().map(|path| vec![path.clone()]).collect()
}

/// Whether the files of a folder make one input together, as the logs of a workflow do.
pub(super) fn is_one_input(folder: &Path, session: &Session) -> bool {
    Record::find(&[folder.to_owned()], &RecordHost::new(session)).is_some()
}

/// Reads a stream, which messages call `name`. Gives `None` if it is empty.
pub(super) fn read_source(
    name: &str,
    source: Source<'_>,
    format: Option<&Format>,
    context: &mut Context,
) -> Result<Option<Profile>> {
    match Kind::of(&source) {
        Some(kind) if format.is_none() => Ok(Some(kind.read_profile(name, source, context)?)),
        _ => Ok(pconv_parse::read(source, format, context)?),
    }
}

/// Reads an input that is a folder or several files. Errors and warnings name the file.
pub(super) fn read_together(
    paths: &[PathBuf],
    lenient: bool,
    session: &Session,
    warnings: &mut Vec<String>,
) -> Result<Profile> {
    let aside = session.aside();
    let host = RecordHost::new(&aside);
    let first = &paths[0];
    let Some(record) = Record::find(paths, &host) else {
        let advice = if first.join("form.template").is_file() {
            pconv_parse::INSTRUMENTS_ADVICE
        } else {
            "this is a folder; name the profiles in it, as in DIR/*"
        };
        return Err(failure(ErrorKind::InvalidInput, advice)).context(name_of(first));
    };
    let profile = record.read_profile(Reader { host: &host, lenient })?;
    warnings.extend(Messages::of(&aside).texts);
    if profile.is_empty() {
        let advice = "no samples: no entity went from one state to another; `pconv durations` \
                      measures between events";
        return Err(failure(ErrorKind::NoSamples, advice)).context(name_of(first));
    }
    Ok(profile)
}
