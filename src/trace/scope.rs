//! Opening and closing scopes, and charging their time to input files.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::lane::{self, Kind, PhaseFacts, Record};
use super::recording::{now_ns, sample_memory, wait_for_tick};
use super::{Detail, details, enabled, tools};
use crate::sys::status_line;
use crate::sys::usage::Usage;

/// Ends its scope when dropped. Scopes must end in the reverse order of their opening.
#[must_use = "the scope ends when this is dropped"]
pub struct Scope {
    open: Option<Open>,
    /// For a phase: what the status line said before it.
    outer_phase: Option<&'static str>,
    stays_on_thread: PhantomData<*const ()>,
}

struct Open {
    record: &'static Record,
    /// The enclosing scope's value of `FIRST_SHARE`.
    outer_first_share: usize,
    /// The value of `CHARGED_NS` on entry.
    charged_before: u64,
}

thread_local! {
    /// The inputs and weights given to [`share`] in this thread's open scopes.
    static SHARES: RefCell<Vec<(u32, u64)>> = const { RefCell::new(Vec::new()) };
    /// Where the innermost scope's shares start.
    static FIRST_SHARE: Cell<usize> = const { Cell::new(0) };
    /// All the time that this thread has charged, so that nested scopes do not charge it twice.
    static CHARGED_NS: Cell<u64> = const { Cell::new(0) };
}

static PHASES_ENTERED: AtomicUsize = AtomicUsize::new(0);

/// Opens a task on the calling thread.
#[inline]
pub fn task(name: &'static str, detail: Detail) -> Scope {
    Scope::new(enabled().then(|| Open::new(Kind::Task, name, detail)), None)
}

/// Marks the extent of a parallel loop.
#[inline]
pub fn region() -> Scope {
    Scope::new(enabled().then(|| Open::new(Kind::Region, "", Detail::None)), None)
}

/// What [`phase!`](super::phase) calls.
pub fn enter_phase(name: &'static str, detail: Detail, site: &'static str) -> Scope {
    announce(name, || Open::new(Kind::Phase(facts(site, Usage::own())), name, detail))
}

/// Opens a scope in which the main thread only waits for the LTO plugin and its child processes.
pub fn offload(name: &'static str) -> Scope {
    announce(name, || Open::new(Kind::Offload(facts("", Usage::children())), name, Detail::None))
}

fn announce(name: &'static str, open: impl FnOnce() -> Open) -> Scope {
    PHASES_ENTERED.fetch_add(1, Relaxed);
    let outer_phase = status_line::set_phase(name);
    Scope::new(enabled().then(open), Some(outer_phase))
}

fn facts(site: &'static str, before: Usage) -> &'static PhaseFacts {
    Box::leak(Box::new(PhaseFacts { site, before, after: OnceLock::new() }))
}

/// Changes whenever a phase starts, whether or not tracing is on.
pub fn phases_entered() -> usize {
    PHASES_ENTERED.load(Relaxed)
}

/// Says that the innermost open scope works for `input`. Its time is split among such inputs by weight.
#[inline]
pub fn share(input: u32, weight: u64) {
    if enabled() {
        add_share(input, weight);
    }
}

fn add_share(input: u32, weight: u64) {
    SHARES.with_borrow_mut(|shares| match shares[FIRST_SHARE.get()..].last_mut() {
        Some((last, sum)) if *last == input => *sum = sum.saturating_add(weight),
        _ => shares.push((input, weight)),
    });
}

impl Scope {
    #[inline]
    fn new(open: Option<Open>, outer_phase: Option<&'static str>) -> Self {
        Self { open, outer_phase, stays_on_thread: PhantomData }
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        if let Some(open) = &self.open {
            open.close();
        }
        if let Some(name) = self.outer_phase {
            status_line::set_phase(name);
        }
    }
}

impl Open {
    fn new(kind: Kind, name: &'static str, detail: Detail) -> Self {
        let lane = lane::own();
        let record = lane.push(kind, name, detail, now_ns());
        tools::entered(lane.thread_id, record);
        let outer_first_share = FIRST_SHARE.replace(SHARES.with_borrow(Vec::len));
        Self { record, outer_first_share, charged_before: CHARGED_NS.get() }
    }

    fn close(&self) {
        let record = self.record;
        match record.kind {
            Kind::Phase(facts) => finish_phase(record, facts, Usage::own()),
            Kind::Offload(facts) => finish_phase(record, facts, Usage::children()),
            Kind::Task | Kind::Region | Kind::Prelude => {}
        }
        let end_ns = now_ns();
        record.close(end_ns);
        self.charge_inputs(end_ns - record.start_ns);
        tools::left(lane::own().thread_id, record);
    }

    fn charge_inputs(&self, time_ns: u64) {
        let own_ns = time_ns.saturating_sub(CHARGED_NS.get() - self.charged_before);
        let first = FIRST_SHARE.replace(self.outer_first_share);
        SHARES.with_borrow_mut(|shares| {
            let first = first.min(shares.len());
            let total: f64 = shares[first..].iter().map(|&(_, weight)| weight as f64).sum();
            if total > 0.0 {
                let ns_per_weight = own_ns as f64 / total;
                for &(input, weight) in &shares[first..] {
                    details::charge(input, (weight as f64 * ns_per_weight) as u64);
                }
                CHARGED_NS.set(CHARGED_NS.get() + own_ns);
            } else if let Detail::Input(input) = self.record.detail {
                details::charge(input, own_ns);
                CHARGED_NS.set(CHARGED_NS.get() + own_ns);
            }
            shares.truncate(first);
        });
    }
}

fn finish_phase(record: &Record, facts: &PhaseFacts, usage: Usage) {
    facts.after.get_or_init(|| usage);
    sample_memory();
    wait_for_tick(record.start_ns);
}
