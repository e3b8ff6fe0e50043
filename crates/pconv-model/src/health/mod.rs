//! Health: what a recording cannot show.
//!
//! Readers state facts as [`Evidence`](crate::Evidence), and [`symptoms`] measures what shows in the
//! stacks. This module is the one place that judges both, and [`advice`] says how to record better.

mod advice;
pub(crate) mod symptoms;

use self::advice::Advice;
use self::symptoms::{Examination, LEAST_SHARE};
use crate::{Cost, Profile, Symptom, Unit, Unwinding, base_name, with_separators};

/// With fewer samples, a share may be off by over 14 points.
const ENOUGH_SAMPLES: u64 = 50;
/// Weights that may be anything, as in collapsed stacks, are taken for samples only below this.
const SURELY_FEW: u64 = 20;

/// The kinds of thing that a recording cannot show, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RemarkKind {
    /// cProfile 3.12 or later mixed the stacks of threads.
    MixedThreads,
    /// Workers were not recorded, or the recorder dropped events.
    MissingWork,
    /// Most of the run is waiting, and the file does not say for whom.
    Waiting,
    /// The file holds something that the event shown leaves out.
    OtherEvents,
    /// Stacks stop at the recorder's limit, or do not reach a root.
    CutStacks,
    /// Code has no names.
    NoSymbols,
    /// Positions are in compiled or bundled JavaScript.
    GeneratedCode,
    /// There are too few samples to rank the first functions.
    FewSamples,
}

impl RemarkKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::MixedThreads => "mixed_threads",
            Self::MissingWork => "missing_work",
            Self::Waiting => "waiting",
            Self::OtherEvents => "other_events",
            Self::CutStacks => "cut_stacks",
            Self::NoSymbols => "no_symbols",
            Self::GeneratedCode => "generated_code",
            Self::FewSamples => "few_samples",
        }
    }
}

/// One thing that a recording cannot show.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// Its kind.
    pub kind: RemarkKind,
    /// The part of the cost that it concerns, from 0.1 to 1. It is 1 where that is not known.
    pub share: f64,
    /// One sentence, which ends with how to record properly.
    pub message: String,
}

impl Profile {
    /// What the recording cannot show of an event, the gravest first. A sound one has no remark.
    pub fn health(&self, event: usize) -> Vec<Remark> {
        let judge = Judge { profile: self, event, examination: Examination::new(self) };
        let mut remarks = judge.of_symptoms();
        remarks.extend(judge.lost_records());
        remarks.extend(judge.no_stacks());
        remarks.extend(judge.other_events());
        // More samples would not mend the other faults, so those come first.
        if remarks.is_empty() {
            remarks.extend(judge.few_samples());
        }
        remarks.sort_by_key(|remark| remark.kind);
        remarks.dedup_by_key(|remark| remark.kind);
        remarks
    }
}

struct Judge<'p> {
    profile: &'p Profile,
    event: usize,
    examination: Examination<'p>,
}

