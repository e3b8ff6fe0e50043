//! Recognises the frames at the root of a stack that name a process or thread, not a function.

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
    fn functions_that_resemble_threads_stay() {
        for stack in ["P1;Tick", "process 2 items;f", "Threads;f", "Thread_1;f", "Process all;f"] {
            assert_eq!(rest(stack), stack);
        }
        assert_eq!(without_ids(b"pool-1"), b"pool-1");
        assert_eq!(without_ids(b"pool-1-?/42"), b"pool-1");
    }
}
