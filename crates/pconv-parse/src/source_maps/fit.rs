//! Whether a map is of the build that ran.
//!
//! A map has no checksum of its script, and the script may have been built again since the profile
//! was recorded. But V8 states each function's name and position, and the map and the script must
//! agree with that. No single function decides, since V8 takes some names from code that is far
//! from the function.

use super::map::{Map, in_script};
use super::names;
use super::script::{Script, Start};
use super::text::{Text, identifier, is_in_identifier};

/// The widest text between a name and its function's start.
const WIDEST_GAP: usize = " = async function* ".len();

/// `text` is the script that was found with the map. `is_guess` says that both may be a namesake's.
pub(super) fn fits(
    script: &Script<'_>,
    text: Option<&Text<'_>>,
    map: &Map<'_>,
    is_guess: bool,
) -> bool {
    if script.starts().all(|start| map.token_at(start).is_none()) {
        // That is as it should be only for the top level and the compiler's helpers.
        return !is_guess && !script.starts().any(has_plain_name);
    }
    let mut agreeing = 0;
    let mut disagreeing = 0;
    for start in script.starts().rev() {
        let agrees = match text {
            Some(text) => agrees_with_script(start, text, map),
            None => agrees_with_sources(start, map),
        };
        match agrees {
            Some(true) => agreeing += 1,
            Some(false) => disagreeing += 1,
            None => {}
        }
        // An edit moves only the code after it. A bundle often ends with the program's few own
        // functions, and the many of its libraries would outvote them. So the votes are counted
        // from the end, and a clear majority against the map at any point decides.
        if disagreeing >= 3 && disagreeing > agreeing {
            return false;
        }
    }
    let is_unmapped = |start| has_plain_name(start) && map.token_at(start).is_none();
    if text.is_none() && agreeing == 0 && script.starts().any(is_unmapped) {
        return false;
    }
    // In a minified script, up to half of the functions agree with a wrong map by chance.
    2 * disagreeing <= agreeing
}

/// Whether the name is one identifier, and not that of a compiler's helper such as `__awaiter`.
fn has_plain_name(start: Start<'_>) -> bool {
    identifier(start.name) == start.name && !start.name.starts_with('_')
}

/// The script must have a function there, and the map a token where the script has its name.
fn agrees_with_script(start: Start<'_>, script: &Text<'_>, map: &Map<'_>) -> Option<bool> {
    if !start.is_in(script)? {
        return Some(false);
    }
    map.token_at(start).filter(|_| has_plain_name(start))?;
    let before = script.before(start.line, start.column, start.name.len() + WIDEST_GAP);
    let is_whole_word = |&(at, _): &(usize, &str)| {
        !before[..at].ends_with(is_in_identifier) && identifier(&before[at..]) == start.name
    };
    let (at, _) = before.rmatch_indices(start.name).find(is_whole_word)?;
    let position = (start.line, start.column - (before.len() - at) as u32);
    let token = map.tokens_through(position.0, position.1).last();
    Some(map.is_coarse() || token.is_some_and(|token| in_script(token) == position))
}

/// Without the script, the map must have a token where the name would be. If it holds the source, that
/// must declare a function there.
fn agrees_with_sources(start: Start<'_>, map: &Map<'_>) -> Option<bool> {
    if !has_plain_name(start) || names::constructor(start, map).is_some() {
        return None;
    }
    let Some(token) = map.token_at(start) else {
        // A short name may be that of a minified helper.
        return (start.name.len() > names::WIDEST_MINIFIED).then_some(false);
    };
    if names::declared_name(start, map).is_some() {
        return Some(true);
    }
    let name_token = names::name_token(start, start.name, map);
    let Some(source) = map.source_text(token) else {
        return (!map.is_coarse()).then_some(name_token.is_some());
    };
    if map.is_coarse() {
        return Some(source.line(token.get_src_line()).contains(start.name));
    }
    Some(name_token.is_some_and(|token| {
        let name = map.name_of(token).unwrap_or(start.name);
        let code = map.source_from(token);
        code.and_then(|code| code.strip_prefix(name)).is_some_and(is_start_of_function)
    }))
}

/// Whether the code after a name declares a function of that name, or assigns it one.
fn is_start_of_function(code: &str) -> bool {
    let code = code.trim_start();
    if code.starts_with(['=', ':']) {
        let value = code[1..].trim_start();
        let word = identifier(value);
        // After a colon comes a type, or the value of a property.
        value.is_empty()
            || value.starts_with(['(', '<'])
            || matches!(word, "function" | "async")
            || value[word.len()..].trim_start().starts_with(['=', '<', '.'])
    } else {
        code.starts_with(['(', '<'])
    }
}
