//! What rld asks of the operating system.

pub mod allocator;
pub mod cpu;
pub mod exit;
pub mod jobserver;
pub mod loader;
pub mod mapping;
pub mod output_file;
pub mod pages;
pub mod signals;
pub mod sink;
pub mod start;
pub mod status_line;
mod temporary;
pub mod threads;
pub mod usage;
mod write_turns;

/// Locks `mutex`. Poisoning is ignored: a panic ends the link anyway.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
