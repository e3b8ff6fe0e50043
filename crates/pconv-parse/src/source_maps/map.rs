//! A decoded source map, and the original positions of functions and executing lines.
//!
//! A map is a sorted list of tokens. Each ties a position in the script to one in a source, and has
//! the original name if an identifier was renamed there.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use oxc_sourcemap::{SourceMap, SourceMapParts, Token};

use super::paths;
use super::script::{Running, Start};
use super::text::Text;

/// A position in a source file, with its line and column from 1.
pub(super) struct Position {
    pub(super) file: Rc<str>,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// The decoded JSON. It is apart from [`Map`] so that the map can borrow the sources' texts.
pub(super) struct Decoded<'a>(SourceMapParts<'a>);

impl<'a> Decoded<'a> {
    /// Decodes a plain map or an index map. The error is the cause in words.
    pub(super) fn parse(json: &'a str) -> Result<Self, String> {
        // A server may put this line first, so that no page can run the map as a script.
        let guarded = json.strip_prefix(")]}").and_then(|rest| rest.split_once('\n'));
        let json = guarded.map_or(json, |(_, json)| json);
        let map = SourceMap::from_json_string(json).map_err(|error| error.to_string())?;
        Ok(Self(map.into_parts()))
    }
}

pub(super) struct Map<'a> {
    parts: &'a SourceMapParts<'a>,
    base: &'a str,
    /// By source, its path and its text. A profile touches few of a large bundle's sources.
    files: Vec<OnceCell<Rc<str>>>,
    texts: Vec<OnceCell<Text<'a>>>,
    /// By line of the script, what [`Self::last_run`] found.
    last_runs: RefCell<HashMap<u32, usize>>,
}

impl<'a> Map<'a> {
    /// `base` is the path that the map's sources are relative to.
    pub(super) fn new(Decoded(parts): &'a Decoded<'a>, base: &'a str) -> Self {
        Self {
            parts,
            base,
            files: parts.sources.iter().map(|_| OnceCell::new()).collect(),
            texts: parts.sources.iter().map(|_| OnceCell::new()).collect(),
            last_runs: RefCell::default(),
        }
    }

