//! The names of O2's devices, from its log.

use std::collections::BTreeMap;

use super::Record;

const FIRST_WORKER: &str = "sim worker 0";

/// What `o2sim.log` or `o2digi.log` says about processes.
#[derive(Clone, Debug, Default)]
pub struct DeviceLog {
    /// The devices by process id.
    pub names: BTreeMap<u32, String>,
    /// How many simulation workers there were.
    pub workers: usize,
}

impl Record {
    /// Names the processes whose ids are in `log`, and says whether there were any.
    ///
    /// The first simulation worker forks the others, which the log does not list. They are taken to
    /// be the longest-lived of the unlisted processes that came no earlier than the first.
    pub fn name_devices(&mut self, log: &DeviceLog) -> bool {
        let is_listed = |pid| log.names.contains_key(&pid);
        let Some((root, children)) = self.processes.split_first_mut() else { return false };
        if !children.iter().any(|child| is_listed(child.pid)) {
            return false;
        }
        root.name = Some("driver".to_owned());
        for child in children.iter_mut() {
            child.name = log.names.get(&child.pid).cloned().or(child.name.take());
        }
        let first = children.iter().position(|child| child.name.as_deref() == Some(FIRST_WORKER));
        if let Some((first, later)) = first.and_then(|first| children[first..].split_first_mut()) {
            let may_be_fork = |parent: Option<u32>| parent.is_none_or(|pid| pid == first.pid);
            let mut forks: Vec<_> = later
                .iter_mut()
                .filter(|it| !is_listed(it.pid) && may_be_fork(it.parent))
                .collect();
            forks.sort_by_key(|fork| std::cmp::Reverse(fork.samples.len()));
            forks.truncate(log.workers.saturating_sub(1));
            forks.sort_by_key(|fork| fork.pid);
            for (number, fork) in (1..).zip(forks) {
                fork.name = Some(format!("sim worker {number}"));
            }
        }
        true
    }
}
