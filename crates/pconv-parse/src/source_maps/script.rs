//! What a profile says of one script, and what that shows without a map.

use std::collections::{BTreeMap, BTreeSet};

use pconv_model::path_of_url;
use pconv_schemas::frame::{ANONYMOUS, Frame};

use super::text::{Text, identifier};

/// People do not start functions this far to the right, and minifiers start nearly all there.
const FAR_COLUMN: u32 = 160;

/// Where V8 says that a function starts: at the bracket before its parameters, at the beginning of
/// an arrow function, or at `class` for a constructor that is not written out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Start<'a> {
    /// From 0, as in a map.
    pub(super) line: u32,
    /// From 0, in UTF-16 code units.
    pub(super) column: u32,
    pub(super) name: &'a str,
}

impl<'a> Start<'a> {
    pub(super) fn of(frame: Frame<'a>) -> Option<Self> {
        let line = frame.defined_on?.checked_sub(1)?;
        let column = frame.column?.checked_sub(1)?;
        Some(Self { line, column, name: frame.name })
    }

    /// Whether this is the script's own code, outside of all functions.
    pub(super) fn is_top_level(self) -> bool {
        self.line == 0 && self.column == 0 && self.name == ANONYMOUS
    }

    /// Whether a function starts here in `script`. `None` for the functions that V8 makes up, such
    /// as `<static_initializer>`.
    pub(super) fn is_in(self, script: &Text<'_>) -> Option<bool> {
        if self.is_top_level() || self.name.starts_with('<') {
            return None;
        }
        let code = script.from(self.line, self.column);
        let word = identifier(code);
        let is_arrow = !word.is_empty() && code[word.len()..].trim_start().starts_with("=>");
        Some(code.starts_with('(') || is_arrow || matches!(word, "async" | "class"))
    }
}

/// Where in its script a function was seen running. Both numbers count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Running {
    pub(crate) line: u32,
    pub(crate) column: Option<u32>,
}

pub(super) struct Script<'a> {
    pub(super) url: &'a str,
    /// The path of a file, or else the URL without its query.
    pub(super) path: String,
    /// In the order of the script, each with the places at which it was seen running.
    pub(super) functions: BTreeMap<Start<'a>, BTreeSet<Running>>,
}

impl<'a> Script<'a> {
    pub(super) fn new(url: &'a str) -> Self {
        let end = url.find(['?', '#']).filter(|_| url.contains("://")).unwrap_or(url.len());
        Self { url, path: path_of_url(&url[..end]).into_owned(), functions: BTreeMap::new() }
    }

    /// The functions, without the top level.
    pub(super) fn starts(&self) -> impl DoubleEndedIterator<Item = Start<'a>> {
        self.functions.keys().copied().filter(|start| !start.is_top_level())
    }

    pub(super) fn is_minified(&self) -> bool {
        let far = self.starts().filter(|start| start.column > FAR_COLUMN).count();
        2 * far > self.starts().count()
    }

    /// Whether the script is named after a file that V8 cannot run as it is.
    pub(super) fn has_name_of_source(&self) -> bool {
        [".ts", ".mts", ".cts", ".tsx", ".jsx"].iter().any(|end| self.path.ends_with(end))
    }

    /// Whether V8's positions are in a text that a loader such as tsx or ts-node made of the file.
    /// The name alone does not tell, since Node's own stripping of types keeps every position.
    pub(super) fn is_compiled_in_memory(&self, file: Option<&str>) -> bool {
        if !self.has_name_of_source() {
            return false;
        }
        let Some(file) = file.map(Text::new) else {
            // tsx puts a whole module on one line, below one line of its own at most.
            return self.starts().all(|start| start.line <= 1)
                && self.starts().any(|start| start.column > FAR_COLUMN);
        };
        let answers: Vec<bool> = self.starts().filter_map(|start| start.is_in(&file)).collect();
        2 * answers.iter().filter(|&&is_there| !is_there).count() > answers.len()
    }
}
