//! The labels of a sample, and the thread that some of them name.

use foldhash::HashMap;
use pconv_model::{Label, LabelsId, SampleSink, Thread, ThreadId};
use pconv_schemas::pprof::{self as wire, THREAD_ID_KEYS, THREAD_NAME_KEYS, THREADS_AS_LABELS};

use super::tables::{has_comment, string};
use crate::Result;

type Tags = (Option<ThreadId>, Option<LabelsId>);

pub(super) struct Labels<'a> {
    profile: &'a wire::Profile,
    /// pconv wrote threads as labels, which the profile did not have.
    has_added_labels: bool,
    known: HashMap<Vec<[i64; 4]>, Tags>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(profile: &'a wire::Profile) -> Self {
        let has_added_labels = has_comment(profile, THREADS_AS_LABELS);
        Self { profile, has_added_labels, known: HashMap::default() }
    }

    pub(super) fn intern(&mut self, stored: &[wire::Label], sink: &mut SampleSink) -> Result<Tags> {
        if stored.is_empty() {
            return Ok((None, None));
        }
        let key: Vec<_> = stored.iter().map(|it| [it.key, it.str, it.num, it.num_unit]).collect();
        if let Some(&tags) = self.known.get(&key) {
            return Ok(tags);
        }
        let mut labels = stored.iter().map(|it| self.label(it)).collect::<Result<Vec<_>>>()?;
        let value_of = |keys: &[&str]| {
            labels.iter().find(|label| keys.contains(&&*label.key)).map(|label| &*label.value)
        };
        let mut thread = Thread::new(value_of(&THREAD_NAME_KEYS), value_of(&THREAD_ID_KEYS));
        let is_named = thread != Thread::default();
        if self.has_added_labels {
            labels.retain(|it| it.key != THREAD_NAME_KEYS[0] && it.key != THREAD_ID_KEYS[0]);
        }
        // The stacks of this format never had frames for threads.
        thread.frames = Some(Vec::new());
        let tags = (is_named.then(|| sink.thread(thread)), sink.labels(labels));
        self.known.insert(key, tags);
        Ok(tags)
    }

    fn label(&self, stored: &wire::Label) -> Result<Label> {
        let key = string(self.profile, stored.key)?.to_owned();
        Ok(if stored.str != 0 || (stored.num == 0 && stored.num_unit == 0) {
            Label { key, value: string(self.profile, stored.str)?.to_owned(), unit: None }
        } else {
            let unit = Some(string(self.profile, stored.num_unit)?.to_owned());
            Label { key, value: stored.num.to_string(), unit }
        })
    }
}
