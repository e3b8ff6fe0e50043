//! The text of a source file, and whether it can be the one that was profiled.

use pconv_model::{HotLine, Identity};

/// A function's name may stand this many lines above its line of definition, as a return type or
/// the variable that holds the function does.
const LINES_ABOVE_DEFINITION: usize = 3;

/// The text of a source file.
#[derive(Debug)]
pub struct SourceFile {
    /// Where it was found.
    pub path: String,
    /// Its lines, without their endings. Line 1 is the first.
    pub lines: Vec<String>,
}

impl SourceFile {
    /// The text of a line.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines.get(number.checked_sub(1)? as usize).map(String::as_str)
    }

    /// Whether the file is too short to have a line that a profile names.
    pub fn ends_before(&self, line: u32) -> bool {
        // Compilers put a function's end on the line after the last.
        self.lines.len() + 1 < line as usize
    }

    /// Whether the file plainly is not what ran: the function's hottest line is blank, or the
    /// function is not where the profile has its definition. That happens when the file was edited
    /// since, or when the positions are those of code that was generated from it.
    pub(crate) fn contradicts(&self, function: Identity<'_>, hot_line: HotLine<'_>) -> bool {
        let Some(text) = self.line(hot_line.line) else { return false };
        if text.trim().is_empty() {
            return true;
        }
        let is_in_own_file = hot_line.file == function.file;
        let Some(definition) = function.line.filter(|&line| line > 0 && is_in_own_file) else {
            return false;
        };
        // Names that a compiler made up, such as `<lambda>` and `func1`, do not end in a letter.
        if !function.name.ends_with(char::is_alphabetic) {
            return false;
        }
        let last_word = function.name.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        let first =
            (definition.min(hot_line.line) as usize - 1).saturating_sub(LINES_ABOVE_DEFINITION);
        let last = definition.max(hot_line.line) as usize;
        let mut lines = self.lines.iter().take(last).skip(first);
        !lines.any(|line| line.contains(last_word.unwrap_or_default()))
    }
}

/// The warning about files that [end before](SourceFile::ends_before) a line, if there are any.
pub fn short_files_warning(paths: &[String]) -> Option<String> {
    const NAMED_FILES: usize = 3;
    let named = crate::words::listed(paths.iter().map(String::as_str), NAMED_FILES);
    (!paths.is_empty()).then(|| {
        format!(
            "the profile has lines past the end of {named}; is it the version that was profiled?"
        )
    })
}
