//! Threads and labels.

use std::fmt;
use std::hash::Hash;

use foldhash::HashMap;

pub use crate::profile::ids::{LabelsId, ThreadId};
use crate::profile::symbol_table::RowIndex;

/// A thread. One that was renamed while it ran is one thread for each name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    /// Its name.
    pub name: Option<String>,
    /// Its id as the profiler wrote it, which need not be decimal.
    pub id: Option<String>,
    /// The id of its process.
    pub process: Option<String>,
    /// What its process is called. A profile keeps it only where that tells threads apart.
    pub process_name: Option<String>,
    /// The frames that `--keep-threads` puts above its stacks, where the format has its own.
    pub frames: Option<Vec<String>>,
}

impl Thread {
    /// A thread with a name, an id or both. An empty text counts as none.
    pub fn new(name: Option<&str>, id: Option<&str>) -> Self {
        let known = |text: Option<&str>| text.filter(|it| !it.is_empty()).map(str::to_owned);
        Self { name: known(name), id: known(id), ..Self::default() }
    }

    /// Says which process it belongs to.
    pub fn in_process(self, process: impl fmt::Display) -> Self {
        Self { process: Some(process.to_string()), ..self }
    }

    /// Sets the frames that `--keep-threads` puts above its stacks, outermost first.
    pub fn with_frames(self, frames: Vec<String>) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// The same thread, as it is shown where there is only one process.
    pub fn within_process(&self) -> Self {
        Self { process_name: None, ..self.clone() }
    }

    /// The same thread, with the id of its process in the name of that.
    pub(crate) fn with_process_id(&self) -> Self {
        let name = self.process_name.as_deref().unwrap_or("process");
        let process_name = self.process.as_ref().map(|id| format!("{name} {id}"));
        Self { process_name, ..self.clone() }
    }

    /// Sorts by process and then by id, as numbers, which is mostly the order of starting.
    pub(crate) fn sort_key(&self) -> impl Ord {
        let as_number = |id: &Option<String>| id.clone().map(|id| (id.len(), id));
        (as_number(&self.process), as_number(&self.id), self.name.clone(), self.frames.clone())
    }
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.process_name, &self.name, &self.id) {
            (Some(process), Some(_), _) => write!(f, "{process}: ")?,
            (Some(process), None, Some(id)) => return write!(f, "{process} ({id})"),
            (Some(process), None, None) => return f.write_str(process),
            (None, ..) => {}
        }
        match (&self.name, &self.id, &self.process) {
            (Some(name), Some(id), _) => write!(f, "{name} ({id})"),
            (Some(name), None, _) => f.write_str(name),
            (None, Some(id), _) => write!(f, "thread {id}"),
            (None, None, Some(process)) => write!(f, "process {process}"),
            (None, None, None) => f.write_str("thread"),
        }
    }
}

/// A key and a value that a program attached to a sample, such as `tenant=acme`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// The key.
    pub key: String,
    /// The value, as text.
    pub value: String,
    /// For a value that is a whole number and not a text, its unit, which may be empty.
    pub unit: Option<String>,
}

impl Label {
    /// The key under which a test runner names the running test.
    pub const TEST: &str = "test";
    /// The key under which it names the fixture that is being set up or torn down.
    pub const FIXTURE: &str = "fixture";
}

impl From<(&str, &str)> for Label {
    fn from((key, value): (&str, &str)) -> Self {
        Self { key: key.to_owned(), value: value.to_owned(), unit: None }
    }
}

/// Threads, and the sets of labels that samples have, each stored once.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    threads: Interned<Thread>,
    label_sets: Interned<Vec<Label>>,
}

impl Tags {
    /// Every thread, by [`ThreadId::index`].
    pub fn threads(&self) -> &[Thread] {
        &self.threads.items
    }

    /// A thread.
    pub fn thread(&self, id: ThreadId) -> &Thread {
        &self.threads.items[id.index()]
    }

    /// Every set of labels, by [`LabelsId::index`].
    pub fn label_sets(&self) -> &[Vec<Label>] {
        &self.label_sets.items
    }

    /// A sample's labels, sorted.
    pub fn labels(&self, id: Option<LabelsId>) -> &[Label] {
        id.map_or(&[], |id| &self.label_sets.items[id.index()])
    }

