//! What pconv needs to read its own speedscope files back.
//!
//! The format has no field for it, so it follows the version in `exporter`, as in
//! `pconv@1.0.0+in-order+threads+event=cycles`.

use std::fmt;

/// How a file was written.
#[derive(Clone, Debug)]
pub struct Notes {
    /// A frame's line is the executing one, and not that of the definition.
    pub executing_lines: bool,
    /// The stacks were estimated from a call graph.
    pub estimated_paths: bool,
    /// The samples are as they were taken, and not summed by stack.
    pub in_order: bool,
    /// Each thread has its own profiles. Otherwise a profile is named after its event.
    pub threads: bool,
    /// With threads, the file's only event. If there are several, titles are `event: thread`.
    pub event: Option<String>,
}

impl Notes {
    /// `None` if another program wrote the file.
    pub fn read(exporter: &str) -> Option<Self> {
        let (marks, event) = match exporter.strip_prefix("pconv")?.split_once("+event=") {
            Some((marks, event)) => (marks, Some(event.to_owned())),
            None => (exporter, None),
        };
        let has = |mark: &str| marks.split('+').any(|it| it == mark);
        Some(Self {
            executing_lines: has("executing-lines"),
            estimated_paths: has("estimated-paths"),
            in_order: has("in-order"),
            threads: has("threads"),
            event,
        })
    }

    /// The name of the profile of an event and a thread.
    pub fn title(&self, event: &str, thread: &str) -> String {
        match self.event {
            _ if !self.threads => event.to_owned(),
            Some(_) => thread.to_owned(),
            None => format!("{event}: {thread}"),
        }
    }

    /// The event and the thread in a [`title`](Self::title).
    pub fn split_title<'a>(&'a self, title: Option<&'a str>) -> (Option<&'a str>, Option<&'a str>) {
        match &self.event {
            _ if !self.threads => (title, None),
            Some(event) => (Some(event), title),
            None => title.and_then(|title| title.split_once(": ")).unzip(),
        }
    }
}

/// The name of a function that only its object tells from another, as collapsed stacks have it.
pub fn with_object(name: &str, object: &str) -> String {
    format!("{name} (in {object})")
}

/// The parts that [`with_object`] joined, or else the whole name.
pub fn split_object(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (in ")) {
        Some((name, object)) => (name, Some(object)),
        None => (text, None),
    }
}

/// Writes the `exporter`.
impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pconv@{}", env!("CARGO_PKG_VERSION"))?;
        let marks = [
            (self.executing_lines, "+executing-lines"),
            (self.estimated_paths, "+estimated-paths"),
            (self.in_order, "+in-order"),
            (self.threads, "+threads"),
        ];
        for (is_set, mark) in marks {
            if is_set {
                f.write_str(mark)?;
            }
        }
        match &self.event {
            Some(event) => write!(f, "+event={event}"),
            None => Ok(()),
        }
    }
}
