//! The text of a frame: which function it names, and what else its writer put into it.
//!
//! Every reader of stacks names its frames by these rules, and the writer of collapsed stacks asks
//! them whether a name would be misread.

/// What follows a name to say how it ran: in the kernel, as a waker, or in which tier of a JIT.
const FLAME_GRAPH_MARKS: [&str; 6] = ["_[j]", "_[i]", "_[0]", "_[1]", "_[k]", "_[w]"];
const DOTNET_TIERS: [&str; 10] = [
    "[PreJIT]",
    "[ReadyToRun]",
    "[MinOptJitted]",
    "[QuickJitted]",
    "[Optimized]",
    "[OptimizedTier1]",
    "[OptimizedTier1OSR]",
    "[InstrumentedTier]",
    "[InstrumentedTierOptimized]",
    "[Unknown]",
];
const V8_KINDS: [&str; 6] =
    ["JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"];
/// Interpreted, baseline, Maglev and TurboFan.
const V8_TIERS: [char; 4] = ['~', '^', '+', '*'];
/// Frames that say something about their caller, and are no functions: those of .NET's tools,
/// pyinstrument's, and bcc's line between the user's and the kernel's frames.
const MARKERS: [&str; 5] = ["CPU_TIME", "UNMANAGED_CODE_TIME", "BLOCKED_TIME", "[self]", "-"];
const SOURCE_ENDINGS: [&str; 18] = [
    "c", "cc", "cpp", "cs", "erl", "ex", "go", "h", "java", "jl", "js", "kt", "lua", "php", "py",
    "rb", "rs", "ts",
];

/// The name of a function that has none.
pub const ANONYMOUS: &str = "(anonymous)";

/// The parts of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The bare name.
    pub name: &'a str,
    /// The source file, or its URL.
    pub file: Option<&'a str>,
    /// The line of definition.
    pub defined_on: Option<u32>,
    /// The column of definition.
    pub column: Option<u32>,
    /// The executing line.
    pub line: Option<u32>,
    /// The executable or library.
    pub object: Option<&'a str>,
    /// The end of the text, where it gives an offset or says how the function ran: `+0x1c`, `_[j]`.
    pub mark: &'a str,
}

