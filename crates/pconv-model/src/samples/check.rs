//! Says why a selection finds nothing, and what there is to select.

use std::collections::BTreeSet;

use super::selection::matches_thread;
use super::{Samples, Selection, Thread};
use crate::{Error, NO_THREAD, Profile, duration};

/// The most values that a message lists.
const MOST_LISTED: usize = 30;

impl Selection {
    /// Refuses an input that lacks the times, threads or labels by which samples are selected.
    pub fn check_input(&self, input: &Profile) -> Result<(), Error> {
        let none = Samples::default();
        let samples = input.samples().unwrap_or(&none);
        if self.time.is_some() && samples.length.is_none() {
            return Err(lacks("times", "--time"));
        }
        if !self.threads.is_empty() && samples.tags.threads().is_empty() {
            return Err(lacks("threads", "--thread"));
        }
        if !self.labels.is_empty() && samples.tags.label_sets().is_empty() {
            return Err(lacks("labels", "--label"));
        }
        Ok(())
    }

    /// Refuses a selection, or any one pattern of it, that found nothing in all of the inputs.
    pub fn check_matches(&self, inputs: &[&Profile]) -> Result<(), Error> {
        let all: Vec<&Samples> = inputs.iter().filter_map(|input| input.samples()).collect();
        if self.is_all() || all.is_empty() {
            return Ok(());
        }
        let threads = || all.iter().flat_map(|samples| samples.tags.threads());
        for pattern in &self.threads {
            if pattern.text() != NO_THREAD
                && !threads().any(|thread| matches_thread(pattern, thread))
            {
                let known = listed(threads().map(Thread::to_string));
                let text = pattern.text();
                return Err(not_found(format!("no thread matches '{text}'; there are: {known}")));
            }
        }
        let label_sets = || all.iter().flat_map(|samples| samples.tags.label_sets());
        for pattern in &self.labels {
            let key = &pattern.key;
            check_key(key, &all)?;
            if !pattern.matches(&[]) && !label_sets().any(|labels| pattern.matches(labels)) {
                let of_key = label_sets().flatten().filter(|label| label.key == *key);
                let known = listed(of_key.map(|label| label.value.clone()));
                return Err(not_found(format!("no label matches '{pattern}'; {key} is: {known}")));
            }
        }
        if inputs.iter().any(|input| !input.is_empty()) {
            return Ok(());
        }
        let length = all.iter().filter_map(|samples| samples.length).max();
        Err(not_found(match length.filter(|_| self.time.is_some()) {
            Some(length) => format!("no sample matches {self}; the run lasts {}", duration(length)),
            None => format!("no sample matches {self}"),
        }))
    }
}

/// Refuses the key of a label that none of the inputs has.
pub(super) fn check_key(key: &str, inputs: &[&Samples]) -> Result<(), Error> {
    let keys: Vec<&str> = inputs.iter().flat_map(|samples| samples.tags.keys()).collect();
    if keys.contains(&key) {
        return Ok(());
    }
    let known = listed(keys.into_iter().map(str::to_owned));
    Err(not_found(format!("no label has the key '{key}'; there are: {known}")))
}

pub(super) fn lacks(what: &str, flag: &str) -> Error {
    let formats = match what {
        "labels" => "pprof files may have them",
        _ => "perf's recordings and traces have them, among others",
    };
    not_found(format!("this input has no {what}, which {flag} needs; {formats}"))
}

fn not_found(message: String) -> Error {
    Error::NoSuchSamples(message)
}

fn listed(values: impl Iterator<Item = String>) -> String {
    let mut seen = BTreeSet::new();
    let mut values: Vec<String> = values.filter(|value| seen.insert(value.clone())).collect();
    if values.len() > MOST_LISTED {
        let rest = format!("and {} more", values.len() - MOST_LISTED);
        values.splice(MOST_LISTED.., [rest]);
    }
    values.join(", ")
}
