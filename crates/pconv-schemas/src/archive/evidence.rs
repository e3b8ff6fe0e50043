//! What a recording says of its own limits, as a file stores it.

use std::collections::{BTreeMap, BTreeSet};

use pconv_model::{Evidence, Symptom, Unwinding};
use serde::{Deserialize, Serialize};

/// The fields of [`Evidence`]. One that states nothing is left out.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredEvidence {
    #[serde(skip_serializing_if = "is_default")]
    from_run: bool,
    #[serde(skip_serializing_if = "is_default")]
    follows_tasks: bool,
    #[serde(skip_serializing_if = "is_default")]
    has_workers: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    unwinding: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    stack_bytes: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    frame_limit: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    kept_records: u64,
    #[serde(skip_serializing_if = "is_default")]
    lost_records: u64,
    #[serde(skip_serializing_if = "is_default")]
    overflowed: bool,
    #[serde(skip_serializing_if = "is_default")]
    generated_files: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    samples: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "is_default")]
    thread_time: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "is_default")]
    symptoms: Vec<StoredSymptom>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredSymptom {
    event: String,
    name: String,
    percent: u8,
}

const SYMPTOMS: [(Symptom, &str); 6] = [
    (Symptom::Waiting, "waiting"),
    (Symptom::UnrecordedWorkers, "unrecorded_workers"),
    (Symptom::MixedThreads, "mixed_threads"),
    (Symptom::CutStacks, "cut_stacks"),
    (Symptom::NoSymbols, "no_symbols"),
    (Symptom::GeneratedCode, "generated_code"),
];

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl StoredEvidence {
    pub(crate) fn of(evidence: &Evidence) -> Self {
        let (unwinding, stack_bytes) = match evidence.unwinding {
            None => (None, None),
            Some(Unwinding::NoStacks) => (Some("none"), None),
            Some(Unwinding::FramePointers) => (Some("frame_pointers"), None),
            Some(Unwinding::Dwarf { stack_bytes }) => (Some("dwarf"), stack_bytes),
        };
        let symptoms = evidence.symptoms.iter().filter_map(|((event, symptom), &percent)| {
            let (_, name) = SYMPTOMS.iter().find(|it| it.0 == *symptom)?;
            Some(StoredSymptom { event: event.clone(), name: (*name).to_owned(), percent })
        });
        Self {
            from_run: evidence.is_from_run,
            follows_tasks: evidence.follows_tasks,
            has_workers: evidence.has_workers,
            unwinding: unwinding.map(str::to_owned),
            stack_bytes,
            frame_limit: evidence.frame_limit,
            kept_records: evidence.kept_records,
            lost_records: evidence.lost_records,
            overflowed: evidence.has_overflowed,
            generated_files: evidence.generated_files.clone(),
            samples: evidence.samples.clone(),
            thread_time: evidence.thread_time.clone(),
            symptoms: symptoms.collect(),
        }
    }

    pub(crate) fn read(&self) -> Evidence {
        let unwinding = match self.unwinding.as_deref() {
            Some("none") => Some(Unwinding::NoStacks),
            Some("frame_pointers") => Some(Unwinding::FramePointers),
            Some("dwarf") => Some(Unwinding::Dwarf { stack_bytes: self.stack_bytes }),
            _ => None,
        };
        // A later pconv may know more symptoms.
        let symptoms = self.symptoms.iter().filter_map(|stored| {
            let &(symptom, _) = SYMPTOMS.iter().find(|it| it.1 == stored.name)?;
            Some(((stored.event.clone(), symptom), stored.percent))
        });
        Evidence {
            is_from_run: self.from_run,
            follows_tasks: self.follows_tasks,
            has_workers: self.has_workers,
            unwinding,
            frame_limit: self.frame_limit,
            kept_records: self.kept_records,
            lost_records: self.lost_records,
            has_overflowed: self.overflowed,
            generated_files: self.generated_files.clone(),
            samples: self.samples.clone(),
            thread_time: self.thread_time.clone(),
            symptoms: symptoms.collect(),
        }
    }
}
