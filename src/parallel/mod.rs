//! Parallel loops. Each takes a name for its tasks, so no work goes untraced.
//!
//! Threads claim tasks from one counter, and the caller works too. Results come back in index order,
//! so the number of threads never shows in them. A loop inside a task runs on that task's thread.

mod memory;
mod pool;
mod queue;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
pub use memory::{filled, room, table};
pub use pool::{release_tokens, start, thread_number, threads, threads_used};
pub use queue::{Queue, drain};

use crate::sys::lock;
use crate::trace::{Detail, Run};

/// The indices of a loop's tasks. A plain number stands for all below it, in order.
#[derive(Clone, Copy)]
pub struct Indices<'a> {
    count: usize,
    /// Long tasks, which start before the rest so that none is left to finish alone.
    early: &'a [u32],
}

impl From<usize> for Indices<'_> {
    fn from(count: usize) -> Self {
        Self { count, early: &[] }
    }
}

/// Tasks of which some take much longer than others.
pub struct Uneven {
    count: usize,
    long: Vec<u32>,
}

impl Uneven {
    pub fn by_size(sizes: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        let (count, long_size) = (sizes.len(), sizes.clone().sum::<usize>() / 256);
        Self { count, long: sizes.zip(0..).filter(|&(size, _)| size > long_size).map(|(_, index)| index).collect() }
    }
}

impl<'a> From<&'a Uneven> for Indices<'a> {
    fn from(tasks: &'a Uneven) -> Self {
        Self { count: tasks.count, early: &tasks.long }
    }
}

/// Runs `body` on each index below `count`.
pub fn for_each(
    task: &'static str,
    count: usize,
    detail: impl Fn(usize) -> Detail + Sync,
    body: impl Fn(usize) + Sync,
) {
    map(task, count, detail, body);
}

/// The results of `body` for each index below `count`.
pub fn map<'a, T: Send>(
    task: &'static str,
    count: impl Into<Indices<'a>>,
    detail: impl Fn(usize) -> Detail + Sync,
    body: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    map_with(task, count, detail, || (), |(), index| body(index))
}

/// As [`map`], with a scratch value that each thread makes once and reuses.
pub fn map_with<'a, S, T: Send>(
    task: &'static str,
    count: impl Into<Indices<'a>>,
    detail: impl Fn(usize) -> Detail + Sync,
    scratch: impl Fn() -> S + Sync,
    body: impl Fn(&mut S, usize) -> T + Sync,
) -> Vec<T> {
    map_after(&|| {}, task, count.into(), &detail, scratch, body)
}

/// As [`map`], while one thread first does the task `side`, which cannot be shared out.
pub fn map_beside<'a, A: Send, T: Send>(
    (side_task, side): (&'static str, impl FnOnce() -> A + Send),
    task: &'static str,
    count: impl Into<Indices<'a>>,
    detail: impl Fn(usize) -> Detail + Sync,
    body: impl Fn(usize) -> T + Sync,
) -> (A, Vec<T>) {
    let (waiting, done) = (Mutex::new(Some(side)), Mutex::new(None));
    let do_side = || {
        let Some(side) = lock(&waiting).take() else { return };
        let mut run = Run::new(side_task);
        run.start_task(|| Detail::None);
        let result = side();
        *lock(&done) = Some(result);
    };
    let results = map_after(&do_side, task, count.into(), &detail, || (), |(), index| body(index));
    (lock(&done).take().expect("the caller always joins its loop"), results)
}

/// Each thread that joins the loop calls `first` before it takes a task.
fn map_after<S, T: Send>(
    first: &(dyn Fn() + Sync),
    task: &'static str,
    indices: Indices,
    detail: &(dyn Fn(usize) -> Detail + Sync),
    scratch: impl Fn() -> S + Sync,
    body: impl Fn(&mut S, usize) -> T + Sync,
) -> Vec<T> {
    let count = indices.count;
    let mut results = Vec::<T>::with_capacity(count);
    // Written in place, so that no serial step initialises or copies them.
    let slots = Slots(results.as_mut_ptr());
    run(task, indices, detail, &|tasks| {
        first();
        let mut own_scratch = None;
        while let Some(index) = tasks.claim() {
            let result = body(own_scratch.get_or_insert_with(&scratch), index);
            // SAFETY: `claim` gives out each index below `count` once, and the vector has room for `count`.
            unsafe { slots.at(index).write(result) };
        }
    });
    // SAFETY: `run` returns only when every task has finished, so every slot has been written.
    unsafe { results.set_len(count) };
    results
}

