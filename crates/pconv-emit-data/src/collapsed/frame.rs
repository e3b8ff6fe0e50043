//! A function as a frame: `name (file@line) (in object)`.

use std::collections::HashMap;

use pconv_model::{Identity, Location, Symbols};
use pconv_schemas::frame::{Frame, is_marker};

/// The Greek question mark, which looks like `;` and ends no frame.
const SEMICOLON: char = '\u{37e}';
/// Where Unicode's pictures of the control characters and of the space start.
const PICTURES: u32 = 0x2400;
const SPACE: &str = "␠";

/// By function, its frame. If `is_bare`, objects are named only to tell two functions apart.
pub(super) fn texts(symbols: &Symbols, is_bare: bool) -> Vec<String> {
    let identities = || symbols.function_ids().map(|function| symbols.identity(function));
    let mut namesakes: HashMap<Identity<'_>, u32> = HashMap::new();
    for identity in identities().filter(|_| is_bare) {
        *namesakes.entry(Identity { object: None, ..identity }).or_default() += 1;
    }
    let frame = |identity| {
        let bare = Identity { object: None, ..identity };
        text(if namesakes.get(&bare) == Some(&1) { bare } else { identity }, '@')
    };
    identities().map(frame).collect()
}

/// The frame of one location, with its mark and, if `with_line`, its executing line.
pub(super) fn of_location(symbols: &Symbols, location: Location, with_line: bool) -> String {
    let identity = symbols.identity(location.function);
    let mut frame = match location.line.filter(|_| with_line) {
        Some(line) => text(Identity { line: Some(line), ..identity }, ':'),
        None => text(identity, '@'),
    };
    frame.extend(location.context.map(|mark| escape(symbols.text(mark))));
    frame
}

/// A text with no space in it.
pub(super) fn word(text: &str) -> String {
    escape(text).replace(' ', SPACE)
}

/// `line_mark` is `@` before a line of definition, and `:` before an executing line.
fn text(Identity { name, file, line, object }: Identity<'_>, line_mark: char) -> String {
    let mut text = escape(name);
    if text.starts_with(' ') {
        text.replace_range(..1, SPACE);
    }
    let place = file.map(place).unwrap_or_default();
    match line {
        Some(line) => text += &format!(" ({place}{line_mark}{line})"),
        None if place.ends_with(".py") => text += &format!(" ({place})"),
        None if file.is_some() || could_be_misread(&text) => text += &format!(" ({place}:0)"),
        None => {}
    }
    text.extend(object.map(|object| format!(" (in {})", self::place(object))));
    text
}

fn escape(text: &str) -> String {
    let stand_in = |c| match c {
        ';' => SEMICOLON,
        '\0'..' ' => char::from_u32(PICTURES + u32::from(c)).unwrap_or(c),
        _ => c,
    };
    text.chars().map(stand_in).collect()
}

/// A path that can stand between parentheses.
fn place(path: &str) -> String {
    if path.is_empty() {
        // Python's `profile` module gives builtins this file, which differs from none.
        return "\"\"".to_owned();
    }
    let depth = path.bytes().try_fold(0_usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let mut text = escape(path);
    if text.starts_with("in ") {
        text.replace_range(2..3, SPACE);
    }
    if depth == Some(0) { text } else { text.replace('(', "⦅").replace(')', "⦆") }
}

/// Whether a bare name could pass for a marker, or its end for a place, a mark or a weight.
fn could_be_misread(name: &str) -> bool {
    let last_word = name.rsplit(' ').next().unwrap_or_default();
    let ends_in_weight = last_word.ends_with(|c: char| c.is_ascii_digit() || c == '.')
        && last_word.parse::<f64>().is_ok();
    last_word.is_empty()
        || ends_in_weight
        || is_marker(name)
        || Frame::of_text(name) != Frame::named(name)
}
