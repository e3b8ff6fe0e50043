//! Reads the processes under this one from `/proc`.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use pconv::records::Reading;
use procfs::ProcResult;
use procfs::process::{Process, Stat, StatFlags, Task};
use rustix::process::{Pid, WaitOptions, getpid, set_child_subreaper, waitpid};

use super::memory::{Change, Memory};
use super::names::{Name, Names};

const MEBIBYTE: f64 = 1024.0 * 1024.0;

/// A process id with the start time that tells it from a later process of the same id.
type Key = (i32, u64);

/// Samples the command, its descendants, and those of them that this process has adopted.
pub(super) struct Tree {
    myself: Process,
    /// Some kernels are built without `/proc/PID/task/TID/children`.
    kernel_lists_children: bool,
    /// The children of pconv that are no part of the command: the supervisor's helper, and any that
    /// a shell had started before it ran `exec pconv`.
    other_children: Vec<i32>,
    reaped_before: u64,
    /// The ticks that each process of the last sample had used itself.
    own_ticks: HashMap<Key, u64>,
    /// The same, summed over all processes that have gone.
    ticks_of_the_gone: u64,
    pub(super) memory: Memory,
    names: Names,
    /// The command's name when it was last seen.
    root_name: Name,
    /// A glance that could tell the sizes, from which the next row is made.
    confirmed: Option<Census>,
}

/// The processes at one moment.
struct Census {
    /// The ticks of the children that pconv has waited for.
    reaped: u64,
    members: Vec<Member>,
}

impl Census {
    fn threads(&self) -> Vec<&Stat> {
        self.members.iter().map(|it| it.live_thread.as_ref().unwrap_or(&it.stat)).collect()
    }
}

struct Member {
    stat: Stat,
    /// Once the main thread has ended, only another one shows the memory and the command line.
    live_thread: Option<Stat>,
    parent: Option<usize>,
}

impl Tree {
    /// To be called before the command starts.
    pub(super) fn new() -> Result<Self> {
        let (myself, stat) = open(std::process::id() as i32)
            .context("cannot read /proc, which the monitor needs; is it mounted?")?;
        let mut tree = Self {
            kernel_lists_children: myself.task_main_thread().and_then(|it| it.children()).is_ok(),
            myself,
            other_children: Vec::new(),
            reaped_before: reaped_ticks(&stat),
            own_ticks: HashMap::new(),
            ticks_of_the_gone: 0,
            memory: Memory::default(),
            names: Names::default(),
            root_name: Name::default(),
            confirmed: None,
        };
        tree.other_children = tree.own_children();
        // Orphans then stay in the tree. Where this is refused, they leave it.
        let _ = set_child_subreaper(Some(getpid()));
        Ok(tree)
    }

    /// The command, if it has not been waited for, and the adopted orphans.
    fn own_children(&self) -> Vec<i32> {
        self.own_children_in(&self.children_by_parent())
    }

    /// Waits for the adopted orphans that have ended, so that their time is counted.
    pub(super) fn reap_orphans(&self, root: i32) {
        let orphans = self.own_children().into_iter().filter(|&pid| pid != root);
        for orphan in orphans.filter_map(Pid::from_raw) {
            let _ = waitpid(Some(orphan), WaitOptions::NOHANG);
        }
    }

    /// One row, with the process `root` first, even when it has ended.
    pub(super) fn sample(&mut self, root: i32) -> Vec<Reading> {
        let is_confirmed = self.confirmed.is_some();
        let census = self.confirmed.take().unwrap_or_else(|| self.census(root));
        let Census { reaped, members } = &census;
        let ticks: Vec<u64> =
            members.iter().map(|it| own_ticks(&it.stat) + reaped_ticks(&it.stat)).collect();
        let in_members: u64 = ticks.iter().sum();
        // A parent that ignores SIGCHLD inherits no time, so what was seen is the least that counts.
        let unclaimed = reaped
            .saturating_sub(self.reaped_before)
            .max(self.ticks_seen(members).saturating_sub(in_members));

        let seconds = |ticks: u64| ticks as f64 / procfs::ticks_per_second() as f64;
        let mut row: Vec<Reading> = Vec::with_capacity(members.len() + 1);
        if members.first().is_none_or(|first| first.stat.pid != root) {
            row.push(Reading {
                pid: root as u32,
                parent: 0,
                name: self.root_name.program.clone(),
                arguments: self.root_name.arguments.clone(),
                memory: 0.0,
                cpu: 0.0,
            });
        }
        let threads = census.threads();
        let names = self.names.of(&threads);
        let sizes = if is_confirmed { self.memory.last() } else { self.memory.read(&threads) };
        for (((member, ticks), &bytes), name) in members.iter().zip(ticks).zip(sizes).zip(names) {
            if member.stat.pid == root {
                self.root_name = name.clone();
            }
            let parent = member.parent.map(|parent| &members[parent].stat);
            let is_borrowing = parent.is_some_and(|parent| borrows_memory(&member.stat, parent));
            row.push(Reading {
                pid: member.stat.pid as u32,
                parent: if member.stat.pid == root {
                    0
                } else {
                    parent.map_or(root, |it| it.pid) as u32
                },
                name: name.program,
                arguments: name.arguments,
                memory: if is_borrowing { 0.0 } else { bytes as f64 / MEBIBYTE },
                cpu: seconds(ticks),
            });
        }
        row[0].cpu += seconds(unclaimed);
        row
    }

