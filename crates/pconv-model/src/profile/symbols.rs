//! The strings, functions and locations that a profile's costs refer to.

use std::cmp::Ordering;
use std::ops::Range;

use crate::{FunctionId, LocationId, StringId};

/// What tells one function from another, with its strings interned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// The bare name.
    pub name: StringId,
    /// The source file, as recorded.
    pub file: Option<StringId>,
    /// The line of definition, where the format has one.
    pub line: Option<u32>,
    /// The executable or library, as recorded.
    pub object: Option<StringId>,
}

/// A [`Function`] with its strings spelled out. Its order is the order of every sorted output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<'a> {
    /// The bare name.
    pub name: &'a str,
    /// The source file, as recorded.
    pub file: Option<&'a str>,
    /// The line of definition, where the format has one.
    pub line: Option<u32>,
    /// The executable or library, as recorded.
    pub object: Option<&'a str>,
}

impl<'a> Identity<'a> {
    /// A function known by its name alone.
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }
}

/// A place inside a function where cost arises or a call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The function.
    pub function: FunctionId,
    /// The file of `line` where it is not the function's own: code inlined from a header.
    pub file: Option<StringId>,
    /// The executing line.
    pub line: Option<u32>,
    /// What Valgrind appends to the name, such as `'2'main`: recursion level and callers. On a
    /// stack, the mark that says how the frame ran, such as `_[j]`.
    pub context: Option<StringId>,
}

impl Location {
    /// Somewhere in `function`.
    pub fn within(function: FunctionId) -> Self {
        Self { function, file: None, line: None, context: None }
    }

    /// A line of the function's own file.
    pub fn at(function: FunctionId, line: Option<u32>) -> Self {
        Self { line, ..Self::within(function) }
    }

    /// Splits a context such as `'2'a'b` into its recursion level, `'2`, and its callers, `'a'b`.
    pub fn split_context(context: &str) -> (&str, &str) {
        // The callers may be very long, so only the digits after the first quote are looked at.
        let rest = context.strip_prefix('\'').unwrap_or_default();
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let is_level = digits > 0 && matches!(rest.as_bytes().get(digits), None | Some(b'\''));
        let level = if is_level { 1 + digits } else { 0 };
        context.split_at_checked(level).unwrap_or(("", context))
    }
}

/// A profile's tables of strings, functions and locations.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// All strings end to end: one allocation rather than one each.
    pub(crate) text: String,
    /// Where each string ends in `text`.
    pub(crate) ends: Vec<usize>,
    pub(crate) functions: Vec<Function>,
    pub(crate) locations: Vec<Location>,
    /// The functions are in the order of their identities.
    pub(crate) is_sorted: bool,
}

impl Symbols {
    /// The same strings and functions, with other locations.
    pub(crate) fn with_locations(&self, locations: Vec<Location>) -> Self {
        Self {
            text: self.text.clone(),
            ends: self.ends.clone(),
            functions: self.functions.clone(),
            locations,
            is_sorted: self.is_sorted,
        }
    }

    /// The order of two functions' identities. In a sorted profile this reads no string.
    pub fn order(&self, a: FunctionId, b: FunctionId) -> Ordering {
        if self.is_sorted { a.cmp(&b) } else { self.identity(a).cmp(&self.identity(b)) }
    }

    /// A function's name.
    #[inline]
    pub fn name(&self, id: FunctionId) -> &str {
        self.text(self.function(id).name)
    }

    /// The text of a string.
    #[inline]
    pub fn text(&self, id: StringId) -> &str {
        &self.text[self.span(id.index())]
    }

    /// Every string, by [`StringId::index`].
    pub fn strings(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| &self.text[self.span(row)])
    }

    /// The text of a string by its row, without the checks that slicing a `str` takes.
    #[inline]
    pub(crate) fn bytes(&self, row: usize) -> &[u8] {
        &self.text.as_bytes()[self.span(row)]
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]
    }

    /// Whether any string holds U+FFFD, the mark of bytes that were not UTF-8.
    pub fn has_lost_characters(&self) -> bool {
        !self.text.is_ascii() && self.text.contains(char::REPLACEMENT_CHARACTER)
    }

    /// How many functions there are.
    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// Every function's id, in order.
    pub fn function_ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::from_index)
    }

    /// A function.
    #[inline]
    pub fn function(&self, id: FunctionId) -> Function {
        self.functions[id.index()]
    }

    /// A function with its strings spelled out.
    #[inline]
    pub fn identity(&self, id: FunctionId) -> Identity<'_> {
        let Function { name, file, line, object } = self.function(id);
        let text = |id| self.text(id);
        Identity { name: text(name), file: file.map(text), line, object: object.map(text) }
    }

    /// Every location, by [`LocationId::index`].
    pub fn locations(&self) -> &[Location] {
        &self.locations
    }

    /// Every location's id, in order.
    pub fn location_ids(&self) -> impl Iterator<Item = LocationId> + use<> {
        (0..self.locations.len()).map(LocationId::from_index)
    }

    /// A location.
    #[inline]
    pub fn location(&self, id: LocationId) -> Location {
        self.locations[id.index()]
    }

    /// The function that a location lies in.
    #[inline]
    pub fn function_at(&self, id: LocationId) -> FunctionId {
        self.locations[id.index()].function
    }

    /// The source file of a location's line: the inlined file, else the function's.
    pub fn file_at(&self, id: LocationId) -> Option<&str> {
        let location = self.location(id);
        location.file.or(self.function(location.function).file).map(|file| self.text(file))
    }
}
