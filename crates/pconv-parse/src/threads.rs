//! Recognises the frames at the root of a stack that name a process or thread, not a function.

use pconv_model::Thread;

use crate::native::{is_decimal, is_hex};

/// Whether `frame` names a process or thread. `follows_one` says that the frame above it does.
pub(crate) fn is_thread_frame(frame: &[u8], follows_one: bool) -> bool {
    let has_id = |prefix: &[u8]| frame.strip_prefix(prefix).is_some_and(is_id);
    let digits_after = |prefix: &[u8]| {
        let rest = frame.strip_prefix(prefix).unwrap_or_default();
        rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
    };
    match frame {
        // Python 3.15; py-spy
        [b't', ..] => has_id(b"tid:") || digits_after(b"thread (") > 0,
        [b'p', ..] => {
            let digits = digits_after(b"process ");
            digits > 0 && frame.get(b"process ".len() + digits) == Some(&b':')
        }
        // PerfView and dotnet-trace, which put headings between a process and its threads.
        b"Threads" | b"(Non-Activities)" => follows_one,
        [b'P', ..] => {
            let starts: [&[u8]; 3] = [b"Process32 ", b"Process64 ", b"Process "];
            starts.iter().any(|start| frame.starts_with(start)) && has_id_in_parentheses(frame)
        }
        // The same; Austin 1; the `sample` command of macOS, whose ids are long.
        [b'T', ..] => {
            digits_after(b"Thread (") > 0
                || (has_id(b"Thread ") && digits_after(b"Thread ") > 0)
                || digits_after(b"Thread_") >= 4
        }
        // async-profiler
        [b'[', inner @ .., b']'] => {
            let last_word = inner.rsplit(|&byte| byte == b' ').next().unwrap_or_default();
            last_word.strip_prefix(b"tid=").is_some_and(is_decimal)
        }
        _ => false,
    }
}

/// In a collapsed stack, the length of the frames at the start that name a process or thread, with
/// their `;`.
#[inline]
pub(crate) fn prefix_length(stack: &[u8]) -> usize {
    if !matches!(stack.first(), Some(b'P' | b'p' | b'T' | b't' | b'[')) {
        return 0;
    }
    let mut length = austin_prefix_length(stack).unwrap_or(0);
    while length < stack.len() {
        let end = length + frame_end(&stack[length..]);
        if !is_thread_frame(&stack[length..end], length > 0) {
            break;
        }
        length = end + 1;
    }
    length.min(stack.len())
}

/// The end of such a frame. py-spy quotes a process's command line, which may hold a `;`.
pub(crate) fn frame_end(stack: &[u8]) -> usize {
    let first = memchr::memchr(b';', stack).unwrap_or(stack.len());
    let has_command =
        stack.starts_with(b"process ") && memchr::memmem::find(&stack[..first], b":\"").is_some();
    if !has_command {
        return first;
    }
    let closes = |&at: &usize| stack[at - 1] == b'"' && stack.get(at + 1) != Some(&b' ');
    let whole = stack.ends_with(b"\"").then_some(stack.len());
    memchr::memchr_iter(b';', stack).find(closes).or(whole).unwrap_or(first)
}

/// Adds to a thread what one more such frame says of it.
pub(crate) fn add_frame(thread: &mut Thread, frame: &str) {
    thread.frames.get_or_insert_default().push(frame.to_owned());
    let digits = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next().map(str::to_owned);
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| frame.strip_prefix(prefix));
    let (id, name) = if let Some(rest) = after(&["thread (", "Thread ("]) {
        let (id, rest) = rest.split_once(')').unwrap_or((rest, ""));
        (id, rest.strip_prefix(": ").unwrap_or_default())
    } else if let Some((name, id)) = after(&["["]).and_then(|it| it.rsplit_once("tid=")) {
        (id.trim_end_matches(']'), name)
    } else if after(&["Threads", "("]).is_some() {
        return;
    } else if let Some(rest) = after(&["tid:", "Thread ", "Thread_", "T"]) {
        rest.split_once(' ').unwrap_or((rest, ""))
    } else {
        let in_parentheses =
            || frame.split(" (").skip(1).filter_map(digits).find(|id| !id.is_empty());
        thread.process = match after(&["process ", "P"]).and_then(digits) {
            Some(id) if !id.is_empty() => Some(id),
            _ => in_parentheses(),
        };
        return;
    };
    let Thread { name, id, .. } = Thread::new(Some(name.trim()), Some(id));
    thread.name = name;
    thread.id = id;
}

/// The thread that the first [`prefix_length`] bytes of a collapsed stack name.
pub(crate) fn of_prefix(mut prefix: &[u8]) -> Thread {
    let mut thread = Thread::default();
    while !prefix.is_empty() {
        let end = frame_end(prefix);
        add_frame(&mut thread, &String::from_utf8_lossy(prefix[..end].trim_ascii()));
        prefix = prefix.get(end + 1..).unwrap_or_default();
    }
    thread
}

