//! Hints and vector code for the host's processor. Each has a portable path.

#[cfg(target_arch = "x86_64")]
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[cfg(target_arch = "x86_64")]
static HAS_PREFETCHW: AtomicBool = AtomicBool::new(false);

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// As [`prefetch`], but also takes the line from the other cores, for which an atomic update would have to wait.
#[inline(always)]
pub fn prefetch_for_writing<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if HAS_PREFETCHW.load(Relaxed) {
        // SAFETY: a prefetch never faults, and this processor has the instruction.
        unsafe { std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) };
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Asking is slow in a virtual machine, so only a link with several threads does.
pub fn detect_features() {
    #[cfg(target_arch = "x86_64")]
    HAS_PREFETCHW.store(std::arch::x86_64::__cpuid(0x8000_0001).ecx & 1 << 8 != 0, Relaxed);
}

/// A counter that rises with time at some rate of its own; zero if the processor has none that is cheap to read.
#[inline(always)]
pub fn ticks() -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction.
    return unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    0
}

/// Starts loading a table that is about to be read `reads` times in no order, unless most of it would not be read.
#[inline]
pub fn prefetch_table<T>(table: &[T], reads: usize) {
    const CACHE_LINE: usize = 64;
    const OWN_CACHE: usize = 256 << 10;
    if size_of_val(table) <= OWN_CACHE.min(reads * CACHE_LINE) {
        (0..size_of_val(table))
            .step_by(CACHE_LINE)
            .for_each(|offset| prefetch(table.as_ptr().wrapping_byte_add(offset)));
    }
}

/// Starts loading the first kilobyte or so of `items`. The processor fetches ahead by itself once it sees a longer run.
#[inline(always)]
pub fn prefetch_start<T>(items: &[T]) {
    (0..size_of_val(items).min(1024)).step_by(64).for_each(|offset| prefetch(items.as_ptr().wrapping_byte_add(offset)));
}

/// Bit `i` is set if byte `i` is zero.
#[inline(always)]
pub fn zero_bytes(block: &[u8; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_setzero_si128};
        block.as_chunks::<16>().0.iter().enumerate().fold(0, |bits, (index, lane)| {
            // SAFETY: the load covers exactly `lane`, and every x86-64 processor has SSE2.
            let found = unsafe {
                _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(lane.as_ptr().cast()), _mm_setzero_si128()))
            };
            bits | u64::from(found as u16) << (16 * index)
        })
    }
    #[cfg(not(target_arch = "x86_64"))]
    zero_bytes_portable(block)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
fn zero_bytes_portable(block: &[u8; 64]) -> u64 {
    const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    block.as_chunks::<8>().0.iter().enumerate().fold(0, |bits, (index, lane)| {
        let word = u64::from_le_bytes(*lane);
        let top_bits = !(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
        // The product gathers the eight top bits in its highest byte.
        bits | ((top_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_paths_find_every_zero() {
        for seed in 0..2000u64 {
            let expected = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes());
            let filler = |index: usize| [1, 0x80, 0xff, 0x7f][(index + seed as usize) % 4];
            let block = std::array::from_fn(|index| if expected >> index & 1 == 1 { 0 } else { filler(index) });
            assert_eq!((zero_bytes(&block), zero_bytes_portable(&block)), (expected, expected));
        }
    }
}
