//! The frames of one collapsed stack.

use std::borrow::Cow;

use pconv_model::{Function, FunctionId, Identity, SymbolTable};

/// The end of the frame that starts `stack`: its first `;`, except one followed by a space inside
/// balanced square brackets, as in Rust's `[u8; 32]`.
#[inline]
pub(super) fn frame_end(stack: &[u8]) -> usize {
    let first = memchr::memchr(b';', stack).unwrap_or(stack.len());
    if stack.get(first + 1) != Some(&b' ') {
        return first;
    }
    let mut depth = 0_usize;
    for (index, &byte) in stack.iter().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b';' if depth == 0 => return index,
            b';' if stack.get(index + 1) != Some(&b' ') => return first,
            _ => {}
        }
        // No type is this long, and looking further for each frame would take quadratic time.
        if depth > 0 && index > first + 4096 {
            return first;
        }
    }
    if depth == 0 { stack.len() } else { first }
}

/// The length of the frames at the start of `stack` that name a process or thread, with their `;`.
pub(super) fn thread_prefix(stack: &[u8]) -> usize {
    let is_id = |id: &[u8]| {
        id.first().is_some_and(u8::is_ascii_hexdigit)
            && id.iter().all(|byte| byte.is_ascii_hexdigit() || b":x".contains(byte))
    };
    let has_id = |frame: &[u8], prefix: &[u8]| frame.strip_prefix(prefix).is_some_and(is_id);
    let starts_with_id = |frame: &[u8], prefix: &[u8]| {
        frame.strip_prefix(prefix).and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit)
    };
    let mut frames = stack.split(|&byte| byte == b';').peekable();
    let mut length = 0;
    if !matches!(stack.first(), Some(b'P' | b'p' | b't')) {
        return 0;
    }
    while let Some(frame) = frames.next() {
        if starts_with_id(frame, b"P") && has_id(frame, b"P") {
            // Austin
            let Some(thread) = frames.next_if(|frame| has_id(frame, b"T")) else { break };
            length += thread.len() + 1;
        } else if !(has_id(frame, b"tid:") // Python 3.15
            || starts_with_id(frame, b"thread (") // py-spy
            || (starts_with_id(frame, b"process ") && frame.contains(&b':')))
        {
            break;
        }
        length += frame.len() + 1;
    }
    length.min(stack.len())
}

/// Interns a frame's function, and gives its executing line.
pub(super) fn intern(frame: &str, symbols: &mut SymbolTable) -> (FunctionId, Option<u32>) {
    let (Identity { name, file, line, object }, executing_line) = parse(frame);
    let name = symbols.string(&unescape(name));
    let mut path = |text| symbols.string(&unescape(if text == "\"\"" { "" } else { text }));
    let (file, object) = (file.map(&mut path), object.map(&mut path));
    (symbols.add_function(Function { name, file, line, object }), executing_line)
}

/// Undoes the stand-ins that pconv writes for characters that would break a line or a frame.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    let original = |c| match c {
        '\u{37e}' => ';',
        '⦅' => '(',
        '⦆' => ')',
        // Unicode's pictures of the control characters and of the space.
        '␀'..='␠' => char::from((u32::from(c) - u32::from('␀')) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(original).collect() }
}

fn parse(frame: &str) -> (Identity<'_>, Option<u32>) {
    let in_object = in_parentheses(frame)
        .and_then(|(rest, inner)| Some((rest, Some(inner.strip_prefix("in ")?))));
    let (frame, object) = in_object.unwrap_or((frame, None));
    let placed = with_place(frame).or_else(|| in_colons(frame));
    let (identity, line) = placed.unwrap_or((Identity::named(frame), None));
    (Identity { object, ..identity }, line)
}

/// Splits `before (inner)`.
fn in_parentheses(frame: &str) -> Option<(&str, &str)> {
    let inner = frame.strip_suffix(')')?;
    // A path may hold parentheses of its own, as `Program Files (x86)` does.
    let mut depth = 0_usize;
    let open = inner.bytes().rposition(|byte| {
        depth += usize::from(byte == b')');
        byte == b'(' && depth.checked_sub(1).map(|less| depth = less).is_none()
    })?;
    let before = if open == 0 { "" } else { inner[..open].strip_suffix(' ')? };
    Some((before, &inner[open + 1..]))
}

/// py-spy's `name (file:line)` and `name (file)`, and pconv's `name (file@line of definition)`.
fn with_place(frame: &str) -> Option<(Identity<'_>, Option<u32>)> {
    let (name, place) = in_parentheses(frame)?;
    let numbered = |separator| {
        let (file, line) = place.rsplit_once(separator)?;
        Some((file, number(line)?))
    };
    let in_file =
        |file| Identity { file: (!str::is_empty(file)).then_some(file), ..Identity::named(name) };
    if let Some((file, line)) = numbered(':') {
        Some((in_file(file), Some(line).filter(|&line| line > 0)))
    } else if let Some((file, line)) = numbered('@') {
        Some((Identity { line: Some(line), ..in_file(file) }, None))
    } else {
        (is_python_file(place) && !name.is_empty()).then(|| (in_file(place), None))
    }
}

/// `file:name:line`, from Austin and Python 3.15.
fn in_colons(frame: &str) -> Option<(Identity<'_>, Option<u32>)> {
    let (rest, line) = frame.rsplit_once(':')?;
    let (file, name) = rest.rsplit_once(':')?;
    let line = number(line)?;
    let is_file = !file.ends_with(':') && (is_python_file(file) || file.contains(['/', '\\', '.']));
    let identity = Identity { file: Some(file), ..Identity::named(name) };
    (is_file && !name.is_empty()).then_some((identity, Some(line).filter(|&line| line > 0)))
}

fn is_python_file(text: &str) -> bool {
    text.ends_with(".py") || text == "~" || (text.starts_with('<') && text.ends_with('>'))
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_end_outside_array_types() {
        let first = |stack: &'static str| &stack[..frame_end(stack.as_bytes())];
        assert_eq!(first("hash::<[[u8; 4]; 32]>;mix"), "hash::<[[u8; 4]; 32]>");
        assert_eq!(first("a; b"), "a");
        assert_eq!(first("open[; b;c]"), "open[");
        assert_eq!(first("[a;b]"), "[a");
    }

    #[test]
    fn threads_are_found_only_at_the_start() {
        let rest = |stack: &'static str| &stack[thread_prefix(stack.as_bytes())..];
        assert_eq!(rest("P12;T0:7f3a;app.py:main:3"), "app.py:main:3");
        assert_eq!(rest("process 7:\"python a.py\";thread (0x7F): Main;f"), "f");
        assert_eq!(rest("tid:1"), "");
        assert_eq!(rest("P1;Tick"), "P1;Tick");
        assert_eq!(rest("process 2 items;f"), "process 2 items;f");
    }

    #[test]
    fn frames_give_name_file_and_line() {
        let parts = |frame| {
            let (identity, line) = parse(frame);
            (identity.name, identity.file, identity.line, line)
        };
        assert_eq!(parts(r"f (C:\P (x86)\a.py:3)"), ("f", Some(r"C:\P (x86)\a.py"), None, Some(3)));
        assert_eq!(parts("f (a.py@3)"), ("f", Some("a.py"), Some(3), None));
        assert_eq!(parts("<frozen runpy>:run:87"), ("run", Some("<frozen runpy>"), None, Some(87)));
        for plain in ["f (int)", "a.b::c:12", "operator()", "f(a:1)"] {
            assert_eq!(parts(plain), (plain, None, None, None));
        }
    }
}