impl<'a> Frame<'a> {
    /// A function known by its name alone.
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }

    /// Reads the name of native or compiled code, as a symbol table or a JIT's map has it.
    pub fn of_symbol(text: &'a str) -> Self {
        let (symbol, mark) = split_mark(text);
        Self { mark, ..of_v8(symbol).unwrap_or(Self::named(symbol)) }
    }

    /// Reads a frame of a format that has no other field than its text.
    pub fn of_text(text: &'a str) -> Self {
        let (text, mark) = split_mark(text);
        let in_object = in_parentheses(text)
            .and_then(|(rest, inner)| Some((rest, Some(inner.strip_prefix("in ")?))));
        let (text, object) = in_object.unwrap_or((text, None));
        let frame = with_place(text)
            .or_else(|| of_v8(text))
            .or_else(|| with_dash(text))
            .or_else(|| in_colons(text))
            .or_else(|| of_tracemalloc(text))
            .or_else(|| of_java(text))
            .unwrap_or(Self::named(text));
        Self { object, mark, ..frame }
    }

    /// Reads a frame of Firefox's raw format: `name (url:line:column)[source]` for JavaScript,
    /// `name (in library) + offset` for native code, or else a label.
    pub fn of_gecko(text: &'a str) -> Self {
        if let Some((name, rest)) = text.rsplit_once(" (in ")
            && let Some((object, after)) = rest.split_once(')')
            && (after.is_empty() || after.starts_with(" + ") || after.starts_with(" ("))
        {
            return Self { object: Some(object), ..Self::named(name) };
        }
        let source = text.strip_suffix(']').and_then(|rest| numbered(rest, "["));
        let script = source.map_or(text, |(script, _)| script);
        let (name, place) = in_parentheses(script).unwrap_or(("", script));
        let (file, defined_on, column) = match numbered(place, ":") {
            Some((rest, last)) => match numbered(rest, ":") {
                Some((file, line)) => (file, Some(line), Some(last)),
                None => (rest, Some(last), None),
            },
            None if source.is_some() => (place, None, None),
            None => return Self::named(text),
        };
        // The code at the top of a script has only its place. A label may end in a number too.
        if name.is_empty() && (file.contains(' ') || !file.contains(['/', '.'])) {
            return Self::named(script);
        }
        let name = if name.is_empty() { ANONYMOUS } else { name };
        Self { defined_on, column, ..Self::executing(name, file, 0) }
    }

    /// Reads the PyTorch profiler's `file(line of definition): name`.
    pub fn of_pytorch(text: &'a str) -> Self {
        let parts = text.split_once("): ").and_then(|(at, name)| Some((numbered(at, "(")?, name)));
        match parts {
            Some(((file, line), name)) => {
                Self { defined_on: Some(line), ..Self::executing(name, file, 0) }
            }
            None => Self::named(text),
        }
    }

    /// Reads Hermes's `name(file:line:column)`, which has the executing line.
    pub fn of_hermes(text: &'a str) -> Option<Self> {
        let (name, place) = text.strip_suffix(')')?.split_once('(')?;
        let (place, _column) = numbered(place, ":")?;
        let (file, line) = numbered(place, ":")?;
        let name = if name.trim().is_empty() { ANONYMOUS } else { name.trim_end() };
        Some(Self::executing(name, file, line))
    }

    /// `file` may be empty, and `line` 0, where the writer did not know them.
    fn executing(name: &'a str, file: &'a str, line: u32) -> Self {
        let file = Some(file).filter(|file| !file.is_empty());
        Self { file, line: Some(line).filter(|&line| line > 0), ..Self::named(name) }
    }
}

/// Whether a frame is no function, so that its cost is its caller's.
pub fn is_marker(text: &str) -> bool {
    MARKERS.contains(&text)
}

/// `main` from `main+0x1f` or `main+31`.
pub fn without_offset(symbol: &str) -> &str {
    let rest = symbol.trim_end_matches(|c: char| c.is_ascii_hexdigit());
    if let Some(name) = rest.strip_suffix("+0x").filter(|_| rest.len() < symbol.len()) {
        return name;
    }
    let rest = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
    let ends_name = |c: char| c.is_alphanumeric() || "_)>]".contains(c);
    match rest.strip_suffix('+') {
        Some(name) if rest.len() < symbol.len() && name.ends_with(ends_name) => name,
        _ => symbol,
    }
}

fn split_mark(text: &str) -> (&str, &str) {
    let mut name = text;
    if name.ends_with(']') {
        name = FLAME_GRAPH_MARKS.iter().find_map(|mark| name.strip_suffix(mark)).unwrap_or(name);
    }
    name = without_offset(name);
    if name.ends_with(']') && name.contains("::") {
        name = DOTNET_TIERS.iter().find_map(|tier| name.strip_suffix(tier)).unwrap_or(name);
    }
    if name.is_empty() { (text, "") } else { text.split_at(name.len()) }
}

/// Splits `before (inner)`.
fn in_parentheses(frame: &str) -> Option<(&str, &str)> {
    let inner = frame.strip_suffix(')')?;
    // A path may hold parentheses of its own, as `Program Files (x86)` does.
    let mut depth = 0_usize;
    let open = inner.bytes().rposition(|byte| {
        match byte {
            b'(' if depth == 0 => return true,
            b'(' => depth -= 1,
            b')' => depth += 1,
            _ => {}
        }
        false
    })?;
    let before = if open == 0 { "" } else { inner[..open].strip_suffix(' ')? };
    Some((before, &inner[open + 1..]))
}

