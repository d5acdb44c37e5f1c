//! The program's memory allocator.
//!
//! A link allocates much and frees little, and its cost lies in page faults. So memory is cut from large
//! regions of [`pages`], and never goes back to the kernel. Freed blocks wait in lists by size: each thread's own for small blocks,
//! shared ones for large. Only giant blocks get a mapping each. If the kernel has no more to give, the link ends with
//! an error.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ptr::{self, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::mm;

use super::pages::{self, HUGE_PAGE, LARGEST_RESIDENT_ZEROS};
use super::{lock, signals};

pub struct Allocator;

const MIN_ALIGN: usize = 16;
const CACHE_LINE: usize = 64;

const LARGEST_SMALL: usize = 64 << 10;
const LARGEST_POOLED: usize = 16 << 20;
/// What a thread takes from the shared region at a time.
const THREAD_SPAN: usize = 256 << 10;
/// How many of those it takes before it gets ranges of its own.
const SHARED_SPANS: usize = 16;
const REGION: usize = 64 << 20;

const CLASSES: usize = size_class(LARGEST_POOLED).0 + 1;

/// The list that serves `size`, and the size of its blocks: eight steps for each doubling.
#[inline]
const fn size_class(size: usize) -> (usize, usize) {
    let last = size.saturating_sub(1);
    let step_log2 = (last | 128).ilog2() - 3;
    let steps = last >> step_log2;
    ((step_log2 as usize - 4) * 8 + steps, (steps + 1) << step_log2)
}

/// Untouched, and therefore zeroed, memory.
struct Fresh {
    start: *mut u8,
    end: usize,
}

// SAFETY: nothing else owns the memory.
unsafe impl Send for Fresh {}

impl Fresh {
    const NONE: Self = Self { start: null_mut(), end: 0 };

    /// `refill` supplies at least as much memory as it is asked for.
    #[inline]
    fn cut(&mut self, size: usize, align: usize, refill: impl FnOnce(usize) -> (*mut u8, usize)) -> *mut u8 {
        if self.start.addr().next_multiple_of(align) + size > self.end {
            let (start, length) = refill(size + align - 1);
            (self.start, self.end) = (start, start.addr() + length);
        }
        let block = self.start.map_addr(|address| address.next_multiple_of(align));
        self.start = block.wrapping_add(size);
        block
    }
}

struct Pool {
    fresh: Fresh,
    /// Each free block starts with a pointer to the next.
    free: [*mut u8; CLASSES],
}

// SAFETY: the pointers lead to memory that only this pool owns.
unsafe impl Send for Pool {}

impl Pool {
    const EMPTY: Self = Self { fresh: Fresh::NONE, free: [null_mut(); CLASSES] };

    /// A block, and whether it is known to be zeroed.
    #[inline]
    fn take(&mut self, layout: Layout, refill: impl FnOnce(usize) -> (*mut u8, usize)) -> (*mut u8, bool) {
        let (class, size) = size_class(layout.size());
        let used = self.free[class];
        if !used.is_null() && used.addr() & (layout.align() - 1) == 0 {
            // SAFETY: `give` stored this link in a block of at least 16 bytes.
            self.free[class] = unsafe { used.cast::<*mut u8>().read() };
            return (used, false);
        }
        (self.fresh.cut(size, layout.align().max(MIN_ALIGN), refill), true)
    }

    /// # Safety
    /// `block` came from `take` with this size, and is no longer in use.
    #[inline]
    unsafe fn give(&mut self, block: *mut u8, size: usize) {
        let list = &mut self.free[size_class(size).0];
        // SAFETY: every block has room and alignment for a pointer.
        unsafe { block.cast::<*mut u8>().write(*list) };
        *list = block;
    }
}

static SHARED: Mutex<Pool> = Mutex::new(Pool::EMPTY);
thread_local! {
    static OWN: UnsafeCell<Pool> = const { UnsafeCell::new(Pool::EMPTY) };
    static SPANS_TAKEN: Cell<usize> = const { Cell::new(0) };
    static RESERVE: RefCell<Fresh> = const { RefCell::new(Fresh::NONE) };
}

#[inline]
fn with_own<T>(action: impl FnOnce(&mut Pool) -> T) -> T {
    // SAFETY: the pool belongs to this thread, and no action allocates, so this is its only borrow.
    OWN.with(|pool| action(unsafe { &mut *pool.get() }))
}

/// Rust would abort, which looks like a crash. Allocates nothing.
#[cold]
fn out_of_memory() -> ! {
    static IS_REPORTED: AtomicBool = AtomicBool::new(false);
    while IS_REPORTED.swap(true, Relaxed) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    signals::clean_up();
    let _ = rustix::io::write(rustix::stdio::stderr(), b"rld: error: out of memory\n");
    signals::exit_at_once(1)
}

/// Under a limit on address space, a small region may fit where a whole one does not.
#[cold]
fn region(needed: usize) -> (*mut u8, usize) {
    let mut sizes = [REGION, HUGE_PAGE].into_iter().map(|size| size.max(needed));
    sizes.find_map(|size| Some((pages::map(size, 1)?, size))).unwrap_or_else(|| out_of_memory())
}

