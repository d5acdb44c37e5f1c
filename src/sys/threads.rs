//! Starting a thread on another core.
//!
//! The kernel often queues a new thread behind its creator and moves it only at a later clock tick, which is
//! milliseconds away: a large part of a small link.

use std::os::unix::thread::JoinHandleExt;

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Runs `body` on a new thread that starts away from the caller's core, and may then go wherever the caller may.
pub fn spawn_elsewhere(stack_bytes: usize, body: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let allowed = sched_getaffinity(None).ok().filter(|cores| cores.count() > 1);
    let (moved, was_moved) = std::sync::mpsc::sync_channel::<()>(0);
    let thread = std::thread::Builder::new().stack_size(stack_bytes).spawn(move || {
        // This returns when the sender is dropped. Placement is only a hint, so its failures are ignored.
        let _ = was_moved.recv();
        let _ = allowed.map(|cores| sched_setaffinity(None, &cores));
        body();
    })?;
    if let Some(mut others) = allowed {
        others.unset(sched_getcpu());
        // SAFETY: the thread is alive, since it waits for `moved`, and a `CpuSet` is the kernel's mask of that size.
        unsafe {
            libc::pthread_setaffinity_np(thread.as_pthread_t() as _, size_of::<CpuSet>(), (&raw const others).cast())
        };
    }
    drop(moved);
    Ok(())
}
