//! The proportional set size of processes: a page that n of them share counts 1/n for each.
//!
//! The kernel works it out by walking every page, which is slow. Its counts of resident pages are
//! cheap, and often say all that has happened since: a page that a process has newly allocated is
//! its alone, and so adds to its size in full.

use std::collections::{BTreeSet, HashMap};

use procfs::process::{MemoryMaps, Process, Stat};

/// Sizes that are worked out without a walk make a row if their sum can be off by at most 1/50.
const DOUBT_PARTS: u64 = 50;
/// Growth by more than 1/20 is a rise, which is worth a walk.
const RISE_PARTS: u64 = 20;
/// So is a fall by more than 1/8.
const FALL_PARTS: u64 = 8;

/// What the counts of resident pages and page faults say about the sizes now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    /// They tell the sizes, which [`Memory::last`] now has.
    Known,
    /// Shared pages may have moved, but nothing shows a large change.
    Unknown,
    /// A process has come or gone, or memory has risen.
    Small,
    /// Memory is above its peak so far, or has fallen by much.
    Large,
}

/// What `stat` says of a process's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Counters {
    /// Its id and start time.
    key: (i32, u64),
    /// In bytes.
    resident: u64,
    /// The bytes of all pages that it has faulted in or copied.
    faulted: u64,
}

impl Counters {
    fn of(stat: &Stat) -> Self {
        let page = procfs::page_size();
        let faulted = (stat.minflt + stat.majflt) * page;
        Self { key: (stat.pid, stat.starttime), resident: stat.rss * page, faulted }
    }
}

/// A process's resident bytes, by kind.
#[derive(Clone, Copy, Debug, Default)]
struct Resident {
    /// The heap and the stacks, which only a fork shares.
    anonymous: u64,
    /// Files and shared memory, which any process may map too.
    mapped: u64,
}

impl Resident {
    /// Nothing, for a process that has ended.
    fn of(pid: i32) -> Self {
        let Ok(pages) = Process::new(pid).and_then(|process| process.statm()) else {
            return Self::default();
        };
        let page = procfs::page_size();
        let anonymous = pages.resident.saturating_sub(pages.shared) * page;
        Self { anonymous, mapped: pages.shared * page }
    }

    fn total(self) -> u64 {
        self.anonymous + self.mapped
    }
}

/// What a walk over a process's pages found, in bytes.
#[derive(Clone, Copy, Debug)]
struct Walk {
    /// Taken just before the walk.
    counters: Counters,
    size: u64,
    resident: Resident,
    /// How much the size would grow if it copied every page that it shares through a fork.
    copyable: u64,
}

impl Walk {
    /// The size now, and the most that it can be wrong by because shared pages have changed.
    fn carried_forward(&self, counters: Counters, resident: Resident) -> (u64, u64) {
        let size = (self.size + resident.anonymous).saturating_sub(self.resident.anonymous);
        // A write to a shared page makes a fault and a copy, and leaves the resident size as it is.
        // So the pages that were copied or freed are the faults that did not add to it.
        let faulted = counters.faulted.saturating_sub(self.counters.faulted);
        let copied_or_freed = (faulted + self.counters.resident).saturating_sub(counters.resident);
        let remapped = resident.mapped.abs_diff(self.resident.mapped);
        (size, copied_or_freed.min(self.copyable) + remapped)
    }
}

/// Keeps the sizes up to date with as few walks as it can.
#[derive(Default)]
pub(super) struct Memory {
    /// By process, when the sizes were read.
    walks: Vec<Walk>,
    /// By process of the last row.
    sizes: Vec<u64>,
    /// The sum of the resident sizes in the last row.
    resident: u64,
    /// The largest sum of sizes so far.
    peak: u64,
    /// The names of processes that were counted by their resident size.
    pub(super) counted_as_resident: BTreeSet<String>,
}