#[inline(never)]
fn take_large(layout: Layout, largest_resident: usize) -> (*mut u8, bool) {
    if layout.size() > LARGEST_POOLED {
        return (pages::map(layout.size(), layout.align()).unwrap_or_else(|| out_of_memory()), true);
    }
    let (block, is_fresh) = lock(&SHARED).take(layout, region);
    if is_fresh && layout.size() <= largest_resident {
        pages::make_resident(ptr::slice_from_raw_parts(block, layout.size()));
    }
    (block, is_fresh)
}

/// Threads that fetch pages of one huge page's range wait for each other, so a busy thread takes ranges of its own.
fn reserve(needed: usize) -> (*mut u8, usize) {
    static RANGES: Mutex<Fresh> = Mutex::new(Fresh::NONE);
    let size = needed.next_multiple_of(HUGE_PAGE);
    (lock(&RANGES).cut(size, 1, region), size)
}

#[cold]
fn thread_span(needed: usize) -> (*mut u8, usize) {
    let size = needed.max(THREAD_SPAN);
    let is_busy = SPANS_TAKEN.replace(SPANS_TAKEN.get() + 1) >= SHARED_SPANS;
    let span = match is_busy {
        true => RESERVE.with_borrow_mut(|own| own.cut(size, CACHE_LINE, reserve)),
        false => lock(&SHARED).fresh.cut(size, CACHE_LINE, region),
    };
    pages::make_resident(ptr::slice_from_raw_parts(span, size));
    (span, size)
}

#[inline]
fn take(layout: Layout, largest_resident: usize) -> (*mut u8, bool) {
    if layout.size() <= LARGEST_SMALL {
        with_own(|pool| pool.take(layout, thread_span))
    } else {
        take_large(layout, largest_resident)
    }
}

// SAFETY: blocks are disjoint, aligned, at least as large as asked, and reused only after `dealloc`.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout, LARGEST_POOLED).0
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let (block, is_zeroed) = take(layout, LARGEST_RESIDENT_ZEROS);
        if !is_zeroed {
            // SAFETY: the block has this size.
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives the block up, and its size says which way it was obtained.
        unsafe {
            match layout.size() {
                size @ ..=LARGEST_SMALL => with_own(|pool| pool.give(block, size)),
                size @ ..=LARGEST_POOLED => lock(&SHARED).give(block, size),
                size => drop(mm::munmap(block.cast(), size)),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if size.max(layout.size()) <= LARGEST_POOLED && size_class(size) == size_class(layout.size()) {
            return block;
        }
        if size.min(layout.size()) > LARGEST_POOLED
    && layout.align() <= CACHE_LINE
    // SAFETY: a giant block is a mapping of its own, and the caller gives up its old address.
    && let Ok(moved) = unsafe { mm::mremap(block.cast(), layout.size(), size, mm::MremapFlags::MAYMOVE) }
        {
            return moved.cast();
        }
        // SAFETY: the caller promises a valid new layout; both blocks hold the bytes that are copied.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
            self.dealloc(block, layout);
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_has_one_block_size_that_holds_its_requests() {
        let mut previous = size_class(1);
        for size in 1..200_000 {
            let (class, block) = size_class(size);
            assert!(block >= size && block % MIN_ALIGN == 0);
            assert!((class, block) == previous || class == previous.0 + 1 && size == previous.1 + 1);
            previous = (class, block);
        }
    }

    #[test]
    fn strictly_aligned_blocks_are_reused_too() {
        let layout = Layout::from_size_align(3000, 64).unwrap();
        // SAFETY: the first block is freed once, and neither is used.
        unsafe {
            let block = Allocator.alloc(layout);
            Allocator.dealloc(block, layout);
            assert_eq!(Allocator.alloc(layout), block);
        }
    }

    #[test]
    fn a_giant_block_keeps_its_ends_as_it_grows() {
        let layout = |size| Layout::from_size_align(size, 8).unwrap();
        let (old, new) = (LARGEST_POOLED + 5, 5 * LARGEST_POOLED);
        // SAFETY: the block is used within its size and freed once.
        unsafe {
            let block = Allocator.alloc(layout(old));
            (*block, *block.add(old - 1)) = (1, 2);
            let block = Allocator.realloc(block, layout(old), new);
            *block.add(new - 1) = 3;
            assert_eq!([*block, *block.add(old - 1), *block.add(new - 1)], [1, 2, 3]);
            Allocator.dealloc(block, layout(new));
        }
    }

    #[test]
    fn reused_blocks_are_zeroed_on_request() {
        for (size, align) in [(24, 8), (5000, 4096), (LARGEST_SMALL + 1, 16), (LARGEST_POOLED + 1, 16)] {
            let layout = Layout::from_size_align(size, align).unwrap();
            for _ in 0..3 {
                // SAFETY: the block is used within its size and freed once.
                unsafe {
                    let block = Allocator.alloc_zeroed(layout);
                    assert!(block.addr().is_multiple_of(align));
                    assert!(std::slice::from_raw_parts(block, size).iter().all(|&byte| byte == 0));
                    block.write_bytes(0xa5, size);
                    Allocator.dealloc(block, layout);
                }
            }
        }
    }
}
