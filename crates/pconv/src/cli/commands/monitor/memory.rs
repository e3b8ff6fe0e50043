//! The proportional set size of processes: a page that n of them share counts 1/n for each.

use std::collections::BTreeSet;

use procfs::process::{MemoryMaps, Process, Stat};

/// Sizes that can have moved by no more than one part in so many still hold.
const STEADY_PARTS: u64 = 50;
/// Growth by more than one part in so many is a rise.
const RISE_PARTS: u64 = 20;
/// Likewise for a fall.
const FALL_PARTS: u64 = 8;

/// What the resident sizes and page faults say about the sizes that were read last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    /// They still hold.
    None,
    /// They may be off, but nothing shows a large change.
    Unknown,
    /// A process has come or gone, or memory has risen.
    Small,
    /// Memory is above its peak so far, or has fallen by much.
    Large,
}

/// What `stat`, which is cheap to read, says of a process's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sign {
    /// Its id and start time.
    key: (i32, u64),
    /// In bytes.
    resident: u64,
    /// The bytes of all pages that it has faulted in or copied.
    faulted: u64,
}

impl Sign {
    fn of(stat: &Stat) -> Self {
        let page = procfs::page_size();
        let faulted = (stat.minflt + stat.majflt) * page;
        Self { key: (stat.pid, stat.starttime), resident: stat.rss * page, faulted }
    }
}

/// Reads sizes, which the kernel works out by walking every page, only when they may have changed.
#[derive(Default)]
pub(super) struct Memory {
    /// By process, when the sizes were read.
    signs: Vec<Sign>,
    sizes: Vec<u64>,
    /// The largest sum of sizes so far.
    peak: u64,
    /// The names of processes that were counted by their resident size.
    pub(super) closed_to_us: BTreeSet<String>,
}

impl Memory {
    /// The size of each process in bytes. A change in one moves the shares of all.
    pub(super) fn read(&mut self, processes: &[&Stat]) -> &[u64] {
        let signs: Vec<Sign> = processes.iter().map(|stat| Sign::of(stat)).collect();
        if signs != self.signs {
            self.signs = signs;
            self.sizes = processes.iter().map(|stat| self.size(stat).unwrap_or(0)).collect();
            // The pages of one that has ended meanwhile are in the shares of those read after it.
            for (size, stat) in self.sizes.iter_mut().zip(processes).rev().skip(1) {
                if resident(stat.pid) == 0 {
                    *size = 0;
                }
            }
            self.peak = self.peak.max(self.sizes.iter().sum());
        }
        &self.sizes
    }

    /// The sizes that were read last.
    pub(super) fn last(&self) -> &[u64] {
        &self.sizes
    }

    /// What has become of the sizes, if these are the processes now.
    pub(super) fn change(&self, processes: &[&Stat]) -> Change {
        self.change_to(&processes.iter().map(|stat| Sign::of(stat)).collect::<Vec<_>>())
    }

    fn change_to(&self, signs: &[Sign]) -> Change {
        let last: u64 = self.sizes.iter().sum();
        let resident_before: u64 = self.signs.iter().map(|sign| sign.resident).sum();
        let resident: u64 = signs.iter().map(|sign| sign.resident).sum();
        // Growth is set against the proportional total, since shared pages swell the resident one.
        let estimate = last + resident.saturating_sub(resident_before);
        let exceeds = |level: u64| estimate > level + level / RISE_PARTS;
        if exceeds(self.peak) || resident < resident_before - resident_before / FALL_PARTS {
            return Change::Large;
        }
        if exceeds(last) || !signs.iter().map(|it| it.key).eq(self.signs.iter().map(|it| it.key)) {
            return Change::Small;
        }
        let mut doubt = 0;
        for ((now, before), &size) in signs.iter().zip(&self.signs).zip(&self.sizes) {
            // A write to a shared page makes a fault and a copy, and leaves the resident size as it is.
            let shared = before.resident.saturating_sub(size);
            doubt += now.faulted.saturating_sub(before.faulted).min(shared);
            doubt += now.resident.abs_diff(before.resident);
        }
        if doubt <= last / STEADY_PARTS { Change::None } else { Change::Unknown }
    }

    fn size(&mut self, stat: &Stat) -> Option<u64> {
        let process = Process::new(stat.pid).ok()?;
        let sum = |maps: MemoryMaps| maps.iter().filter_map(|it| it.extension.map.get("Pss")).sum();
        let maps =
            process.smaps_rollup().map(|it| it.memory_map_rollup).or_else(|_| process.smaps());
        maps.map(sum).ok().or_else(|| {
            // Either it has ended, or it runs as another user.
            let size = Some(resident(stat.pid)).filter(|&size| size > 0)?;
            self.closed_to_us.insert(stat.comm.clone());
            Some(size)
        })
    }
}

fn resident(pid: i32) -> u64 {
    let pages = Process::new(pid).and_then(|process| process.statm()).map_or(0, |it| it.resident);
    pages * procfs::page_size()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten forked processes of 300 bytes each, which share all their pages.
    fn change_after(edit: impl Fn(&mut Vec<Sign>)) -> Change {
        let sign = |pid| Sign { key: (pid, 0), resident: 300, faulted: 0 };
        let mut signs: Vec<Sign> = (0..10).map(sign).collect();
        let memory =
            Memory { signs: signs.clone(), sizes: vec![30; 10], peak: 400, ..Memory::default() };
        edit(&mut signs);
        memory.change_to(&signs)
    }

    #[test]
    fn a_rise_counts_against_the_proportional_total() {
        let changes = [6, 15, 16, 121].map(|more| change_after(|signs| signs[0].resident += more));
        assert_eq!(changes, [Change::None, Change::Unknown, Change::Small, Change::Large]);
    }

    #[test]
    fn exits_and_copied_pages_are_noticed() {
        assert_eq!(change_after(|signs| signs.truncate(9)), Change::Small);
        assert_eq!(change_after(|signs| signs.truncate(8)), Change::Large);
        assert_eq!(change_after(|signs| signs[3].faulted = 100), Change::Unknown);
    }
}
