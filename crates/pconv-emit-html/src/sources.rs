//! Source text, for the hottest functions first.

use std::collections::{BTreeMap, HashMap};

use pconv_model::CallGraph;
use pconv_report::SourceFile;
use pconv_style::{printable, shorten};
use serde::Serialize;

use crate::functions::Paths;
use crate::lines::{Lines, hottest_first};

/// Gives the file that a profile recorded under this path, if it can be found. The number is the
/// last line of it that the profile names.
pub type ReadSource<'a> = &'a dyn Fn(&str, u32) -> Option<SourceFile>;

/// Source lines before and after a line with cost, as `CONTEXT` in `page/lines.js`.
const CONTEXT: u32 = 3;
/// The most lines of a function of which only the first line is known.
const BODY_LINES: usize = 120;
const MAX_SOURCE_BYTES: usize = 4 << 20;
const MAX_LINE_LENGTH: usize = 300;

/// By the index of a recorded path, the text of its file.
pub(crate) type Sources = BTreeMap<usize, Excerpt>;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Excerpt {
    /// Where the file was found.
    path: String,
    /// Whether it ends before a line that the profile names.
    is_short: bool,
    /// Whether there was no room for the text of some of its functions.
    is_partial: bool,
    text: BTreeMap<u32, String>,
    /// By their first line, the functions that have no costs by line.
    bodies: BTreeMap<u32, Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Body {
    last: u32,
    is_cut: bool,
}

/// The text around the lines that have cost, or else each function's body. `graphs` and `lines` are
/// by event.
pub(crate) fn read_sources(
    graphs: &[&CallGraph<'_>],
    lines: &[&Lines],
    paths: &Paths<'_>,
    read: ReadSource<'_>,
) -> Sources {
    let costly = |function: usize| {
        let lines = lines.iter().filter_map(move |it| it.lines.get(&function));
        lines.flatten().filter_map(|line| Some((line.0?, line.1)))
    };
    let definition = |function: usize| {
        let identity = graphs[0].identity(function);
        paths.find(identity.file).zip(identity.line.filter(|&line| line > 0))
    };
    let order = hottest_first(graphs);
    let mut last_lines: HashMap<usize, u32> = HashMap::new();
    for (file, line) in order.iter().flat_map(|&it| costly(it).chain(definition(it))) {
        let last = last_lines.entry(file).or_default();
        *last = line.max(*last);
    }

    let mut sources = Sources::new();
    let mut files = HashMap::new();
    let mut bytes = 0;
    for function in order {
        let has_lines = costly(function).next().is_some();
        let is_module = graphs[0].identity(function).name == "<module>";
        let has_room = bytes < MAX_SOURCE_BYTES;
        for (file, line) in costly(function).chain(definition(function).filter(|_| !has_lines)) {
            let found =
                files.entry(file).or_insert_with(|| read(&paths.shown[file], last_lines[&file]));
            let Some(source) = found else { continue };
            let excerpt = sources.entry(file).or_insert_with(|| Excerpt {
                path: printable(&source.path).into_owned(),
                is_short: source.ends_before(last_lines[&file]),
                ..Excerpt::default()
            });
            if !has_room {
                excerpt.is_partial = true;
            } else if has_lines {
                bytes +=
                    excerpt.add(source, line.saturating_sub(CONTEXT), line.saturating_add(CONTEXT));
            } else if let Some(body) = body(&source.lines, line, is_module) {
                bytes += excerpt.add(source, line, body.last);
                excerpt.bodies.insert(line, body);
            }
        }
    }
    sources
}

impl Excerpt {
    /// Adds a range of lines, and gives the bytes by which the excerpt grew.
    fn add(&mut self, source: &SourceFile, first: u32, last: u32) -> usize {
        let first = first.max(1);
        let mut bytes = 0;
        for (number, line) in (first..=last).zip(source.lines.iter().skip(first as usize - 1)) {
            self.text.entry(number).or_insert_with(|| {
                bytes += line.len().min(MAX_LINE_LENGTH);
                printable(&shorten(line, MAX_LINE_LENGTH).replace('\t', "    ")).into_owned()
            });
        }
        bytes
    }
}

/// The lines of the function that is defined at `first`. It ends before the next line that is
/// indented no further, which holds in any language as long as the code is laid out as usual.
fn body(lines: &[String], first: u32, is_module: bool) -> Option<Body> {
    let lines = lines.get(first as usize - 1..).filter(|rest| !rest.is_empty())?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let outer = indent(&lines[0]);
    let mut length = 1;
    // Python gives the line of a function's first decorator as that of its definition.
    let mut is_before_definition = lines[0].trim_start().starts_with('@');
    let mut is_in_string = false;
    for (index, line) in lines.iter().enumerate().take(2 * BODY_LINES) {
        let code = line.trim();
        let was_in_string = is_in_string;
        is_in_string ^= (code.matches("\"\"\"").count() + code.matches("'''").count()) % 2 == 1;
        if index == 0 || code.is_empty() {
            continue;
        }
        if !(is_module || was_in_string || indent(line) > outer || code.starts_with([')', '{'])) {
            if code.starts_with('#') {
                continue;
            } else if is_before_definition {
                is_before_definition = code.starts_with(['@', ']', '}']);
            } else {
                let closes =
                    indent(line) == outer && (code.starts_with(['}', ']']) || code == "end");
                length = if closes { index + 1 } else { length };
                break;
            }
        }
        length = index + 1;
    }
    Some(Body { last: first + length.min(BODY_LINES) as u32 - 1, is_cut: length > BODY_LINES })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_line(text: &str, first: u32) -> u32 {
        body(&text.lines().map(str::to_owned).collect::<Vec<_>>(), first, false).unwrap().last
    }

    #[test]
    fn a_body_ends_with_its_indentation() {
        let python = "@cached(\n    1,\n)\n@traced\ndef outer(\n    a,\n):\n    def inner():\n        \
                      return \"\"\"\ntext\n\"\"\"\n# note\n    return inner\n\n# next\ndef other():\n    pass";
        assert_eq!([1, 8, 16].map(|first| last_line(python, first)), [13, 11, 17]);
        let c = "int f(void)\n{\n  return 1;\n}\nint g(void) { return 2; }\nint h(void);";
        assert_eq!([1, 5].map(|first| last_line(c, first)), [4, 5]);
        assert_eq!(body(&[], 1, false), None);
    }
}
