//! The times, threads and labels of an archive's samples.

use std::borrow::Cow;

use pconv_model::{Label, Row, SampleSink, Samples, StackId, Thread, When};

use super::schema::{StoredLabel, StoredSamples, StoredThread, cell};

impl<'a> StoredSamples<'a> {
    /// `None` if no rows were kept.
    pub(super) fn of(samples: &'a Samples, events: usize) -> Option<Self> {
        let rows = samples.rows()?;
        let all = || rows.all().iter();
        let thread = |thread: &Thread| {
            let Thread { name, id, process, process_name, frames } = thread.clone();
            StoredThread { name, id, process, process_name, frames }
        };
        let label = |label: &Label| {
            let Label { key, value, unit } = label.clone();
            StoredLabel { key, value, unit }
        };
        let duration = |row: &Row| match row.when {
            When::Span { start, end } => Some(end - start),
            _ => None,
        };
        let label_sets = samples.tags().label_sets().iter();
        Some(Self {
            length: samples.length(),
            threads: samples.tags().threads().iter().map(thread).collect(),
            label_sets: label_sets.map(|labels| labels.iter().map(label).collect()).collect(),
            in_order: all().any(|row| matches!(row.when, When::Nth(_))),
            stack: all().map(|row| row.stack.index()).collect(),
            time: all().map(|row| Some(row.when.bounds()?.0)).collect(),
            duration: all().map(duration).collect(),
            thread: all().map(|row| Some(row.thread?.index())).collect(),
            labels: all().map(|row| Some(row.labels?.index())).collect(),
            calls: (0..all().len()).map(|row| Some(rows.calls(row)).filter(|&n| n > 0)).collect(),
            costs: (0..events).map(|event| Cow::from(rows.costs(event))).collect(),
        })
    }

    /// Hands the rows to a sink in which the archive's nodes are `stacks`. `None` if they do not
    /// fit the archive.
    pub(super) fn replay(
        &self,
        stacks: &[StackId],
        events: usize,
        sink: &mut SampleSink,
    ) -> Option<()> {
        let mut threads = Vec::new();
        for StoredThread { name, id, process, process_name, frames } in &self.threads {
            let thread = Thread::new(name.as_deref(), id.as_deref());
            let thread = Thread {
                process: process.clone(),
                process_name: process_name.clone(),
                frames: frames.clone(),
                ..thread
            };
            threads.push(sink.thread(thread));
        }
        let label = |StoredLabel { key, value, unit }: &StoredLabel| Label {
            unit: unit.clone(),
            ..Label::from((&**key, &**value))
        };
        let label_sets: Vec<_> =
            self.label_sets.iter().map(|labels| sink.labels(labels.iter().map(label))).collect();
        if self.costs.len() != events {
            return None;
        }

        let mut costs = Vec::new();
        for (row, &stack) in self.stack.iter().enumerate() {
            let when = match (cell(&self.time, row)?, cell(&self.duration, row)?) {
                (Some(start), Some(length)) => {
                    When::Span { start, end: start.checked_add(length)? }
                }
                (Some(time), None) => When::At(time),
                (None, _) if self.in_order => When::Nth(row as u64),
                (None, _) => When::Unknown,
            };
            let mut sample = Row { when, ..Row::of(*stacks.get(stack)?) };
            if let Some(thread) = cell(&self.thread, row)? {
                sample.thread = Some(*threads.get(thread)?);
            }
            if let Some(labels) = cell(&self.labels, row)? {
                sample.labels = *label_sets.get(labels)?;
            }
            costs.clear();
            for (event, column) in self.costs.iter().enumerate() {
                costs.push((event, *column.get(row)?));
            }
            sink.add(sample, &costs).ok()?;
            if let Some(calls) = cell(&self.calls, row)? {
                sink.add_calls(sample, calls).ok()?;
            }
        }
        if let Some(length) = self.length {
            sink.end_at(length);
        }
        Some(())
    }
}
