//! `durations`, `timings`, `monitor` and `usage`, and their records among other inputs.

mod as_profiles;
mod durations;
mod durations_reference;
#[cfg(target_os = "linux")]
mod monitor;
mod timings;
mod usage;

use serde_json::Value;

use crate::support::Run;

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Asserts that a picture shows each of `words` as a whole text.
#[track_caller]
fn assert_shows(run: &Run, words: &[&str]) {
    let document = roxmltree::Document::parse(run.text()).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let texts: Vec<&str> = texts.filter_map(|node| node.text()).collect();
    for word in words {
        assert!(texts.contains(word), "no '{word}' in {texts:?}");
    }
}