/// A thread as perf names it, where `ids` is `tid` or `pid/tid`.
pub(crate) fn of_task(command: &str, ids: Option<&str>) -> Thread {
    match ids.and_then(|ids| ids.split_once('/')) {
        Some(("?", tid)) => Thread::new(Some(command), Some(tid)),
        Some((pid, tid)) => Thread::new(Some(command), Some(tid)).in_process(pid),
        None => Thread::new(Some(command), ids),
    }
}

/// The thread of a profile in a speedscope file. py-spy calls it `Process 1 Thread 0x7F "main"`,
/// and pconv `main (7)` or `thread 7`.
pub(crate) fn of_title(title: &str) -> Thread {
    let is_number = |id: &str| is_id(id.as_bytes()) && id.contains(|c: char| c.is_ascii_digit());
    let in_process = title.strip_prefix("Process ").and_then(|rest| rest.split_once(' '));
    let rest = in_process.map_or(title, |(_, rest)| rest);
    let by_id = rest.strip_prefix("Thread ").or_else(|| rest.strip_prefix("thread "));
    let by_id = by_id.map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
    let by_name = title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    let thread = match (by_id, by_name) {
        (Some((id, name)), _) if is_number(id) => Thread {
            process: in_process.map(|(process, _)| process.to_owned()),
            ..Thread::new(Some(name.trim_matches('"')), Some(id))
        },
        (_, Some((name, id))) if is_number(id) && name != "Thread" => {
            Thread::new(Some(name), Some(id))
        }
        _ => Thread::new(Some(title), None),
    };
    thread.with_frames(vec![title.to_owned()])
}

/// `java` from `java-41/42`, as the collapsers of perf's stacks name a thread.
pub(crate) fn without_ids(root: &[u8]) -> &[u8] {
    let Some(dash) = memchr::memrchr(b'-', root).filter(|&dash| dash > 0) else { return root };
    let ids: Vec<&[u8]> = root[dash + 1..].splitn(3, |&byte| byte == b'/').collect();
    match ids[..] {
        [pid, tid] if (pid == b"?" || is_decimal(pid)) && is_decimal(tid) => &root[..dash],
        _ => root,
    }
}

/// `P12;T0:7f3a;`. Either alone could be a function.
fn austin_prefix_length(stack: &[u8]) -> Option<usize> {
    let mut frames = stack.strip_prefix(b"P")?.split(|&byte| byte == b';');
    let process = frames.next()?;
    let thread = frames.next()?.strip_prefix(b"T")?;
    let is_austins = is_id(process) && process[0].is_ascii_digit() && is_id(thread);
    is_austins.then_some(process.len() + thread.len() + "P;T;".len())
}

fn is_id(id: &[u8]) -> bool {
    is_hex(id.get(..1).unwrap_or_default())
        && id.iter().all(|byte| byte.is_ascii_hexdigit() || b":x".contains(byte))
}

fn has_id_in_parentheses(frame: &[u8]) -> bool {
    let mut words = frame.split(|&byte| byte == b' ');
    words.any(|word| matches!(word, [b'(', id @ .., b')'] if is_decimal(id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rest(stack: &str) -> &str {
        &stack[prefix_length(stack.as_bytes())..]
    }

    #[test]
    fn threads_at_the_start_are_found() {
        for threads in [
            "P12;T0:7f3a",
            "tid:1",
            "process 7:\"python a.py\";thread (0x7F): Main",
            "process 7:\"python -c x=\"a\"; f();g()\";process 8:\"b\"",
            "Process64 shop (41) (41) Args: ;(Non-Activities);Threads;Thread (7)",
            "[GC Thread#0 tid=42]",
            "Thread_2801 DispatchQueue_1: com.apple.main-thread (serial)",
        ] {
            assert_eq!(rest(&format!("{threads};f;tid:2")), "f;tid:2");
            assert_eq!(rest(threads), "");
        }
    }

    #[test]
    fn names_and_ids_are_taken_from_the_frames() {
        for (prefix, name, process) in [
            ("P12;T0:7f3a;", "thread 0:7f3a", Some("12")),
            ("process 7:\"python a.py\";thread (0x7F): Main;", "Main (0x7F)", Some("7")),
            ("Process64 shop (41) Args: ;Threads;Thread (7)", "thread 7", Some("41")),
            ("[GC Thread#0 tid=42];", "GC Thread#0 (42)", None),
            ("tid:1;", "thread 1", None),
        ] {
            let thread = of_prefix(prefix.as_bytes());
            assert_eq!((&*thread.to_string(), thread.process.as_deref()), (name, process));
        }
        assert_eq!(of_title("Process 1 Thread 0x7F \"main\"").to_string(), "main (0x7F)");
        assert_eq!(of_title("Thread pool (idle)").id, None);
    }

    #[test]
    fn functions_that_resemble_threads_stay() {
        for stack in ["P1;Tick", "process 2 items;f", "Threads;f", "Thread_1;f", "Process all;f"] {
            assert_eq!(rest(stack), stack);
        }
        assert_eq!(without_ids(b"pool-1"), b"pool-1");
        assert_eq!(without_ids(b"pool-1-?/42"), b"pool-1");
    }
}
