//! One frame of a stack.

use pconv_model::Identity;

/// A function on a stack. A `&str` converts to a frame with that name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    name: String,
    file: Option<String>,
    line: Option<u32>,
    object: Option<String>,
    executing_line: Option<u32>,
}

impl Frame {
    /// A function known by its name alone.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), file: None, line: None, object: None, executing_line: None }
    }

    pub(super) fn of(function: Identity<'_>, executing_line: Option<u32>) -> Self {
        Self {
            name: function.name.to_owned(),
            file: function.file.map(str::to_owned),
            line: function.line,
            object: function.object.map(str::to_owned),
            executing_line,
        }
    }

    pub(super) fn identity(&self) -> Identity<'_> {
        Identity { name: &self.name, file: self.file(), line: self.line, object: self.object() }
    }

    /// Sets the source file.
    pub fn with_file(mut self, file: impl Into<String>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// Sets the line of definition, which is part of what identifies a function.
    pub fn with_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    /// Sets the executable or library.
    pub fn with_object(mut self, object: impl Into<String>) -> Self {
        self.object = Some(object.into());
        self
    }

    /// Sets the line that was running.
    pub fn with_executing_line(mut self, line: u32) -> Self {
        self.executing_line = Some(line);
        self
    }

    /// The bare name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The source file.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line of definition.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The executable or library.
    pub fn object(&self) -> Option<&str> {
        self.object.as_deref()
    }

    /// The line that was running.
    pub fn executing_line(&self) -> Option<u32> {
        self.executing_line
    }
}

impl From<&str> for Frame {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Frame {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}
