//! The parts of a qualified name.

/// Where each part of a name starts that follows a separator, from the last. A separator in
/// brackets, as in `<[a::T]>::sort`, divides nothing.
fn part_starts(name: &str, separator: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut depth = 0_usize;
    for (at, letter) in name.char_indices() {
        match letter {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if name[..at].ends_with('-') => {}
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && name[at..].starts_with(separator) => {
                starts.push(at + separator.len())
            }
            _ => {}
        }
    }
    starts.reverse();
    starts
}

/// The last `count` parts of a name like `a::b::c`, `A->b` or `a.b.c`. A compiler's suffix, as in
/// `f.isra.0`, is no part.
pub(crate) fn last_parts(name: &str, count: usize) -> &str {
    const SUFFIXES: [&str; 7] = ["cold", "constprop", "isra", "llvm", "localalias", "lto_", "part"];
    let separator = ["::", "->"].into_iter().find(|it| name.contains(it)).unwrap_or(".");
    // Namesakes in one file carry their line, as in `base.get:12`.
    let without_line = name.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end_matches(':');
    let is_path = separator != "."
        || !(without_line.contains([' ', '@', '[', ':'])
            || name.split('.').skip(1).any(|part| {
                !part.starts_with(|c: char| c.is_alphabetic() || "_<(".contains(c))
                    || SUFFIXES
                        .iter()
                        .any(|&it| part == it || part.strip_prefix(it) == Some("priv"))
            }));
    let starts = part_starts(name, separator);
    // `{{closure}}` and `<lambda>` say nothing alone.
    let is_nameless = starts.first().is_some_and(|&at| name[at..].starts_with(['{', '<']));
    let start = starts.get(count - usize::from(!is_nameless)).copied().filter(|_| is_path);
    &name[start.unwrap_or(0)..]
}
