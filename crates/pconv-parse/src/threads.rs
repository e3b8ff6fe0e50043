//! Takes the frames that name a process or thread off the start of a collapsed stack.

use pconv_model::{Thread, ThreadFrame};

/// The length of the frames at the start of a stack that name a process or thread, with their `;`.
#[inline]
pub(crate) fn prefix_length(stack: &[u8]) -> usize {
    if stack.first().is_some_and(|first| ThreadFrame::FIRST_BYTES.contains(first)) {
        read_prefix(stack, |_| {})
    } else {
        0
    }
}

/// The thread that the first [`prefix_length`] bytes of a stack name.
pub(crate) fn of_prefix(prefix: &[u8]) -> Thread {
    let mut thread = Thread::default();
    read_prefix(prefix, |frame| frame.add_to(&mut thread));
    thread
}

/// Visits the frames of the prefix, and gives its length.
fn read_prefix(stack: &[u8], mut visit: impl FnMut(&ThreadFrame<'_>)) -> usize {
    let mut length = 0;
    let mut frames = stack.split(|&byte| byte == b';');
    if stack.starts_with(b"P")
        && let (Some(first), Some(second)) = (frames.next(), frames.next())
        && let Some(pair) = ThreadFrame::of_austin(first, second)
    {
        pair.iter().for_each(&mut visit);
        length = first.len() + second.len() + ";;".len();
    }
    while length < stack.len() {
        let end = length + frame_end(&stack[length..]);
        let Some(frame) = ThreadFrame::parse(&stack[length..end], length > 0) else { break };
        visit(&frame);
        length = end + 1;
    }
    length.min(stack.len())
}

/// The end of such a frame. py-spy quotes a process's command line, which may hold a `;`.
fn frame_end(stack: &[u8]) -> usize {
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
            ("Thread_2801: render;", "render (2801)", None),
        ] {
            let thread = of_prefix(prefix.as_bytes());
            assert_eq!((&*thread.to_string(), thread.process.as_deref()), (name, process));
        }
        let of_title = |title: &str| ThreadFrame::of_title(title.as_bytes()).to_thread();
        assert_eq!(of_title("Process 1 Thread 0x7F \"main\"").to_string(), "main (0x7F)");
        assert_eq!(of_title("Thread pool (idle)").id, None);
    }

    #[test]
    fn functions_that_resemble_threads_stay() {
        for stack in ["P1;Tick", "process 2 items;f", "Threads;f", "Thread_1;f", "Process all;f"] {
            assert_eq!(rest(stack), stack);
        }
        assert!(ThreadFrame::of_task(b"pool-1").is_none());
        assert_eq!(ThreadFrame::of_task(b"pool-1-?/42").unwrap().name(), b"pool-1");
    }
}
