//! Selects samples from a profile that has been read already.

use super::{Keep, Label, Moved, Row, SampleOptions, SampleSink, Samples, Selection};
use crate::{Body, Error, Profile, StackId, StacksBuilder};

impl Profile {
    /// Only the samples that are selected. Times still count from the input's first sample.
    pub fn selected(&self, selection: &Selection) -> Result<Self, Error> {
        selection.check_input(self)?;
        let Body::Stacks(stacks) = &self.body else { return Ok(self.clone()) };
        let Some(Samples { tags, length, rows: Some(rows) }) = self.samples() else {
            return Ok(self.clone());
        };
        let options =
            SampleOptions { selection: selection.clone(), keep: Keep::Times, thread_frames: false };
        let mut sink = SampleSink::new(options);
        sink.start_at(0);
        let locations = sink.stacks.symbols.import(&self.symbols).locations;
        let new_stacks = sink.stacks.graft(stacks, |location| Some(locations[location.index()]));
        let threads: Vec<_> = tags.threads().iter().map(|it| sink.thread(it.clone())).collect();
        let labels: Vec<_> = tags.label_sets().iter().map(|it| sink.labels(it.clone())).collect();
        for (index, row) in rows.all().iter().enumerate() {
            let Some(stack) = new_stacks[row.stack.index()] else { continue };
            let thread = row.thread.map(|id| threads[id.index()]);
            let labels = row.labels.and_then(|id| labels[id.index()]);
            let sample = Row { stack, when: row.when, thread, labels };
            let costs: Vec<_> = rows.costs.iter().map(|costs| costs[index]).enumerate().collect();
            sink.add(sample, &costs)?;
            sink.add_calls(sample, rows.calls(index))?;
        }
        sink.end_at(length.unwrap_or(0));
        let selected = sink.finish(self.header.clone())?;
        selection.check_matches(&[&selected])?;
        Ok(selected)
    }

    /// Only the samples whose stack and labels pass a test. How much of the idle time was theirs is
    /// not known, so it has none.
    pub fn with_samples_that(
        &self,
        keep: impl Fn(StackId, &[Label]) -> bool,
    ) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self.clone()) };
        let Some(samples @ Samples { rows: Some(_), .. }) = self.samples() else {
            return Ok(self.clone());
        };
        let mut builder = StacksBuilder::default();
        let locations = builder.symbols.import(&self.symbols).locations;
        let new_stacks = builder.graft(stacks, |location| Some(locations[location.index()]));
        let kept = samples.changed(|row| {
            let stack = new_stacks[row.stack.index()];
            let stack = stack.filter(|_| keep(row.stack, samples.tags.labels(row.labels)));
            Moved::whole(stack.map(|stack| Row { stack, ..row }))
        })?;
        if let Some(rows) = &kept.rows {
            rows.add_to(&mut builder)?;
        }
        builder.stacks.samples = Some(Box::new(kept));
        let mut header = self.header.clone();
        for event in &mut header.events {
            event.idle = 0;
        }
        builder.finish(header)?.without_unused_stacks()
    }
}
