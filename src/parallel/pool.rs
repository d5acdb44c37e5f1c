//! The worker threads, and how a loop reaches them.
//!
//! A link is some fifty loops, many of them short, so starting and ending one must cost microseconds. The caller
//! posts the loop on a *board* and starts on it at once. Rayon's workers run [`help`], which joins what is posted and
//! watches the board a little longer before it lets rayon put the thread to sleep. The caller waits only for workers
//! that joined. Workers start and wake each other, two each, so the caller's cost does not grow with their number.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::sys::{cpu, jobserver, lock, threads};
use crate::trace;

/// How long a thread with nothing to do stays awake.
const SPIN: Duration = Duration::from_micros(200);
const FAN_OUT: usize = 2;
const MAX_THREADS: usize = 1024;
/// The same as the main thread's usual limit, so that a task can run on either.
const STACK_BYTES: usize = 8 << 20;

struct Team {
    /// Including the caller.
    threads: usize,
    /// An explicit number of threads overrides the jobserver.
    needs_tokens: bool,
    workers: Option<ThreadPool>,
}

static TEAM: OnceLock<Team> = OnceLock::new();
/// Workers get their thread only when there is a token for them.
static UNSTARTED: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());
static STARTED: AtomicUsize = AtomicUsize::new(0);
/// How many workers may work.
static ALLOWED: AtomicUsize = AtomicUsize::new(0);
static MOST_ALLOWED: AtomicUsize = AtomicUsize::new(0);
/// The phase in which the jobserver was last asked.
static ASKED_IN_PHASE: AtomicUsize = AtomicUsize::new(usize::MAX);
/// How many calls of `help` are running or on their way.
static HELPING: AtomicUsize = AtomicUsize::new(0);

type Work<'a> = &'a (dyn Fn() + Sync);

/// Whether a caller owns the board.
static IN_LOOP: AtomicBool = AtomicBool::new(false);
/// From the top: the loop's serial number, `OPEN`, and the number of workers inside the loop.
static BOARD: AtomicU64 = AtomicU64::new(0);
const OPEN: u64 = 1 << 16;
const INSIDE: u64 = OPEN - 1;
const SERIAL_STEP: u64 = OPEN << 1;
static POSTED_WORK: AtomicPtr<Work<'static>> = AtomicPtr::new(std::ptr::null_mut());
/// How many workers the posted loop can use.
static SEATS: AtomicUsize = AtomicUsize::new(0);
static CALLER: Waiters = Waiters::new();