impl Memory {
    /// The size of each process in bytes. A change in one moves the shares of all.
    pub(super) fn read(&mut self, processes: &[&Stat]) -> &[u64] {
        let all_counters: Vec<Counters> = processes.iter().map(|stat| Counters::of(stat)).collect();
        if !self.walks.iter().map(|walk| &walk.counters).eq(&all_counters) {
            self.walks = processes.iter().map(|stat| self.walk(stat)).collect();
            // The pages of one that has ended meanwhile are in the shares of those read after it.
            for walk in self.walks.iter_mut().rev().skip(1) {
                if Resident::of(walk.counters.key.0).total() == 0 {
                    walk.size = 0;
                }
            }
        }
        self.note_row(self.walks.iter().map(|walk| walk.size).collect(), &all_counters);
        &self.sizes
    }

    /// The sizes that were read or [known](Change::Known) last.
    pub(super) fn last(&self) -> &[u64] {
        &self.sizes
    }

    /// What has become of the sizes, if these are the processes now.
    pub(super) fn glance(&mut self, processes: &[&Stat]) -> Change {
        let all_counters: Vec<Counters> = processes.iter().map(|stat| Counters::of(stat)).collect();
        self.glance_at(&all_counters, Resident::of)
    }

    fn glance_at(
        &mut self,
        all_counters: &[Counters],
        resident_of: impl Fn(i32) -> Resident,
    ) -> Change {
        if let Some(sizes) = self.known_sizes(all_counters, resident_of) {
            self.note_row(sizes, all_counters);
            return Change::Known;
        }
        let last: u64 = self.sizes.iter().sum();
        let resident: u64 = all_counters.iter().map(|counters| counters.resident).sum();
        // Growth is set against the proportional total, since shared pages swell the resident one.
        let estimate = last + resident.saturating_sub(self.resident);
        let exceeds = |level: u64| estimate > level + level / RISE_PARTS;
        let walked = self.walks.iter().map(|walk| walk.counters.key);
        if exceeds(self.peak) || resident < self.resident - self.resident / FALL_PARTS {
            Change::Large
        } else if exceeds(last) || !all_counters.iter().map(|counters| counters.key).eq(walked) {
            Change::Small
        } else {
            Change::Unknown
        }
    }

    /// The sizes now, if they follow closely enough from the last walks.
    fn known_sizes(
        &self,
        all_counters: &[Counters],
        resident_of: impl Fn(i32) -> Resident,
    ) -> Option<Vec<u64>> {
        let mut unseen: HashMap<_, &Walk> =
            self.walks.iter().map(|it| (it.counters.key, it)).collect();
        // Nothing is known of what a new process shares.
        let walks: Vec<&Walk> = all_counters
            .iter()
            .map(|counters| unseen.remove(&counters.key))
            .collect::<Option<_>>()?;
        // A process that has ended leaves its part of shared pages to the others.
        let mut doubt: u64 =
            unseen.values().map(|gone| gone.counters.resident.saturating_sub(gone.size)).sum();
        let mut sizes = Vec::with_capacity(all_counters.len());
        for (walk, &counters) in walks.into_iter().zip(all_counters) {
            let resident =
                if counters == walk.counters { walk.resident } else { resident_of(counters.key.0) };
            let (size, error) = walk.carried_forward(counters, resident);
            sizes.push(size);
            doubt += error;
        }
        (doubt <= sizes.iter().sum::<u64>() / DOUBT_PARTS).then_some(sizes)
    }

    fn note_row(&mut self, sizes: Vec<u64>, all_counters: &[Counters]) {
        self.peak = self.peak.max(sizes.iter().sum());
        self.resident = all_counters.iter().map(|counters| counters.resident).sum();
        self.sizes = sizes;
    }

