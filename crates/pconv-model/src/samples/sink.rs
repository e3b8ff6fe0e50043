//! Where every reader of stacks puts its samples.

use super::rows::RowsBuilder;
use super::{Label, LabelsId, Rows, Samples, Selection, Tags, Thread, ThreadId, When};
use crate::profile::cost::{add_at, check_sum, grown};
use crate::profile::stacks_builder::{split_weight, to_fixed_point};
use crate::{Body, Cost, Error, Header, Profile, StackId, StacksBuilder};

/// A sample without its costs, as a reader hands it over. Its time may be on any clock.
pub type Sample = super::Row;

/// What the outputs use of the samples. Less takes less memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    /// The sum for each stack.
    #[default]
    Sums,
    /// A row for each stack, thread and set of labels.
    Tags,
    /// A row for each sample that has a time.
    Times,
}

/// What a [`SampleSink`] is asked for.
#[derive(Clone, Debug, Default)]
pub struct SampleOptions {
    /// Which samples count.
    pub selection: Selection,
    /// What is kept of them.
    pub keep: Keep,
    /// Put each thread's stacks under frames that name it.
    pub thread_frames: bool,
}

/// Selects samples and sums them as they are read. It keeps rows only if it is asked to.
#[derive(Clone, Debug, Default)]
pub struct SampleSink {
    /// Where frames and stacks are interned. Costs go through the sink.
    pub stacks: StacksBuilder,
    options: SampleOptions,
    tags: Tags,
    threads: Vec<TagState>,
    label_sets: Vec<TagState>,
    rows: RowsBuilder,
    /// The time of the first sample, if the reader knows it in advance.
    origin: Option<i64>,
    /// The earliest and the latest time so far.
    extent: Option<(i64, i64)>,
}

#[derive(Clone, Copy, Debug)]
struct TagState {
    is_selected: bool,
    has_samples: bool,
}

/// Where a selected sample's costs go.
#[derive(Clone, Copy)]
enum Target {
    Stack(StackId),
    Row(usize),
}

/// The part of a span that is inside the range, in nanoseconds since the span began.
#[derive(Clone, Copy)]
struct Part {
    from: i128,
    to: i128,
    whole: i128,
}

impl Part {
    const WHOLE: Self = Self { from: 0, to: 1, whole: 1 };

    /// Both ends are rounded alike, so that the parts in adjacent ranges add up exactly.
    #[inline]
    fn of(self, cost: Cost) -> Cost {
        if self.to - self.from == self.whole {
            return cost;
        }
        let until = |time: i128| i128::from(cost) * time / self.whole;
        (until(self.to) - until(self.from)) as Cost
    }
}

impl From<StacksBuilder> for SampleSink {
    fn from(stacks: StacksBuilder) -> Self {
        Self { stacks, ..Self::default() }
    }
}

