//! Follows the threads of the recorded machine, and what each process has mapped.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use linux_perf_data::linux_perf_event_reader::{CpuMode, ForkOrExitRecord};

use super::objects::{KERNEL, Kind, Object, ObjectId, Objects, Position};
use crate::resolver::ranges::Ranges;
use crate::{Error, Result};

/// A forked process shares its parent's mappings until either maps something. A million processes
/// stay below this many copies.
const MAX_COPIED_MAPPINGS: usize = 30_000_000;

/// What the kernel calls memory that is backed by no file.
const ANONYMOUS: [&str; 6] = ["//anon", "/dev/zero", "/anon_hugepage", "[stack", "/SYSV", "[heap]"];

/// An `mmap`, in either of the two forms that perf records.
pub(super) struct Mmap {
    pub(super) mode: CpuMode,
    pub(super) pid: i32,
    pub(super) start: u64,
    pub(super) length: u64,
    pub(super) offset: u64,
    pub(super) path: String,
    pub(super) build_id: Option<Vec<u8>>,
    pub(super) is_executable: bool,
}

#[derive(Clone, Copy)]
struct Mapping {
    object: ObjectId,
    /// What to add to an address to get its position in the object.
    shift: u64,
    is_executable: bool,
}

impl Mapping {
    fn in_kernel(object: ObjectId) -> Self {
        Self { object, shift: 0, is_executable: true }
    }
}

#[derive(Default)]
pub(super) struct Machine {
    /// By thread.
    commands: HashMap<i32, Arc<str>>,
    processes: HashMap<i32, Arc<Ranges<Mapping>>>,
    kernel: Ranges<Mapping>,
    copied_mappings: usize,
}

/// The memory that one process sees.
pub(super) struct Memory<'a> {
    user: Option<&'a Ranges<Mapping>>,
    kernel: &'a Ranges<Mapping>,
    /// Most frames lie in the same mapping as the one before.
    last_found: Option<(CpuMode, Range<u64>, Mapping)>,
}

impl Memory<'_> {
    #[inline]
    pub(super) fn find(&mut self, mode: CpuMode, address: u64) -> Option<Position> {
        let mapping = self.mapping(mode, address)?;
        Some((mapping.object, address.wrapping_add(mapping.shift)))
    }

    /// Whether the process could run code at an address.
    pub(super) fn is_code(&mut self, address: u64) -> bool {
        self.mapping(CpuMode::User, address).is_some_and(|mapping| mapping.is_executable)
    }

    #[inline]
    fn mapping(&mut self, mode: CpuMode, address: u64) -> Option<Mapping> {
        if let Some((its_mode, range, mapping)) = &self.last_found
            && *its_mode == mode
            && range.contains(&address)
        {
            return Some(*mapping);
        }
        let (range, mapping) = match mode {
            CpuMode::User => self.user?.get(address)?,
            CpuMode::Kernel => self.kernel.get(address)?,
            _ => return None,
        };
        self.last_found = Some((mode, range, mapping));
        Some(mapping)
    }
}

impl Machine {
    pub(super) fn memory(&self, pid: i32) -> Memory<'_> {
        let user = self.processes.get(&pid).map(|it| &**it);
        Memory { user, kernel: &self.kernel, last_found: None }
    }

    /// A thread's name, as perf gives it.
    pub(super) fn command(&self, tid: i32) -> Arc<str> {
        match self.commands.get(&tid) {
            Some(command) => Arc::clone(command),
            None if tid == 0 => "swapper".into(),
            None => format!(":{tid}").into(),
        }
    }

    /// The mappings stay even if this is an `exec`, since the sampled call is still the old program's.
    pub(super) fn name(&mut self, tid: i32, command: &str) {
        self.commands.insert(tid, command.trim_ascii().into());
    }

    /// `was_running` is true of the threads that perf found when it began, whose mappings it lists.
    pub(super) fn fork(&mut self, fork: &ForkOrExitRecord, was_running: bool) {
        match self.commands.get(&fork.ptid).cloned() {
            Some(command) => self.commands.insert(fork.tid, command),
            None => self.commands.remove(&fork.tid),
        };
        if fork.pid != fork.ppid && fork.pid == fork.tid {
            let inherited = self.processes.get(&fork.ppid).filter(|_| !was_running).cloned();
            self.processes.insert(fork.pid, inherited.unwrap_or_default());
        }
    }

    pub(super) fn map(&mut self, mmap: Mmap, objects: &mut Objects) -> Result<()> {
        match mmap.mode {
            CpuMode::Kernel => self.map_kernel(mmap, objects),
            CpuMode::GuestKernel | CpuMode::GuestUser => {}
            _ => self.map_user(mmap, objects)?,
        }
        Ok(())
    }

    fn map_user(&mut self, mmap: Mmap, objects: &mut Objects) -> Result<()> {
        let Mmap { pid, start, path, is_executable, .. } = mmap;
        let is_anonymous = ANONYMOUS.iter().any(|name| path.starts_with(name));
        let (object, shift) = if is_anonymous && is_executable {
            (Object { path: format!("/tmp/perf-{pid}.map"), kind: Kind::Jit(pid) }, 0)
        } else {
            let offset = if path.starts_with("[vdso") { 0 } else { mmap.offset };
            (Object { path, kind: Kind::File(mmap.build_id) }, offset.wrapping_sub(start))
        };
        let mappings = self.processes.entry(pid).or_default();
        if Arc::strong_count(mappings) > 1 {
            self.copied_mappings += mappings.len();
        }
        if self.copied_mappings > MAX_COPIED_MAPPINGS {
            return Err(Error::new(format!(
                "its processes inherit over the limit of {MAX_COPIED_MAPPINGS} mappings; run \
                 `perf script | pconv`"
            )));
        }
        let mapping = Mapping { object: objects.intern(object), shift, is_executable };
        Arc::make_mut(mappings).insert(start..start.saturating_add(mmap.length), mapping);
        Ok(())
    }

    fn map_kernel(&mut self, mmap: Mmap, objects: &mut Objects) {
        let mut range = mmap.start..mmap.start.saturating_add(mmap.length);
        // The kernel's path ends in the name of a symbol, and its offset is that symbol's address.
        let object = if let Some(anchor) = mmap.path.strip_prefix(KERNEL) {
            objects.kernel_anchor = (mmap.offset != 0).then(|| (anchor.to_owned(), mmap.offset));
            objects.build_ids.extend(mmap.build_id.map(|id| (KERNEL.to_owned(), id)));
            if range.is_empty() {
                // The user who recorded it was not shown the kernel's addresses.
                range = 0..u64::MAX;
            }
            Object { path: KERNEL.to_owned(), kind: Kind::Kernel }
        } else if mmap.path.starts_with(['/', '[']) {
            Object { path: mmap.path, kind: Kind::KernelModule }
        } else {
            return;
        };
        self.kernel.insert(range, Mapping::in_kernel(objects.intern(object)));
    }

    /// Adds code that the kernel made as it ran, such as a BPF program.
    pub(super) fn add_kernel_function(
        &mut self,
        (start, length): (u64, u64),
        name: String,
        objects: &mut Objects,
    ) {
        let object = objects.intern(Object { path: name, kind: Kind::Function });
        self.kernel.insert(start..start.saturating_add(length), Mapping::in_kernel(object));
    }
}
