//! Opening and closing scopes.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::charges::{Meter, Pending};
use super::lane::{self, Kind, PhaseFacts, Record};
use super::recording::{now_ns, sample_memory, wait_for_tick};
use super::{Detail, enabled, tools};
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
    meter: Meter,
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
        let record = lane.push(Record::open(kind, name, detail, now_ns()));
        tools::entered(lane.thread_id, record);
        Self { record, meter: Meter::start() }
    }

    fn close(&self) {
        let record = self.record;
        match record.kind {
            Kind::Phase(facts) => finish_phase(record, facts, Usage::own()),
            Kind::Offload(facts) => finish_phase(record, facts, Usage::children()),
            _ => {}
        }
        let end_ns = now_ns();
        record.close(end_ns);
        let lane = lane::own();
        let mut pending = Pending::default();
        self.meter.charge(lane, &mut pending, record.detail, end_ns - record.start_ns);
        pending.settle(lane);
        tools::left(lane.thread_id, record);
    }
}

fn finish_phase(record: &Record, facts: &PhaseFacts, usage: Usage) {
    facts.after.get_or_init(|| usage);
    sample_memory();
    wait_for_tick(record.start_ns);
}
