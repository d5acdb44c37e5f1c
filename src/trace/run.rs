//! A run: the tasks of one loop that a thread does back to back.
//!
//! A large link has some 100,000 tasks, most of a few microseconds. So one reading of the clock ends a task and starts
//! the next, the run keeps their count, and only a task that is long enough to be written gets a record.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::charges::{Meter, Pending};
use super::lane::{self, Kind, Lane, Record};
use super::quick_clock::QuickClock;
use super::recording::shortest_task_ns;
use super::{Detail, enabled, tools};

/// Ends its last task when dropped.
pub struct Run {
    task_name: &'static str,
    active: Option<Active>,
}

struct Active {
    lane: &'static Lane,
    record: &'static Record,
    facts: &'static RunFacts,
    task: Task,
    pending: Pending,
    clock: QuickClock,
}

struct Task {
    detail: Detail,
    start_ns: u64,
    meter: Meter,
    /// Live tools are shown every task, so for them it is recorded from its start.
    record: Option<&'static Record>,
}

/// What other threads can see of a run. Its own thread writes this often, so it shares no cache line.
#[derive(Default)]
#[repr(align(64))]
pub struct RunFacts {
    tasks: AtomicU64,
    task_start_ns: AtomicU64,
    task_detail: AtomicU64,
}

impl RunFacts {
    pub fn tasks(&self) -> u64 {
        self.tasks.load(Relaxed)
    }
}

impl Run {
    pub fn new(task_name: &'static str) -> Self {
        Self { task_name, active: None }
    }

    /// Ends the task in hand, if any, and starts another. With tracing off this is one branch.
    #[inline]
    pub fn start_task(&mut self, detail: impl FnOnce() -> Detail) {
        if enabled() {
            self.switch_to(detail());
        }
    }

    /// Ends the task in hand. The next one starts a new run.
    #[inline]
    pub fn pause(&mut self) {
        if let Some(mut active) = self.active.take() {
            let end_ns = active.clock.exact_ns();
            active.end_task(end_ns);
            active.pending.settle(active.lane);
            active.record.close(end_ns);
        }
    }

    fn switch_to(&mut self, detail: Detail) {
        let name = self.task_name;
        let start_ns = self.active.as_mut().map(|active| {
            // A tool compares a task's times with those of the scopes inside it.
            let end_ns = if tools::are_attached() { active.clock.exact_ns() } else { active.clock.now_ns() };
            active.end_task(end_ns);
            end_ns
        });
        let Active { lane, record, facts, task, .. } = self.active.get_or_insert_with(|| Active::new(name));
        let start_ns = start_ns.unwrap_or(record.start_ns);
        facts.tasks.store(facts.tasks() + 1, Relaxed);
        facts.task_start_ns.store(start_ns, Relaxed);
        facts.task_detail.store(detail.to_bits(), Relaxed);
        let shown = tools::are_attached().then(|| lane.push(Record::open(Kind::TaskInRun, name, detail, start_ns)));
        shown.inspect(|record| tools::entered(lane.thread_id, record));
        *task = Task { detail, start_ns, meter: Meter::start(), record: shown };
    }
}

impl Drop for Run {
    #[inline]
    fn drop(&mut self) {
        self.pause();
    }
}

impl Active {
    #[cold]
    fn new(name: &'static str) -> Self {
        let mut clock = QuickClock::default();
        let start_ns = clock.exact_ns();
        let (lane, facts) = (lane::own(), &*Box::leak(Box::<RunFacts>::default()));
        let record = lane.push(Record::open(Kind::Run(facts), name, Detail::None, start_ns));
        let task = Task { detail: Detail::None, start_ns, meter: Meter::start(), record: None };
        Self { lane, record, facts, task, pending: Pending::default(), clock }
    }

    #[inline(always)]
    fn end_task(&mut self, end_ns: u64) {
        let Task { detail, start_ns, meter, record } = self.task;
        meter.charge(self.lane, &mut self.pending, detail, end_ns - start_ns);
        if let Some(record) = record {
            record.close(end_ns);
            tools::left(self.lane.thread_id, record);
        } else if end_ns - start_ns >= shortest_task_ns() {
            self.lane.push(Record::open(Kind::TaskInRun, self.record.name, detail, start_ns)).close(end_ns);
        }
    }
}

/// If `run` is a run that was cut short, a record of the task that it was in.
pub(super) fn unrecorded_task(run: &Record) -> Option<&'static Record> {
    let Kind::Run(facts) = run.kind else { return None };
    (run.end_ns().is_none() && !tools::are_attached()).then(|| {
        let detail = Detail::from_bits(facts.task_detail.load(Relaxed));
        let start_ns = facts.task_start_ns.load(Relaxed).max(run.start_ns);
        &*Box::leak(Box::new(Record::open(Kind::TaskInRun, run.name, detail, start_ns)))
    })
}
