//! The two promises of the release: programs written against it keep working, and files that it
//! stored keep opening. These tests and `fixtures/released/` only ever grow.

mod command_line;
mod json_fields;
mod library;
mod stored_files;

/// The lines of a list in `fixtures/released/`, without its comments.
fn released_lines(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(crate::support::fixture("released").join(name)).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(str::to_owned).collect()
}
