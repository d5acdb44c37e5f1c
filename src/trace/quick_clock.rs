//! The clock between tasks.
//!
//! Reading the real clock waits for every load in flight, which costs a short task a twentieth of its time. So for some
//! microseconds after each reading, the time is carried forward by the processor's counter, at the rate just seen.

use super::recording::now_ns;
use crate::sys::cpu::ticks;

/// How far the time is carried. A counter that jumps or changes its rate can put it out by no more.
const SPAN_NS: u64 = 40_000;
/// In ticks. A reading that takes longer was interrupted, and does not tie the two clocks together.
const LONGEST_READING: u64 = 2000;
const RATE_BITS: u32 = 16;

#[derive(Default)]
pub struct QuickClock {
    /// The last real reading, if `read_ticks` is not zero.
    read_ns: u64,
    read_ticks: u64,
    /// Nanoseconds for a tick, in fixed point, and the ticks for which that is trusted.
    rate: u64,
    span: u64,
    latest_ns: u64,
}

impl QuickClock {
    /// Never less than an earlier answer.
    #[inline(always)]
    pub fn now_ns(&mut self) -> u64 {
        let passed = ticks().wrapping_sub(self.read_ticks);
        if passed >= self.span {
            return self.exact_ns();
        }
        self.latest_ns = self.latest_ns.max(self.read_ns + ((passed * self.rate) >> RATE_BITS));
        self.latest_ns
    }

    pub fn exact_ns(&mut self) -> u64 {
        let (before, now_ns, now_ticks) = (ticks(), now_ns(), ticks());
        let (passed_ns, passed) = (now_ns - self.read_ns, now_ticks.wrapping_sub(self.read_ticks));
        if passed_ns >= SPAN_NS / 2 && now_ticks.wrapping_sub(before) < LONGEST_READING {
            self.rate = (passed_ns << RATE_BITS).checked_div(passed).filter(|_| self.read_ticks != 0).unwrap_or(0);
            self.span = (SPAN_NS << RATE_BITS).checked_div(self.rate).unwrap_or(0);
            (self.read_ns, self.read_ticks) = (now_ns, now_ticks);
        }
        self.latest_ns = self.latest_ns.max(now_ns);
        self.latest_ns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rises_and_stays_near_the_real_clock() {
        let (mut clock, mut previous) = (QuickClock::default(), 0);
        for _ in 0..200_000 {
            let (before, quick, after) = (now_ns(), clock.now_ns(), now_ns());
            assert!(previous <= quick && quick <= after + SPAN_NS && before <= quick + SPAN_NS);
            previous = quick;
        }
    }
}