    /// The tokens up to a position in the script, with the one that is exactly there.
    pub(super) fn tokens_through(&self, line: u32, column: u32) -> &'a [Token] {
        let tokens = &self.parts.tokens;
        &tokens[..tokens.partition_point(|token| in_script(token) <= (line, column))]
    }

    /// The token that covers the start of a function. Code that a bundler adds has none.
    pub(super) fn token_at(&self, start: Start<'_>) -> Option<Token> {
        let token = *self.tokens_through(start.line, start.column).last()?;
        (token.get_dst_line() == start.line && token.get_source_id().is_some()).then_some(token)
    }

    /// Whether a function starts before or after all mapped code, where bundlers put their helpers.
    pub(super) fn is_outside(&self, start: Start<'_>) -> bool {
        let has_source = |token: &Token| token.get_source_id().is_some();
        let before = self.tokens_through(start.line, start.column);
        let after = &self.parts.tokens[before.len()..];
        let is_inside = before.iter().any(has_source) && after.iter().any(has_source);
        !is_inside && !start.is_top_level()
    }

    /// Whether the map has little more than one token a line, as bundlers' fast modes write it.
    pub(super) fn is_coarse(&self) -> bool {
        let tokens = &self.parts.tokens;
        let Some((first, last)) = tokens.first().zip(tokens.last()) else { return true };
        let lines = (last.get_dst_line() - first.get_dst_line()) as usize + 1;
        2 * tokens.len() < 3 * lines
    }

    pub(super) fn name_of(&self, token: Token) -> Option<&'a str> {
        Some(self.parts.names.get(token.get_name_id()? as usize)?)
    }

    /// The text of a token's source, if the map holds it. It serves to find names, and is never shown.
    pub(super) fn source_text(&self, token: Token) -> Option<&Text<'a>> {
        let source = token.get_source_id()? as usize;
        let content = self.parts.source_contents.get(source)?.as_deref()?;
        Some(self.texts.get(source)?.get_or_init(|| Text::new(content)))
    }

    /// The rest of the source's line, from a token on.
    pub(super) fn source_from(&self, token: Token) -> Option<&str> {
        Some(self.source_text(token)?.from(token.get_src_line(), token.get_src_col()))
    }

    fn file(&self, source: usize) -> Option<Rc<str>> {
        let url = self.parts.sources.get(source)?.as_deref()?;
        let root = self.parts.source_root.as_deref();
        Some(
            self.files[source]
                .get_or_init(|| paths::of_source(self.base, root, url).into())
                .clone(),
        )
    }

    fn position(&self, token: Token) -> Option<Position> {
        Some(Position {
            file: self.file(token.get_source_id()? as usize)?,
            line: token.get_src_line().checked_add(1)?,
            column: token.get_src_col().checked_add(1)?,
        })
    }

    /// Where a function is defined. The top level of a bundle is in none of its sources.
    pub(super) fn definition(&self, start: Start<'_>) -> Option<Position> {
        if !start.is_top_level() {
            return self.position(self.token_at(start)?);
        }
        let file = self.file(0).filter(|_| self.parts.sources.len() == 1)?;
        Some(Position { file, line: 1, column: 1 })
    }

    /// The original line of the place at which a function was running.
    ///
    /// Only traces give the column of that place. Without it, there is an answer only if all the
    /// code that the function can have on that line comes from one original line or statement.
    pub(super) fn executing_line(
        &self,
        start: Start<'_>,
        running: Running,
        script: Option<&Text<'_>>,
    ) -> Option<Position> {
        let line = running.line.checked_sub(1)?;
        if let Some(column) = running.column {
            return self.position(self.token_at(Start {
                line,
                column: column.checked_sub(1)?,
                ..start
            })?);
        }
        let tokens = self.tokens_on(line);
        let mut first = 0;
        if line == start.line && !start.is_top_level() {
            self.token_at(start)?;
            let through = tokens.partition_point(|token| token.get_dst_col() <= start.column);
            first = through.saturating_sub(1);
        }
        let token = *tokens.get(first)?;
        // A compiler that indents its output starts a new line for each statement. It may join the
        // lines of one statement, which is then known by its first.
        let code = script.map_or("", |script| script.line(line));
        let indent = code.len() - code.trim_start().len();
        let is_one_statement = indent > 0 && tokens[0].get_dst_col() as usize == indent;
        if is_one_statement || first >= self.last_run(line, tokens) {
            self.position(token)
        } else {
            None
        }
    }

    /// The tokens on a line of the script.
    fn tokens_on(&self, line: u32) -> &'a [Token] {
        let tokens = self.tokens_through(line, u32::MAX);
        let (earlier, on_line) =
            tokens.split_at(tokens.partition_point(|token| token.get_dst_line() < line));
        match (earlier.last(), on_line) {
            // esbuild starts a line with a copy of the token before, which only covers the indent.
            (Some(previous), [copy, _, ..])
                if copy.get_dst_col() == 0
                    && original_line(copy) == original_line(previous)
                    && copy.get_src_col() == previous.get_src_col() =>
            {
                &on_line[1..]
            }
            _ => on_line,
        }
    }

    /// The index from which all of a line's tokens come from one original line. It is remembered
    /// because thousands of functions may share a line.
    fn last_run(&self, line: u32, tokens: &[Token]) -> usize {
        *self.last_runs.borrow_mut().entry(line).or_insert_with(|| {
            let last = tokens.iter().rev().find_map(original_line);
            let differs = |token: &Token| original_line(token).is_some_and(|it| Some(it) != last);
            tokens.iter().rposition(differs).map_or(0, |index| index + 1)
        })
    }
}

pub(super) fn in_script(token: &Token) -> (u32, u32) {
    (token.get_dst_line(), token.get_dst_col())
}

/// The source and line of a token. `None` for one that only ends the token before it.
fn original_line(token: &Token) -> Option<(u32, u32)> {
    Some((token.get_source_id()?, token.get_src_line()))
}
