//! Backs the start of glibc's heaps with huge pages.
//!
//! A conversion touches each page of its tables once and exits, so page faults were a third of its
//! time. With this, app.pstats to DOT takes about 500 faults in place of 2,700. Each worker thread
//! has a heap of its own, and huge pages there take a fifth off the time of a `diff`.

use std::hint::black_box;

use rayon::ThreadPoolBuilder;
use rustix::process::{Resource, getrlimit};

/// The largest block that glibc can be told to take from a heap. Most profiles fit in it.
const RESERVED: usize = 32 << 20;
const HUGE_PAGE: usize = 2 << 20;
const PAGE: usize = 4 << 10;

/// Must be called before any thread starts. Where the kernel declines, nothing changes.
#[allow(unsafe_code)]
pub(crate) fn use_huge_pages() {
    // Untouched address space costs nothing, unless it counts against a limit.
    if [Resource::As, Resource::Data].into_iter().any(|limit| getrlimit(limit).current.is_some()) {
        return;
    }
    // SAFETY: `mallopt` only sets the allocator's policy, and no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, RESERVED as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVED as i32);
    }
    grow_heap();
    // Another thread starts the workers, so that a job that needs none does not wait for them. A
    // job that comes first starts the usual pool, which is only a little slower.
    let start_workers = || ThreadPoolBuilder::new().start_handler(|_| grow_heap()).build_global();
    drop(std::thread::Builder::new().spawn(start_workers));
}

/// Makes this thread's heap grow by a block that it then keeps, and asks for huge pages there.
#[allow(unsafe_code)]
fn grow_heap() {
    let mut block = black_box(Vec::<u8>::with_capacity(RESERVED - HUGE_PAGE));
    let start = block.as_mut_ptr().map_addr(|address| address / PAGE * PAGE);
    // SAFETY: `MADV_HUGEPAGE` changes neither the contents nor the validity of memory, and a bad
    // range is merely an error.
    unsafe {
        libc::madvise(start.cast(), block.capacity(), libc::MADV_HUGEPAGE);
    }
}
