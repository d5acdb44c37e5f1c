//! One line on the terminal that names the current phase of a slow link.
//!
//! A timer signal draws it, so a quick link pays for no thread, and a link that is stuck in one call still shows it.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustix::stdio::stderr;
use rustix::termios;

use super::{lock, signals};

const DELAY: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(100);
/// Harmless by default, and unlike `SIGALRM` not something that a caller uses for a time limit.
const TICK: libc::c_int = libc::SIGURG;

static PHASE: Mutex<&'static str> = Mutex::new("");
static STARTED: OnceLock<Instant> = OnceLock::new();
static STOPPED: AtomicBool = AtomicBool::new(false);
/// Whether the line is on the screen. Held while it is drawn or erased.
static SHOWN: Mutex<bool> = Mutex::new(false);

/// Arranges for the line to appear, if standard error is a terminal that can erase it.
pub fn start(started: Instant) {
    if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return;
    }
    STARTED.get_or_init(|| started);
    signals::handle(TICK, tick);
    let timespec = |time: Duration| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos() as _ };
    let first = DELAY.saturating_sub(started.elapsed()).max(REFRESH);
    let schedule = libc::itimerspec { it_value: timespec(first), it_interval: timespec(REFRESH) };
    // SAFETY: zero is valid for every field of `sigevent`, and each pointer is to a live local.
    unsafe {
        let mut event: libc::sigevent = std::mem::zeroed();
        event.sigev_notify = libc::SIGEV_SIGNAL;
        event.sigev_signo = TICK;
        let mut timer = std::ptr::null_mut();
        if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0 {
            libc::timer_settime(timer, 0, &schedule, std::ptr::null_mut());
        }
    }
}

/// Returns the phase that `name` replaces.
pub fn set_phase(name: &'static str) -> &'static str {
    std::mem::replace(&mut lock(&PHASE), name)
}

/// Erases the line to make room for a message. It comes back at the next tick.
pub fn clear() {
    if STARTED.get().is_some()
        && let Some(mut shown) = signals::lock_in_handler(&SHOWN)
        && std::mem::take(&mut *shown)
    {
        show(b"\r\x1b[K");
    }
}

/// Erases the line for good. Safe in a signal handler.
pub fn stop() {
    STOPPED.store(true, SeqCst);
    clear();
}

/// A signal handler: it neither allocates nor waits for a lock.
extern "C" fn tick(_: libc::c_int) {
    signals::keeping_errno(|| {
        let (Ok(mut shown), Ok(phase), Some(started)) = (SHOWN.try_lock(), PHASE.try_lock(), STARTED.get()) else {
            return;
        };
        let in_background = termios::tcgetpgrp(stderr()).is_ok_and(|group| group != rustix::process::getpgrp());
        if STOPPED.load(SeqCst) || in_background {
            return;
        }
        signals::clean_up_when_killed();
        let mut line = std::io::Cursor::new([0; 128]);
        let tenths = started.elapsed().as_millis() / 100;
        // A line that does not fit is cut short.
        let _ = write!(line, "\rrld: {}.{} s  {phase}", tenths / 10, tenths % 10);
        let columns = termios::tcgetwinsize(stderr()).map_or(0, |size| usize::from(size.ws_col));
        let length = (line.position() as usize).min(if columns == 0 { 80 } else { columns });
        show(&line.get_ref()[..length]);
        show(b"\x1b[K");
        *shown = true;
    });
}

fn show(bytes: &[u8]) {
    // A terminal that has gone away needs no status.
    let _ = rustix::io::write(stderr(), bytes);
}
