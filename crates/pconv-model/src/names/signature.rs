//! Names without their parameters and type arguments.

/// A C++ or Rust name without its parameters, template arguments and trailing `const`.
///
/// Brackets go only where they follow a name, so `<module>` and `(anonymous namespace)` stay.
pub fn strip_signature(name: &str) -> String {
    let mut kept = String::new();
    let mut rest = name;
    while let Some(c) = rest.chars().next() {
        let operator = if kept.ends_with("operator") { operator_length(rest) } else { 0 };
        let before = kept.strip_suffix("::").filter(|_| c == '<').unwrap_or(&kept);
        let opens_group = operator == 0 && matches!(c, '(' | '<') && ends_in_name(before);
        match opens_group.then(|| group_length(rest)).flatten() {
            Some(length) => {
                kept.truncate(before.len());
                rest = &rest[length..];
                rest = rest.strip_prefix(" const").filter(|_| c == '(').unwrap_or(rest);
            }
            None => {
                let (taken, left) = rest.split_at(operator.max(c.len_utf8()));
                kept.push_str(taken);
                rest = left;
            }
        }
    }
    kept
}

fn ends_in_name(text: &str) -> bool {
    text.ends_with(|c: char| c.is_alphanumeric() || "_]>".contains(c))
        || text.rsplit_once("operator").is_some_and(|(_, op)| op.len() == operator_length(op))
}

/// The length of the C++ operator that `text` starts with.
fn operator_length(text: &str) -> usize {
    const BRACKETED: [&str; 13] =
        ["()", "[]", "<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "->*", "->", "<", ">"];
    match BRACKETED.iter().find(|operator| text.starts_with(**operator)) {
        Some(operator) => operator.len(),
        None => text.bytes().take_while(|byte| b"+-*/%^&|~!=,".contains(byte)).count(),
    }
}

/// The length of the balanced `(…)` or `<…>` that `text` starts with.
fn group_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (open, close) = match bytes.first()? {
        b'(' => (b'(', b')'),
        b'<' => (b'<', b'>'),
        _ => return None,
    };
    let mut depth = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        let is_arrow = byte == b'>' && index > 0 && bytes[index - 1] == b'-';
        depth += i32::from(byte == open) - i32::from(byte == close && !is_arrow);
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_are_stripped() {
        for (name, stripped) in [
            ("std::vector<int, A<int> >::at(unsigned long) const", "std::vector::at"),
            ("(anonymous namespace)::f(void (*)(int))", "(anonymous namespace)::f"),
            ("Less::operator()(int, int)", "Less::operator()"),
            ("operator<<(std::ostream&, A<int>)", "operator<<"),
            ("hash::<fn(u8) -> u8>", "hash"),
            ("<Vec<T> as Drop>::drop", "<Vec as Drop>::drop"),
            ("app:1:<module>", "app:1:<module>"),
            ("f.<locals>.g", "f.<locals>.g"),
            ("unbalanced<(", "unbalanced<("),
        ] {
            assert_eq!(strip_signature(name), stripped);
        }
    }
}