    /// What has become of the memory since it was read, going by cheap figures alone.
    pub(super) fn glance(&mut self, root: i32) -> Change {
        let census = self.census(root);
        let change = self.memory.glance(&census.threads());
        self.confirmed = (change == Change::Known).then_some(census);
        change
    }

    fn census(&self, root: i32) -> Census {
        // Ancestors are read first. A child that is waited for in between is then missed for one
        // row, and never counted twice.
        let reaped = self.myself.stat().map_or(0, |stat| reaped_ticks(&stat));
        Census { reaped, members: self.members(root) }
    }

    /// The live processes, depth first from `root`.
    fn members(&self, root: i32) -> Vec<Member> {
        let by_parent = self.children_by_parent();
        let mut tops = self.own_children_in(&by_parent);
        tops.sort_by_key(|&pid| pid != root);
        let mut pending: Vec<_> = tops.into_iter().rev().map(|pid| (pid, None)).collect();
        let mut seen = HashSet::new();
        let mut members = Vec::new();
        while let Some((pid, parent)) = pending.pop() {
            let Some((process, stat)) = seen.insert(pid).then(|| open(pid)).flatten() else {
                continue;
            };
            let children = match &by_parent {
                Some(by_parent) => by_parent.get(&pid).cloned().unwrap_or_default(),
                None => listed_children(&process, stat.num_threads == 1),
            };
            pending.extend(children.into_iter().rev().map(|child| (child, Some(members.len()))));
            members.push(Member { live_thread: live_thread(&process, &stat), stat, parent });
        }
        members
    }

    fn own_children_in(&self, by_parent: &Option<HashMap<i32, Vec<i32>>>) -> Vec<i32> {
        let mut children = match by_parent {
            Some(by_parent) => by_parent.get(&self.myself.pid).cloned().unwrap_or_default(),
            None => listed_children(&self.myself, true),
        };
        children.retain(|child| !self.other_children.contains(child));
        children
    }

    /// Every process's children, by a scan of all of `/proc`, where the kernel does not list them.
    fn children_by_parent(&self) -> Option<HashMap<i32, Vec<i32>>> {
        (!self.kernel_lists_children).then(|| {
            let mut by_parent: HashMap<i32, Vec<i32>> = HashMap::new();
            let all = procfs::process::all_processes().into_iter().flatten().flatten();
            for stat in all.filter_map(|process| process.stat().ok()) {
                by_parent.entry(stat.ppid).or_default().push(stat.pid);
            }
            by_parent
        })
    }

    /// The sum of the own CPU time of every process that was ever sampled, as it was last seen.
    fn ticks_seen(&mut self, members: &[Member]) -> u64 {
        let key = |stat: &Stat| (stat.pid, stat.starttime);
        let mut now: HashMap<Key, u64> =
            members.iter().map(|it| (key(&it.stat), own_ticks(&it.stat))).collect();
        let alive: u64 = now.values().sum();
        for (former, ticks) in std::mem::take(&mut self.own_ticks) {
            if now.contains_key(&former) {
                continue;
            }
            // A process that changes parents during a walk is missed by it, and comes back.
            if open(former.0).is_some_and(|(_, stat)| key(&stat) == former) {
                now.insert(former, ticks);
            } else {
                self.ticks_of_the_gone += ticks;
            }
        }
        self.own_ticks = now;
        self.ticks_of_the_gone + alive
    }
}

fn open(pid: i32) -> Option<(Process, Stat)> {
    let process = Process::new(pid).ok()?;
    let stat = process.stat().ok()?;
    Some((process, stat))
}

/// Another thread of a process whose main one has ended. Its id stands for the process in `/proc`.
fn live_thread(process: &Process, stat: &Stat) -> Option<Stat> {
    if stat.state != 'Z' || stat.num_threads < 2 {
        return None;
    }
    let thread = process.tasks().ok()?.flatten().find(|thread| thread.tid != stat.pid)?;
    open(thread.tid).map(|(_, stat)| stat)
}

/// Each thread has its own children. pconv's all belong to its main thread.
fn listed_children(process: &Process, main_thread_only: bool) -> Vec<i32> {
    let of = |thread: ProcResult<Task>| thread.and_then(|it| it.children()).unwrap_or_default();
    let children = match main_thread_only {
        true => of(process.task_main_thread()),
        false => process.tasks().into_iter().flatten().flat_map(of).collect(),
    };
    children.into_iter().map(|pid| pid as i32).collect()
}

fn own_ticks(stat: &Stat) -> u64 {
    stat.utime + stat.stime
}

fn reaped_ticks(stat: &Stat) -> u64 {
    (stat.cutime + stat.cstime).max(0) as u64
}

/// Between `vfork` and `exec` a child reports all of its sleeping parent's memory as its own.
fn borrows_memory(child: &Stat, parent: &Stat) -> bool {
    let is_before_exec = child.flags & StatFlags::PF_FORKNOEXEC.bits() != 0;
    is_before_exec && parent.state == 'D' && (child.vsize, child.rss) == (parent.vsize, parent.rss)
}
