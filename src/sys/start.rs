//! What Rust's runtime would do before `main`, as far as a linker needs it.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

/// Prepares the process, and returns its arguments.
///
/// # Safety
/// `arguments` holds `count` C strings, and no other thread runs.
pub unsafe fn begin(count: c_int, arguments: *const *const c_char) -> Vec<OsString> {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the calls get valid pointers, and the caller vouches for the arguments.
    unsafe {
        // A closed pipe or an exceeded size limit then shows as an error from the write.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        // If a standard stream were closed, the output file could get its number, and with it any message.
        libc::poll(streams.as_mut_ptr(), 3, 0);
        for _ in streams.iter().filter(|stream| stream.revents & libc::POLLNVAL != 0) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
        let arguments = std::slice::from_raw_parts(arguments, count as usize);
        arguments.iter().map(|&argument| OsStr::from_bytes(CStr::from_ptr(argument).to_bytes()).into()).collect()
    }
}
