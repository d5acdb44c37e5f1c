//! Charging a scope's time to the input files that it worked for.
//!
//! A scope works for the input that is its detail, or for those that it names with [`share`]. Each thread keeps its
//! own sums.

use std::cell::{Cell, RefCell};

use super::lane::Lane;
use super::recording::now_ns;
use super::{Detail, enabled};

thread_local! {
    /// The inputs and weights given to [`share`] in this thread's open scopes.
    static SHARES: RefCell<Vec<(u32, u64)>> = const { RefCell::new(Vec::new()) };
    static SHARE_COUNT: Cell<usize> = const { Cell::new(0) };
    /// All the time that this thread has charged, so that nested scopes do not charge it twice.
    static CHARGED_NS: Cell<u64> = const { Cell::new(0) };
}

/// Says that the innermost open scope works for `input`. Its time is split among such inputs by weight.
#[inline]
pub fn share(input: u32, weight: u64) {
    if enabled() && weight != 0 {
        SHARES.with_borrow_mut(|shares| shares.push((input, weight)));
        SHARE_COUNT.set(SHARE_COUNT.get() + 1);
    }
}

/// The result of `work` and, if tracing is on, its nanoseconds: for work on a file that has no ID yet.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let started = enabled().then(now_ns);
    (work(), started.map_or(0, |started| now_ns() - started))
}

/// Charges on their way to a lane. A sum there is seldom in the cache, so those of short tasks go several at a time.
#[derive(Default)]
pub(super) struct Pending {
    charges: [(u32, u64); 16],
    count: usize,
}

impl Pending {
    #[inline(always)]
    fn add(&mut self, lane: &Lane, input: u32, time_ns: u64) {
        const LONGEST_KEPT_NS: u64 = 100_000;
        self.charges[self.count] = (input, time_ns);
        self.count += 1;
        if self.count == self.charges.len() || time_ns > LONGEST_KEPT_NS {
            self.settle(lane);
        }
    }

    pub fn settle(&mut self, lane: &Lane) {
        self.charges[..std::mem::take(&mut self.count)]
            .iter()
            .for_each(|&(input, time_ns)| lane.charge(input, time_ns));
    }
}

/// Where this thread's charging stood when a scope opened.
#[derive(Clone, Copy)]
pub(super) struct Meter {
    first_share: usize,
    charged_before: u64,
}

impl Meter {
    #[inline]
    pub fn start() -> Self {
        Self { first_share: SHARE_COUNT.get(), charged_before: CHARGED_NS.get() }
    }

    /// Charges what the scopes inside this one have left of `time_ns`.
    #[inline(always)]
    pub fn charge(self, lane: &Lane, pending: &mut Pending, detail: Detail, time_ns: u64) {
        let own_ns = time_ns.saturating_sub(CHARGED_NS.get() - self.charged_before);
        if SHARE_COUNT.get() > self.first_share {
            self.charge_shares(lane, own_ns);
        } else if let Detail::Input(input) = detail {
            pending.add(lane, input, own_ns);
        } else {
            return;
        }
        CHARGED_NS.set(CHARGED_NS.get() + own_ns);
    }

    #[inline(never)]
    fn charge_shares(self, lane: &Lane, time_ns: u64) {
        SHARES.with_borrow_mut(|shares| {
            let weights = shares[self.first_share..].iter().map(|&(_, weight)| weight);
            let ns_per_weight = time_ns as f64 / weights.fold(0, u64::saturating_add) as f64;
            for (input, weight) in shares.drain(self.first_share..) {
                lane.charge(input, (weight as f64 * ns_per_weight) as u64);
            }
        });
        SHARE_COUNT.set(self.first_share);
    }
}