impl Judge<'_> {
    fn advice(&self) -> Advice<'_> {
        Advice::new(self.profile)
    }

    /// The symptoms that show now, and those that were noted before a filter.
    fn of_symptoms(&self) -> Vec<Remark> {
        let mut found = self.examination.symptoms(self.event);
        let name = &self.profile.events()[self.event].name;
        for ((event, symptom), &percent) in &self.profile.header.evidence.symptoms {
            if event == name && !found.iter().any(|(known, _)| known == symptom) {
                found.push((*symptom, f64::from(percent.min(100)) / 100.0));
            }
        }
        // Mixed threads make the calls to waiting functions meaningless.
        if found.iter().any(|&(symptom, _)| symptom == Symptom::MixedThreads) {
            found.retain(|(it, _)| !matches!(it, Symptom::Waiting | Symptom::UnrecordedWorkers));
        }
        found.into_iter().map(|(symptom, share)| self.of_symptom(symptom, share)).collect()
    }

    fn of_symptom(&self, symptom: Symptom, share: f64) -> Remark {
        let (part, advice) = (percent(share), self.advice());
        let (kind, fault, remedy) = match symptom {
            Symptom::MixedThreads => (
                RemarkKind::MixedThreads,
                "cProfile mixes the calls of all threads since Python 3.12, so callers and totals \
                 are wrong here"
                    .to_owned(),
                advice.for_workers(),
            ),
            Symptom::UnrecordedWorkers => (
                RemarkKind::MissingWork,
                format!(
                    "{part} of the run is waiting while threads or processes work that were not \
                     recorded"
                ),
                advice.for_workers(),
            ),
            Symptom::Waiting => (
                RemarkKind::Waiting,
                format!("{part} of the run is an event loop's waiting, {}", self.whose_waiting()),
                advice.for_waiting(),
            ),
            Symptom::CutStacks => (
                RemarkKind::CutStacks,
                format!(
                    "{part} of the cost is on stacks that have lost their outer frames, so the \
                     totals of outer functions are too low"
                ),
                advice.for_cut_stacks(),
            ),
            Symptom::NoSymbols => {
                let function = self.examination.costliest_unnamed(self.event);
                let object = function.and_then(|function| function.real_object());
                let place = object.map(|it| format!(", such as that of {}", base_name(it)));
                (
                    RemarkKind::NoSymbols,
                    format!(
                        "{part} of the cost is in code without names{}",
                        place.unwrap_or_default()
                    ),
                    advice.for_symbols(object),
                )
            }
            Symptom::GeneratedCode => (
                RemarkKind::GeneratedCode,
                format!(
                    "{part} of the cost is under compiled or bundled JavaScript with no source \
                     map, so names and lines are not those of your source"
                ),
                advice.for_generated_code(),
            ),
        };
        Remark { kind, share, message: format!("{fault}; {remedy}.") }
    }

    fn whose_waiting(&self) -> &'static str {
        if self.profile.header.format == "ystat" {
            "which yappi counts again for each task that awaits, so the total exceeds the run"
        } else {
            "and the file does not say for which await"
        }
    }

    fn lost_records(&self) -> Option<Remark> {
        let evidence = &self.profile.header.evidence;
        let all = evidence.kept_records.saturating_add(evidence.lost_records);
        let lost = evidence.lost_records as f64 / all.max(1) as f64;
        let (share, fault) = if evidence.has_overflowed {
            let fault = "The recorder's buffer overflowed, so the earliest calls are missing and \
                         their time counts as their callers' own";
            (1.0, fault.to_owned())
        } else if lost >= LEAST_SHARE {
            (lost, format!("The recorder lost {} of its samples", percent(lost)))
        } else {
            return None;
        };
        let message = format!("{fault}; {}.", self.advice().for_lost_records());
        Some(Remark { kind: RemarkKind::MissingWork, share, message })
    }

    fn no_stacks(&self) -> Option<Remark> {
        (self.profile.header.evidence.unwinding == Some(Unwinding::NoStacks)).then(|| Remark {
            kind: RemarkKind::CutStacks,
            share: 1.0,
            message: format!(
                "The samples have no stacks, so no function has a caller; {}.",
                self.advice().for_cut_stacks()
            ),
        })
    }

    /// A user who has chosen an event knows of the others, so this is only for the default.
    fn other_events(&self) -> Option<Remark> {
        if self.event != self.profile.header.default_event {
            return None;
        }
        let time_of = |index: usize| {
            let event = &self.profile.events()[index];
            let stated = *self.profile.header.evidence.thread_time.get(&event.name)?;
            // The workers of a pool wait on a lock when they have nothing to do.
            let busy = self.profile.total(index).cost as f64;
            Some(stated as f64 * busy / (busy + event.idle as f64).max(1.0))
        };
        let shown = time_of(self.event)?;
        let others = (0..self.profile.events().len()).filter(|&other| other != self.event);
        let times = others.filter_map(|other| Some((other, time_of(other)?)));
        let (other, time) = times.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let share = time / (time + shown);
        let name = &self.profile.events()[other].name;
        (share >= LEAST_SHARE).then(|| Remark {
            kind: RemarkKind::OtherEvents,
            share,
            message: format!(
                "{} of the threads' time is in the event {name}, which is left out here; \
                 `pconv summary FILE --event {name}` shows it.",
                percent(share)
            ),
        })
    }

    fn few_samples(&self) -> Option<Remark> {
        let count = self.sample_count().filter(|&count| count > 0 && count < ENOUGH_SAMPLES)?;
        let advice = self.advice();
        if count >= SURELY_FEW && !advice.knows_runtime() {
            return None;
        }
        let mut costs = self.profile.self_costs(self.event);
        costs.sort_unstable_by_key(|&cost| std::cmp::Reverse(cost));
        let whole: Cost = costs.iter().sum();
        let samples_of = |rank: usize| {
            costs.get(rank).map_or(0.0, |&cost| count as f64 * cost as f64 / whole.max(1) as f64)
        };
        // Two counts differ by chance by about the root of their sum.
        let (first, second) = (samples_of(0), samples_of(1));
        if first - second >= 2.0 * (first + second).sqrt() {
            return None;
        }
        let message = format!(
            "With only {} sample{}, the order of the first functions is chance; {}.",
            with_separators(count),
            if count == 1 { "" } else { "s" },
            advice.for_more_samples()
        );
        Some(Remark { kind: RemarkKind::FewSamples, share: 1.0, message })
    }

    /// How many samples the event's figures rest on, if it was sampled.
    fn sample_count(&self) -> Option<u64> {
        let header = &self.profile.header;
        let shown = &header.events[self.event];
        if let Some(&stated) = header.evidence.samples.get(&shown.name) {
            return Some(stated);
        }
        let counter = match shown.unit {
            Unit::Samples => self.event,
            Unit::Bytes => return None,
            _ if self.event != header.default_event || header.traits.exact_counts => return None,
            _ => header.events.iter().position(|event| event.name == "samples")?,
        };
        let is_count = header.events[counter].decimals == 0 && !self.profile.is_signed(counter);
        u64::try_from(self.profile.total(counter).cost).ok().filter(|_| is_count)
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
