//! The linker. A small link takes a millisecond, so even the program's start is trimmed.

#![no_main]

#[global_allocator]
static ALLOCATOR: rld::sys::allocator::Allocator = rld::sys::allocator::Allocator;

// With its own copy of the unwinder, the program has one library fewer to load.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Rust's own entry point first reads `/proc/self/maps`, only to report stack overflows.
#[unsafe(no_mangle)]
extern "C" fn main(count: libc::c_int, arguments: *const *const libc::c_char) -> libc::c_int {
    // SAFETY: the C library passes the process's arguments.
    rld::driver::main(&unsafe { rld::sys::start::begin(count, arguments) })
}
