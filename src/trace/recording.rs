//! The recording as a whole: its clock, its start and end, and what it holds besides lanes.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Instant, SystemTime};

use rustix::time::{ClockId, clock_gettime};

use super::lane::{self, Kind, LANES, Lane, Record};
use super::{Detail, ENABLED, enabled, run, tools};
use crate::diagnostic::{Context, Result};
use crate::parallel;
use crate::sys::lock;
use crate::sys::usage::{self, Usage};

/// Everything recorded, up to one instant.
pub struct Recording {
    /// When the process started, in microseconds since the epoch.
    pub beginning_us: u64,
    pub end_ns: u64,
    /// The main thread's lane comes first.
    pub lanes: Vec<LaneRecords>,
    pub memory: Vec<MemorySample>,
    pub usage: Usage,
    pub children_usage: Usage,
    /// The thread that made the latest error, and when.
    pub last_error: Option<(u32, u64)>,
    /// Each trace given to [`merge_foreign`], and when.
    pub foreign: Vec<(u64, Vec<u8>)>,
}

pub struct LaneRecords {
    pub thread_id: u32,
    pub name: &'static str,
    /// Parents first.
    pub records: Vec<&'static Record>,
    /// Those that are not tasks in a run, which are few.
    pub scopes: Vec<&'static Record>,
}

#[derive(Clone, Copy)]
pub struct MemorySample {
    pub time_ns: u64,
    pub resident_bytes: u64,
}

/// The monotonic clock when the process started.
static ORIGIN_NS: AtomicU64 = AtomicU64::new(0);
static SHORTEST_TASK_NS: AtomicU64 = AtomicU64::new(0);
static MEMORY: Mutex<Vec<MemorySample>> = Mutex::new(Vec::new());
static LAST_ERROR: Mutex<Option<(u32, u64)>> = Mutex::new(None);
static FOREIGN: Mutex<Vec<(u64, Vec<u8>)>> = Mutex::new(Vec::new());

/// Starts recording, on the main thread. The time since `started` becomes the first slice.
pub fn start(started: Instant, output: &Path, granularity_us: u64) {
    SHORTEST_TASK_NS.store(granularity_us.max(1).saturating_mul(1000), Relaxed);
    ORIGIN_NS.store(now_ns() - started.elapsed().as_nanos() as u64, Relaxed);
    ENABLED.store(true, Relaxed);
    lane::open_lane(|| "main".into());
    let output = super::text(|| output.display().to_string());
    let prelude = lane::own().push(Record::open(Kind::Prelude, "Parse arguments", output, 0));
    sample_memory();
    wait_for_tick(0);
    prelude.close(now_ns());
    tools::left(lane::own().thread_id, prelude);
}

/// Ends recording. Any thread may call this while the others are still at work.
pub fn stop() -> Recording {
    ENABLED.store(false, Relaxed);
    // Even a scope that has only just opened gets a length.
    wait_for_tick(now_ns());
    let (wall_clock, end_ns) = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), now_ns());
    let lanes = lock(&LANES).clone();
    let lanes = parallel::map("Gather records", lanes.len(), |_| Detail::None, |at| LaneRecords::of(lanes[at], end_ns));
    let memory = std::mem::take(&mut *lock(&MEMORY));
    Recording {
        beginning_us: (wall_clock.as_micros() as u64).saturating_sub(end_ns / 1000),
        end_ns,
        lanes,
        memory,
        usage: Usage { peak_resident_bytes: usage::peak_resident_bytes(), ..Usage::own() },
        children_usage: Usage::children(),
        last_error: *lock(&LAST_ERROR),
        foreign: std::mem::take(&mut *lock(&FOREIGN)),
    }
}

impl LaneRecords {
    fn of(lane: &'static Lane, end_ns: u64) -> Self {
        let mut records = Vec::with_capacity(lane.len());
        lane.records().filter(|record| record.start_ns < end_ns).for_each(|record| {
            records.push(record);
            records.extend(run::unrecorded_task(record).filter(|task| task.start_ns < end_ns));
        });
        // A task of a run is recorded when it ends, after any scope inside it.
        records.sort_by_key(|record| record.start_ns);
        let scopes = records.iter().copied().filter(|record| !matches!(record.kind, Kind::TaskInRun)).collect();
        Self { thread_id: lane.thread_id, name: &lane.name, records, scopes }
    }
}

/// Shorter tasks count only in sums.
#[inline]
pub(super) fn shortest_task_ns() -> u64 {
    SHORTEST_TASK_NS.load(Relaxed)
}

#[inline]
pub(super) fn now_ns() -> u64 {
    // `Instant`'s checked arithmetic would add a third to the cost.
    let now = clock_gettime(ClockId::Monotonic);
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64 - ORIGIN_NS.load(Relaxed)
}

/// Returns once the clock is in a later microsecond than `start_ns`: viewers misplace a slice with no length.
pub(super) fn wait_for_tick(start_ns: u64) {
    while now_ns() / 1000 == start_ns / 1000 {
        std::hint::spin_loop();
    }
}

/// Adds a point to the memory counter, unless it has a recent one.
pub fn sample_memory() {
    const LEAST_GAP_NS: u64 = 250_000;
    let mut samples = lock(&MEMORY);
    let (time_ns, last) = (now_ns(), samples.last().copied());
    if enabled()
        && last.is_none_or(|last| time_ns - last.time_ns >= LEAST_GAP_NS)
        && let Some(resident_bytes) = usage::resident_bytes()
        && last.is_none_or(|last| last.resident_bytes != resident_bytes)
    {
        samples.push(MemorySample { time_ns, resident_bytes });
    }
}

/// Remembers which scopes are open now. An error closes them on its way up, before anyone knows that the link failed.
pub fn note_error() {
    if enabled() {
        *lock(&LAST_ERROR) = Some((lane::thread_id(), now_ns()));
    }
}

/// Shows a plugin's own trace, in LLVM's format, under the latest [`offload`](super::offload) scope or else the open phase.
pub fn merge_foreign(json: &[u8]) -> Result<()> {
    if enabled() {
        serde_json::from_slice::<serde::de::IgnoredAny>(json).context(|| "cannot read the plugin's trace")?;
        lock(&FOREIGN).push((now_ns(), json.to_vec()));
    }
    Ok(())
}
