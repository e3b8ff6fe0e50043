//! pconv's own JSON. Its schema and reader are in `pconv-archive`.

use pconv_model::Profile;

use crate::{Error, Result, Source, json};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    json::is_of(json::Kind::Archive, source)
}

pub(crate) fn read(text: &str) -> Result<Profile> {
    pconv_archive::read(text.as_bytes()).map_err(|error| match error {
        pconv_archive::Error::Json(error) => error.into(),
        other => Error::new(other.to_string()),
    })
}
