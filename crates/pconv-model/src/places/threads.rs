//! The frames that profilers put at the root of a stack to name a process or thread.
//!
//! Readers use this grammar to take such frames off a stack. `--normalize` and `diff` use it to
//! take the ids out of the frames that were kept.

use std::borrow::Cow;
use std::ops::Range;

use self::Piece::{Id, LongId, Name, Process, Rest, Text};
use crate::Thread;

/// A part of a frame. An id comes with the punctuation before and after it, which goes when it does.
#[derive(Clone, Copy)]
enum Piece {
    Text(&'static str),
    /// A process's decimal id.
    Process(&'static str, &'static str),
    /// A thread's id: `7`, `0x7F3A` or Austin's `0:7f3a`.
    Id(&'static str, &'static str),
    /// A thread's decimal id of four digits or more, where a shorter one may be part of a name.
    LongId(&'static str),
    /// The thread's name.
    Name,
    /// Text that says nothing of the thread.
    Rest,
}

type Form = &'static [Piece];

/// The frames that name a process or thread whatever stands beside them.
const FRAMES: &[Form] = &[
    // py-spy
    &[Text("thread"), Id(" (", ")"), Text(": "), Name],
    &[Text("thread"), Id(" (", ")"), Rest],
    &[Text("process"), Process(" ", ":"), Rest],
    // Python 3.15
    &[Text("tid"), Id(":", "")],
    // PerfView and dotnet-trace
    &[Text("Process "), Rest, Process(" (", ")"), Rest],
    &[Text("Process32 "), Rest, Process(" (", ")"), Rest],
    &[Text("Process64 "), Rest, Process(" (", ")"), Rest],
    &[Text("Thread"), Id(" (", ")"), Rest],
    // Austin 1
    &[Text("Thread"), Id(" ", "")],
    // The `sample` command of macOS
    &[Text("Thread"), LongId("_"), Text(" "), Name],
    &[Text("Thread"), LongId("_"), Text(": "), Name],
    &[Text("Thread"), LongId("_"), Rest],
    // async-profiler
    &[Text("["), Name, Id(" tid=", ""), Text("]")],
    &[Text("["), Id("tid=", ""), Text("]")],
];

/// The headings that PerfView and dotnet-trace put between a process and its threads.
const HEADINGS: &[Form] = &[&[Text("Threads")], &[Text("(Non-Activities)")]];

/// Austin starts a stack with `P12;T0:7f3a`. Either frame alone could be a function.
const AUSTIN_PROCESS: Form = &[Text("P"), Process("", "")];
const AUSTIN_THREAD: Form = &[Text("T"), Id("", "")];

/// The collapsers of perf's stacks add ids to the command, as in `java-41/42`.
const TASKS: &[Form] = &[&[Name, Process("-", "/"), Id("", "")], &[Name, Id("-?/", "")]];

/// The titles of the profiles in speedscope files: py-spy's, and then pconv's.
const TITLES: &[Form] = &[
    &[Text("Process"), Process(" ", " "), Text("Thread"), Id(" ", " \""), Name, Text("\"")],
    &[Text("Process"), Process(" ", " "), Text("Thread"), Id(" ", "")],
    &[Text("Thread"), Id(" ", " \""), Name, Text("\"")],
    &[Text("Thread"), Id(" ", " "), Name],
    &[Text("Thread"), Id(" ", "")],
    &[Text("thread"), Id(" ", "")],
    &[Name, Id(" (", ")")],
];

/// What a frame says of a process or thread.
#[derive(Clone, Debug, Default)]
pub struct ThreadFrame<'a> {
    text: &'a [u8],
    name: &'a [u8],
    process: Option<FoundId<'a>>,
    thread: Option<FoundId<'a>>,
}

#[derive(Clone, Debug)]
struct FoundId<'a> {
    digits: &'a [u8],
    /// Where it stands in the frame, with its punctuation.
    span: Range<usize>,
}

impl<'a> ThreadFrame<'a> {
    /// The bytes that such a frame can start with, so that a reader can pass over most stacks.
    pub const FIRST_BYTES: &'static [u8] = b"PpTt[";

    /// `None` if the frame is a function. `follows_one` says that the frame above it is not.
    pub fn parse(frame: &'a [u8], follows_one: bool) -> Option<Self> {
        Self::of(FRAMES, frame).or_else(|| Self::of(HEADINGS, frame).filter(|_| follows_one))
    }

    /// The process and the thread, if these are the two frames with which Austin starts a stack.
    pub fn of_austin(first: &'a [u8], second: &'a [u8]) -> Option<[Self; 2]> {
        Some([Self::of(&[AUSTIN_PROCESS], first)?, Self::of(&[AUSTIN_THREAD], second)?])
    }