impl SampleSink {
    /// A sink with no samples yet.
    pub fn new(options: SampleOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Says when the first sample was taken. Without this, a range of time can only be selected at
    /// the end, and every sample is held until then.
    pub fn start_at(&mut self, time: i64) {
        self.origin = Some(time);
    }

    /// Says that the run lasted at least until this time.
    pub fn end_at(&mut self, time: i64) {
        if let Some((_, last)) = &mut self.extent {
            *last = time.max(*last);
        }
    }

    /// Interns a thread. One that gets no samples is dropped.
    pub fn thread(&mut self, thread: Thread) -> ThreadId {
        let id = self.tags.add_thread(thread);
        if id.index() == self.threads.len() {
            let is_selected = self.options.selection.has_thread(self.tags.thread(id));
            self.threads.push(TagState { is_selected, has_samples: false });
        }
        id
    }

    /// Interns a set of labels. `None` if it is empty.
    pub fn labels(
        &mut self,
        labels: impl IntoIterator<Item = impl Into<Label>>,
    ) -> Option<LabelsId> {
        let id = self.tags.add_labels(labels.into_iter().map(Into::into).collect())?;
        if id.index() == self.label_sets.len() {
            let is_selected = self.options.selection.has_labels(self.tags.labels(Some(id)));
            self.label_sets.push(TagState { is_selected, has_samples: false });
        }
        Some(id)
    }

    /// Adds a sample, with its cost in each of some events.
    #[inline]
    pub fn add(&mut self, sample: Sample, costs: &[(usize, Cost)]) -> Result<(), Error> {
        let Some((target, part)) = self.place(sample) else { return Ok(()) };
        for &(event, cost) in costs {
            self.add_cost(target, event, part.of(cost))?;
        }
        Ok(())
    }

    /// Adds a sample whose weight may have a fraction, to an event with no decimals of its own.
    pub fn add_weight(&mut self, sample: Sample, event: usize, weight: f64) -> Result<(), Error> {
        let (whole, fraction) = split_weight(weight)?;
        let Some((target, part)) = self.place(sample) else { return Ok(()) };
        if let Target::Row(row) = target
            && self.is_deferred()
        {
            // A column of fractions says that the event may have them, once its spans are cut.
            add_at(grown(&mut self.rows.fractions, event), row, 0)?;
        }
        self.add_split_weight(target, event, part, (whole, fraction))
    }

    /// Counts calls of the stack's innermost frame. They are in the range in which they began.
    pub fn add_calls(&mut self, mut sample: Sample, calls: u64) -> Result<(), Error> {
        if let When::Span { start, .. } = sample.when {
            sample.when = When::At(start);
        }
        match self.place(sample) {
            Some((target, _)) => self.count_calls(target, calls),
            None => Ok(()),
        }
    }

    /// Adds the costs so far of one event to those of another.
    pub fn add_event_to(&mut self, event: usize, sum: usize) -> Result<(), Error> {
        for columns in [&mut self.stacks.stacks.costs, &mut self.rows.table.costs] {
            let costs = grown(columns, event).clone();
            for (index, cost) in costs.into_iter().enumerate() {
                add_at(grown(columns, sum), index, cost)?;
            }
        }
        Ok(())
    }

    /// Adds the work of a sink with the same options and start, whose event `n` is `event_of(n)`.
    pub fn join(&mut self, other: &Self, event_of: impl Fn(usize) -> usize) -> Result<(), Error> {
        let stacks = self.stacks.join(&other.stacks, &event_of)?;
        let mut threads = Vec::new();
        for (thread, state) in other.tags.threads().iter().zip(&other.threads) {
            let id = self.thread(thread.clone());
            self.threads[id.index()].has_samples |= state.has_samples;
            threads.push(id);
        }
        let mut label_sets = Vec::new();
        for (labels, state) in other.tags.label_sets().iter().zip(&other.label_sets) {
            let id = self.labels(labels.iter().cloned());
            if let Some(id) = id {
                self.label_sets[id.index()].has_samples |= state.has_samples;
            }
            label_sets.push(id);
        }
        if let Some(extent) = other.extent {
            self.extend(extent);
        }
        for (index, row) in other.rows.table.rows.iter().enumerate() {
            let Some(stack) = stacks[row.stack.index()] else { continue };
            let thread = row.thread.map(|id| threads[id.index()]);
            let labels = row.labels.and_then(|id| label_sets[id.index()]);
            let number = self.rows.row(Sample { stack, when: row.when, thread, labels });
            self.copy_row(&other.rows, index, (Target::Row(number), Part::WHOLE), &event_of)?;
        }
        Ok(())
    }

    /// Gives the threads of different processes different names. It comes after the last sample.
    pub fn tell_processes_apart(&mut self) {
        self.tags.tell_processes_apart(|thread| self.threads[thread].has_samples);
    }

    /// Makes the profile, which is empty if nothing was selected.
    pub fn finish(mut self, mut header: Header) -> Result<Profile, Error> {
        let is_deferred = self.is_deferred();
        self.origin = self.origin.or(self.extent.map(|(first, _)| first));
        if is_deferred {
            let held = std::mem::take(&mut self.rows);
            for (index, &sample) in held.table.rows.iter().enumerate() {
                if let Some(place) = self.place(sample) {
                    self.copy_row(&held, index, place, |event| event)?;
                }
            }
        }

        let has_rows = !self.rows.table.rows.is_empty();
        let rows = has_rows.then(|| self.sum_rows(&mut header)).transpose()?;
        let frameless = self.stacks.frameless;
        let mut profile = self.stacks.finish(header)?;
        let (tags, new_ids) = self.tags.sorted(
            |thread| self.threads[thread].has_samples,
            |labels| self.label_sets[labels].has_samples,
        );
        let origin = self.origin.unwrap_or(0);
        let length = self.extent.map(|(_, last)| last.saturating_sub(origin));
        // After a selection, even an empty table tells an input with samples from one without.
        let selects = !self.options.selection.is_all();
        if let Body::Stacks(stacks) = &mut profile.body
            && (length.is_some() || !tags.is_empty() || (selects && !stacks.nodes.is_empty()))
        {
            let mut samples = Samples { tags, length, rows };
            for row in samples.rows.iter_mut().flat_map(|rows| &mut rows.rows) {
                row.when = row.when.since(origin);
                row.thread = new_ids.thread(row.thread);
                row.labels = new_ids.labels(row.labels);
            }
            stacks.samples = Some(Box::new(samples));
        }
        if selects {
            profile.note_workers();
        }
        if self.options.thread_frames && has_rows {
            profile = profile.under_thread_frames(frameless)?;
        } else if !self.options.selection.is_all() {
            profile = profile.without_unused_stacks()?;
        }
        Ok(profile)
    }

    /// Whether samples are held until the time of the first is known.
    fn is_deferred(&self) -> bool {
        self.options.selection.time.is_some() && self.origin.is_none()
    }

    /// Notes a sample, and says where its costs go and what part of them, unless it is left out.
    #[inline]
    fn place(&mut self, mut sample: Sample) -> Option<(Target, Part)> {
        if let Some(bounds) = sample.when.bounds() {
            self.extend(bounds);
        }
        let selection = &self.options.selection;
        let note = |state: &mut TagState| {
            state.has_samples = true;
            state.is_selected
        };
        let has_thread = match sample.thread {
            Some(id) => note(&mut self.threads[id.index()]),
            None => selection.has_threadless(),
        };
        let has_labels = match sample.labels {
            Some(id) => note(&mut self.label_sets[id.index()]),
            None => selection.has_labels(&[]),
        };
        if !(has_thread && has_labels) {
            return None;
        }

        let mut part = Part::WHOLE;
        if let Some(range) = selection.time {
            let bounds = sample.when.bounds()?;
            let Some(origin) = self.origin else {
                return Some((Target::Row(self.rows.row(sample)), part));
            };
            let (start, end) = range.bounds();
            let range = (start.saturating_add(origin), end.saturating_add(origin));
            (sample.when, part) = clip(bounds, range)?;
        }
        if self.options.keep < Keep::Times {
            sample.when = When::Unknown;
        }
        let wants_rows = self.options.keep > Keep::Sums || self.options.thread_frames;
        if wants_rows && sample != Sample::of(sample.stack) {
            Some((Target::Row(self.rows.row(sample)), part))
        } else {
            Some((Target::Stack(sample.stack), part))
        }
    }

    #[inline]
    fn extend(&mut self, (start, end): (i64, i64)) {
        let (first, last) = self.extent.unwrap_or((start, end));
        self.extent = Some((first.min(start), last.max(end)));
    }

    #[inline]
    fn add_cost(&mut self, target: Target, event: usize, cost: Cost) -> Result<(), Error> {
        match target {
            Target::Stack(stack) => self.stacks.add(stack, event, cost),
            Target::Row(row) => self.rows.add(row, event, cost),
        }
    }

    /// Adds a part of a weight that is given as whole units and billionths.
    fn add_split_weight(
        &mut self,
        target: Target,
        event: usize,
        part: Part,
        (whole, fraction): (Cost, Cost),
    ) -> Result<(), Error> {
        const BILLION: Cost = 1_000_000_000;
        // A part of a whole weight has a fraction too, which matters unless the weight is huge.
        let billionths = whole.checked_mul(BILLION).and_then(|it| it.checked_add(fraction));
        let (whole, fraction) = match billionths.map(|it| part.of(it)) {
            Some(billionths) => (billionths / BILLION, billionths % BILLION),
            None => (part.of(whole), part.of(fraction)),
        };
        self.add_cost(target, event, whole)?;
        self.add_fraction(target, event, fraction)
    }

    fn add_fraction(&mut self, target: Target, event: usize, fraction: Cost) -> Result<(), Error> {
        let (columns, index) = match target {
            _ if fraction == 0 => return Ok(()),
            Target::Stack(stack) => (&mut self.stacks.fractions, stack.index()),
            Target::Row(row) => (&mut self.rows.fractions, row),
        };
        add_at(grown(columns, event), index, fraction)
    }

    fn count_calls(&mut self, target: Target, calls: u64) -> Result<(), Error> {
        match target {
            _ if calls == 0 => Ok(()),
            Target::Stack(stack) => self.stacks.add_calls(stack, calls),
            Target::Row(row) => {
                self.rows.add_calls(row, Cost::try_from(calls).map_err(|_| Error::Overflow)?)
            }
        }
    }

    fn copy_row(
        &mut self,
        from: &RowsBuilder,
        row: usize,
        (target, part): (Target, Part),
        event_of: impl Fn(usize) -> usize,
    ) -> Result<(), Error> {
        for (event, costs) in from.table.costs.iter().enumerate() {
            let whole = costs.get(row).copied().unwrap_or(0);
            match from.fractions.get(event).filter(|fractions| !fractions.is_empty()) {
                Some(fractions) => {
                    let weight = (whole, fractions.get(row).copied().unwrap_or(0));
                    self.add_split_weight(target, event_of(event), part, weight)?;
                }
                None => self.add_cost(target, event_of(event), part.of(whole))?,
            }
        }
        self.count_calls(target, from.table.calls(row))
    }

    /// Finishes the rows, and makes the stacks' costs their sums.
    fn sum_rows(&mut self, header: &mut Header) -> Result<Rows, Error> {
        // Samples of which only the stack is known have gone straight to the stacks.
        let mut plain = RowsBuilder::default();
        plain.table.costs = std::mem::take(&mut self.stacks.stacks.costs);
        plain.fractions = std::mem::take(&mut self.stacks.fractions);
        let calls = self.stacks.stacks.calls.take().unwrap_or_default();
        for node in 0..self.stacks.stacks.nodes.len() {
            let calls = calls.get(node).copied().unwrap_or(0);
            let mut columns = plain.table.costs.iter().chain(&plain.fractions);
            if calls > 0 || columns.any(|column| column.get(node).is_some_and(|&it| it != 0)) {
                let target = Target::Row(self.rows.row(Sample::of(StackId::from_index(node))));
                self.copy_row(&plain, node, (target, Part::WHOLE), |event| event)?;
                self.count_calls(target, calls)?;
            }
        }

        let fractions = std::mem::take(&mut self.rows.fractions);
        let mut rows = std::mem::take(&mut self.rows).finish(header.events.len());
        let columns = rows.costs.iter_mut().zip(fractions).zip(&mut header.events);
        for ((costs, mut fractions), event) in columns {
            if !fractions.is_empty() {
                check_sum(costs)?;
                fractions.resize(costs.len(), 0);
                event.decimals = to_fixed_point(costs, &fractions);
            }
        }
        rows.add_to(&mut self.stacks)?;
        Ok(rows)
    }
}

/// What is left of a sample in a range, if anything is.
#[inline]
fn clip((start, end): (i64, i64), (from, to): (i64, i64)) -> Option<(When, Part)> {
    if start == end {
        return (from..to).contains(&start).then_some((When::At(start), Part::WHOLE));
    }
    let from = from.max(start);
    let to = to.min(end);
    let since_start = |time: i64| i128::from(time) - i128::from(start);
    let part = Part { from: since_start(from), to: since_start(to), whole: since_start(end) };
    (from < to).then_some((When::Span { start: from, end: to }, part))
}
