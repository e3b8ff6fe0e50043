//! The proportional set size of processes: a page that n of them share counts 1/n for each.

use std::collections::BTreeSet;

use procfs::process::{MemoryMaps, Process, Stat};

/// Growth by more than one part in so many is a rise.
const PARTS: u64 = 20;

/// How far memory may have risen since the sizes were read.
#[derive(Debug, PartialEq)]
pub(super) enum Rise {
    AboveLast,
    AbovePeak,
}

/// Reads sizes, which the kernel works out by walking every page, only when they may have changed.
#[derive(Default)]
pub(super) struct Memory {
    /// What `stat` said of each process when the sizes were read.
    signs: Vec<[u64; 5]>,
    sizes: Vec<u64>,
    /// The sum of the resident sizes at that time.
    resident: u64,
    /// The largest sum of sizes so far.
    peak: u64,
    /// The names of processes that were counted by their resident size.
    pub(super) closed_to_us: BTreeSet<String>,
}

impl Memory {
    /// The size of each process in bytes. A change in one moves the shares of all.
    pub(super) fn sizes(&mut self, processes: &[&Stat]) -> &[u64] {
        let sign =
            |stat: &&Stat| [stat.pid as u64, stat.starttime, stat.rss, stat.minflt, stat.majflt];
        let signs: Vec<_> = processes.iter().map(sign).collect();
        if signs != self.signs {
            self.signs = signs;
            self.sizes = processes.iter().map(|stat| self.size(stat).unwrap_or(0)).collect();
            // The pages of one that has ended meanwhile are in the shares of those read after it.
            for (size, stat) in self.sizes.iter_mut().zip(processes).rev().skip(1) {
                if resident(stat.pid) == 0 {
                    *size = 0;
                }
            }
            self.resident = total_resident(processes.iter().copied());
            self.peak = self.peak.max(self.sizes.iter().sum());
        }
        &self.sizes
    }

    /// Whether the sizes are worth reading again, if the processes now have `resident` bytes in all.
    /// Growth is set against the proportional total, since shared pages swell the resident one.
    pub(super) fn rise(&self, resident: u64) -> Option<Rise> {
        let last: u64 = self.sizes.iter().sum();
        let estimate = last + resident.saturating_sub(self.resident);
        let exceeds = |level: u64| estimate > level + level / PARTS;
        exceeds(last).then(|| if exceeds(self.peak) { Rise::AbovePeak } else { Rise::AboveLast })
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

pub(super) fn total_resident<'a>(processes: impl Iterator<Item = &'a Stat>) -> u64 {
    processes.map(|stat| stat.rss).sum::<u64>() * procfs::page_size()
}

fn resident(pid: i32) -> u64 {
    let pages = Process::new(pid).and_then(|process| process.statm()).map_or(0, |it| it.resident);
    pages * procfs::page_size()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rise_counts_against_the_proportional_total() {
        let memory = Memory { sizes: vec![30; 10], resident: 3000, peak: 400, ..Memory::default() };
        assert_eq!(
            [2000, 3015, 3016, 3121].map(|resident| memory.rise(resident)),
            [None, None, Some(Rise::AboveLast), Some(Rise::AbovePeak)]
        );
    }
}
