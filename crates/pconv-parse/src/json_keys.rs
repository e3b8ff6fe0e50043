//! Finds the top-level keys of JSON, which tell its formats apart, in text that need not be whole.

use foldhash::HashSet;

/// The most lines of a title, or of the profiler's messages, above the JSON.
const MAX_TITLE_LINES: usize = 20;

/// The keys of the object in `text`, or none if it holds no object.
pub(crate) fn top_keys(text: &[u8]) -> HashSet<Vec<u8>> {
    let object = start(text).map_or(&[][..], |start| &text[start..]);
    let keys = tokens(object).filter_map(|(depth, key)| key.filter(|_| depth == 1));
    keys.map(<[u8]>::to_vec).collect()
}

/// Where the object starts: at the first line that opens one.
pub(crate) fn start(text: &[u8]) -> Option<usize> {
    first_line(text, |line| {
        let inside = line.strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
        matches!(inside, Some([] | [b'"', ..] | [b'}'] | [b'}', b'\r' | b'\n', ..]))
    })
}

/// Where an array of objects starts, unless it is inside an object.
pub(crate) fn array_start(text: &[u8]) -> Option<usize> {
    let opens_array = |line: &[u8]| {
        line.strip_prefix(b"[").is_some_and(|inside| inside.trim_ascii_start().starts_with(b"{"))
    };
    first_line(text, opens_array).filter(|&array| start(text).is_none_or(|object| array < object))
}

/// The first line below the title for which `opens` accepts the text from there on.
fn first_line(text: &[u8], opens: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut rest = text.trim_ascii_start();
    for _ in 0..MAX_TITLE_LINES {
        if opens(rest) {
            return Some(text.len() - rest.len());
        }
        rest = rest[memchr::memchr(b'\n', rest)?..].trim_ascii_start();
    }
    None
}

/// Each opening bracket and each key, with its depth. The text need not be whole or valid.
pub(crate) fn tokens(mut text: &[u8]) -> impl Iterator<Item = (usize, Option<&[u8]>)> {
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
        let keys = |text: &str| {
            let mut keys = Vec::from_iter(top_keys(text.as_bytes()));
            keys.sort();
            String::from_utf8(keys.join(&b' ')).unwrap()
        };
        assert_eq!(keys(r#"{"name": "\"nodes\":", "a": {"head": 1}, "shared" :"#), "a name shared");
        assert_eq!(keys("Title\r\n\r\n {\r\n \"samples\": [1,"), "samples");
        assert_eq!(keys("{main};nodes 1"), "");
    }
}
