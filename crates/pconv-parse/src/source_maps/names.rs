//! The original names of functions.
//!
//! A map names identifiers, not functions. So the identifier that V8 took a function's name from has
//! to be found among the tokens just before the function's start.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use oxc_sourcemap::Token;
use pconv_schemas::frame::ANONYMOUS;
use regex::Regex;

use super::map::{Map, in_script};
use super::script::Start;
use super::text::identifier;

/// From `function(` to `async function* (`, the columns between the keyword and the bracket.
const KEYWORD_WIDTH: RangeInclusive<u32> = 8..=16;
/// The widest text between a name and its function: ` = `.
const WIDEST_ASSIGNMENT: u32 = 3;
/// Three letters give a minifier over 200,000 names.
pub(super) const WIDEST_MINIFIED: usize = 3;
/// How far above its constructor the start of a class is looked for.
const MOST_LINES_OF_FIELDS: u32 = 500;
/// How much of a line is searched, since a source may itself be minified.
const MOST_COLUMNS: usize = 200;

static CLASS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^\s*(?:(?:export|default|abstract) )*(?:class (NAME)|\w+ (NAME) = class\b)")
});
static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:(?:export|default|async) )*function[ *]+(NAME) ?[(<]"));
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\b(?:const|let|var) (NAME)(?:: [^=]+)? = (?:async )?\(?$"));

fn regex(pattern: &str) -> Regex {
    let ascii = format!("(?-u){}", pattern.replace("NAME", r"[\w$]+").replace("[^=]", "[ -<>-~]"));
    Regex::new(&ascii).expect("the pattern is valid")
}

fn captured(regex: &Regex, code: &str) -> Option<String> {
    let captures = regex.captures(&code[..code.len().min(MOST_COLUMNS)])?;
    captures.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned())
}

/// The name of a function in its source. `None` if V8's name is that already, or the best there is.
pub(super) fn original(start: Start<'_>, map: &Map<'_>) -> Option<String> {
    if start.is_top_level() || start.name.starts_with('<') {
        return None;
    }
    if let Some(name) = declared_name(start, map) {
        return Some(name);
    }
    if start.name == ANONYMOUS {
        return assigned_name(start, map);
    }
    if let Some(token) = constructor(start, map) {
        return class_name(token, map);
    }
    // V8 writes `get total` for a getter, and `Cart.add` for `Cart.prototype.add = function`.
    let (qualifier, last) =
        start.name.split_at(start.name.rfind(['.', ' ']).map_or(0, |at| at + 1));
    let token = name_token(start, last, map)?;
    let qualifier = with_original_object(qualifier, token, map);
    Some(format!("{qualifier}{}", renamed(token, map).unwrap_or(last)))
}

/// The token of the identifier `name`, where that declares the function or is assigned it.
pub(super) fn name_token(start: Start<'_>, name: &str, map: &Map<'_>) -> Option<Token> {
    let width = name.encode_utf16().count() as u32;
    let ending_at = |column: u32| {
        if column == 0 {
            // The line was broken after the `=`.
            let token = *map.tokens_through(start.line.checked_sub(1)?, u32::MAX).last()?;
            return (token.get_dst_line() + 1 == start.line).then_some(token);
        }
        let latest = column.checked_sub(width)?;
        let token = *map.tokens_through(start.line, latest).last()?;
        let (line, column) = in_script(&token);
        if line != start.line || latest - column > WIDEST_ASSIGNMENT {
            return None;
        }
        // No other token starts inside an identifier.
        let last_letter = column + width.saturating_sub(1);
        (map.tokens_through(line, last_letter).last() == Some(&token)).then_some(token)
    };
    match keyword(start, map) {
        Some(keyword) if start.column - keyword.get_dst_col() != width => {
            ending_at(keyword.get_dst_col()).or_else(|| ending_at(start.column))
        }
        _ => ending_at(start.column),
    }
}

/// The token just before a function's start, if it is as far off as the keyword `function` would be.
fn keyword(start: Start<'_>, map: &Map<'_>) -> Option<Token> {
    let token = *map.tokens_through(start.line, start.column.checked_sub(1)?).last()?;
    let (line, column) = in_script(&token);
    (line == start.line && KEYWORD_WIDTH.contains(&(start.column - column))).then_some(token)
}

/// The name that the map gives an identifier, unless the source contradicts it. Maps that were made
/// from other maps have such mistakes.
fn renamed<'a>(token: Token, map: &Map<'a>) -> Option<&'a str> {
    let name = map.name_of(token)?;
    let Some(code) = map.source_from(token).filter(|_| name.is_ascii()) else { return Some(name) };
    code[..code.len().min(MOST_COLUMNS)].contains(name).then_some(name)
}

/// A qualifier such as `t.`, with the original name of its first part if a minifier made that up.
fn with_original_object(qualifier: &str, member: Token, map: &Map<'_>) -> String {
    let Some((object, rest)) = qualifier.split_once('.') else { return qualifier.to_owned() };
    let (line, column) = in_script(&member);
    // V8 leaves `prototype` out of the name, but it has a token.
    let parts = qualifier.matches('.').count() + 1;
    let earlier = map.tokens_through(line, column).iter().rev().skip(1).take(parts);
    let is_member = |name: &str| name == "prototype" || rest.split('.').any(|part| part == name);
    let original = earlier.filter_map(|&token| renamed(token, map)).find(|name| !is_member(name));
    match original {
        Some(original) if object.len() <= WIDEST_MINIFIED => format!("{original}.{rest}"),
        _ => qualifier.to_owned(),
    }
}

/// The token of `constructor` or `class`, if the function is a constructor. V8 names one after its
/// class, whose identifier may be anywhere above.
pub(super) fn constructor(start: Start<'_>, map: &Map<'_>) -> Option<Token> {
    const WORD: &str = "constructor";
    let spells = |token: Token, word: &str| Some(identifier(map.source_from(token)?) == word);
    let at_start = map.token_at(start).filter(|&token| spells(token, "class") == Some(true));
    at_start.or_else(|| {
        let token = keyword(start, map)?;
        let is_as_wide = (start.column - token.get_dst_col()) as usize == WORD.len();
        (is_as_wide && spells(token, WORD).unwrap_or(start.name.len() != WORD.len()))
            .then_some(token)
    })
}

fn class_name(token: Token, map: &Map<'_>) -> Option<String> {
    let text = map.source_text(token)?;
    let line = token.get_src_line();
    let mut lines = (line.saturating_sub(MOST_LINES_OF_FIELDS)..=line).rev();
    let name = lines.find_map(|line| captured(&CLASS, text.line(line)))?;
    // `export default class extends Base` has no name.
    (name != "extends").then_some(name)
}

/// The name after `function` in the source. A minifier drops it where nothing refers to it, and V8
/// then has no name or that of a property.
pub(super) fn declared_name(start: Start<'_>, map: &Map<'_>) -> Option<String> {
    let keyword = keyword(start, map)?;
    captured(&DECLARATION, map.source_from(keyword)?)
}

/// The variable that the source assigns an anonymous function to. A minifier may inline the variable,
/// and tsx hides it from V8 by wrapping the function in a call.
fn assigned_name(start: Start<'_>, map: &Map<'_>) -> Option<String> {
    let is_function = |&token: &Token| map.source_from(token).map(identifier) == Some("function");
    let at_start = map.token_at(start).filter(|token| token.get_dst_col() == start.column);
    let token = keyword(start, map).filter(is_function).or(at_start)?;
    let text = map.source_text(token)?;
    captured(&ASSIGNMENT, text.before(token.get_src_line(), token.get_src_col(), MOST_COLUMNS))
}