/// py-spy's `name (file:line)` and `name (file)`, and pconv's `name (file@line of definition)`.
fn with_place(text: &str) -> Option<Frame<'_>> {
    let (name, place) = in_parentheses(text)?;
    if let Some((file, line)) = numbered(place, ":") {
        Some(Frame::executing(name, file, line))
    } else if let Some((file, line)) = numbered(place, "@") {
        Some(Frame { defined_on: Some(line), ..Frame::executing(name, file, 0) })
    } else {
        (is_python_file(place) && !name.is_empty()).then(|| Frame::executing(name, place, 0))
    }
}

/// `JS:*name file:line:column`, as V8 names compiled code. Some tools drop the kind.
fn of_v8(text: &str) -> Option<Frame<'_>> {
    let after_kind = V8_KINDS.iter().find_map(|kind| text.strip_prefix(kind));
    let after_tier = after_kind.unwrap_or(text).strip_prefix(V8_TIERS);
    // An apostrophe after the tier marks code that is specialised for one closure.
    let rest = after_tier.map(|rest| rest.strip_prefix('\'').unwrap_or(rest)).or(after_kind)?;
    let (rest, last) = numbered(rest, ":")?;
    let (rest, line, column) = match numbered(rest, ":") {
        Some((rest, line)) => (rest, line, Some(last)),
        None if after_kind.is_some() => (rest, last, None),
        None => return None,
    };
    // Both the name and the file may hold spaces.
    let starts_path = |&space: &usize| {
        let word = rest[space + 1..].split(' ').next().unwrap_or_default();
        word.contains(['/', '\\', ':'])
    };
    let spaces = || rest.match_indices(' ').map(|(at, _)| at);
    let space = spaces().find(starts_path).or_else(|| spaces().next_back())?;
    let name = if space == 0 { ANONYMOUS } else { &rest[..space] };
    Some(Frame { defined_on: Some(line), column, ..Frame::executing(name, &rest[space + 1..], 0) })
}

/// rbspy's `name - file:line`, and Pyroscope's `file:line - name`.
fn with_dash(text: &str) -> Option<Frame<'_>> {
    let (before, after) = text.split_once(" - ")?;
    let (place, line) =
        numbered(after, ":").or_else(|| numbered(after, " line ")).unwrap_or((after, 0));
    if place == "(unknown)" {
        return Some(Frame::named(before));
    }
    let is_ruby_place = place.starts_with("<internal:") || matches!(place, "(eval)" | "-e");
    if is_source_file(place) || is_ruby_place || (line > 0 && place.contains(['/', '\\'])) {
        return Some(Frame::executing(before, place, line));
    }
    let (file, line) = numbered(before, ":").filter(|(file, _)| is_source_file(file))?;
    Some(Frame::executing(after, file, line))
}

/// `file:name:line`, from Austin and Python 3.15.
fn in_colons(text: &str) -> Option<Frame<'_>> {
    let (rest, line) = numbered(text, ":")?;
    let (file, name) = rest.rsplit_once(':')?;
    let is_file = !file.ends_with(':') && (is_python_file(file) || file.contains(['/', '\\', '.']));
    (is_file && !name.is_empty()).then(|| Frame::executing(name, file, line))
}

/// tracemalloc's `file:line`. It knows no functions, so each line stands for one.
fn of_tracemalloc(text: &str) -> Option<Frame<'_>> {
    let (file, line) = numbered(text, ":").filter(|(file, _)| is_python_file(file))?;
    Some(Frame::executing(text.rsplit(['/', '\\']).next()?, file, line))
}

/// async-profiler's `package/Class.method:line`.
fn of_java(text: &str) -> Option<Frame<'_>> {
    let (name, line) = numbered(text, ":")?;
    let (path, method) = name.rsplit_once('.')?;
    let is_class = path.rsplit(['.', '/']).next()?.starts_with(char::is_uppercase);
    let is_method = method.starts_with(|c: char| c.is_alphabetic() || "_$<".contains(c));
    let is_java = is_class && is_method && !name.contains([' ', ':']) && !is_source_file(name);
    is_java.then(|| Frame::executing(name, "", line))
}

