//! Backs the start of glibc's heap with huge pages.
//!
//! A conversion touches each page of its tables once and exits, so page faults were a third of its
//! time. With this, app.pstats to DOT takes about 500 faults in place of 2,700.

use rustix::process::{Resource, getrlimit};

/// The largest block that glibc can be told to take from its heap. Most profiles fit in it.
const RESERVED: usize = 32 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// Must be called before any thread starts. Where the kernel declines, nothing changes.
#[allow(unsafe_code)]
pub(crate) fn use_huge_pages() {
    // Untouched address space costs nothing, unless it counts against a limit.
    if [Resource::As, Resource::Data].into_iter().any(|limit| getrlimit(limit).current.is_some()) {
        return;
    }
    // SAFETY: `mallopt` only sets the allocator's policy, and no other thread is allocating.
    // `sbrk(0)` only reads the end of the heap. `MADV_HUGEPAGE` changes neither the contents nor
    // the validity of memory, and a bad range is merely an error.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, RESERVED as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVED as i32);
        let start = libc::sbrk(0).map_addr(|end| end & !0xfff);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(RESERVED - HUGE_PAGE)));
        let length = libc::sbrk(0).addr().saturating_sub(start.addr());
        libc::madvise(start, length, libc::MADV_HUGEPAGE);
    }
}
