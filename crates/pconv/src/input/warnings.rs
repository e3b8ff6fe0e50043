//! Joins the warnings that several inputs have in common.

use std::collections::HashMap;

/// The warnings in order. Those that differ only in the input's name and in their figures become
/// one, which names the first input and counts the others.
pub(super) fn merged(warnings: Vec<String>) -> Vec<String> {
    let mut firsts: Vec<(String, usize)> = Vec::new();
    let mut row_of: HashMap<String, usize> = HashMap::new();
    for warning in warnings {
        let Some((name, text)) = warning.split_once(": ") else {
            firsts.push((warning, 0));
            continue;
        };
        let wording: String = text.chars().filter(|it| !it.is_ascii_digit()).collect();
        match row_of.get(&wording) {
            Some(&row) if !firsts[row].0.starts_with(&format!("{name}: ")) => firsts[row].1 += 1,
            _ => {
                row_of.insert(wording, firsts.len());
                firsts.push((warning, 0));
            }
        }
    }
    let with_count = |(warning, others): (String, usize)| match others {
        0 => warning,
        1 => format!("{warning} (and likewise 1 more input)"),
        _ => format!("{warning} (and likewise {others} more inputs)"),
    };
    firsts.into_iter().map(with_count).collect()
}
