//! pconv's own JSON. Its schema and reader are in `pconv-archive`.

use memchr::memmem;
use pconv_model::Profile;

use crate::{Context, Error, Result, Source};

/// pconv writes `schema` first, but a script that sorts the keys leaves only the calls in sight.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let text = source.text_head().trim_ascii_start();
    let has = |key: &str| memmem::find(text, key.as_bytes()).is_some();
    text.starts_with(b"{")
        && (has("\"schema\"")
            || has("\"primitive_calls\"")
            || (has("\"caller\"") && has("\"callee\"")))
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    pconv_archive::read(&source.read_text(context)?).map_err(|error| match error {
        pconv_archive::Error::Json(error) => error.into(),
        other => Error::new(other.to_string()),
    })
}