    /// The keys of all labels, sorted.
    pub fn keys(&self) -> Vec<&str> {
        let mut keys: Vec<&str> = self.label_sets().iter().flatten().map(|it| &*it.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether there is neither a thread nor a label.
    pub fn is_empty(&self) -> bool {
        self.threads().is_empty() && self.label_sets().is_empty()
    }

    pub(crate) fn add_thread(&mut self, thread: Thread) -> ThreadId {
        ThreadId::from_index(self.threads.add(thread))
    }

    pub(crate) fn add_labels(&mut self, mut labels: Vec<Label>) -> Option<LabelsId> {
        labels.sort();
        labels.dedup();
        (!labels.is_empty()).then(|| LabelsId::from_index(self.label_sets.add(labels)))
    }

    /// Leaves the names of processes only if they differ among these threads, and adds the process's
    /// id to threads that would look alike. The threads must not be looked up afterwards.
    pub(crate) fn tell_processes_apart(&mut self, is_shown: impl Fn(usize) -> bool) {
        let threads = &mut self.threads.items;
        let shown: Vec<usize> = (0..threads.len()).filter(|&index| is_shown(index)).collect();
        if shown.iter().all(|&index| threads[index].process_name == threads[shown[0]].process_name)
        {
            for thread in threads.iter_mut() {
                thread.process_name = None;
            }
        }
        let mut namesakes: HashMap<String, Vec<usize>> = HashMap::default();
        for index in shown {
            namesakes.entry(threads[index].to_string()).or_default().push(index);
        }
        for alike in namesakes.into_values() {
            if alike.iter().any(|&index| threads[index].process != threads[alike[0]].process) {
                for index in alike {
                    threads[index] = threads[index].with_process_id();
                }
            }
        }
    }

    /// The same tags, with threads that ask for no frames.
    pub(crate) fn without_frames(mut self) -> Self {
        // Ids must stay, even if two threads are now alike. Nothing is added to a finished table.
        for thread in &mut self.threads.items {
            thread.frames = Some(Vec::new());
        }
        self
    }

    /// Adds all the tags of `other`.
    pub(crate) fn import(&mut self, other: &Self) -> TagMap {
        let threads = other.threads().iter().map(|it| Some(self.add_thread(it.clone()))).collect();
        let labels = other.label_sets().iter().map(|it| self.add_labels(it.clone())).collect();
        TagMap { threads, labels }
    }

    /// The tags that are wanted, in an order that does not depend on how they were read.
    pub(crate) fn sorted(
        &self,
        wants_thread: impl Fn(usize) -> bool,
        wants_labels: impl Fn(usize) -> bool,
    ) -> (Self, TagMap) {
        let mut sorted = Self::default();
        let mut map = TagMap {
            threads: vec![None; self.threads().len()],
            labels: vec![None; self.label_sets().len()],
        };
        let mut order: Vec<usize> = (0..map.threads.len()).filter(|&it| wants_thread(it)).collect();
        order.sort_by_cached_key(|&index| self.threads()[index].sort_key());
        for index in order {
            map.threads[index] = Some(sorted.add_thread(self.threads()[index].clone()));
        }
        let mut order: Vec<usize> = (0..map.labels.len()).filter(|&it| wants_labels(it)).collect();
        order.sort_by_key(|&index| &self.label_sets()[index]);
        for index in order {
            map.labels[index] = sorted.add_labels(self.label_sets()[index].clone());
        }
        (sorted, map)
    }
}

/// Where the tags of one table are in another.
pub(crate) struct TagMap {
    threads: Vec<Option<ThreadId>>,
    labels: Vec<Option<LabelsId>>,
}

impl TagMap {
    pub(crate) fn thread(&self, old: Option<ThreadId>) -> Option<ThreadId> {
        self.threads[old?.index()]
    }

    pub(crate) fn labels(&self, old: Option<LabelsId>) -> Option<LabelsId> {
        self.labels[old?.index()]
    }
}

#[derive(Clone, Debug, Default)]
struct Interned<T> {
    items: Vec<T>,
    index: RowIndex,
}

impl<T: Hash + Eq> Interned<T> {
    fn add(&mut self, item: T) -> usize {
        let row = self.index.find_or_claim(&item, self.items.len(), |row| &self.items[row]);
        if row == self.items.len() {
            self.items.push(item);
        }
        row
    }
}
