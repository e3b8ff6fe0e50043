//! pconv's own JSON. Its schema and reader are in `pconv-schemas`.

use pconv_model::Profile;

use crate::{Context, Error, Result, Source, json};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    // pconv writes `schema` first, but a script that sorts the keys leaves only the calls in sight.
    source.has_json_key(&["schema", "calls"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let text = json::read_text(source, context)?;
    pconv_schemas::archive::read(text.as_bytes(), context.sample_sink()).map_err(
        |error| match error {
            pconv_schemas::archive::Error::Json(error) => error.into(),
            other => Error::new(other.to_string()),
        },
    )
}
