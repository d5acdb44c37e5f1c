//! Dying tidily: a link that is killed removes its temporary files, returns its jobserver tokens and erases its
//! status line, then dies by the same signal.
//!
//! Handlers are installed only once there is something to tidy. A traced link has more to do than a handler may, so
//! it [diverts](divert) the signal to an ordinary thread.

use std::ffi::CString;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use libc::c_int;
use rustix::fs::{AtFlags, Mode, OFlags};

use super::{jobserver, lock, status_line};

/// Requests to stop, which can wait for a trace to be written.
const INTERRUPTS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// Other deaths that leave time to tidy up.
const CRASHES: [c_int; 3] = [libc::SIGABRT, libc::SIGQUIT, libc::SIGXFSZ];

/// Changed only under [`deferred`], so that a handler never waits for the thread that it interrupted.
static TEMPORARIES: Mutex<Vec<Option<CString>>> = Mutex::new(Vec::new());
static DYING: AtomicBool = AtomicBool::new(false);
static DIVERSION: OnceLock<PipeWriter> = OnceLock::new();

/// While this lives, its path is removed if the link is cut short. Dropping it leaves the file alone.
#[must_use = "the path is forgotten when this is dropped"]
#[derive(Debug)]
pub struct Guard(usize);

/// Has `path` removed if a signal, `session::abort` or a plugin's `exit` ends the process. Call it before making the file.
pub fn remove_on_exit(path: impl AsRef<Path>) -> Guard {
    clean_up_when_killed();
    // A path with a NUL in it names no file.
    let path = CString::new(path.as_ref().as_os_str().as_bytes()).ok();
    deferred(|| {
        let mut paths = lock(&TEMPORARIES);
        paths.push(path);
        Guard(paths.len() - 1)
    })
}

/// The same for a folder and the files in it.
pub fn remove_folder_on_exit(path: &Path) -> Guard {
    // `clean_up` knows it by the final slash.
    remove_on_exit(path.join(""))
}

/// Allocates nothing, as a signal handler must not.
fn empty_folder(path: &std::ffi::CStr) -> rustix::io::Result<()> {
    let folder = rustix::fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 2048];
    let mut entries = rustix::fs::RawDir::new(&folder, &mut buffer);
    while let Some(entry) = entries.next() {
        let _ = rustix::fs::unlinkat(&folder, entry?.file_name(), AtFlags::empty());
    }
    Ok(())
}

impl Drop for Guard {
    fn drop(&mut self) {
        deferred(|| lock(&TEMPORARIES)[self.0] = None);
    }
}

/// Does all the tidying. Safe in a signal handler.
pub fn clean_up() {
    DYING.store(true, SeqCst);
    if let Some(paths) = lock_in_handler(&TEMPORARIES) {
        // Latest first, so that a folder goes after the files in it. Nothing can be done about a failure.
        for path in paths.iter().rev().flatten() {
            if path.as_bytes().ends_with(b"/") {
                let _ = empty_folder(path);
            }
            let _ = rustix::fs::unlink(path.as_c_str()).or_else(|_| rustix::fs::rmdir(path.as_c_str()));
        }
    }
    jobserver::release();
    status_line::stop();
}

/// Whether the tidying has begun. Other threads may still be running, and must take nothing new.
pub(super) fn is_dying() -> bool {
    DYING.load(SeqCst)
}

/// Installs the handlers, for those signals that the caller has not chosen to ignore.
pub(super) fn clean_up_when_killed() {
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if INSTALLED.swap(true, SeqCst) {
        return;
    }
    for signal in INTERRUPTS.into_iter().chain(CRASHES) {
        // SAFETY: zero is a valid `sigaction`, and with no new action the call only fills it in.
        let is_ignored = unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current);
            current.sa_sigaction == libc::SIG_IGN
        };
        if !is_ignored {
            handle(signal, on_signal);
        }
    }
}

extern "C" fn on_signal(signal: c_int) {
    match DIVERSION.get() {
        Some(pipe) if INTERRUPTS.contains(&signal) => keeping_errno(|| {
            if rustix::io::write(pipe, &[signal as u8]).is_err() {
                die(signal);
            }
        }),
        _ => die(signal),
    }
}

