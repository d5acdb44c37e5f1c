//! Fresh memory from the kernel, in whichever size of page is cheaper.
//!
//! A huge page usually costs a fifth of the small pages that it replaces. It costs three times as much as they do if the
//! kernel must first compact memory, or if a virtual machine has handed its free huge pages back to the host. So the
//! first touch of each is timed, and once they have been slow the link takes small pages, many at a time.

use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use rustix::mm::{self, Advice, MapFlags, ProtFlags};
use rustix::time::{ClockId, clock_gettime};

use super::lock;

pub const HUGE_PAGE: usize = 2 << 20;
/// A larger block of zeros may be a table with room to spare, so its pages wait until they are touched.
pub const LARGEST_RESIDENT_ZEROS: usize = 1 << 20;

/// About what small pages of the same size cost, with the misses of the TLB that follow.
const FAIR_COST_NS: i64 = 1_000_000;
/// How far the recent huge pages may have cost more than that in all, or count as having cost less.
const TOLERANCE_NS: i64 = 1_200_000;

static EXCESS_NS: AtomicI64 = AtomicI64::new(0);

static ARE_SMALL: AtomicBool = AtomicBool::new(false);
/// The latest mappings, which are the ones that may still have untouched pages: address and size.
static RECENT: Mutex<[(usize, usize); 8]> = Mutex::new([(0, 0); 8]);

/// Zeroed memory that starts at a multiple of a huge page and of `align`.
#[cold]
pub fn map(size: usize, align: usize) -> Option<*mut u8> {
    let align = align.max(HUGE_PAGE);
    let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: a new anonymous mapping disturbs nothing.
    let start = unsafe { mm::mmap_anonymous(null_mut(), size + align, access, flags) }.ok()?.cast::<u8>();
    let mut recent = lock(&RECENT);
    recent.rotate_right(1);
    recent[0] = (start.addr(), size + align);
    advise(recent[0], if ARE_SMALL.load(Relaxed) { Advice::LinuxNoHugepage } else { Advice::LinuxHugepage });
    Some(start.map_addr(|address| address.next_multiple_of(align)))
}

/// Has the kernel supply memory that is about to be written, which is quicker than a fault for each page.
pub fn make_resident<T>(block: *const [T]) {
    let end = block.addr() + block.len() * size_of::<T>();
    // The huge page in which the block starts, unless it starts with it, came with an earlier block.
    let mut next = block.addr().next_multiple_of(HUGE_PAGE);
    while next < end && !ARE_SMALL.load(Relaxed) {
        // The thread's own clock stands still while another process has the core.
        let started = clock_gettime(ClockId::ThreadCPUTime);
        advise((next, 1), Advice::LinuxPopulateWrite);
        let time = clock_gettime(ClockId::ThreadCPUTime) - started;
        let excess = EXCESS_NS.load(Relaxed) + time.tv_sec * 1_000_000_000 + time.tv_nsec - FAIR_COST_NS;
        EXCESS_NS.store(excess.max(-TOLERANCE_NS), Relaxed);
        if excess > TOLERANCE_NS {
            ARE_SMALL.store(true, Relaxed);
            lock(&RECENT).iter().for_each(|&mapping| advise(mapping, Advice::LinuxNoHugepage));
        }
        next += HUGE_PAGE;
    }
    if ARE_SMALL.load(Relaxed) {
        let start = block.addr() - block.addr() % rustix::param::page_size();
        advise((start, end - start), Advice::LinuxPopulateWrite);
    }
}

/// An older kernel refuses some advice, and the pages then come one by one.
fn advise((address, size): (usize, usize), advice: Advice) {
    // SAFETY: none of the advice given here changes any contents, whatever the range holds by now.
    let _ = unsafe { mm::madvise(std::ptr::without_provenance_mut(address), size, advice) };
}
