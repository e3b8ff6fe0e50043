//! Keeps serde-pickle from pickles that it cannot survive.
//!
//! It copies and drops its values recursively, so deep nesting overflows the stack; and it copies a
//! shared value at each use, so a few hundred bytes can stand for terabytes.

use super::{Graph, Value};
use crate::{Error, Result};

/// A pstats table has 4 levels.
const MAX_NESTING: u32 = 64;
/// How many times its size a pickle may take with its shared values written out.
const MAX_EXPANSION: u64 = 64;
const SMALL_ENOUGH: u64 = 1 << 20;

/// A value as a tree.
#[derive(Clone, Copy)]
struct Extent {
    levels: u32,
    bytes: u64,
}

/// Refuses a pickle that is damaged, cut off, nested too deeply or too large as a tree.
///
/// What passes is safe to give to serde-pickle.
pub fn check_pickle(bytes: &[u8]) -> Result<()> {
    let graph = Graph::read(bytes)?;
    let refuse = |why: String| Error::new(format!("this pickle {why}, so it is no profile"));
    let too_deep = || refuse(format!("holds itself or nests over {MAX_NESTING} levels deep"));
    let mut known = vec![None; graph.objects.len()];
    let mut measure = |value| extent(&graph, value, MAX_NESTING, &mut known).ok_or_else(too_deep);
    (0..graph.objects.len()).try_for_each(|index| measure(Value::Object(index)).map(drop))?;
    let mut copied = 0_u64;
    for &value in &graph.reused {
        copied = copied.saturating_add(measure(value)?.bytes);
    }
    if copied > SMALL_ENOUGH.max(bytes.len() as u64 * MAX_EXPANSION) {
        return Err(refuse(format!("unfolds to over {MAX_EXPANSION} times its size")));
    }
    Ok(())
}

/// `None` if the value has more than `room` levels.
fn extent(
    graph: &Graph<'_>,
    value: Value<'_>,
    room: u32,
    known: &mut [Option<Extent>],
) -> Option<Extent> {
    // What serde-pickle spends on any value, roughly.
    const VALUE_BYTES: u64 = 16;
    let index = match value {
        Value::Object(index) => index,
        Value::Text(text) => return Some(Extent { levels: 0, bytes: text.len() as u64 }),
        _ => return Some(Extent { levels: 0, bytes: 0 }),
    };
    if known[index].is_none() {
        let (object, room) = (&graph.objects[index], room.checked_sub(1)?);
        let mut sum = Extent { levels: 1, bytes: 0 };
        for &item in object.items.iter().chain([&object.state]) {
            let item = extent(graph, item, room, known)?;
            sum.levels = sum.levels.max(item.levels + 1);
            sum.bytes = sum.bytes.saturating_add(item.bytes).saturating_add(VALUE_BYTES);
        }
        known[index] = Some(sum);
    }
    known[index].filter(|extent| extent.levels <= room)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(parts: &[&[u8]]) -> String {
        check_pickle(&parts.concat()).map_or_else(|error| error.to_string(), |()| "safe".to_owned())
    }

    #[test]
    fn only_trees_of_modest_size_pass() {
        assert_eq!(verdict(&[b"\x80\x02N", &[0x85; 64], b"."]), "safe");
        assert!(verdict(&[b"\x80\x02N", &[0x85; 100_000], b"."]).contains("levels"));
        assert!(verdict(&[b"\x80\x02]q\0h\0a."]).contains("holds itself"));
        assert!(verdict(&[b"\x80\x02N", &b"2\x86".repeat(50), b"."]).contains("unfolds"));
        assert!(
            verdict(&[b"\x80\x02X\xff\xff\xff\x7fab"]).starts_with("byte 2: the file is trunc")
        );
    }
}
