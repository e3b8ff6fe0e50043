//! The tests of a comparison, in words.

use pconv_diff::{Comparison, Suite};

use super::words;
use crate::words::{count, listed};

/// The most tests that are named in each list. JSON has them all.
const NAMED_TESTS: usize = 5;

/// A line for each test that got slower, and for the tests that were not compared.
pub(super) fn facts(comparison: &Comparison<'_>) -> Vec<(String, String)> {
    let Some(suite) = comparison.suite() else { return Vec::new() };
    let event = comparison.event();
    let mut facts = Vec::new();
    let slower = comparison.slower_tests();
    for test in slower.iter().take(NAMED_TESTS) {
        let (from_to, delta) = (words::from_to(event, test.costs), words::delta(event, test.costs));
        facts.push(("Slower test".to_owned(), format!("{}: {from_to}, {delta}", test.name)));
    }
    if slower.len() > NAMED_TESTS {
        facts.push(("Slower tests".to_owned(), format!("{} more", slower.len() - NAMED_TESTS)));
    }
    facts.extend(compared(suite).map(|text| ("Compared".to_owned(), text)));
    for (heading, tests) in [("Added", &suite.added), ("Removed", &suite.removed)] {
        if !tests.is_empty() {
            facts.push((heading.to_owned(), listed(tests.iter().map(String::as_str), NAMED_TESTS)));
        }
    }
    facts
}

fn compared(suite: &Suite) -> Option<String> {
    let tests = count(suite.shared(), "test");
    let text = format!("only the {tests} that both sides ran, with their fixtures and imports");
    suite.is_partial().then_some(text)
}