/// Tidies up, then ends the process as `signal` would have.
pub fn die(signal: c_int) -> ! {
    clean_up();
    // SAFETY: these calls are async-signal-safe and take only valid pointers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signal_set([signal]), std::ptr::null_mut());
        libc::raise(signal);
    }
    // Process 1 of a container is not killed by its own signals.
    exit_at_once(128 + signal)
}

/// Ends the process without running exit hooks, which other threads may be in the way of.
pub fn exit_at_once(status: c_int) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Calls `hook` with the exit status if anything, such as a plugin, calls `exit`.
pub fn at_exit(hook: fn(c_int)) {
    static HOOK: OnceLock<fn(c_int)> = OnceLock::new();
    extern "C" fn run(status: c_int, _: *mut libc::c_void) {
        HOOK.get().inspect(|hook| hook(status));
    }
    HOOK.get_or_init(|| hook);
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            fn on_exit(hook: extern "C" fn(c_int, *mut libc::c_void), argument: *mut libc::c_void) -> c_int;
        }
        // SAFETY: the declaration is glibc's, and `run` ignores the argument.
        unsafe { on_exit(run, std::ptr::null_mut()) };
    }
    #[cfg(not(target_env = "gnu"))]
    {
        extern "C" fn run_without_status() {
            run(0, std::ptr::null_mut());
        }
        // SAFETY: the hook is a plain function.
        unsafe { libc::atexit(run_without_status) };
    }
}

/// Where diverted signals arrive.
pub struct Interrupts(PipeReader);

/// From now on a request to stop only shows in the result. Whoever receives it must call [`die`].
pub fn divert() -> io::Result<Interrupts> {
    let (reader, writer) = io::pipe()?;
    DIVERSION.get_or_init(|| writer);
    clean_up_when_killed();
    Ok(Interrupts(reader))
}

impl Interrupts {
    /// The next signal, unless `timeout` passes first.
    pub fn wait(&mut self, timeout: Duration) -> Option<c_int> {
        let mut request = libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one live `pollfd`.
        let ready = unsafe { libc::poll(&mut request, 1, timeout.as_millis() as c_int) };
        let mut signal = [0];
        (ready == 1 && self.0.read_exact(&mut signal).is_ok()).then(|| signal[0].into())
    }
}

/// Runs `action` with this thread's interrupts held back until it returns.
pub(super) fn deferred<T>(action: impl FnOnce() -> T) -> T {
    let mut previous = signal_set([]);
    // SAFETY: both sets are initialised.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &signal_set(INTERRUPTS), &mut previous) };
    let result = action();
    // SAFETY: as above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &previous, std::ptr::null_mut()) };
    result
}

/// Takes a lock that is only ever held briefly, or gives up: its holder may be the code that a crash interrupted.
pub(super) fn lock_in_handler<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    mutex.try_lock().ok().or_else(|| {
        let since = Instant::now();
        let attempts = std::iter::repeat_with(|| {
            std::thread::yield_now();
            mutex.try_lock().ok()
        });
        attempts.take_while(|_| since.elapsed() < Duration::from_millis(200)).flatten().next()
    })
}

/// Installs `handler`, which must be async-signal-safe. The system calls that it interrupts carry on.
pub(super) fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: zero is a valid `sigaction`, and the handler has the type that these flags call for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_RESTART;
        action.sa_mask = signal_set(INTERRUPTS);
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

/// Runs the body of a handler that returns: the interrupted code may be about to read `errno`.
pub(super) fn keeping_errno(body: impl FnOnce()) {
    // SAFETY: the location is this thread's own, and valid for its whole life.
    unsafe {
        let errno = *libc::__errno_location();
        body();
        *libc::__errno_location() = errno;
    }
}

fn signal_set<const N: usize>(signals: [c_int; N]) -> libc::sigset_t {
    // SAFETY: `sigemptyset` initialises the set before anything is added.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}