    /// Parses a root such as `java-41/42`, whose name is that of the command.
    pub fn of_task(root: &'a [u8]) -> Option<Self> {
        let may_be_task = root.last().is_some_and(u8::is_ascii_digit);
        may_be_task.then(|| Self::of(TASKS, root))?.filter(|task| !task.name.is_empty())
    }

    /// Parses the title of a profile in a speedscope file. Any other title is a thread's name.
    pub fn of_title(title: &'a [u8]) -> Self {
        let with_id = Self::of(TITLES, title).filter(|found| found.name != b"Thread");
        with_id.unwrap_or(Self { text: title, name: title, ..Self::default() })
    }

    /// The name of the thread, which may be empty.
    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    /// Adds the frame, and what it says, to a thread.
    pub fn add_to(&self, thread: &mut Thread) {
        let owned = |bytes: &[u8]| String::from_utf8_lossy(bytes.trim_ascii()).into_owned();
        thread.frames.get_or_insert_default().push(owned(self.text));
        if let Some(process) = &self.process {
            thread.process = Some(owned(process.digits));
        }
        if self.thread.is_some() || !self.name.is_empty() {
            thread.id = self.thread.as_ref().map(|id| owned(id.digits));
            thread.name = Some(owned(self.name)).filter(|name| !name.is_empty());
        }
    }

    /// The thread of which this frame is all that is known.
    pub fn to_thread(&self) -> Thread {
        let mut thread = Thread::default();
        self.add_to(&mut thread);
        thread
    }

    fn of(forms: &[Form], text: &'a [u8]) -> Option<Self> {
        // Readers ask this of nearly every stack, and the first byte rules out most forms.
        let may_match = |form: &&Form| match form.first() {
            Some(Text(start)) => start.as_bytes().first() == text.first(),
            _ => true,
        };
        forms.iter().filter(may_match).find_map(|form| Self::matching(form, text, 0))
    }

    /// Matches the text from `at` on. This recurses once for each piece of the form.
    fn matching(form: &[Piece], text: &'a [u8], at: usize) -> Option<Self> {
        let Some((&piece, later)) = form.split_first() else {
            return (at == text.len()).then(|| Self { text, ..Self::default() });
        };
        let id_and_rest = |before: &str, after: &str, is_digit: fn(&u8) -> bool, shortest| {
            let rest = text[at..].strip_prefix(before.as_bytes())?;
            let (digits, rest) = rest.split_at(rest.iter().take_while(|it| is_digit(it)).count());
            let end = text.len() - rest.strip_prefix(after.as_bytes())?.len();
            if digits.len() < shortest || !digits.iter().any(u8::is_ascii_digit) {
                return None;
            }
            Some((Some(FoundId { digits, span: at..end }), Self::matching(later, text, end)?))
        };
        match piece {
            Text(wanted) if text[at..].starts_with(wanted.as_bytes()) => {
                Self::matching(later, text, at + wanted.len())
            }
            Text(_) => None,
            Process(before, after) => id_and_rest(before, after, u8::is_ascii_digit, 1)
                .map(|(process, found)| Self { process, ..found }),
            Id(before, after) => id_and_rest(before, after, is_in_thread_id, 1)
                .map(|(thread, found)| Self { thread, ..found }),
            LongId(before) => id_and_rest(before, "", u8::is_ascii_digit, 4)
                .map(|(thread, found)| Self { thread, ..found }),
            Name | Rest => {
                let first_end = if later.is_empty() { text.len() } else { at };
                let (end, found) = (first_end..=text.len())
                    .find_map(|end| Some((end, Self::matching(later, text, end)?)))?;
                Some(if matches!(piece, Name) {
                    Self { name: &text[at..end], ..found }
                } else {
                    found
                })
            }
        }
    }
}

fn is_in_thread_id(byte: &u8) -> bool {
    byte.is_ascii_hexdigit() || b":x".contains(byte)
}

/// A frame without the ids of its process and thread. The name of a function stays as it is.
pub(crate) fn without_ids(name: &str) -> Cow<'_, str> {
    let text = name.as_bytes();
    // `P1` and `T10` are more likely functions than Austin's frames.
    let austin = if name.contains(':') { AUSTIN_THREAD } else { AUSTIN_PROCESS };
    let found = ThreadFrame::parse(text, false)
        .or_else(|| ThreadFrame::of_task(text))
        .or_else(|| ThreadFrame::of(&[austin], text).filter(|_| text.len() > 2));
    let Some(found) = found else { return name.into() };
    let mut plain = name.to_owned();
    // A thread's id comes after its process's, so it is cut out first.
    for id in [found.thread, found.process].into_iter().flatten() {
        plain.replace_range(id.span, "");
    }
    plain.into()
}
