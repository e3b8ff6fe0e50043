//! What the JSON formats share: telling them apart by their top-level keys, in any order.

use pconv_model::{Profile, StackId, StacksBuilder};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Number;

use crate::skipped::Skipped;
use crate::{
    Context, Error, Place, Result, Source, archive, cpuprofile, gprof2dot_json, speedscope,
};

/// Old V8 profiles take two levels for a frame, and V8 records at most 255 frames.
const MAX_NESTING: usize = 600;
/// The most lines of a title, or of the profiler's messages, above the JSON.
const MAX_TITLE_LINES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Archive,
    Speedscope,
    Cpuprofile,
    Gprof2dot,
    /// No profile that pconv reads, and what to do about it.
    Foreign(&'static str),
}

/// A key that marks a format outranks one that others have too, so those come first.
const KEYS: &[(&[&str], Kind)] = &[
    // pconv writes `schema` first, but a script that sorts the keys leaves only the calls in sight.
    (&["schema", "calls"], Kind::Archive),
    (
        &["traceEvents"],
        Kind::Foreign(
            "this is a Chrome trace; open it in speedscope and export it, or record with \
             `node --cpu-prof`",
        ),
    ),
    (
        &["snapshot"],
        Kind::Foreign("this is a V8 heap snapshot, which has no calls; use `node --cpu-prof`"),
    ),
    (
        &["libs", "threads"],
        Kind::Foreign(
            "this is a profile for the Firefox Profiler, as samply writes; record with \
             `perf record -g` and pass what `perf script` prints",
        ),
    ),
    (&["profiles", "shared", "activeProfileIndex"], Kind::Speedscope),
    (&["nodes", "head", "timeDeltas", "timestamps", "samples", "profile"], Kind::Cpuprofile),
    (&["events", "costs"], Kind::Gprof2dot),
];

impl Kind {
    /// The format that the top-level keys of a text, or of its start, point to.
    pub(crate) fn of(text: &[u8]) -> Option<Self> {
        let rank = |key: &[u8]| {
            KEYS.iter().position(|(names, _)| names.iter().any(|name| name.as_bytes() == key))
        };
        let mut best = KEYS.len();
        for rank in top_keys(&text[start(text)?..]).filter_map(rank) {
            best = best.min(rank);
            if best == 0 {
                break;
            }
        }
        KEYS.get(best).map(|&(_, kind)| kind)
    }
}

/// Whether the input is an object whose keys, as far as detection sees them, are of this kind.
pub(crate) fn is_of(kind: Kind, source: &Source<'_>) -> bool {
    Kind::of(source.text_head()) == Some(kind)
}

/// Any object. Its telling keys may come after more than detection sees.
pub(crate) fn sniff_any(source: &Source<'_>) -> bool {
    let text = source.text_head();
    start(text).is_some_and(|at| text[..at].trim_ascii().is_empty()) || Kind::of(text).is_some()
}

/// Reads whichever format the keys of the whole text point to.
pub(crate) fn parse_any(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let text = &read_text(source, context)?;
    match Kind::of(text.as_bytes()) {
        Some(Kind::Archive) => archive::read(text),
        Some(Kind::Speedscope) => speedscope::read(text, context),
        Some(Kind::Cpuprofile) => cpuprofile::read(text, context),
        Some(Kind::Gprof2dot) => gprof2dot_json::read(text, context),
        Some(Kind::Foreign(advice)) => Err(Error::new(advice)),
        None => decode::<IgnoredAny>(text).and(Err(Error::new(
            "unknown format: this JSON is not from pconv, speedscope, V8 or for gprof2dot; \
             `pconv formats` lists what is read",
        ))),
    }
}

/// The whole text. A title above the object is blanked, so that the lines keep their numbers.
pub(crate) fn read_text(source: Source<'_>, context: &mut Context) -> Result<String> {
    let mut bytes = source.read_text(context)?;
    let title = start(&bytes).unwrap_or(0);
    let mut skipped = Skipped::default();
    for (line, number) in bytes[..title].split_mut(|&byte| byte == b'\n').zip(1..) {
        if !line.trim_ascii().is_empty() {
            skipped.add(line, || Place::Line(number));
            line.fill(b' ');
        }
    }
    skipped.warn("above the JSON", context);
    Ok(String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into()))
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

/// Where the object starts: at the first line that opens one.
fn start(text: &[u8]) -> Option<usize> {
    let mut rest = text.trim_ascii_start();
    for _ in 0..MAX_TITLE_LINES {
        let inside = rest.strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
        if matches!(inside, Some([] | [b'"', ..] | [b'}'] | [b'}', b'\r' | b'\n', ..])) {
            return Some(text.len() - rest.len());
        }
        rest = rest[memchr::memchr(b'\n', rest)?..].trim_ascii_start();
    }
    None
}

fn top_keys(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    tokens(text).filter_map(|(depth, key)| key.filter(|_| depth == 1))
}

/// Each opening bracket and each key, with its depth. The text need not be whole or valid.
fn tokens(mut text: &[u8]) -> impl Iterator<Item = (usize, Option<&[u8]>)> {
    let mut depth = 0_usize;
    std::iter::from_fn(move || {
        loop {
            match text.split_off_first()? {
                b'{' | b'[' => {
                    depth += 1;
                    return Some((depth, None));
                }
                b'}' | b']' => depth = depth.saturating_sub(1),
                b'"' => {
                    let string = text.split_off(..string_length(text)?)?;
                    text = text[1..].trim_ascii_start();
                    if text.starts_with(b":") {
                        return Some((depth, Some(string)));
                    }
                }
                _ => {}
            }
        }
    })
}

/// The offset of the closing quote.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        length += memchr::memchr2(b'"', b'\\', text.get(length..)?)?;
        if text[length] == b'"' {
            return Some(length);
        }
        length += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_top_level_keys_count() {
        let kind = |text: &str| Kind::of(text.as_bytes());
        assert_eq!(
            kind(r#"{"name": "\"nodes\":", "a": {"head": 1}, "shared" :"#),
            Some(Kind::Speedscope)
        );
        assert_eq!(kind("Title\r\n\r\n {\r\n \"samples\": [1,"), Some(Kind::Cpuprofile));
        assert_eq!(kind(r#"{"name": "events", "functions": [{"costs": "#), None);
        assert_eq!(kind("{main};nodes 1"), None);
    }
}
