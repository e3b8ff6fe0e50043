//! What the readers of JSON formats share.

use pconv_model::{StackId, StacksBuilder};
use serde::de::DeserializeOwned;
use serde_json::Number;

use crate::json_keys::{start, tokens};
use crate::skipped::Skipped;
use crate::{Context, Error, Place, Result, Source};

/// Old V8 profiles take two levels for a frame, and V8 records at most 255 frames.
const MAX_NESTING: usize = 600;

/// The whole text. A title above the object is blanked, so that the lines keep their numbers.
pub(crate) fn read_text(source: Source<'_>, context: &mut Context) -> Result<String> {
    let mut bytes = source.read_text(context)?;
    let title = start(&bytes).unwrap_or(0);
    warn_of_title(&bytes[..title], context);
    for byte in bytes[..title].iter_mut().filter(|byte| **byte != b'\n') {
        *byte = b' ';
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into()))
}

/// Says that the lines above the JSON are skipped, if they hold anything.
pub(crate) fn warn_of_title(title: &[u8], context: &mut Context) {
    let mut skipped = Skipped::default();
    for (line, number) in title.split(|&byte| byte == b'\n').zip(1..) {
        if !line.trim_ascii().is_empty() {
            skipped.add(line, || Place::Line(number));
        }
    }
    skipped.warn("above the JSON", context);
}

/// Like `serde_json::from_str`, with room for [`MAX_NESTING`] levels rather than 128.
pub(crate) fn decode<T: DeserializeOwned>(text: &str) -> Result<T> {
    if tokens(text.as_bytes()).any(|(depth, _)| depth > MAX_NESTING) {
        let cause = format!("the JSON nests over {MAX_NESTING} levels deep, so it is no profile");
        return Err(Error::new(cause));
    }
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

/// A cost: whole numbers stay exact beyond 2^53.
pub(crate) fn add_number(
    builder: &mut StacksBuilder,
    (stack, event): (StackId, usize),
    number: &Number,
) -> Result<()> {
    Ok(match number.as_i64() {
        Some(whole) => builder.add(stack, event, whole),
        None => builder.add_weight(stack, event, number.as_f64().unwrap_or(f64::NAN)),
    }?)
}