fn is_python_file(text: &str) -> bool {
    text.ends_with(".py") || text == "~" || (text.starts_with('<') && text.ends_with('>'))
}

fn is_source_file(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending))
}

/// Splits a text that ends in `separator` and a number.
fn numbered<'a>(text: &'a str, separator: &str) -> Option<(&'a str, u32)> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((rest.strip_suffix(separator)?, text[rest.len()..].parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Name, file, line of definition, executing line and mark.
    fn parts(text: &str) -> String {
        let frame = Frame::of_text(text);
        let [defined_on, line] =
            [frame.defined_on, frame.line].map(|n| n.map(|n| n.to_string()).unwrap_or_default());
        [frame.name, frame.file.unwrap_or_default(), &defined_on, &line, frame.mark].join("|")
    }

    #[test]
    fn every_writers_frames_give_their_parts() {
        for (text, expected) in [
            (r"f (C:\P (x86)\a.py:3)", r"f|C:\P (x86)\a.py||3|"),
            ("f (a.py@3)", "f|a.py|3||"),
            ("f_[j] (:0)", "f_[j]||||"),
            ("<frozen runpy>:run:87", "run|<frozen runpy>||87|"),
            ("block in f - /a b/c.rb:4", "block in f|/a b/c.rb||4|"),
            ("f - c.rb line 4", "f|c.rb||4|"),
            ("sleep [c function] - (unknown)", "sleep [c function]||||"),
            ("app/a.py:7 - f", "f|app/a.py||7|"),
            ("shop/Cart.sum:42_[i]", "shop/Cart.sum|||42|_[i]"),
            ("tcp_recvmsg+808_[k]", "tcp_recvmsg||||+808_[k]"),
            ("operator+(A)+0x1c", "operator+(A)||||+0x1c"),
            ("void [S] S::F()[QuickJitted]", "void [S] S::F()||||[QuickJitted]"),
            ("JS:*'get size /my app/a.js:3:15", "get size|/my app/a.js|3||"),
            ("LazyCompile:~ node:fs:12", "(anonymous)|node:fs|12||"),
            ("^f a.js:3:15_[j]", "f|a.js|3||_[j]"),
        ] {
            assert_eq!(parts(text), expected);
        }
    }

    #[test]
    fn firefoxs_frames_give_their_parts() {
        let script = |name, file, defined_on, column| Frame {
            defined_on,
            column,
            ..Frame::executing(name, file, 0)
        };
        for (text, expected) in [
            ("f/< (http://a:80/b.js:3:9)[4]", script("f/<", "http://a:80/b.js", Some(3), Some(9))),
            ("map (self-hosted:163)", script("map", "self-hosted", Some(163), None)),
            ("file:///a.js[4]", script(ANONYMOUS, "file:///a.js", None, None)),
            ("f(int) (in a.so) + 12", Frame { object: Some("a.so"), ..Frame::named("f(int)") }),
            ("Init (around Profiler)", Frame::named("Init (around Profiler)")),
            ("Connect to a.org:80", Frame::named("Connect to a.org:80")),
        ] {
            assert_eq!(Frame::of_gecko(text), expected);
        }
    }

    #[test]
    fn names_that_only_resemble_them_stay_whole() {
        for text in [
            "f (int)",
            "a.b::c:12",
            "f(a:1)",
            "kworker/0:1",
            "Main.java:12",
            "example.com:443",
            "f<1 - 2>",
            "~Cart",
            "a + 1",
            "g++12",
            "_[j]",
            "Builtin:ArrayPush",
        ] {
            assert_eq!(Frame::of_text(text), Frame::named(text));
        }
    }
}
