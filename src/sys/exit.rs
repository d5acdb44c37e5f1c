//! Ending the process without making the caller wait for clean-up.
//!
//! Unmapping gigabytes of input and deleting the old output take a tenth of a large link, and the kernel does both
//! before it reports an exit. It does them only for the last user, though. So a tiny second process shares the address
//! space and holds the old files open, and ends just after the first.

use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::sync::Mutex;

use rustix::fs::{Mode, OFlags};

use super::lock;

/// A link replaces its output, and perhaps a map, a trace and another report.
const MOST_HELD: usize = 4;

static HELD: Mutex<[Option<OwnedFd>; MOST_HELD]> = Mutex::new([const { None }; MOST_HELD]);

/// Puts off freeing the file at `path`, which is about to be replaced. Says whether there is one.
pub fn hold_until_exit(path: &Path) -> bool {
    let Ok(file) = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) else {
        return false;
    };
    let mut held = lock(&HELD);
    held.rotate_right(1);
    held[0] = Some(file);
    true
}

/// What the second process keeps open.
struct Kept {
    /// It reads the end of this when the first process is gone.
    pipe: RawFd,
    /// Sorted, and with the pipe.
    all: Vec<RawFd>,
}

/// Ends the process now. Whatever it maps or holds is freed afterwards.
pub fn exit_before_cleanup(status: i32) -> ! {
    const STACK: usize = 64 << 10;
    if let Ok((reader, _writer)) = std::io::pipe() {
        let pipe = reader.as_raw_fd();
        let mut all: Vec<RawFd> = lock(&HELD).iter().flatten().map(AsRawFd::as_raw_fd).chain([pipe]).collect();
        all.sort_unstable();
        let kept = Box::into_raw(Box::new(Kept { pipe, all }));
        let stack = Box::into_raw(Box::<[u128]>::new_uninit_slice(STACK / size_of::<u128>()));
        // SAFETY: the new process has a stack of its own and only makes system calls. If it cannot be created, this
        // one does the clean-up. `_exit` keeps the pipe's write end open to the last.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::clone(outlive, stack.byte_add(STACK).cast(), libc::CLONE_VM | libc::SIGCHLD, kept.cast());
            libc::_exit(status)
        }
    }
    std::process::exit(status)
}

extern "C" fn outlive(kept: *mut libc::c_void) -> libc::c_int {
    // SAFETY: `kept` is the leaked value above. The descriptors are this process's own copies.
    unsafe {
        let (Kept { pipe, all }, mut first) = (&*kept.cast::<Kept>(), 0);
        // Build tools wait for the standard streams, and any other pipe that they passed, to close.
        for &next in all.iter().chain(&[RawFd::MAX]) {
            if first < next && libc::syscall(libc::SYS_close_range, first, next - 1, 0) != 0 {
                return 0;
            }
            first = next.saturating_add(1);
        }
        libc::syscall(libc::SYS_read, *pipe, &mut 0u8, 1usize);
    }
    0
}
