//! Costs by thread and by the values of a label.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::check::{check_key, lacks};
use super::{Moved, Row, Samples, Tags, Thread};
use crate::{Cost, Error, Identity, NO_THREAD, Profile, StacksBuilder};

impl Tags {
    /// The value that a row has for a key. Several are joined with commas.
    fn value_of(&self, row: &Row, key: &str) -> Option<String> {
        let of_key = self.labels(row.labels).iter().filter(|label| label.key == key);
        let values: Vec<&str> = of_key.map(|label| &*label.value).collect();
        (!values.is_empty()).then(|| values.join(","))
    }
}

impl Samples {
    /// Each thread that has any cost in the event, the costliest first. Empty without rows.
    pub fn thread_costs(&self, event: usize) -> Vec<(Option<&Thread>, Cost)> {
        let costs = self.costs_by(event, |row| row.thread);
        costs.into_iter().map(|(id, cost)| (id.map(|id| self.tags.thread(id)), cost)).collect()
    }

    /// The same for the values of a label. `None` stands for the samples that lack it.
    pub fn label_costs(&self, key: &str, event: usize) -> Vec<(Option<String>, Cost)> {
        self.costs_by(event, |row| self.tags.value_of(row, key))
    }

    fn costs_by<K: Ord>(&self, event: usize, key_of: impl Fn(&Row) -> K) -> Vec<(K, Cost)> {
        let Some(rows) = &self.rows else { return Vec::new() };
        let mut sums = BTreeMap::new();
        for (row, &cost) in rows.all().iter().zip(rows.costs(event)) {
            if cost != 0 {
                *sums.entry(key_of(row)).or_insert(0) += cost;
            }
        }
        let mut sums: Vec<(K, Cost)> = sums.into_iter().collect();
        sums.sort_by_key(|&(_, cost)| Reverse(cost.unsigned_abs()));
        sums
    }
}

impl Profile {
    /// A profile whose functions are this one's threads.
    pub fn by_thread(&self) -> Result<Self, Error> {
        let samples = self.samples().filter(|samples| !samples.tags.threads().is_empty());
        let samples = samples.ok_or_else(|| lacks("threads", "--group-by thread"))?;
        self.by_name_of_row(samples, |row| match row.thread {
            Some(id) => samples.tags.thread(id).to_string(),
            None => NO_THREAD.to_owned(),
        })
    }

    /// A profile whose functions are the values of one of this one's labels.
    pub fn by_label(&self, key: &str) -> Result<Self, Error> {
        let samples = self.samples().filter(|samples| !samples.tags.label_sets().is_empty());
        let samples = samples.ok_or_else(|| lacks("labels", "--group-by label"))?;
        check_key(key, &[samples])?;
        self.by_name_of_row(samples, |row| {
            samples.tags.value_of(row, key).unwrap_or_else(|| format!("(no {key})"))
        })
    }

    /// The name may depend only on a row's thread and labels.
    fn by_name_of_row(
        &self,
        samples: &Samples,
        name_of: impl Fn(&Row) -> String,
    ) -> Result<Self, Error> {
        let mut builder = StacksBuilder::default();
        let mut known = foldhash::HashMap::default();
        let grouped = samples.changed(|row| {
            let stack = *known.entry((row.thread, row.labels)).or_insert_with(|| {
                let frame = builder.symbols.add_frame(Identity::named(&name_of(&row)), None);
                builder.child(None, frame)
            });
            Moved { costs: Some(Row { stack, ..row }), calls: None }
        })?;
        if let Some(rows) = &grouped.rows {
            rows.add_to(&mut builder)?;
        }
        builder.stacks.samples = Some(Box::new(grouped));
        let mut header = self.header.clone();
        header.ownership = header.ownership.for_other_functions();
        builder.finish(header)
    }
}
