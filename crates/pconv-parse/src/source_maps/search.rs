//! Finds the maps that may be a script's.

use std::fmt;
use std::path::Path;

use data_url::DataUrl;
use pconv_model::base_name;

use super::paths;
use super::script::Script;
use crate::script_files::{ScriptFiles, ScriptPath, Unusable};

/// A map that may be a script's.
pub(super) struct Found<'a> {
    pub(super) json: &'a str,
    /// Where the map was when the profile was recorded. Its sources are relative to that.
    pub(super) base: String,
    /// The text of the script, if that is with the map.
    pub(super) script: Option<&'a str>,
    pub(super) is_guess: bool,
}

/// What a search that found no usable map came across.
#[derive(Default)]
pub(super) struct Failure {
    /// What was wrong with the likeliest map, if there was any sign of one.
    pub(super) unusable: Option<Unusable>,
    /// The text of the file at the script's recorded path.
    pub(super) recorded: Option<String>,
}

/// Offers each map to `accept`, until it takes one.
pub(super) fn find(
    script: &Script<'_>,
    files: &dyn ScriptFiles,
    mut accept: impl FnMut(Found<'_>) -> Result<(), Unusable>,
) -> Result<(), Failure> {
    let mut failure = Failure::default();
    if let Some(json) = files.cached_map(&script.path) {
        match accept(Found { json, base: script.path.clone(), script: None, is_guess: false }) {
            Ok(()) => return Ok(()),
            Err(unusable) => failure.unusable = Some(unusable),
        }
    }
    for ScriptPath { path, is_guess } in files.paths_of(&script.path) {
        if is_guess && script.starts().next().is_none() {
            // With no function to check it by, a map cannot be told from a namesake's.
            continue;
        }
        // A script that cannot be read may still have its map beside it.
        let text = files.read(&path).ok().flatten();
        let link = text.as_deref().and_then(link_in);
        let outcome = read_map(&path, link, files).and_then(|json| {
            let Some(json) = json else { return Ok(false) };
            let base = match link.filter(|link| !link.contains(':')) {
                Some(relative) => paths::resolve(&script.path, relative),
                None => script.path.clone(),
            };
            // The file of a script that was compiled in memory holds its source, not what ran.
            let compiled = text.as_deref().filter(|_| !script.has_name_of_source());
            accept(Found { json: &json, base, script: compiled, is_guess }).map(|()| true)
        });
        match outcome {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(unusable) => drop(failure.unusable.get_or_insert(unusable)),
        }
        if path == Path::new(&script.path) {
            failure.recorded = text;
        }
    }
    Err(failure)
}

/// The map of the script at `path`: the one that it links to, or else the one that has its name.
fn read_map(
    path: &Path,
    link: Option<&str>,
    files: &dyn ScriptFiles,
) -> Result<Option<String>, Unusable> {
    let mut candidates = Vec::new();
    if let Some(link) = link {
        if let Ok(inline) = DataUrl::process(link) {
            let damaged = |error: &dyn fmt::Display| Unusable::Damaged(error.to_string());
            let (bytes, _) = inline.decode_to_vec().map_err(|error| damaged(&error))?;
            return String::from_utf8(bytes).map(Some).map_err(|error| damaged(&error));
        }
        let target = paths::resolve("", link.split('?').next().unwrap_or(link));
        // Nothing is fetched, but a copy of a map on a server may be beside the script.
        if !target.contains("://") {
            candidates.push(path.with_file_name(&target));
        }
        candidates.push(path.with_file_name(base_name(&target)));
    }
    candidates.push(path.with_added_extension("map"));
    for candidate in candidates {
        let json = files.read(&candidate).map_err(|error| Unusable::Damaged(error.to_string()))?;
        if json.is_some() {
            return Ok(json);
        }
    }
    link.map_or(Ok(None), |link| Err(Unusable::Missing(link.to_owned())))
}

/// The URL in a script's `//# sourceMappingURL=` comment. No code may follow it, since a compiler's
/// own script has such comments in its strings.
fn link_in(script: &str) -> Option<&str> {
    const KEY: &str = " sourceMappingURL=";
    for line in script.lines().rev().map(str::trim) {
        if let Some(at) = memchr::memmem::rfind(line.as_bytes(), KEY.as_bytes()) {
            let is_comment = ["//#", "//@", "/*#"].iter().any(|mark| line[..at].ends_with(mark));
            let link = line[at + KEY.len()..].trim_end_matches("*/").trim();
            let is_in_string = link.contains(['"', '\'', '`']);
            return (is_comment && !is_in_string && !link.is_empty()).then_some(link);
        }
        if !line.is_empty() && !line.starts_with("//") {
            break;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_after_the_code_is_a_link() {
        for (script, link) in [
            ("f()\r\n//# sourceMappingURL=a.map\r\n//# debugId=1\r\n\r\n", Some("a.map")),
            ("f();/*# sourceMappingURL=a.map */", Some("a.map")),
            ("//# sourceMappingURL=a.map\nf()", None),
            ("write('//# sourceMappingURL=' + name)", None),
        ] {
            assert_eq!(link_in(script), link, "{script}");
        }
    }
}