    fn walk(&mut self, stat: &Stat) -> Walk {
        let counters = Counters::of(stat);
        let Some(maps) = memory_maps(stat.pid) else {
            // Either it has ended, or it runs as another user.
            let resident = Resident::of(stat.pid);
            if resident.total() > 0 {
                self.counted_as_resident.insert(stat.comm.clone());
            }
            return Walk { counters, size: resident.total(), resident, copyable: 0 };
        };
        let sum =
            |key: &str| -> u64 { maps.iter().filter_map(|it| it.extension.map.get(key)).sum() };
        let anonymous = sum("Anonymous");
        let resident = Resident { anonymous, mapped: sum("Rss").saturating_sub(anonymous) };
        let size = sum("Pss");
        // Old kernels have no `Pss_Anon`, so any page that is shared may be such a one.
        let shared = resident.total().saturating_sub(size);
        let copyable = anonymous.saturating_sub(sum("Pss_Anon")).min(shared);
        Walk { counters, size, resident, copyable }
    }
}

fn memory_maps(pid: i32) -> Option<MemoryMaps> {
    let process = Process::new(pid).ok()?;
    process.smaps_rollup().map(|it| it.memory_map_rollup).or_else(|_| process.smaps()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten processes of 300 anonymous bytes each, of which all ten share `shared`. Gives what a
    /// glance finds after `edit`, and the total that the last row then has.
    fn glance_after(shared: u64, edit: impl Fn(&mut Vec<Counters>)) -> (Change, u64) {
        let counters = |pid| Counters { key: (pid, 0), resident: 300, faulted: 0 };
        let mut all_counters: Vec<Counters> = (0..10).map(counters).collect();
        let resident = |counters: &Counters| Resident { anonymous: counters.resident, mapped: 0 };
        let copyable = shared * 9 / 10;
        let size = 300 - copyable;
        let walk = |counters: &Counters| Walk {
            counters: *counters,
            size,
            resident: resident(counters),
            copyable,
        };
        let mut memory = Memory {
            walks: all_counters.iter().map(walk).collect(),
            peak: 400,
            ..Memory::default()
        };
        memory.note_row(vec![size; 10], &all_counters);
        edit(&mut all_counters);
        let change = memory.glance_at(&all_counters, |pid| resident(&all_counters[pid as usize]));
        (change, memory.last().iter().sum())
    }

    #[test]
    fn newly_allocated_pages_count_in_full_without_a_walk() {
        for more in [9, 16, 5000] {
            let allocate = |all_counters: &mut Vec<Counters>| {
                all_counters[0].resident += more;
                all_counters[0].faulted += more;
            };
            assert_eq!(glance_after(300, allocate), (Change::Known, 300 + more));
        }
    }

    #[test]
    fn processes_that_share_nothing_need_no_walk_to_shrink_or_end() {
        assert_eq!(
            glance_after(0, |all_counters| all_counters[3].resident = 100),
            (Change::Known, 2800)
        );
        assert_eq!(
            glance_after(0, |all_counters| all_counters[3].faulted = 9000),
            (Change::Known, 3000)
        );
        assert_eq!(glance_after(0, |all_counters| all_counters.truncate(4)), (Change::Known, 1200));
    }

    #[test]
    fn a_rise_amid_copies_counts_against_the_proportional_total() {
        let change = |more| {
            let (change, _) = glance_after(300, |all_counters| {
                all_counters[0].resident += more;
                all_counters[0].faulted += more + 100;
            });
            change
        };
        assert_eq!([15, 16, 121].map(change), [Change::Unknown, Change::Small, Change::Large]);
    }

    #[test]
    fn whatever_moves_shared_pages_needs_a_walk() {
        assert_eq!(
            glance_after(300, |all_counters| all_counters.truncate(9)),
            (Change::Small, 300)
        );
        assert_eq!(
            glance_after(300, |all_counters| all_counters.truncate(8)),
            (Change::Large, 300)
        );
        assert_eq!(
            glance_after(300, |all_counters| all_counters[3].faulted = 100),
            (Change::Unknown, 300)
        );
        assert_eq!(
            glance_after(300, |all_counters| all_counters[3].resident = 200),
            (Change::Unknown, 300)
        );
        assert_eq!(
            glance_after(0, |all_counters| all_counters[9].key.1 = 1),
            (Change::Small, 3000)
        );
    }
}
