//! A function as a frame: `name (file@line) (in object)`.

use std::collections::HashMap;

use pconv_model::{Identity, Location, Naming, Profile, Symbols};
use pconv_schemas::collapsed::{SPACE, escape, escape_path};
use pconv_schemas::frame::{Frame, is_marker};

/// Whether frames keep their executing lines. They do where they came as `name (file:line)`, so that
/// such a file loses nothing. From other formats each function is one frame.
pub fn collapsed_keeps_lines(profile: &Profile) -> bool {
    let symbols = profile.symbols();
    profile.header().traits.naming == Naming::WithPlace
        && profile.has_lines()
        && symbols.function_ids().all(|id| symbols.function(id).line.is_none())
}

/// FlameGraph's and inferno's collapsers have set what is expected of perf's stacks.
pub(super) fn is_bare(profile: &Profile) -> bool {
    profile.header().traits.naming == Naming::Symbol && !profile.header().estimated_paths
}

/// By function, its frame. If `is_bare`, objects are named only to tell two functions apart.
pub(super) fn texts(symbols: &Symbols, is_bare: bool) -> Vec<String> {
    let identity = |function| {
        let identity = symbols.identity(function);
        // The file of a JVM method only repeats its class.
        let repeats_name = |file: &str| file.ends_with(".java") || file.ends_with(".kt");
        Identity { file: identity.file.filter(|file| !(is_bare && repeats_name(file))), ..identity }
    };
    let identities = || symbols.function_ids().map(identity);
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

/// `line_mark` is `@` before a line of definition, and `:` before an executing line.
fn text(Identity { name, file, line, object }: Identity<'_>, line_mark: char) -> String {
    let mut text = escape(name);
    if let Some(rest) = text.strip_prefix(' ') {
        text = format!("{SPACE}{rest}");
    }
    let place = file.map(escape_path).unwrap_or_default();
    match line {
        Some(line) => text += &format!(" ({place}{line_mark}{line})"),
        None if place.ends_with(".py") => text += &format!(" ({place})"),
        None if file.is_some() || could_be_misread(&text) => text += &format!(" ({place}:0)"),
        None => {}
    }
    text.extend(object.map(|object| format!(" (in {})", escape_path(object))));
    text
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
