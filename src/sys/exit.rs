//! Ending the process without making the caller wait for clean-up.
//!
//! Unmapping gigabytes of input and deleting the old output take a tenth of a large link, and the kernel does both
//! before it reports an exit. It does them only for the last user, though. So a tiny second process shares the address
//! space and holds the old output open, and ends just after the first.

use std::os::fd::{AsRawFd, OwnedFd};

/// Ends the process now. Whatever it maps, and `old_output`, is freed afterwards.
pub fn exit_before_cleanup(status: i32, old_output: Option<OwnedFd>) -> ! {
    const STACK: usize = 64 << 10;
    if let Ok((reader, _writer)) = std::io::pipe() {
        let pipe = reader.as_raw_fd();
        let held = old_output.as_ref().map_or(pipe, AsRawFd::as_raw_fd);
        let kept = Box::leak(Box::new([pipe, held]));
        let stack = Box::into_raw(Box::<[u128]>::new_uninit_slice(STACK / size_of::<u128>()));
        // SAFETY: the new process has a stack of its own and only makes system calls. If it cannot be created, this
        // one does the clean-up. `_exit` keeps the pipe's write end open to the last.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::clone(
                outlive,
                stack.byte_add(STACK).cast(),
                libc::CLONE_VM | libc::SIGCHLD,
                kept.as_mut_ptr().cast(),
            );
            libc::_exit(status)
        }
    }
    std::process::exit(status)
}

extern "C" fn outlive(kept: *mut libc::c_void) -> libc::c_int {
    // SAFETY: `kept` is the leaked pair above. The descriptors are this process's own copies.
    unsafe {
        let [pipe, held] = *kept.cast::<[libc::c_int; 2]>();
        let (low, high) = (pipe.min(held), pipe.max(held));
        // Build tools wait for the standard streams, and any other pipe that they passed, to close.
        for (first, last) in [(0, low - 1), (low + 1, high - 1), (high + 1, libc::c_int::MAX)] {
            if first <= last && libc::syscall(libc::SYS_close_range, first, last, 0) != 0 {
                return 0;
            }
        }
        libc::syscall(libc::SYS_read, pipe, &mut 0u8, 1usize);
    }
    0
}
