//! Tells collapsed stacks from other text whose lines end in a number, as a log's often do.

use pconv_schemas::collapsed::Heading;
use pconv_schemas::frame::Frame;

use super::weights;
use crate::{Source, threads};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let text = source.text_head();
    if text.contains(&0) {
        return false;
    }
    let is_declared = |line: &[u8]| line.starts_with(b"# austin") || Heading::read(line).is_some();
    if source.head_lines().any(is_declared) {
        return true;
    }
    let (columns, _) = weights::layout(source);
    let mut lines = 0;
    let mut weighted = 0;
    let mut stacks = 0;
    let mut names = 0;
    for line in source.head_lines().filter(|line| !line.starts_with(b"#")) {
        lines += 1;
        let stack = match columns.split(line) {
            Some((stack, ..)) => stack,
            None if weights::has_comma_weight(line) => weights::last_word(line).0,
            None => continue,
        };
        weighted += 1;
        if is_stack(stack) {
            stacks += 1;
        } else if is_function(stack) {
            names += 1;
        }
    }
    if lines == 0 {
        // One stack may be longer than the head.
        return !source.is_short() && text.contains(&b';');
    }
    // A flat profile has less to show for itself, so it may have little else than a title.
    let unweighted = lines - weighted;
    let is_clean = 10 * unweighted <= lines || (unweighted == 1 && stacks + names >= 2);
    10 * stacks >= lines || (is_clean && 2 * (stacks + names) > weighted)
}

/// Prose has a space after its semicolons, and words between them.
fn is_stack(text: &[u8]) -> bool {
    let is_tight = text.windows(2).any(|pair| pair[0] == b';' && !pair[1].is_ascii_whitespace());
    let mut frames = text.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
    is_tight || (text.contains(&b';') && frames.all(is_function))
}

fn is_function(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    if !text.contains(char::is_alphabetic)
        || (text.ends_with([':', '=', ',']) && !text.contains("operator"))
    {
        return false;
    }
    let has_parameters = text.trim_end_matches(" const").ends_with(')')
        && text.split_once('(').is_some_and(|(name, _)| !name.ends_with(' '));
    let is_bracketed = matches!(bytes, [b'[', .., b']'] | [b'<', .., b'>'] | [b'(', .., b')']);
    let frame = Frame::of_text(&text);
    let unnumbered = text.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end();
    !unnumbered.contains(char::is_whitespace)
        || has_parameters
        || is_bracketed
        || (text.starts_with('<') && text.contains(">::"))
        || (text.contains("::") && text.ends_with('>'))
        || (frame.name.len() < text.len() && text.ends_with(')'))
        || (frame.file.is_some() && !frame.name.contains(' '))
        || threads::prefix_length(bytes) == bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_taken(text: &str) -> bool {
        sniff(&Source::open(text.as_bytes(), 0).unwrap())
    }

    #[test]
    fn flat_profiles_are_taken() {
        for text in [
            "main 5\n",
            "Nightly run\nmain 5\nparse 3\n",
            "operator new(unsigned long) 5\n<A as B>::f 3\n",
            "work (a.py:3) 5\n<module> (a.py:9) 1\n",
            "main; parse 5\n",
            "read input;parse it 5\n",
        ] {
            assert!(is_taken(text), "{text}");
        }
    }

    #[test]
    fn logs_and_tables_are_not() {
        for text in [
            "exit status 1\n",
            "Killed: 9\n",
            "starting the server\nlistening on port 8080\n",
            "could not attach\nerrno 13\n",
            "12:00:01 failed to connect; retry 3\n",
            "1 2\n3 4\n",
            "make: *** [Makefile:3: all] Error 2\n",
            "Traceback (most recent call last):\n  File \"a.py\", line 3\n",
            "  a.B.f(long, byte) line: 162\n  a.B.g() line: 268\n",
        ] {
            assert!(!is_taken(text), "{text}");
        }
    }
}