/// Decides how many threads the loops use. Until then they run on the caller, as do those of a small job.
pub fn start(threads: Option<usize>, job_is_small: bool) {
    let team = TEAM.get_or_init(|| {
        let cores = || if job_is_small { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
        let count = threads.unwrap_or_else(cores).clamp(1, MAX_THREADS);
        let workers = (count > 1).then(|| build_pool(count - 1)).flatten();
        Team { threads: if workers.is_some() { count } else { 1 }, needs_tokens: threads.is_none(), workers }
    });
    team.allowed_workers();
}

/// The most threads that a loop can use, the caller included.
pub fn threads() -> usize {
    TEAM.get().map_or(1, |team| team.threads)
}

/// Tells the threads apart: zero for the caller, and from one for workers.
pub fn thread_number() -> usize {
    rayon::current_thread_index().map_or(0, |index| index + 1)
}

/// How many threads the link has had, which a jobserver may keep below [`threads`].
pub fn threads_used() -> usize {
    1 + MOST_ALLOWED.load(SeqCst)
}

/// Gives the jobserver's tokens back. The first loop of a later phase asks for them again.
pub fn release_tokens() {
    if TEAM.get().is_some_and(|team| team.needs_tokens) {
        ALLOWED.store(0, SeqCst);
        ASKED_IN_PHASE.store(trace::phases_entered(), Relaxed);
        jobserver::release();
    }
}

fn build_pool(workers: usize) -> Option<ThreadPool> {
    let keep_for_later = |worker| {
        lock(&UNSTARTED).push(worker);
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(workers).spawn_handler(keep_for_later).build().ok();
    lock(&UNSTARTED).reverse();
    pool
}

impl Team {
    fn allowed_workers(&self) -> usize {
        let (wanted, phase) = (self.threads - 1, trace::phases_entered());
        if ALLOWED.load(SeqCst) < wanted && ASKED_IN_PHASE.swap(phase, Relaxed) != phase {
            let allowed = if self.needs_tokens { jobserver::acquire(wanted) } else { wanted };
            ALLOWED.store(allowed, SeqCst);
            MOST_ALLOWED.fetch_max(allowed, SeqCst);
            start_workers();
        }
        ALLOWED.load(SeqCst)
    }

    fn wake_workers(&self) {
        let Some(workers) = &self.workers else { return };
        (0..FAN_OUT).take_while(|_| increment_below(&HELPING, &SEATS)).for_each(|_| workers.spawn(help));
    }
}

fn increment_below(counter: &AtomicUsize, limit: &AtomicUsize) -> bool {
    counter.fetch_update(SeqCst, SeqCst, |count| (count < limit.load(SeqCst)).then_some(count + 1)).is_ok()
}

fn start_workers() {
    for _ in (0..FAN_OUT).take_while(|_| increment_below(&STARTED, &ALLOWED)) {
        let Some(worker) = lock(&UNSTARTED).pop() else { return };
        let run = move || {
            trace::open_lane(|| format!("worker {}", worker.index() + 1));
            start_workers();
            cpu::detect_features();
            worker.run();
        };
        // No loop waits for a worker that has not joined, so the link does without one that the system refuses.
        let _ = threads::spawn_elsewhere(STACK_BYTES, run);
    }
}

/// Calls `work` here and on up to `most_threads - 1` workers, and returns when all those calls have.
pub fn share_out(most_threads: usize, work: Work) {
    let Some(team) = TEAM.get().filter(|_| most_threads > 1 && !IN_LOOP.swap(true, SeqCst)) else { return work() };
    let _region = trace::region();
    // Declared after `work`, so that it is dropped, and waits for the workers, while `work` is alive.
    let _closer = CloseLoop;
    let seats = team.allowed_workers().min(most_threads - 1);
    if seats > 0 {
        SEATS.store(seats, SeqCst);
        POSTED_WORK.store((&raw const work).cast::<Work<'static>>().cast_mut(), SeqCst);
        BOARD.fetch_add(SERIAL_STEP | OPEN, SeqCst);
        team.wake_workers();
    }
    work();
}

struct CloseLoop;

impl Drop for CloseLoop {
    fn drop(&mut self) {
        BOARD.fetch_and(!OPEN, SeqCst);
        CALLER.wait_until(|| BOARD.load(SeqCst) & INSIDE == 0);
        IN_LOOP.store(false, SeqCst);
    }
}

/// Works on each loop that is posted, until there has been none for a while.
fn help() {
    let mut last_serial = 0;
    let has_seat = |board: u64, last_serial: u64| {
        board & OPEN != 0 && board / SERIAL_STEP != last_serial && ((board & INSIDE) as usize) < SEATS.load(SeqCst)
    };
    loop {
        if !spin_until(|| has_seat(BOARD.load(SeqCst), last_serial)) {
            HELPING.fetch_sub(1, SeqCst);
            // A caller that posted a loop just now has counted on this thread.
            if !(has_seat(BOARD.load(SeqCst), last_serial) && increment_below(&HELPING, &SEATS)) {
                return;
            }
        }
        let join = |board| has_seat(board, last_serial).then_some(board + 1);
        let Ok(board) = BOARD.fetch_update(SeqCst, SeqCst, join) else { continue };
        last_serial = board / SERIAL_STEP;
        TEAM.get().inspect(|team| team.wake_workers());
        // SAFETY: this thread joined while the loop was open, and `CloseLoop` keeps the caller's frame, which
        // holds the work and all that it borrows, until the count below is back to zero.
        unsafe { (*POSTED_WORK.load(SeqCst))() };
        if BOARD.fetch_sub(1, SeqCst) & (OPEN | INSIDE) == 1 {
            CALLER.wake_all();
        }
    }
}

/// Whether `is_ready` came true within [`SPIN`].
fn spin_until(is_ready: impl Fn() -> bool) -> bool {
    let mut since = None;
    loop {
        for _ in 0..64 {
            if is_ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        if since.get_or_insert_with(Instant::now).elapsed() > SPIN {
            return false;
        }
        // On a busy machine, the thread that is being waited for may need this core.
        std::thread::yield_now();
    }
}

/// Threads that wait for a condition on `SeqCst` atomics: spinning at first, then asleep.
pub struct Waiters {
    asleep: AtomicUsize,
    gate: Mutex<()>,
    changed: Condvar,
}

impl Waiters {
    pub const fn new() -> Self {
        Self { asleep: AtomicUsize::new(0), gate: Mutex::new(()), changed: Condvar::new() }
    }

    pub fn wait_until(&self, is_ready: impl Fn() -> bool) {
        if !spin_until(&is_ready) {
            self.asleep.fetch_add(1, SeqCst);
            drop(self.changed.wait_while(lock(&self.gate), |()| !is_ready()));
            self.asleep.fetch_sub(1, SeqCst);
        }
    }

    pub fn wake_one(&self) {
        self.wake(Condvar::notify_one);
    }

    pub fn wake_all(&self) {
        self.wake(Condvar::notify_all);
    }

    fn wake(&self, notify: fn(&Condvar)) {
        if self.asleep.load(SeqCst) != 0 {
            // Passing the gate ensures that a sleeper has either not yet tested its condition or is really asleep.
            drop(lock(&self.gate));
            notify(&self.changed);
        }
    }
}
