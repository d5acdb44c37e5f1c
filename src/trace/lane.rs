//! A lane: one thread's log of scopes.
//!
//! A scope is appended when it opens and gets its end later, so a link that is cut short shows which were still open.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use super::run::RunFacts;
use super::table::Table;
use super::{Detail, enabled};
use crate::sys::usage::Usage;

/// One scope. Times are nanoseconds since the process started.
pub struct Record {
    pub kind: Kind,
    pub name: &'static str,
    pub detail: Detail,
    pub start_ns: u64,
    /// Zero while the scope is open.
    end_ns: AtomicU64,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// A step of the link, on the main thread.
    Phase(&'static PhaseFacts),
    /// The main thread waits for the LTO plugin. The usage is that of child processes.
    Offload(&'static PhaseFacts),
    /// A piece of work, on any thread.
    Task,
    /// A thread's unbroken series of tasks in one loop. It has their name.
    Run(&'static RunFacts),
    /// One of those tasks. The run has counted it.
    TaskInRun,
    /// A parallel loop, as the main thread sees it. It counts towards efficiency and is not a slice.
    Region,
    /// What happened before recording could start.
    Prelude,
}

/// What is measured around a phase.
pub struct PhaseFacts {
    /// The name of a type inside the function that opened the phase.
    pub(super) site: &'static str,
    pub before: Usage,
    pub after: OnceLock<Usage>,
}

impl PhaseFacts {
    pub fn function(&self) -> &'static str {
        self.site.trim_end_matches("::Here").trim_end_matches("::{{closure}}")
    }
}

impl Record {
    pub(super) fn open(kind: Kind, name: &'static str, detail: Detail, start_ns: u64) -> Self {
        Self { kind, name, detail, start_ns, end_ns: AtomicU64::new(0) }
    }

    pub fn end_ns(&self) -> Option<u64> {
        Some(self.end_ns.load(Acquire)).filter(|&end| end != 0)
    }

    pub(super) fn close(&self, end_ns: u64) {
        self.end_ns.store(end_ns, Release);
    }
}

pub(super) struct Lane {
    pub thread_id: u32,
    pub name: String,
    records: Table<OnceLock<Record>>,
    /// Only the lane's own thread changes this.
    len: AtomicUsize,
    /// The time that this thread has spent on each input.
    charges_ns: Table<AtomicU64>,
}

impl Lane {
    pub fn push(&self, record: Record) -> &Record {
        let index = self.len.load(Relaxed);
        self.len.store(index + 1, Relaxed);
        self.records.at(index).get_or_init(|| record)
    }

    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    #[inline]
    pub fn charge(&self, input: u32, time_ns: u64) {
        let sum = self.charges_ns.at(input as usize);
        sum.store(sum.load(Relaxed) + time_ns, Relaxed);
    }

    pub fn charges_ns(&self) -> impl Iterator<Item = (usize, u64)> {
        self.charges_ns.iter().map(|(input, sum)| (input, sum.load(Relaxed)))
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().map_while(|(_, record)| record.get())
    }
}

/// The main thread's lane is the first.
pub(super) static LANES: Mutex<Vec<&'static Lane>> = Mutex::new(Vec::new());

thread_local! {
    static OWN_LANE: Cell<Option<&'static Lane>> = const { Cell::new(None) };
}

/// Sets up the calling thread's recorder, under the name that viewers show.
pub fn open_lane(name: impl FnOnce() -> String) {
    if enabled() {
        register(name());
    }
}

#[inline]
pub(super) fn own() -> &'static Lane {
    OWN_LANE.get().unwrap_or_else(|| register("other thread".into()))
}

#[cold]
fn register(name: String) -> &'static Lane {
    let lane = Lane {
        thread_id: thread_id(),
        name,
        records: Table::new(),
        len: AtomicUsize::new(0),
        charges_ns: Table::new(),
    };
    let lane = &*Box::leak(Box::new(lane));
    crate::sys::lock(&LANES).push(lane);
    OWN_LANE.set(Some(lane));
    lane
}

pub(super) fn thread_id() -> u32 {
    rustix::thread::gettid().as_raw_nonzero().get().cast_unsigned()
}
