//! A parallel loop whose tasks may add more tasks, for walking a graph.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::pool::{self, Waiters};
use crate::sys::lock;
use crate::trace::{Detail, Run};

/// Runs `body` on each of `initial`, and on each item that `body` pushes, in no fixed order.
pub fn drain<I: Send>(
    task: &'static str,
    initial: Vec<I>,
    detail: impl Fn(&I) -> Detail + Sync,
    body: impl Fn(I, &Queue<I>) + Sync,
) {
    if initial.is_empty() {
        return;
    }
    let queue = Queue {
        waiting: AtomicUsize::new(initial.len()),
        unfinished: AtomicUsize::new(initial.len()),
        items: Mutex::new(initial.into()),
        waiters: Waiters::new(),
    };
    pool::share_out(usize::MAX, &|| {
        let mut run = Run::new(task);
        while let Some(item) = queue.take(&mut run) {
            let _finisher = FinishItem(&queue);
            run.start_task(|| detail(&item));
            body(item, &queue);
        }
    });
}

/// The work that is left in a [`drain`].
pub struct Queue<I> {
    items: Mutex<VecDeque<I>>,
    /// The length of `items`.
    waiting: AtomicUsize,
    /// Items that are waiting or being worked on.
    unfinished: AtomicUsize,
    waiters: Waiters,
}

impl<I> Queue<I> {
    pub fn push(&self, item: I) {
        self.unfinished.fetch_add(1, SeqCst);
        let mut items = lock(&self.items);
        items.push_back(item);
        self.waiting.store(items.len(), SeqCst);
        drop(items);
        self.waiters.wake_one();
    }

    /// Waits for an item. `None` once all are finished.
    fn take(&self, run: &mut Run) -> Option<I> {
        while self.unfinished.load(SeqCst) != 0 {
            let mut items = lock(&self.items);
            if let Some(item) = items.pop_front() {
                self.waiting.store(items.len(), SeqCst);
                return Some(item);
            }
            drop(items);
            run.pause();
            self.waiters.wait_until(|| self.waiting.load(SeqCst) != 0 || self.unfinished.load(SeqCst) == 0);
        }
        None
    }
}

/// Counts an item as finished even if its task panics, so that the other threads do not wait for ever.
struct FinishItem<'a, I>(&'a Queue<I>);

impl<I> Drop for FinishItem<'_, I> {
    fn drop(&mut self) {
        if self.0.unfinished.fetch_sub(1, SeqCst) == 1 {
            self.0.waiters.wake_all();
        }
    }
}