/// As [`map`], giving each task one of `items` to own: disjoint `&mut` slices, for example.
pub fn map_items<I: Send, T: Send>(
    task: &'static str,
    items: Vec<I>,
    detail: impl Fn(usize) -> Detail + Sync,
    body: impl Fn(usize, I) -> T + Sync,
) -> Vec<T> {
    let (count, take) = (items.len(), hand_out(items));
    map(task, count, detail, |index| body(index, take(index)))
}

/// Lets each task of a loop take the item with its index.
pub fn hand_out<I: Send>(items: Vec<I>) -> impl Fn(usize) -> I + Sync {
    let items: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    move |index| lock(&items[index]).take().expect("a task runs once")
}

struct Slots<T>(*mut T);

// SAFETY: threads only move values into distinct slots.
unsafe impl<T: Send> Sync for Slots<T> {}

impl<T> Slots<T> {
    fn at(&self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }
}

/// One thread's view of the tasks of a loop.
struct Tasks<'a> {
    indices: Indices<'a>,
    detail: &'a (dyn Fn(usize) -> Detail + Sync),
    next: &'a AtomicUsize,
    /// Turns that are claimed and not started. The early tasks have the first, and then each index has one.
    own: Range<usize>,
    run: Run,
}

impl Tasks<'_> {
    /// Ends the task in hand and starts the next.
    fn claim(&mut self) -> Option<usize> {
        let Some(index) = self.next_index() else {
            self.run.pause();
            return None;
        };
        self.run.start_task(|| (self.detail)(index));
        Some(index)
    }

    fn next_index(&mut self) -> Option<usize> {
        let Indices { count, early } = self.indices;
        loop {
            if self.own.is_empty() {
                // Reaching the counter takes as long as a small task, so while many are left a thread takes several.
                let passed = self.own.end.checked_sub(early.len());
                let several = passed.map_or(1, |passed| (count.saturating_sub(passed) / (64 * threads())).clamp(1, 8));
                let first = self.next.fetch_add(several, Relaxed);
                self.own = first..(early.len() + count).min(first + several);
            }
            let turn = self.own.next()?;
            match turn.checked_sub(early.len()) {
                None => return Some(early[turn] as usize),
                Some(index) if early.binary_search(&(index as u32)).is_err() => return Some(index),
                Some(_) => {}
            }
        }
    }
}

/// Has the available threads call `work`, which must claim tasks until none is left.
fn run(
    name: &'static str,
    indices: Indices,
    detail: &(dyn Fn(usize) -> Detail + Sync),
    work: &(dyn Fn(&mut Tasks) + Sync),
) {
    let next = CachePadded::new(AtomicUsize::new(0));
    pool::share_out(indices.count, &|| {
        work(&mut Tasks { indices, detail, next: &next, own: 0..0, run: Run::new(name) })
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_index_order_over_many_short_loops() {
        start(Some(4), false);
        for count in (0..2000).map(|round| round % 40) {
            let squares = map("square", count, |_| Detail::None, |index| (index * index).to_string());
            assert!(squares.iter().enumerate().all(|(index, text)| *text == (index * index).to_string()));
            assert_eq!(squares.len(), count);
        }
    }

    #[test]
    fn long_tasks_run_once_too() {
        start(Some(4), false);
        let (tasks, runs) =
            (Uneven::by_size((0..5000).map(|at| if at % 701 == 700 { 9000 } else { 1 })), AtomicUsize::new(0));
        assert_eq!(tasks.long.len(), 7);
        let results = map("count", &tasks, |_| Detail::None, |index| (index, runs.fetch_add(1, Relaxed)).0);
        assert!(results.into_iter().eq(0..5000));
        assert_eq!(runs.into_inner(), 5000);
    }

    #[test]
    fn items_are_handed_over_and_loops_may_nest() {
        start(Some(4), false);
        let mut cells = [0; 64];
        let fill = |row: usize, cells: &mut [usize]| {
            cells.copy_from_slice(&map("inner", 8, |_| Detail::None, |column| row * 8 + column));
        };
        map_items("outer", cells.chunks_mut(8).collect(), |_| Detail::None, fill);
        assert!(cells.into_iter().eq(0..64));
    }

    #[test]
    fn drain_finishes_the_work_that_tasks_add() {
        start(Some(4), false);
        let leaves = AtomicUsize::new(0);
        let split = |depth: u32, queue: &Queue<u32>| match depth {
            0 => drop(leaves.fetch_add(1, Relaxed)),
            _ => (0..2).for_each(|_| queue.push(depth - 1)),
        };
        drain("split", vec![12], |_| Detail::None, split);
        assert_eq!(leaves.into_inner(), 1 << 12);
    }
}
